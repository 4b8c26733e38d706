//! The transfer lab's commands, which need no home.

use serde_json::json;

use crate::support::Lab;

#[test]
fn a_run_is_reviewed_packed_verified_and_shown() {
    let lab = Lab::new();
    let run = ["transfer-run", "--scenario", "seasonal", "--output", "run.json"];
    assert_eq!(lab.run(&run).exits(0).text("bounded_transfer"), "hold");
    lab.run(&run).refuses("ALREADY_EXISTS", "run.json");
    let review = [
        "--decision",
        "accept",
        "--reason",
        "<i>Read",
        "--control-ms",
        "30000",
        "--treatment-ms",
        "45000",
    ];
    lab.run(&[&["transfer-review", "run.json", "--output", "reviewed.json"], &review[..]].concat())
        .exits(0);
    lab.run(&["transfer-docket", "reviewed.json", "--output", "docket.zip"]).exits(0);
    let outcome = lab.run(&["transfer-verify", "docket.zip"]).exits(0).json();
    assert_eq!(
        [&outcome["bounded_transfer"], &outcome["adjusted_advantage_milli"]],
        [&json!("accepted"), &json!(1_889_664)]
    );
    lab.run(&["transfer", "verify", "reviewed.json"]).exits(0).says("built to win");
    lab.json(&["report", "docket.zip", "--output", "page.html"]).exits(0);
    assert!(
        lab.read("page.html").contains("built to win") && !lab.read("page.html").contains("<i>")
    );

    lab.write("altered.json", lab.read("run.json").replacen("1905334", "1905335", 1));
    lab.run(&["transfer-verify", "altered.json"])
        .refuses("WRONG_RESULT", "`core.arms.B5.error_milli`: it is 1905335");
    lab.run(&["transfer-docket", "altered.json", "--output", "a.zip"])
        .refuses("WRONG_RESULT", "error_milli");

    lab.run(&["transfer-run", "--spec", "run.json", "--output", "a"])
        .refuses("INVALID_TASK", "whole run");
    let mut spec = lab.read_json("run.json")["spec"].take();
    spec["tasks"][0]["heldout"][0] = json!(0);
    lab.write("spec.json", format!("\u{feff}{spec:#}"));
    let own = lab.run(&["transfer", "run", "--spec", "spec.json", "--output", "own.json"]).exits(0);
    assert!(!own.says("too few values").stdout().contains("built to win"));
    assert!(!lab.home().exists());
}
