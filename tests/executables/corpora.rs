//! Private corpora: approval, quota, labels and retirement.

use std::fs;

use serde_json::{Value, json};

use crate::support::{Lab, files_under};

const CASES: usize = 12;
/// A case is `NUMBER canary`, and its label is the number. The incumbent knows none.
const MISSION: &str = r#"
name = "marks"
[workloads]
corpus = "held"
[systems.current]
run = "echo unknown"
[measure]
metric = "score"
direction = "max"
max_units = 10
"#;
const SOLVER: &str = "cut -d' ' -f1";

fn lab(mission: &str, flags: &[&str]) -> Lab {
    let lab = Lab::with_mission(mission);
    for number in 0..CASES {
        lab.write(&format!("cases/{number}.in"), format!("{number} yellow-canary\n"));
        lab.write(&format!("labels/{number}.out"), format!("{number}\n"));
    }
    lab.json(&["init"]).exits(0);
    lab.custodian(&[&["corpus", "add", "held", "cases", "--labels", "labels"], flags].concat())
        .exits(0);
    ["cases", "labels"].iter().for_each(|folder| fs::remove_dir_all(lab.path(folder)).unwrap());
    lab
}

fn approved_lab(mission: &str, flags: &[&str]) -> Lab {
    let lab = lab(mission, flags);
    lab.custodian(&["approve", "mission.toml"]).exits(0);
    lab
}

fn left(lab: &Lab) -> (Value, Value) {
    let corpus = &lab.custodian(&["--json", "corpus", "list"]).exits(0).json()["corpora"][0];
    (corpus["cases_left"].clone(), corpus["examinations_left"].clone())
}

#[test]
fn labels_give_marks_and_nothing_about_one_case_leaves_the_custodian() {
    let lab = approved_lab(MISSION, &[]);
    let result =
        lab.examine(&format!("tee /dev/stderr | {SOLVER}"), &["--output", "out"]).exits(0).json();
    assert_eq!(
        (&result["comparisons"]["current"]["difference"], &result["units"]),
        (&json!("1"), &json!(10))
    );
    let receipt = &lab.read_json("out/result.json")["evidence"]["study"]["generation_one"]["receipt"]
        ["payload"];
    assert_eq!(
        (&receipt["measurements"]["units"], &receipt["measurements"]["withheld"]["units"]),
        (&json!([]), &json!(10))
    );
    assert_eq!(
        lab.json(&["verify", "out/result.json"]).exits(0).json()["verdict_recomputed"],
        false
    );
    lab.promote(result["release"].as_str().unwrap());
    // The winner is now the incumbent, and needs no second approval.
    lab.examine("echo 3", &[]).exits(3);

    let has_canary = |file: &std::path::PathBuf| {
        String::from_utf8_lossy(&fs::read(file).unwrap()).contains("yellow-canary")
    };
    let (held, others): (Vec<_>, Vec<_>) = [files_under(&lab.home()), files_under(&lab.path(""))]
        .concat()
        .into_iter()
        .partition(|it| it.starts_with(lab.home().join("custodian")));
    assert!(held.iter().any(has_canary) && !others.iter().any(has_canary));
}

#[test]
fn an_approval_covers_the_checker_the_comparators_and_the_access() {
    let checked =
        MISSION.replace("[measure]", "[check]\nrun = 'sh check.sh {output} {expected}'\n[measure]");
    let lab = lab(&checked, &[]);
    let checker = "if cmp -s \"$1\" \"$2\"; then echo 1; else echo 0; fi";
    lab.write("check.sh", checker);
    let refusal = lab.examine(SOLVER, &[]).refuses("CORPUS_UNUSABLE", "not approved");
    lab.paste(refusal.rsplit(": ").next().unwrap()).exits(0).says("check.sh");

    let is_refused = || lab.examine(SOLVER, &[]).refuses("CORPUS_UNUSABLE", "not approved");
    lab.write("check.sh", "echo 1");
    is_refused();
    lab.write("check.sh", checker);
    for changed in [
        checked.replace("echo unknown", "cat"),
        format!("{checked}[systems.beta]\nrun = 'cat'"),
        format!("{checked}[systems.candidate]\nnetwork = true"),
        format!("{checked}[systems.candidate]\npass_env = ['SUCCESSOR_HOME']"),
        checked.replace("10", "11"),
    ] {
        lab.write("mission.toml", changed);
        is_refused();
    }
    assert_eq!(left(&lab), (json!(CASES), json!(50)));
    lab.write("mission.toml", checked.replace('\n', "\r\n"));
    assert_eq!(lab.examine(SOLVER, &[]).exits(0).json()["attempt"], 1);
}

