//! Files and folders as workloads and answers: `{work}`, `{output}` and `--folders`.

use serde_json::json;

use crate::replay::{hand_over, replay};
use crate::support::{BRIEF, Lab, MARKS, Outcome, QUICK, SEEDED, after_trial};

const PROJECTS: [&str; 3] = ["--corpus", "projects", "--folders"];
const SHOUT: &str = "sed -i s/line/LINE/ {work}/notes.txt";

fn add_projects(lab: &Lab) {
    for number in 0..7 {
        lab.write(&format!("projects/{number}/notes.txt"), format!("first\nline {number}\n"));
        lab.write(&format!("projects/{number}/inner/-odd\n name"), "odd");
        lab.write(&format!("projects/{number}/.hidden"), "hidden");
    }
}

fn with_projects() -> Lab {
    let lab = Lab::new();
    add_projects(&lab);
    lab
}

#[test]
fn what_work_holds_is_the_answer_and_the_corpus_never_changes() {
    Lab::at_every_level(|lab, level| {
        add_projects(lab);
        let state = "tar c projects | cksum";
        let before = lab.sh(state);
        let other = "cd {work}; sed s/line/LINE/ {input}/notes.txt > notes.txt; echo noise; rm -rf {input}/*; true";
        let result = lab.compare(&[&[SHOUT, other], &PROJECTS, level, &BRIEF]).exits(0).json();
        assert_eq!((&result["units"], &result["outputs_checked"]), (&json!(5), &json!(true)));
        lab.compare(&[&[SHOUT, "true {work}"], &PROJECTS, level, &BRIEF]).exits(5);
        assert_eq!(lab.sh(state), before);
    });
}

#[test]
#[ignore = "it is slow, so only CI runs it"]
fn a_file_is_answered_in_place_or_at_output() {
    Lab::at_every_level(|lab, level| {
        for candidate in [
            "sed -i s/1/x/ {work}",
            "sed s/1/x/ > {output}; echo noise",
            "sed s/1/x/ | dd of={output}",
            "sed s/1/x/ {work} > {work}.new; rm {work}",
        ] {
            lab.compare(&[&["sed s/1/x/", candidate], &SEEDED, level, &BRIEF]).exits(0);
        }
    });
}

#[test]
fn inside_a_longer_quoted_word_a_placeholder_is_text() {
    let systems = ["echo 'a {output} b {work}'", "printf 'a {%s} b {%s}\\n' output work"];
    let result = Lab::new().compare(&[&systems, &BRIEF]).exits(0).json();
    assert_eq!(result["systems"]["current"]["mean_output_bytes"], 20);
}

#[test]
fn programs_that_leave_work_as_it_was_check_nothing() {
    let result = with_projects().compare(&[&["ls {work}", "true {work}"], &PROJECTS, &BRIEF]);
    assert_eq!(result.exits(0).json()["outputs_checked"], false);
}

#[test]
fn folders_are_equal_file_by_file_and_a_checker_gets_them_whole() {
    let lab = Lab::new();
    let make =
        |json| format!("mkdir {{output}}; cd {{output}}; echo '{json}' > a.json; echo ! > b");
    let (current, spaced, other) = (make("[1,2]"), make("[1, 2.0]"), make("[1,3]"));
    let status = |candidate: &str, check: [&str; 2], status| {
        lab.compare(&[&[&current, candidate], &check, &BRIEF]).exits(status);
    };
    status(&spaced, ["--equal", "json"], 0);
    status(&spaced, ["--equal", "bytes"], 5);
    status(&other, ["--equal", "json"], 5);
    status(&format!("{current}; mkdir empty"), ["--equal", "json"], 5);
    status(&other, ["--check", "cmp -s {output}/b {expected}/b"], 0);
    status(&other, ["--check", "cmp -s {output}/a.json {expected}/a.json"], 5);
}

/// A mission whose generator makes folders.
fn generated_folders() -> Lab {
    let generate =
        "mkdir {output}; cd {output}; echo {seed} > seed; seq 3 | sed s/2/line/ > notes.txt";
    Lab::with_mission(&format!(
        "name = 'marks'\n[workloads]\ngenerate = '{generate}'\n[systems.current]\nrun = '{SHOUT}'{QUICK}"
    ))
}

const WRONG: &str = "cd {work}; sed -i s/line/Line/ notes.txt; rm seed; mkdir more";

fn has_tree_diff(outcome: Outcome) {
    for words in
        ["extra:   more (a folder)", "changed: notes.txt", "-LINE", "+Line", "missing: seed"]
    {
        assert!(outcome.stdout().contains(words), "`{words}` is not in {}", outcome.stdout());
    }
}

