//! Several candidates in one `examine`.

use serde_json::{Value, json};

use crate::support::{FAILS_LATE, Lab, MARKS};

fn each<'a>(group: &'a Value, key: &str) -> Vec<&'a Value> {
    group["results"].as_array().unwrap().iter().map(|result| &result[key]).collect()
}

#[test]
fn a_group_takes_one_attempt_and_each_member_a_share_of_its_error_rate() {
    let lab = Lab::with_mission(MARKS);
    let flags = ["--jobs", "3", "--output", "out", "--export-markdown", "out.md"];
    let group = lab
        .json(&[&["examine", ".", "echo 0", "echo 2", FAILS_LATE], &flags[..]].concat())
        .exits(0)
        .json();
    assert_eq!(each(&group, "local_verdict"), ["RETAIN_INCUMBENT", "LOCAL_ADVANTAGE", "FAIL"]);
    assert_eq!(
        (each(&group, "attempt"), &group["winners"]),
        (vec![&json!(1); 3], &json!([group["results"][1]["release"]]))
    );
    assert!(
        lab.read("out/2/REPORT.txt")
            .contains("Attempt 1, shared by 3 candidates: a false win has at most 1 chance in 120")
    );
    assert_eq!(lab.read("out.md").matches(" | wins | ").count(), 1);
    lab.json(&["verify", "out/2/result.json", "--request", "out/2/request.json"]).exits(0);
    assert_eq!(lab.examine(FAILS_LATE, &[]).exits(5).json()["attempt"], 2);
    lab.promote(group["winners"][0].as_str().unwrap());
    lab.record_and_audit("record").exits(0);
}

#[test]
#[ignore = "it is slow, so only CI runs it"]
fn the_status_is_that_of_the_best_or_for_no_regression_of_one_that_falls_short() {
    let lab = Lab::with_mission(MARKS);
    lab.run(&["examine", ".", "echo 0", "false"]).exits(3).says("RETAIN_INCUMBENT").says("fails");
    lab.json(&["examine", ".", "echo 2", "echo 3", "--expect", "no-regression"]).exits(0);
    lab.json(&["examine", ".", "echo 2", "echo 0", "--expect", "no-regression"]).exits(3);
    assert_eq!(lab.status()["attempts"], 1);
}

#[test]
fn an_error_costs_only_its_own_examination() {
    let lab = Lab::with_mission(MARKS);
    let group = lab.json(&["examine", ".", "echo words", "echo 2"]).exits(0).json();
    assert_eq!(
        (each(&group, "error"), each(&group, "local_verdict")[1]),
        (vec![&json!("NO_SCORE"), &json!(null)], &json!("LOCAL_ADVANTAGE"))
    );
    lab.run(&["examine", ".", "echo other words", "echo 2", "--expect", "no-regression"])
        .exits(1)
        .says("showed no regression, and 1 got no verdict. (NO_VERDICT)");
}

#[test]
fn a_group_that_cannot_start_spends_nothing_and_leaves_nothing() {
    let lab = Lab::with_mission(&MARKS.replace("10", "6"));
    let examine = |second| lab.json(&["examine", ".", "echo 2", second, "--output", "out"]);
    examine(" echo  2").refuses("USAGE", "one and the same");
    examine("./missing").refuses("INVALID_PROGRAM", "missing");
    examine("echo 3").refuses("UNWINNABLE", "at least 7");
    assert!(!lab.path("out").exists());
    assert_eq!(lab.examine("echo 2", &[]).exits(0).json()["attempt"], 1);
}
