//! Where workloads come from, and when they do not count as hidden.

use std::collections::BTreeSet;
use std::fs;

use serde_json::Value;

use crate::support::{BRIEF, Lab, SEEDED, files_under};

const CATS: [&str; 2] = ["cat", "cat {input}"];

fn notes(result: &Value) -> Vec<&str> {
    result["notes"].as_array().unwrap().iter().map(|note| note["code"].as_str().unwrap()).collect()
}

/// The workloads of a result, warm-up first, as the custodian reveals them.
fn revealed(lab: &Lab, result: &Value) -> Vec<String> {
    let id = result["request_id"].as_str().unwrap();
    lab.custodian(&["reveal", id, "--output", id]).exits(0).says("match their commitments");
    let mut files = files_under(&lab.path(id).join("workloads"));
    files.sort();
    files.iter().map(|file| fs::read_to_string(file).unwrap()).collect()
}

#[test]
fn no_workload_comes_twice_within_or_across_examinations() {
    let lab = Lab::new();
    let generator = ["--generate", "echo {seed} $SUCCESSOR_SEED_HEX"];
    let draw = || revealed(&lab, &lab.compare(&[&CATS, &generator, &BRIEF]).exits(0).json());
    let workloads: BTreeSet<_> = [draw(), draw()].concat().into_iter().collect();
    assert_eq!(workloads.len(), 2 * (1 + 5));
    for workload in workloads {
        let (seed, bits) = workload.trim().split_once(' ').unwrap();
        assert!(seed.parse::<i64>().unwrap() >= 0 && bits.len() == 64, "{workload}");
    }
}

#[test]
fn a_generator_that_ignores_its_seed_makes_a_benchmark() {
    let outcome = Lab::new().compare(&[&CATS, &["--generate", "echo same"], &BRIEF]).exits(0);
    let result = outcome.says("The generator ignores its seed").json();
    assert_eq!(result["hidden_workloads"], false);
}

#[test]
fn a_generator_with_chance_of_its_own_is_noted() {
    let generator = ["--generate", "od -An -N8 -tx8 /dev/urandom"];
    let result = Lab::new().compare(&[&CATS, &generator, &BRIEF]).exits(0).json();
    assert!(notes(&result).contains(&"generator_unsteady"), "{result}");
}

#[test]
fn without_workloads_it_is_a_benchmark() {
    let result = Lab::new().compare(&[&CATS, &BRIEF]).exits(0).json();
    assert_eq!(
        (notes(&result), &result["hidden_workloads"]),
        (vec!["outputs_unchecked", "benchmark"], &false.into())
    );
}

#[test]
fn a_corpus_is_drawn_without_replacement_and_its_copies_count_once() {
    let lab = Lab::new();
    for number in 0..12 {
        lab.write(
            &format!("many/part {}/{number}.txt", number % 2),
            format!("case {}", number % 6),
        );
        lab.write(&format!("few/{number}.txt"), format!("case {}", number % 2));
    }
    let many = lab.compare(&[&CATS, &["--corpus", "many"], &BRIEF]).exits(0).json();
    assert_eq!(many["hidden_workloads"], true);
    assert_eq!(BTreeSet::from_iter(&revealed(&lab, &many)[1..]).len(), 5);

    let few = lab.compare(&[&CATS, &["--corpus", "few"], &BRIEF]).exits(0);
    assert_eq!(few.says("only 2 distinct files").json()["hidden_workloads"], false);
}

#[test]
#[ignore = "it is slow, so only CI runs it"]
fn start_up_is_noted_only_where_it_dominates() {
    let is_noted = |program| {
        let result = Lab::new().compare(&[&[program, program], &SEEDED, &BRIEF]).exits(0).json();
        notes(&result).contains(&"start_up_dominates")
    };
    assert!(is_noted("sleep 0.25"));
    assert!(!is_noted("if read -r line; then sleep 0.25; fi"));
}