#[test]
fn try_and_reveal_show_a_tree_diff_and_the_failure_is_kept_and_replayed() {
    let lab = generated_folders();
    has_tree_diff(lab.run(&["try", ".", WRONG]).exits(5));

    let late = after_trial(SHOUT, WRONG).replace("{input}", "{input}/seed");
    let examine = |candidate: &str| lab.examine(candidate, &["--expect", "no-regression"]);
    let id = examine(&late).exits(5).text("request_id");
    has_tree_diff(lab.run(&["reveal", &id, "--output", "seen"]).exits(0));
    assert_eq!(lab.read("seen/input/notes.txt"), "1\nline\n3\n");
    assert_eq!(lab.read("seen/candidate.output/notes.txt"), "1\nLine\n3\n");

    assert_eq!(examine(SHOUT).exits(0).json()["earlier_failures"], 1);
    hand_over(&lab);
    replay(&lab, &[]).exits(0);
}

#[test]
fn a_corpus_of_folders_replays_and_so_does_a_failure_in_its_trial_run() {
    for (candidate, status) in [(SHOUT, 0), ("true {work}", 5)] {
        let lab = with_projects();
        lab.compare(&[&[SHOUT, candidate], &PROJECTS, &BRIEF]).exits(status);
        hand_over(&lab);
        replay(&lab, &[]).exits(0);
    }
}

#[test]
#[ignore = "it is slow, so only CI runs it"]
fn no_link_brings_a_file_of_the_hosts_into_a_workload_or_an_answer() {
    Lab::at_every_level(|lab, level| {
        let canary = lab.write("../secret/canary", "canary\n").display().to_string();
        let folder = canary.trim_end_matches("/canary");
        lab.write("linked/one/plain", "plain");
        drop(std::os::unix::fs::symlink(&canary, lab.path("linked/one/out")));
        // The checker accepts whatever holds no canary, and would see one that was copied in.
        let check = ["--check", "! grep -Rqs canary {output} {input}"];
        let compare = |candidate: &str| {
            let corpus = ["--corpus", "linked", "--folders"];
            lab.compare(&[&["true {work}", candidate], &corpus, &check, level, &BRIEF])
        };
        compare("echo canary > {work}/copy").exits(5);
        for link in [
            format!("ln -s {canary} {{work}}/link"),
            format!("ln -s {canary} {{output}}"),
            format!("rm -r {{work}}; ln -s {folder} {{work}}"),
            format!("up=$(dirname {{output}}); rmdir $up && ln -s {folder} $up"),
            "mkfifo {output}".to_owned(),
        ] {
            compare(&link).exits(0);
        }
    });
}

#[test]
fn an_answer_past_its_limit_breaks_the_gate() {
    Lab::at_every_level(|lab, level| {
        for flood in [
            "mkdir {output}; for i in 1 2 3; do head -c 500000 /dev/zero > {output}/$i; done",
            "mkdir {output}; for i in 1 2 3; do truncate -s 500000 {output}/$i; done",
            "mkdir -p {output}/$(printf 'a-long-name-for-a-folder/%.0s' $(seq 100))",
        ] {
            let result = lab.compare(&[&["true", flood, "--max-output", "1MB"], level, &BRIEF]);
            assert_eq!(result.exits(5).json()["failures"][0]["gate"], "output_size", "{flood}");
        }
    });
}

#[test]
fn a_private_corpus_of_folders_is_examined_at_a_verifier_and_its_winner_acts_on_a_folder() {
    let lab = with_projects();
    (7..12).for_each(|number| {
        drop(lab.write(&format!("projects/{number}/notes.txt"), number.to_string()))
    });
    let mission = MARKS
        .replace("generate = \"echo {seed}\"", "corpus = 'projects'")
        .replace("echo 1", "echo 1 > {work}/mark")
        .replace("head -n1 {output}", "cat {output}/mark");
    lab.write("mission.toml", mission);
    lab.judge(&["init"]).exits(0);
    lab.custodian(&["--home", "../judge", "corpus", "add", "projects", "projects", "--folders"])
        .exits(0);
    lab.judge(&["approve", "mission.toml"]).exits(0);
    lab.reach_judge(&lab.judges_launcher());
    lab.promote(&lab.ask_judge("echo 2 > {work}/mark", &[]).exits(0).text("release"));

    for output in ["first", "again"] {
        lab.act("", &["--input", "projects/3", "--output", output, "--request-id", "one"]).exits(0);
        assert_eq!(
            lab.read(&format!("{output}/mark")) + &lab.read(&format!("{output}/.hidden")),
            "2\nhidden"
        );
    }
    lab.act("", &["--input", "projects/3", "--output", "first"]).exits(125);
    assert!(!lab.path("projects/3/mark").exists());
}
