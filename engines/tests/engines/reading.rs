//! Reading a task, and the JSON that it is hashed as.

use rand::{RngExt, SeedableRng};
use rand_chacha::ChaCha8Rng;
use serde_json::{Value, json};
use strum::VariantArray;
use successor_engines::json;
use successor_engines::task::{Kind, Task};

use crate::{assert_refused, leaves, raw, value_of, with};

#[test]
fn a_mistake_is_named_by_its_place() {
    for (kind, place, new, words) in [
        (Kind::Allocation, "/goal", json!("a"), "`goal`"),
        (Kind::Allocation, "/colour", json!(1), "unknown field `colour`"),
        (Kind::Allocation, "/population", json!(51), "`population`"),
        (Kind::Allocation, "/work/kind", json!("poem"), "`work.kind`"),
        (Kind::Allocation, "/work/max_risks", json!(1), "unknown field `max_risks`"),
        (Kind::Allocation, "/work/items/2/cost", json!(0), "`work.items[2].cost`"),
        (Kind::Allocation, "/work/items/2/cost", json!(1.5), "a whole number"),
        (Kind::Allocation, "/work/items/2/risk", json!(10_001), "`work.items[2].risk`"),
        (Kind::Allocation, "/work/items/2/id", json!("roof-repair"), "is taken"),
        (Kind::Allocation, "/work/items/2/id", json!("a b"), "is no id"),
        (Kind::Schedule, "/work/jobs/1/operations", json!([]), "`work.jobs[1].operations`"),
        (Kind::Schedule, "/work/jobs/1/operations/0/machine", json!("Saw"), "in case alone"),
        (Kind::Forecast, "/work/holdout", json!(17), "a third"),
        (Kind::Forecast, "/work/season", json!(22), "two to fit"),
        (Kind::Forecast, "/work/observations/3", json!(2e15), "`work.observations[3]`"),
        (Kind::Forecast, "/work/observations", json!(vec![1; 100_001]), "not 100001"),
        (Kind::Research, "/work/sources/1/text", json!(" "), "`work.sources[1].text`"),
        (Kind::Code, "/work/heldout/0/args", json!(3), "a list of arguments"),
        (Kind::Code, "/work/heldout", json!({"sha256": "0".repeat(64), "case_count": 1}), "a list"),
    ] {
        assert_refused(Task::parse(&with(&value_of(kind.sample()), place, new).to_string()), words);
    }
    assert_refused(
        Task::parse(&Kind::Allocation.sample().replace("\"budget\"", "\"budget\": 1, \"budget\"")),
        "twice",
    );
    let dear = (0..10_000)
        .map(|number| json!({"id": number.to_string(), "cost": 1_000_000_000_000_u64, "value": 1}));
    let task = with(&value_of(Kind::Allocation.sample()), "/work/items", dear.collect());
    assert_refused(Task::parse(&task.to_string()), "2^53");
}

#[test]
fn one_task_has_one_digest_however_it_is_saved() {
    for kind in Kind::VARIANTS {
        let encoded = |text: &str| Task::parse(text).unwrap().encode().unwrap().get().to_owned();
        let clean = encoded(kind.sample());
        assert_eq!(encoded(&clean), clean);
        assert_eq!(encoded(&format!("\u{feff}\r\n{}", kind.sample().replace('\n', "\r\n"))), clean);
        assert_eq!(
            encoded(&format!("{:#}", with(&value_of(kind.sample()), "/seed", json!(42)))),
            clean
        );
    }
}

fn random_value(random: &mut ChaCha8Rng, depth: u32) -> Value {
    let text = |random: &mut ChaCha8Rng| -> String {
        (0..random.random_range(0..4))
            .map(|_| ['a', 'B', '"', '\\', '\n', 'é', '😀', '\0'][random.random_range(0..8)])
            .collect()
    };
    match random.random_range(0..if depth == 0 { 4 } else { 6 }) {
        0 => json!(random.random::<i64>() >> random.random_range(0..64)),
        1 => json!(f64::from_bits(random.random())),
        2 => json!(text(random)),
        3 => json!(random.random::<bool>()),
        4 => (0..random.random_range(0..4)).map(|_| random_value(random, depth - 1)).collect(),
        _ => (0..random.random_range(0..4))
            .map(|_| (text(random), random_value(random, depth - 1)))
            .collect(),
    }
}

#[test]
fn sorting_and_comparing_agree_with_a_parser_on_random_values() {
    let mut random = ChaCha8Rng::seed_from_u64(1);
    for _ in 0..3000 {
        let [one, other] = [3, 1].map(|depth| random_value(&mut random, depth));
        let spaced = format!("{one:#}");
        let spaced = json::parse(&spaced).unwrap();
        assert_eq!(json::sorted(spaced).unwrap().get(), one.to_string());
        assert_eq!(json::require_equal(spaced, &raw(&one)), Ok(()));
        assert_eq!(json::require_equal(spaced, &raw(&other)).is_ok(), one == other);
    }
    let deep = "[".repeat(100_000) + &"]".repeat(100_000);
    assert_refused(
        json::sorted(json::parse::<&serde_json::value::RawValue>(&deep).unwrap()),
        "nested",
    );
}

#[test]
fn a_task_with_random_values_is_refused_or_else_solved_to_its_checker_s_content() {
    let (mut random, mut solved) = (ChaCha8Rng::seed_from_u64(2), 0);
    for kind in [Kind::Allocation, Kind::Schedule, Kind::Forecast, Kind::Research] {
        let sample = with(&value_of(kind.sample()), "/generations", json!(1));
        let places = leaves(&sample);
        for _ in 0..150 {
            let new = if random.random() {
                random_value(&mut random, 1)
            } else {
                json!(random.random_range(0..40))
            };
            let text =
                with(&sample, &places[random.random_range(0..places.len())], new).to_string();
            let Ok(task) = Task::parse(&text) else { continue };
            assert_eq!(task.check(&task.solve(task.search()).unwrap()).err(), None, "{text}");
            solved += 1;
        }
    }
    assert!(solved > 100);
}
