//! A bundle and a reveal, replayed with no home.

use std::fs;

use serde_json::json;

use crate::support::{BRIEF, Lab, MARKS, Outcome, files_under};

/// Exports and reveals the newest request, and then removes the home.
pub(crate) fn hand_over(lab: &Lab) {
    let id = lab.json(&["list"]).json()["requests"][0]["request_id"].as_str().unwrap().to_owned();
    let printed = lab.run(&["export", &id, "--bundle", "bundle"]).exits(0).stdout();
    let examination =
        printed.split_whitespace().skip_while(|word| *word != "reveal").nth(1).unwrap();
    lab.custodian(&["reveal", examination, "--all", "--output", "draw"]).exits(0);
    fs::remove_dir_all(lab.home()).unwrap();
}

pub(crate) fn replay(lab: &Lab, flags: &[&str]) -> Outcome {
    lab.evaluator(&[&["--json", "replay", "bundle", "--reveal", "draw"], flags].concat())
}

#[test]
fn the_draw_is_made_again_and_every_output_rechecked() {
    let lab = Lab::with_mission(&MARKS.replace(
        "echo {seed}\"",
        "echo {seed} {family}\"\nfamilies = ['a', 'b']\nedge_cases = ['edge']\n#",
    ));
    lab.write("edge", "edge");
    lab.write("two.sh", "echo 2");
    lab.examine("sh two.sh", &[]).exits(0);
    hand_over(&lab);
    // The workloads come from the generator, not from the reveal.
    fs::remove_dir_all(lab.path("draw/workloads")).unwrap();
    fs::remove_file(lab.path("two.sh")).unwrap();
    let replayed = replay(&lab, &[]).exits(0).json();
    assert_eq!(
        (&replayed["workloads"], &replayed["cases"], &replayed["regenerated"]),
        (&json!(11), &json!(1), &json!(true))
    );
    lab.evaluator(&[
        "--input",
        "bundle/freeze.json",
        "--bundle",
        "bundle",
        "--output",
        "again.json",
    ])
    .exits(0)
    .says("LOCAL_ADVANTAGE");
    assert!(!lab.home().exists());

    let blob = files_under(&lab.path("bundle/blobs"))
        .into_iter()
        .find(|it| fs::read_to_string(it).unwrap().contains("echo 2"))
        .unwrap();
    fs::write(&blob, fs::read_to_string(&blob).unwrap().replace("echo 2", "echo 9")).unwrap();
    replay(&lab, &[]).refuses("NOT_AUTHENTIC", "not the one that was frozen");
}

#[test]
fn a_reveal_must_be_the_draw_that_was_committed_to() {
    let lab = Lab::with_mission(MARKS);
    lab.examine("echo 2", &[]).exits(0);
    hand_over(&lab);
    let honest = lab.read_json("draw/draw.json");
    let changed = |change: &dyn Fn(&mut serde_json::Value)| {
        let mut draw = honest.clone();
        change(&mut draw);
        lab.write("draw/draw.json", draw.to_string());
        replay(&lab, &[])
    };
    changed(&|it| it["entropy"] = json!("1".repeat(64))).refuses("NOT_AUTHENTIC", "committed");
    changed(&|it| drop(it["workloads"].as_array_mut().unwrap().pop()))
        .refuses("NOT_AUTHENTIC", "committed");
    changed(&|it| it["workloads"][10]["index"] = json!(11))
        .exits(1)
        .says("Draw 10 was left out")
        .says("Workload 10 does not match");
    fs::remove_file(lab.path("draw/draw.json")).unwrap();
    replay(&lab, &[]).refuses("MALFORMED", "reveal --all");
}

#[test]
#[ignore = "it is slow, so only CI runs it"]
fn a_program_that_answers_otherwise_now_is_a_discrepancy_and_gets_no_variable_unasked() {
    let lab = Lab::with_mission(&format!("{MARKS}[systems.candidate]\npass_env = ['MOOD']"));
    Outcome::of(lab.successor(&["examine", ".", "echo $MOOD"]).env("MOOD", "2")).exits(0);
    hand_over(&lab);
    replay(&lab, &[]).refuses("UNCONFINED", "--allow-access");
    let in_mood = |mood| {
        let mut replay = lab.command(lab.executable("successor-evaluator"));
        Outcome::of(
            replay
                .args(["replay", "bundle", "--reveal", "draw", "--allow-access"])
                .env("MOOD", mood),
        )
    };
    in_mood("2").exits(0).says("Reproduced");
    in_mood("3").exits(1).says("scores are not those");
    in_mood("nan").exits(1).says("candidate breaking the correctness gate");
}

#[test]
#[ignore = "it is slow, so only CI runs it"]
fn a_failure_duplicates_a_corpus_and_a_rehearsal_all_replay() {
    let replays = |examine: &dyn Fn(&Lab)| {
        let lab = Lab::new();
        examine(&lab);
        hand_over(&lab);
        replay(&lab, &[]).exits(0);
        lab
    };
    replays(&|lab| drop(lab.compare(&[&["cat", "echo 1", "--generate", "echo {seed}"]]).exits(5)));
    replays(&|lab| {
        drop(
            lab.compare(&[&["cat", "cat", "--generate", "echo {seed} | tail -c2"], &BRIEF])
                .exits(0),
        )
    });
    replays(&|lab| drop(lab.json(&crate::support::SMALL_DEMO).exits(0)));
    let lab = replays(&|lab| {
        // Most are copies, so that many draws in a row are skipped.
        (0..2000).for_each(|case| {
            drop(lab.write(&format!("../corpus/{case}"), case.min(7).to_string()))
        });
        lab.compare(&[&["cat", "cat", "--corpus", "../corpus"], &BRIEF]).exits(0);
    });
    lab.write("draw/workloads/0002", "another");
    replay(&lab, &[]).exits(1).says("Workload 2 does not match");
    lab.paste("rm draw/workloads/0002; mkfifo draw/workloads/0002").exits(0);
    replay(&lab, &[]).refuses("NOT_AUTHENTIC", "committed");
    lab.paste("for blob in bundle/blobs/*; do ln -sf /dev/zero $blob; done").exits(0);
    replay(&lab, &[]).refuses("NOT_AUTHENTIC", "not the one that was frozen");
}

#[test]
fn another_build_of_an_interpreter_is_noted_and_a_missing_one_named() {
    let lab = Lab::with_mission(MARKS);
    let tool = lab.path("../env/bin/tool");
    lab.write("../env/pyvenv.cfg", "");
    lab.write_executable(&tool, "#!/bin/sh\necho 2");
    lab.examine(&tool.display().to_string(), &[]).exits(0);
    hand_over(&lab);
    lab.write_executable(&tool, "#!/bin/sh\necho 2 # rebuilt");
    assert!(
        replay(&lab, &[]).exits(0).json()["other_interpreters"][0]
            .as_str()
            .unwrap()
            .ends_with("bin/tool")
    );
    fs::remove_file(tool).unwrap();
    replay(&lab, &[]).refuses("INVALID_PROGRAM", "bin/tool");
}

#[test]
fn a_failure_on_a_public_case_replays_although_nothing_was_drawn() {
    let lab = Lab::with_mission(
        &MARKS.replace("echo {seed}\"", "echo {seed}\"\nedge_cases = ['edge']\n#"),
    );
    lab.write("edge", "edge");
    lab.examine("false", &[]).exits(5);
    hand_over(&lab);
    let replayed = replay(&lab, &[]).exits(0).json();
    assert_eq!((&replayed["workloads"], &replayed["cases"]), (&json!(0), &json!(1)));
}
