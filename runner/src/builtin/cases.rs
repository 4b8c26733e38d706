//! Public cases with known answers. They are checked, and never timed.

use serde_json::{Value, json};
use successor_protocol::builtin::MAX_EVENTS;
use successor_protocol::receipt::Cause;

use super::events::{LONGEST_DURATION_US, LONGEST_NAME};
use super::{Aggregate, read};

/// An input, and what every system must make of it.
#[derive(Debug)]
pub struct Case {
    /// What the case is about.
    pub name: &'static str,
    input: String,
    /// The expected rows. None if the input must be rejected.
    rows: Option<Value>,
}

impl Case {
    fn valid(name: &'static str, events: &[Value], rows: &[Value]) -> Self {
        Self { name, input: json!(events).to_string(), rows: Some(json!(rows)) }
    }

    fn malformed(name: &'static str, input: impl ToString) -> Self {
        Self { name, input: input.to_string(), rows: None }
    }

    /// How `engine` fails this case, if it does.
    pub fn failure(&self, engine: Aggregate) -> Option<Cause> {
        let events = read(self.input.as_bytes());
        let rows = events.ok().and_then(|events| Some(json!(engine(&events).ok()?)));
        let cause = if self.rows.is_some() { Cause::WrongOutput } else { Cause::AcceptedMalformed };
        (rows != self.rows).then_some(cause)
    }
}

fn event(day: &str, service: &str, duration_us: u64, ok: bool) -> Value {
    json!({"day": day, "service": service, "duration_us": duration_us, "ok": ok})
}

fn row(day: &str, service: &str, [count, total, max, errors]: [u64; 4]) -> Value {
    json!({
        "day": day, "service": service, "count": count,
        "total_duration_us": total, "max_duration_us": max, "error_count": errors,
    })
}

/// Empty, tiny, adversarial and malformed inputs. Every examination begins with them.
pub fn small_cases() -> Vec<Case> {
    let mut cases = valid_cases();
    cases.extend(malformed_cases());
    cases
}

fn valid_cases() -> Vec<Case> {
    // Given in reverse, each name must come out as a group of its own, in this order.
    let apart = |name, groups: &[(&str, &str)]| {
        let events = groups.iter().rev().map(|(day, service)| event(day, service, 1, true));
        let rows = groups.iter().map(|(day, service)| row(day, service, [1, 1, 1, 0]));
        Case::valid(name, &events.collect::<Vec<_>>(), &rows.collect::<Vec<_>>())
    };
    let (most, longest) = (LONGEST_DURATION_US, "\u{1f680}".repeat(LONGEST_NAME));
    let [first, other] = [event("d", "a", 5, false), event("d", "b", 7, true)];
    vec![
        Case::valid("empty", &[], &[]),
        Case::valid("one-event", &[event("d", "s", 0, false)], &[row("d", "s", [1, 0, 0, 1])]),
        Case::valid(
            "sum-past-32-bits",
            &vec![event("d", "s", most, true); 5],
            &[row("d", "s", [5, 5 * most, most, 0])],
        ),
        Case::valid(
            "group-left-and-entered-again",
            &[first.clone(), first, other.clone(), event("d", "a", 2, true), other],
            &[row("d", "a", [3, 12, 5, 2]), row("d", "b", [2, 14, 7, 0])],
        ),
        apart("one-service-on-two-days", &[("1", "s"), ("2", "s")]),
        apart("names-that-join-alike", &[("a", "\0bc"), ("a", "bc"), ("a\0", "bc"), ("ab", "c")]),
        apart("both-forms-of-an-accent", &[("d", "e\u{301}"), ("d", "\u{e9}")]),
        apart("code-point-order", &[("d", "Z"), ("d", "a"), ("d", "\u{ff41}"), ("d", "\u{1f680}")]),
        apart("longest-names", &[(&longest, &longest)]),
    ]
}

fn malformed_cases() -> Vec<Case> {
    let good = event("d", "s", 1, true);
    // The bad event follows good ones of the same group, where a cache might let it pass unseen.
    let with = |name, key: &str, value: Value| {
        let mut bad = good.clone();
        bad[key] = value;
        Case::malformed(name, json!([good, good, bad]))
    };
    let too_long = json!("x".repeat(LONGEST_NAME + 1));
    let text = |name, from, to| Case::malformed(name, json!([good]).to_string().replace(from, to));
    vec![
        with("empty-day", "day", json!("")),
        with("empty-service", "service", json!("")),
        with("long-day", "day", too_long.clone()),
        with("long-service", "service", too_long),
        with("number-as-name", "service", json!(7)),
        with("duration-past-the-bound", "duration_us", json!(LONGEST_DURATION_US + 1)),
        with("negative-duration", "duration_us", json!(-1)),
        with("fractional-duration", "duration_us", json!(1.0)),
        with("boolean-as-duration", "duration_us", json!(true)),
        with("number-as-boolean", "ok", json!(1)),
        with("unknown-key", "extra", json!(1)),
        Case::malformed("missing-key", json!([{"day": "d", "service": "s", "ok": true}])),
        Case::malformed("array-as-event", json!([["d", "s", 1, true]])),
        Case::malformed("no-list", &good),
        text("repeated-key", "{", r#"{"ok":false,"#),
        text("lone-surrogate", r#""s""#, r#""\ud800""#),
        text("trailing-text", "]", "]x"),
    ]
}

/// The most events that an input may have, and one more.
pub fn bound_cases() -> Vec<Case> {
    let (one, most) = (event("d", "s", 1, true).to_string(), *MAX_EVENTS.end());
    let list = |count: u32| format!("[{}]", vec![one.as_str(); count as usize].join(","));
    let rows = json!([row("d", "s", [most.into(), most.into(), 1, 0])]);
    vec![
        Case { name: "most-events", input: list(most), rows: Some(rows) },
        Case::malformed("too-many-events", list(most + 1)),
    ]
}
