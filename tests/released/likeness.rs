//! What a released JSON document has that today's lacks. Today's may have more.

use std::mem::discriminant;

use serde_json::{Value, json};

/// Keys whose values are fixed words, on which scripts branch.
const CODES: [&str; 7] = ["error", "code", "status", "local_verdict", "gate", "cause", "kind"];
/// Keys whose values are sentences for people, which may be reworded.
const PROSE: [&str; 2] = ["message", "advice"];

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Likeness {
    /// For two readings of one state: every value.
    Values,
    /// For the same work done twice: every key, its type, and the fixed words.
    Keys,
    /// For work whose course depends on the clock: the keys and types of the parts that both have.
    Timed,
}

impl Likeness {
    /// One line for each loss, which starts with its place.
    pub(crate) fn losses(self, place: &str, released: &Value, today: &Value) -> Vec<String> {
        let is_kept = match (released, today) {
            (Value::Object(released), Value::Object(today)) => {
                let of_member = |(key, member): (&String, &Value)| match today.get(key) {
                    Some(kept) => self.losses(&format!("{place}/{key}"), member, kept),
                    None => vec![format!("{place}/{key} is gone")],
                };
                return released.iter().flat_map(of_member).collect();
            }
            (Value::Array(released), Value::Array(today)) => {
                return self.losses_among(&format!("{place}/*"), released, today);
            }
            (Value::Null, _) if self != Self::Values => true,
            (_, Value::Null) if self == Self::Timed => true,
            _ if self.demands_value(place) => released == today,
            _ => discriminant(released) == discriminant(today),
        };
        if is_kept { vec![] } else { vec![format!("{place} was {released}, and is {today}")] }
    }

    /// Each released item is held against the one of today's that is most like it.
    fn losses_among(self, place: &str, released: &[Value], today: &[Value]) -> Vec<String> {
        let is_timed = self == Self::Timed;
        let of_item = |item| {
            let losses = today.iter().map(|kept| self.losses(place, item, kept));
            let if_empty = || if is_timed { vec![] } else { vec![format!("{place} is gone")] };
            losses.min_by_key(Vec::len).unwrap_or_else(if_empty)
        };
        released.iter().take(if is_timed { 1 } else { usize::MAX }).flat_map(of_item).collect()
    }

    fn demands_value(self, place: &str) -> bool {
        let key = place.rsplit('/').next().unwrap();
        match self {
            Self::Values => !PROSE.contains(&key),
            Self::Keys => CODES.contains(&key),
            Self::Timed => false,
        }
    }
}

#[test]
fn an_addition_is_no_loss_and_each_likeness_notices_what_it_should() {
    let released = json!({"code": "A", "rows": [{"count": 1}]});
    for (today, noticed) in [
        (json!({"code": "A", "rows": [{"new": 0}, {"count": 1, "new": 0}], "new": 0}), [false; 3]),
        (json!({"code": "A", "rows": [{"count": 2}]}), [true, false, false]),
        (json!({"code": "B", "rows": [{"count": 1}]}), [true, true, false]),
        (json!({"code": "A", "rows": []}), [true, true, false]),
        (json!({"code": "A", "rows": null}), [true, true, false]),
        (json!({"code": "A", "rows": [{"count": "1"}]}), [true; 3]),
        (json!({"code": "A", "rows": [{"renamed": 1}]}), [true; 3]),
    ] {
        let notices = |likeness: Likeness| !likeness.losses("", &released, &today).is_empty();
        assert_eq!(
            [Likeness::Values, Likeness::Keys, Likeness::Timed].map(notices),
            noticed,
            "{today}"
        );
    }
}
