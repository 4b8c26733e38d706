//! `history`, on a range of commits and on a mission.

use serde_json::{Value, json};

use crate::support::{BY_SIZE, Lab, MARKS, Outcome, padded};

/// A commit whose build copies `script` into place. An empty one does not build.
pub(crate) fn commit(lab: &Lab, script: &str) -> String {
    lab.write("source.sh", script);
    lab.commit()
}

pub(crate) fn history(lab: &Lab, range: &str, flags: &[&str]) -> Outcome {
    let start = [
        "history",
        "--git",
        range,
        "--build",
        "test -s source.sh && cp source.sh tool.sh",
        "sh tool.sh",
    ];
    lab.run(&[&start[..], &BY_SIZE, flags].concat())
}

fn statuses(report: &Value) -> Vec<&str> {
    report["commits"]
        .as_array()
        .unwrap()
        .iter()
        .map(|each| each["status"].as_str().unwrap())
        .collect()
}

#[test]
fn the_commit_that_made_it_worse_is_named_and_one_that_does_not_build_is_skipped() {
    needs!("git");
    let lab = Lab::new();
    let commits =
        [padded(980), padded(990), String::new(), padded(1980), padded(1980), padded(480)]
            .map(|script| commit(&lab, &script));
    let range = format!("{}..HEAD", commits[0]);
    let report = history(&lab, &range, &["--json", "--output", "out"]).exits(0).json();
    assert_eq!(report["regressions"], json!([commits[3]]));
    assert_eq!(statuses(&report), ["base", "no_worse", "not_built", "worse", "no_worse", "better"]);
    for (place, speedup) in [(0, 10_000), (1, 9_901), (3, 5_000), (4, 5_000), (5, 20_000)] {
        let each = &report["commits"][place];
        assert_eq!(each["commit"], commits[place]);
        assert!(each["speedup_bps"].as_u64().unwrap().abs_diff(speedup) < 40, "{each}");
        assert!(each["interval_bps"][0].as_u64() <= each["speedup_bps"].as_u64());
    }
    assert_eq!(report["commits"][2]["speedup_bps"], json!(null));

    let (text, [skipped, worse]) =
        (lab.read("out/REPORT.txt"), [&commits[2][..8], &commits[3][..8]]);
    assert!(text.starts_with(&format!("One commit made it worse: {worse}")), "{text}");
    assert!(text.contains(&format!("what was skipped between them: {skipped}")), "{text}");
    assert_eq!(lab.read("out/report.html").matches("class=\"dot\"").count(), 5);
    // Five steps and the range as a whole share the 5%, and the signed result says so.
    assert!(
        lab.read(&format!("out/{}/REPORT.txt", commits[3]))
            .contains("No attempt spent; each bound is wrong at most 1 time in 120")
    );
    lab.json(&["verify", &format!("out/{}/result.json", commits[3])]).exits(0);
    lab.record_and_audit("record").exits(0);
    assert_eq!(
        lab.sh("git status --porcelain --untracked-files=no; git rev-parse HEAD"),
        commits[5]
    );
}

#[test]
#[ignore = "it is slow, so only CI runs it"]
fn a_broken_base_a_crash_and_other_outputs_do_not_hide_a_later_regression() {
    let lab = Lab::new();
    let reworded = |spaces| format!("echo new; {}", padded(spaces));
    let scripts = [
        String::new(),
        padded(100),
        "exit 1".into(),
        padded(100),
        reworded(100),
        reworded(100),
        reworded(900),
    ];
    let commits = scripts.map(|script| commit(&lab, &script));
    let report = history(&lab, &commits[0], &["--json", "--output", "out"]).exits(0).json();
    assert!(lab.read("out/REPORT.txt").contains("other output; new base"));
    assert_eq!(
        statuses(&report),
        ["not_built", "base", "failed", "no_worse", "other_output", "no_worse", "worse"]
    );
    assert_eq!(
        (&report["regressions"], &report["commits"][6]["base"]),
        (&json!([commits[6]]), &json!(commits[4]))
    );
}

