//! The built-in mission's engines and workloads, against a plain restatement of the mission.

#![allow(clippy::unwrap_used, reason = "a failed step fails its test")]

use std::collections::BTreeMap;

use serde_json::{Value, json};
use successor_protocol::Digest;
use successor_protocol::builtin::{Engine, Family, Grammar};
use successor_protocol::receipt::Cause;
use successor_runner::builtin::{
    Aggregate, aggregate, bound_cases, generate, read, small_cases, time,
};

fn engines() -> impl Iterator<Item = Engine> {
    Grammar::all().map(Engine::Grammar).into_iter().chain([Engine::Current, Engine::Beta])
}

fn workload(seed: u8, family: Family, count: usize) -> Vec<u8> {
    generate(&Digest::from_bytes([seed; 32]), family, count)
}

type Group = (Vec<char>, Vec<char>);

fn group(event: &Value) -> Group {
    let [day, service] =
        ["day", "service"].map(|key| event[key].as_str().unwrap().chars().collect());
    (day, service)
}

fn groups(input: &[u8]) -> BTreeMap<Group, Vec<Value>> {
    let mut groups = BTreeMap::<_, Vec<_>>::new();
    for event in serde_json::from_slice::<Vec<Value>>(input).unwrap() {
        groups.entry(group(&event)).or_default().push(event);
    }
    groups
}

fn expected(input: &[u8]) -> Value {
    let row = |events: Vec<Value>| {
        let durations = || events.iter().map(|event| event["duration_us"].as_u64().unwrap());
        json!({
            "day": events[0]["day"], "service": events[0]["service"], "count": events.len(),
            "total_duration_us": durations().sum::<u64>(), "max_duration_us": durations().max(),
            "error_count": events.iter().filter(|event| event["ok"] == false).count(),
        })
    };
    groups(input).into_values().map(row).collect()
}

#[test]
fn every_engine_gives_the_missions_answer_on_every_family() {
    for (seed, count) in (0..).zip([0, 1, 16, 64, 333, 2000]) {
        for input in Family::ALL.map(|family| workload(seed, family, count)) {
            let (events, expected) = (read(&input).unwrap(), expected(&input));
            assert_eq!(events.len(), count);
            engines().for_each(|it| {
                assert_eq!(json!(aggregate(it)(&events).unwrap()), expected, "{it}")
            });
        }
    }
}

#[test]
fn every_engine_passes_every_public_case() {
    for case in small_cases().into_iter().chain(bound_cases()) {
        engines()
            .for_each(|it| assert_eq!(case.failure(aggregate(it)), None, "{it}: {}", case.name));
    }
}

#[test]
fn each_family_has_its_shape() {
    let sizes = |family| Vec::from_iter(groups(&workload(1, family, 1000)).values().map(Vec::len));
    assert!(sizes(Family::Few).len() <= 12);
    assert_eq!(sizes(Family::Distinct).len(), 1000);
    assert_eq!(sizes(Family::Skewed).into_iter().max(), Some(900));
    let ordered: Vec<Value> = serde_json::from_slice(&workload(1, Family::Runs, 1000)).unwrap();
    assert!(ordered.is_sorted_by_key(group) && sizes(Family::Runs).len() < 20);
}

#[test]
fn a_workload_follows_from_its_seed_and_has_hard_names_and_both_bounds() {
    let input = workload(1, Family::Distinct, 1000);
    assert!(
        input == workload(1, Family::Distinct, 1000)
            && input != workload(2, Family::Distinct, 1000)
    );
    let text = String::from_utf8(input).unwrap();
    for part in ["\u{e9}", "e\u{301}", "認", "\u{1f680}", r#""duration_us":0,"#, ":1000000000,"] {
        assert!(text.contains(part), "{part}");
    }
}

#[test]
fn a_small_workload_is_timed_over_many_passes() {
    thread_local!(static PASSES: std::cell::Cell<usize> = const { std::cell::Cell::new(0) });
    let input = workload(1, Family::Few, 16);
    time(
        |events| {
            PASSES.set(PASSES.get() + 1);
            aggregate(Engine::Current)(events)
        },
        &read(&input).unwrap(),
    );
    assert!(PASSES.get() * 16 >= 3 * 1000);
}

#[test]
fn the_public_cases_catch_an_engine_that_drops_a_row_or_rejects_nothing() {
    let causes = |engine| -> Vec<Cause> {
        small_cases().iter().filter_map(|case| case.failure(engine)).collect()
    };
    let dropping: Aggregate =
        |events| Ok(aggregate(Engine::Current)(events)?.into_iter().skip(1).collect());
    assert!(causes(dropping).contains(&Cause::WrongOutput));
    let lenient: Aggregate = |events| Ok(aggregate(Engine::Current)(events).unwrap_or_default());
    assert!(causes(lenient).contains(&Cause::AcceptedMalformed));
}