#[test]
fn every_draw_counts_against_the_quota() {
    let lab = approved_lab(MISSION, &["--quota", "2"]);
    lab.examine("false", &[]).exits(5);
    lab.examine(SOLVER, &["--expect", "no-regression"]).exits(0);
    assert_eq!(left(&lab).1, 0);
    lab.examine(SOLVER, &[]).refuses("CORPUS_UNUSABLE", "quota");
    lab.custodian(&["corpus", "quota", "held", "3"]).exits(0).says("1 of 3 examinations");
    lab.examine(SOLVER, &[]).exits(0);
}

#[test]
fn a_revealed_case_is_retired_and_never_drawn_again() {
    let lab = approved_lab(&MISSION.replace("max_units = 10", "max_units = 9"), &[]);
    let failed = lab.examine("false", &[]).exits(5).json();
    lab.custodian(&["reveal", failed["request_id"].as_str().unwrap(), "--output", "shown"])
        .exits(0)
        .says("retired");
    let shown = lab.read("shown/input");
    let other = if shown.starts_with("0 ") { 1 } else { 0 };
    lab.custodian(&["corpus", "retire", "held", &format!("{other}.in")]).exits(0);
    assert_eq!(left(&lab).0, CASES - 2);

    // With the warm-up, this draws all that are left.
    let won = lab.examine(SOLVER, &[]).exits(0).json();
    lab.custodian(&["reveal", won["request_id"].as_str().unwrap(), "--output", "all"]).exits(0);
    let drawn = Vec::from_iter(
        files_under(&lab.path("all/workloads")).iter().map(|it| fs::read_to_string(it).unwrap()),
    );
    assert!(
        drawn.len() == 2 * (CASES - 2)
            && !drawn.contains(&shown)
            && !drawn.contains(&format!("{other}\n"))
    );
    assert_eq!(left(&lab).0, 0);
    lab.examine(SOLVER, &[]).refuses("CORPUS_UNUSABLE", "retired");
}

#[test]
fn labels_are_the_reference_where_the_metric_is_time() {
    let lab = approved_lab(
        "name = 'marks'\n[workloads]\ncorpus = 'held'\n[systems.current]\nrun = 'cat'\n[measure]\nmax_units = 10",
        &[],
    );
    let result = lab.examine(SOLVER, &[]).exits(4).json();
    assert_eq!(
        result["failures"],
        json!([{"system": "current", "gate": "correctness", "cause": "wrong_output"}])
    );
}

#[test]
fn a_corpus_that_cannot_be_used_says_why() {
    let lab = lab(&MISSION.replace("held", "absent"), &[]);
    lab.examine(SOLVER, &[]).refuses("CORPUS_UNUSABLE", "corpus list");
    lab.json(&["try", "mission.toml", SOLVER]).refuses("INVALID_MISSION", "samples");
    lab.write("more/a.txt", "a");
    lab.write("more/b.txt", "b");
    lab.write("some/a.txt", "1");
    lab.custodian(&["corpus", "add", "held", "more"]).exits(1).says("held");
    lab.custodian(&["corpus", "add", "other", "more", "--labels", "some"]).exits(1).says("b.txt");
    assert_eq!(
        lab.custodian(&["--json", "corpus", "list"]).json()["corpora"].as_array().unwrap().len(),
        1
    );
}

#[test]
fn a_corpus_can_come_before_the_home_that_holds_its_custodian() {
    let lab = Lab::new();
    lab.write("cases/one", "1");
    lab.custodian(&["corpus", "add", "early", "cases"]).exits(0);
    let key = lab.custodian(&["init"]).exits(0).stdout();
    lab.run(&["init"]).exits(0).says(key.trim());
    lab.custodian(&["corpus", "list"]).exits(0).says("early");
}

#[test]
fn an_operators_own_evaluator_passes_an_approval_to_its_custodian() {
    let lab = Lab::with_mission(crate::support::MARKS);
    lab.json(&["init"]).exits(0);
    let own = lab.custodian(&["approve", "mission.toml"]).exits(0).stdout();
    assert_eq!(lab.evaluator(&["approve", "mission.toml"]).exits(0).stdout(), own);
}

#[test]
fn the_draw_of_a_barred_candidate_is_revealed_as_empty() {
    let (terms, _) = MISSION.split_once("[measure]").unwrap();
    let lab = approved_lab(&terms.replace("echo unknown", SOLVER), &[]);
    lab.examine("echo wrong", &[]).exits(5);
    let barred = lab.examine("echo wrong", &[]).exits(5).text("examination_id");
    lab.custodian(&["reveal", &barred, "--all", "--output", "draw"])
        .exits(0)
        .says("before any workload was drawn");
}
