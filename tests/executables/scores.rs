//! Scores as the metric.

use serde_json::json;

use crate::support::{FAILS_LATE, Lab, MARKS, after_trial};

#[test]
fn the_report_the_json_and_the_markdown_give_the_difference() {
    let lab = Lab::with_mission(&MARKS.replace("\"max\"", "\"min\""));
    let result = lab
        .examine("echo 0.25", &["--output", "out", "--export-markdown", "out.md"])
        .exits(0)
        .json();
    let against = &result["comparisons"]["current"];
    assert_eq!((&against["difference"], &against["speedup_bps"]), (&json!("-0.75"), &json!(null)));
    let [lower, upper] =
        [0, 1].map(|side| against["interval"][side].as_str().unwrap().parse::<f64>().unwrap());
    assert!(lower < -0.75 && -0.75 < upper);
    for text in [lab.read("out/REPORT.txt"), lab.read("out.md")] {
        assert!(text.contains("-0.75") && text.contains("scores better"), "{text}");
    }
    assert_eq!(
        lab.json(&["verify", "out/result.json", "--request", "out/request.json"]).exits(0).json()["verdict_recomputed"],
        true
    );
    assert_eq!(lab.examine("echo 3", &[]).exits(3).json()["local_verdict"], "RETAIN_INCUMBENT");
}

#[test]
fn a_score_that_is_not_finite_fails_and_one_that_is_no_number_is_the_checkers_fault() {
    for score in ["nan", "inf", "1e400"] {
        let result =
            Lab::with_mission(MARKS).examine(&format!("echo {score}"), &[]).exits(5).json();
        assert_eq!(
            result["failures"],
            json!([{"system": "candidate", "gate": "correctness", "cause": "invalid_score"}])
        );
    }
    Lab::with_mission(MARKS).examine("echo plenty", &[]).refuses("NO_SCORE", "reveal");
}

#[test]
#[ignore = "it is slow, so only CI runs it"]
fn a_hundred_resubmissions_share_one_budget_and_aborted_ones_count() {
    let lab = Lab::with_mission(&MARKS.replace("max_units = 10", "max_units = 24"));
    for attempt in 1..=99 {
        // Each is another release. Every other one ends in an error, with no verdict.
        match attempt % 2 {
            0 => drop(
                lab.examine(&after_trial("echo 2", &format!("echo word {attempt}")), &[])
                    .refuses("NO_SCORE", ""),
            ),
            _ => assert_eq!(
                lab.examine(&format!("{FAILS_LATE} -e other{attempt}"), &[]).exits(5).json()["attempt"],
                attempt
            ),
        }
    }
    lab.run(&["examine", "mission.toml", "echo 2"])
        .exits(0)
        .says("Attempt 100: a false win has at most 1 chance in 202000");
    assert_eq!(lab.status()["attempts"], 100);
}