#[test]
#[ignore = "it is slow, so only CI runs it"]
fn small_losses_that_add_up_are_reported_and_only_a_check_fails_on_them() {
    let lab = Lab::new();
    let commits = [1000, 1030, 1060, 1090].map(|spaces| commit(&lab, &padded(spaces)));
    let check = ["--expect", "no-regression"];
    history(&lab, "HEAD~3..HEAD", &[&check[..], &["--export-junit", "out.xml"]].concat())
        .exits(3)
        .says("no one commit was shown to, but their losses add up");
    assert_eq!(lab.read("out.xml").matches("<failure").count(), 1);
    history(&lab, &format!("{}..{}", commits[0], commits[1]), &check)
        .exits(0)
        .says("No regression");
}

#[test]
fn a_range_whose_end_was_not_measured_is_not_called_free_of_regressions() {
    needs!("git");
    let lab = Lab::new();
    for script in [padded(100), padded(100), String::new()] {
        commit(&lab, &script);
    }
    history(&lab, "HEAD~2", &["--expect", "no-regression"]).exits(4).says("may hide one");
    commit(&lab, &padded(100));
    history(&lab, "HEAD~2", &["--expect", "no-regression"]).exits(0).says("No regression: ");
}

#[test]
fn a_branch_starts_where_it_left_its_base_and_a_merge_is_one_step() {
    needs!("git");
    let lab = Lab::new();
    let fork = commit(&lab, &padded(900));
    commit(&lab, &padded(100));
    lab.sh(&format!("git checkout -qb topic {fork}; git checkout -qb side; git commit -q --allow-empty -m one; git commit -q --allow-empty -m two
        git checkout -q topic; git merge -q --no-ff -m merged side"));
    let report = history(&lab, "main..topic", &["--json"]).exits(0).json();
    assert_eq!(
        (statuses(&report), &report["commits"][0]["commit"]),
        (vec!["base", "no_worse"], &json!(fork))
    );
}

#[test]
fn a_range_in_which_nothing_can_be_measured_is_an_error() {
    needs!("git");
    let lab = Lab::with_mission(MARKS);
    for _ in 0..3 {
        commit(&lab, "");
    }
    history(&lab, "HEAD~2..HEAD", &["--json"])
        .refuses("BUILD_FAILED", "its build exited with status 1");
    history(&lab, "HEAD~2..HEAD", &[]).exits(1).says("does not build change (its build exited");
    history(&lab, "HEAD..HEAD~2", &["--json"]).refuses("USAGE", "the older end comes first");
    history(&lab, "nowhere..HEAD", &["--json"]).refuses("SOURCE_UNAVAILABLE", "nowhere");
    lab.json(&["history", "./tool", "--build", "make"]).refuses("USAGE", "--git");
    lab.json(&["history", "./tool"]).refuses("USAGE", "add --git BASE..HEAD");
    lab.json(&["history", "mission.toml", "--git", "HEAD~1"]).refuses("USAGE", "not a mission");
    lab.sh("for number in $(seq 1002); do printf 'commit refs/heads/long\\ncommitter t <t@example.com> 0 +0000\\ndata 0\\n'; done | git fast-import --quiet");
    history(&lab, "main..long", &["--json"]).refuses("USAGE", "more than 1000 commits");
}

#[test]
fn a_missions_history_comes_from_the_journal() {
    let lab = Lab::with_mission(MARKS);
    let [winner, first] = lab.win("echo 3");
    lab.promote(&winner);
    let loser = lab.examine("echo 2", &[]).exits(3).text("release");
    lab.examine("false", &[]).exits(5);
    let report =
        lab.json(&["history", "mission.toml", "--export-html", "history.html"]).exits(0).json();
    assert_eq!(statuses(&report), ["better", "worse", "failed"]);
    let facts =
        |place: usize| [&report["commits"][place]["base"], &report["commits"][place]["difference"]];
    assert_eq!(
        [facts(0), facts(1)],
        [[&json!(first), &json!("2")], [&json!(winner), &json!("-1")]]
    );
    assert_eq!(report["regressions"], json!([loser]));
    assert_eq!(lab.read("history.html").matches("class=\"dot\"").count(), 2);
    lab.run(&["history", "marks", "--limit", "2"]).exits(0).says("2 examinations, with 0 wins");
}

#[test]
fn other_outputs_head_the_report_of_a_check_that_they_fail() {
    needs!("git");
    let lab = Lab::new();
    ["echo old", "echo new"].into_iter().for_each(|script| drop(commit(&lab, script)));
    let outcome = history(&lab, "HEAD~1..HEAD", &["--expect", "no-regression"]).exits(5);
    assert!(outcome.stdout().starts_with("The outputs changed"), "{}", outcome.stdout());
}
