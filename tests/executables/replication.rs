//! `successor-evaluator --input FREEZE --output RECEIPT`.

use serde_json::{Value, json};

use crate::support::{BRIEF, Lab, Outcome, SEEDED, SMALL_DEMO};

fn first_generation(lab: &Lab) -> Value {
    lab.read_json("out/result.json")["evidence"]["study"]["generation_one"].take()
}

fn replicate(lab: &Lab, freeze: impl ToString, output: &str) -> Outcome {
    lab.write("freeze.json", freeze.to_string());
    lab.evaluator(&["--input", "freeze.json", "--output", output])
}

#[test]
fn a_freeze_is_measured_again_on_fresh_workloads_and_nothing_is_signed() {
    let lab = Lab::with_demo();
    let (first, ledger) = (first_generation(&lab), lab.custodian(&["--json", "ledger"]).json());
    let [one, two] = ["one.json", "two.json"].map(|name| {
        replicate(&lab, &first["freeze"], name).exits(0);
        assert!(!lab.read(name).contains("signature"));
        lab.read_json(name)
    });
    assert_eq!(
        (&one["freeze"], &one["supports_admission"]),
        (&first["receipt"]["payload"]["freeze"], &json!(false))
    );
    assert_eq!(one["measurements"]["units"].as_array().unwrap().len(), 12);
    assert!(one["entropy"] != two["entropy"] && one["measurement_id"] != two["measurement_id"]);
    assert_eq!(lab.custodian(&["--json", "ledger"]).json(), ledger);
    replicate(&lab, &first["freeze"], "one.json").exits(1).says("already exists");
}

#[test]
fn a_comparisons_freeze_runs_from_the_evaluators_snapshots() {
    let lab = Lab::new();
    lab.compare(&[&["cat", "cat -", "--output", "out"], &SEEDED, &BRIEF]).exits(0);
    let mut freeze = first_generation(&lab)["freeze"].take();
    replicate(&lab, &freeze, "again.json").exits(0);
    freeze["environment"]["isolation"] = json!("none");
    replicate(&lab, &freeze, "unconfined.json").exits(1).says("unconfined");
}

#[test]
fn a_freeze_that_no_longer_holds_is_refused_by_the_part_that_changed() {
    let lab = Lab::with_own_executables();
    lab.json(&SMALL_DEMO).exits(0);
    let freeze = first_generation(&lab)["freeze"].take();
    let refuse = |freeze: &dyn ToString, words| {
        replicate(&lab, freeze.to_string(), "receipt.json").exits(1).says(words);
        assert!(!lab.path("receipt.json").exists());
    };
    for (place, value, words) in [
        ("/environment/host/kernel", json!("Linux 2.6"), "the host is no longer"),
        ("/mission/rule/margin_bps", json!(0), "the set of rules is no longer"),
        ("/systems/beta", Value::Null, "the set of rules is no longer"),
    ] {
        let mut changed = freeze.clone();
        *changed.pointer_mut(place).unwrap() = value;
        refuse(&changed, words);
    }
    refuse(&lab.read("out/result.json"), "generation_one.freeze");
    let padded = |size: usize| format!("{freeze}{}", " ".repeat(size - freeze.to_string().len()));
    refuse(&padded((1 << 20) + 1), "1 MiB");
    replicate(&lab, padded(1 << 20), "largest.json").exits(0);
    lab.change_evaluator();
    refuse(&freeze, "the implementation is no longer");
}
