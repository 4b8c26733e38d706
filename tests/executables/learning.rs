//! What one examination leaves for the next: failing workloads, a larger first look, and bars.

use serde_json::json;
use successor_protocol::fault::Party;
use successor_protocol::v2::{Earlier, Examination, Receipt};
use successor_protocol::{Digest, Signed, canonical};
use successor_store::Home;

use crate::support::{BRIEF, Lab, MARKS, SEEDED, TRIAL_SEED, after_trial};

/// Scores 2, and does `fault` on the seeds that match `pattern`.
fn faulty(pattern: &str, fault: &str) -> String {
    format!("read s; case $s in {TRIAL_SEED}) echo 2;; {pattern}) {fault};; *) echo 2;; esac")
}

/// The seed on which a request failed.
fn failing_seed(lab: &Lab, request: &str) -> String {
    lab.run(&["reveal", request, "--output", request]).exits(0);
    lab.read(&format!("{request}/input")).trim().to_owned()
}

#[test]
fn a_candidate_meets_the_input_of_an_earlier_failure_however_rare_it_is() {
    for fault in ["exit 1", "echo nan"] {
        let lab = Lab::with_mission(MARKS);
        let first = lab.examine(&faulty("*", "exit 1"), &[]).exits(5);
        assert_eq!(first.json()["earlier_failures"], 0);
        let seed = failing_seed(&lab, &first.text("request_id"));
        lab.record_and_audit("record").exits(0);
        assert!(!lab.read("record").contains(&seed));

        // No draw would ever find this one input again.
        let again = lab.examine(&faulty(&seed, fault), &[]).exits(5);
        assert_eq!(
            (&again.json()["earlier_failures"], &again.json()["attempt"]),
            (&json!(1), &json!(2))
        );
        assert_eq!(failing_seed(&lab, &again.text("request_id")), seed);
        lab.run(&["show", &again.text("request_id")]).says("On the workload of an earlier failure");

        let mended = lab.run(&["examine", "mission.toml", "echo 2", "--output", "out"]).exits(0);
        mended.says("It first met 1 workload on which an earlier candidate failed");
        lab.json(&["verify", "out/result.json"]).exits(0);
        let id = again.text("request_id");
        lab.json(&["export", &id, "--bundle", "bundle"]).exits(0);
        lab.custodian(&["reveal", &id, "--all", "--output", "draw"]).exits(0);
        lab.evaluator(&["replay", "bundle", "--reveal", "draw"]).exits(0);
        lab.record_and_audit("later").exits(0);
    }
}

#[test]
fn a_wrong_answer_is_met_again_by_a_copy_with_another_comment_or_include() {
    let lab = Lab::new();
    lab.write("extra.txt", "x");
    let first = lab.compare(&[&["cat", &after_trial("cat", "echo wrong")], &SEEDED]).exits(5);
    let seed = failing_seed(&lab, &first.text("request_id"));
    for (comment, flags) in
        [("one", &[][..]), ("two", &["--include", "extra.txt"]), ("three", &BRIEF)]
    {
        let rarely_wrong = format!("sed s/^{seed}$/{comment}/");
        let again = lab.compare(&[&["cat", &rarely_wrong], &SEEDED, flags]).exits(5).json();
        assert_eq!(again["failures"][0]["cause"], "wrong_output");
    }
}

#[test]
fn a_corpus_file_that_was_failed_is_met_first_until_it_is_removed() {
    let lab = Lab::new();
    (0..40).for_each(|number| {
        drop(lab.write(&format!("corpus/{number:02}.txt"), format!("{number}\n")))
    });
    let corpus = ["--corpus", "corpus"];
    let first = lab.compare(&[&["cat", "grep -x 0"], &corpus]).exits(5);
    let number = failing_seed(&lab, &first.text("request_id"));
    let rarely = ["cat", &format!("grep -vx {number}")];
    assert_eq!(lab.compare(&[&rarely, &corpus, &BRIEF]).exits(5).json()["earlier_failures"], 1);
    std::fs::remove_file(lab.path(&format!("corpus/{number:0>2}.txt"))).unwrap();
    assert_eq!(lab.compare(&[&rarely, &corpus, &BRIEF]).exits(0).json()["earlier_failures"], 0);
}

#[test]
#[ignore = "it is slow, so only CI runs it"]
fn a_rare_large_loss_is_held_against_every_retry() {
    // Of 96 workloads, almost surely some lose, and too few to sway the sign test.
    let mission = MARKS.replace("max_units = 10", "min_units = 96\nmax_units = 96");
    let lab = Lab::with_mission(&mission);
    let first = lab.examine(&faulty("*0", "echo -5000"), &[]);
    assert!(first.notes().contains(&"losses_kept".to_owned()), "{}", first.stdout());
    lab.run(&["reveal", &first.text("request_id"), "--output", "draw"]).exits(0);
    let seeds =
        (1..=96).map(|place| lab.read(&format!("draw/workloads/{place:04}")).trim().to_owned());
    let lost: Vec<_> = seeds.filter(|seed| seed.ends_with('0')).collect();

    let again = lab.examine(&faulty(&lost.join("|"), "echo -5000"), &[]).exits(4);
    assert!(again.notes().contains(&"lost_again".to_owned()));
    assert_eq!(again.json()["comparisons"]["current"]["worse_units"], 0);
    lab.examine("echo 2", &[]).exits(0);
}

#[test]
#[ignore = "it is slow, so only CI runs it"]
fn the_first_look_grows_with_the_attempt_unless_it_was_set() {
    let mission = MARKS.replace("max_units = 10", "");
    let units = |lab: &Lab| {
        ["echo 2", "echo 3", "echo 4"]
            .map(|it| lab.examine(it, &[]).exits(0).json()["units"].clone())
    };
    assert_eq!(units(&Lab::with_mission(&mission)), [24, 31, 36]);
    assert_eq!(units(&Lab::with_mission(&format!("{mission}min_units = 24"))), [24, 24, 24]);
}

#[test]
fn failures_that_only_another_custodian_has_are_named() {
    let lab = Lab::with_judge();
    lab.ask_judge(&faulty("*", "exit 1"), &[]).exits(5);
    let is_told = |outcome: crate::support::Outcome| {
        outcome.exits(0).notes().contains(&"failures_elsewhere".to_owned())
    };
    assert!(!is_told(lab.ask_judge("echo 2", &[])));
    assert!(is_told(lab.examine("echo 3", &[])));
    lab.migrate("../home", "new", &["marks"]);
    assert!(is_told(lab.json_in("new", &["examine", "mission.toml", "echo 4"])));
}

#[test]
fn an_evaluator_cannot_leave_an_earlier_failure_out_of_its_receipt() {
    let lab = Lab::with_mission(MARKS);
    lab.examine(&faulty("*", "exit 1"), &[]).exits(5);
    lab.examine("echo 2", &["--output", "out"]).exits(0);
    let stored = &lab.read_json("out/result.json")["evidence"]["study"]["generation_one"];
    let evaluator = Home::open(&lab.home(), Party::Evaluator).unwrap();
    let verify = |change: fn(&mut Earlier)| {
        let mut receipt: Receipt = canonical::from_value(&stored["receipt"]["payload"]).unwrap();
        change(&mut receipt.measurements.earlier);
        let freeze = canonical::from_value(&stored["freeze"]).unwrap();
        Examination::verify(freeze, Signed::by_party(receipt, evaluator.key()).unwrap()).map(drop)
    };
    verify(|_| {}).unwrap();
    let changes: [fn(&mut Earlier); 3] = [
        |earlier| *earlier = Earlier::default(),
        |earlier| earlier.units.clear(),
        |earlier| earlier.units[0].workload = Digest::from_bytes([0; 32]),
    ];
    for change in changes {
        assert!(verify(change).unwrap_err().to_string().contains("earlier failures"));
    }
}

#[test]
fn kept_failures_come_back_from_a_backup() {
    let lab = Lab::with_mission(MARKS);
    lab.examine(&faulty("*", "exit 1"), &[]).exits(5);
    lab.json(&["inspect"]).exits(0);
    lab.json(&["backup", "home.zip"]).exits(0);
    lab.json(&["checkpoint", "--output", "head.json"]).exits(0);
    lab.json_in("new", &["restore", "home.zip", "--checkpoint", "head.json"]).exits(0);
    lab.json_in("new", &["resume"]).exits(0);
    let result = lab.json_in("new", &["examine", "mission.toml", "echo 2"]).exits(0).json();
    assert_eq!(result["earlier_failures"], 1);
}

#[test]
#[ignore = "it is slow, so only CI runs it"]
fn a_flaky_current_bars_no_correct_candidate() {
    // It is wrong in one run of four. Twenty such runs agree by chance once in 10^12 times.
    let flaky = "if [ $(od -An -N1 -tu1 /dev/urandom) -lt 64 ]; then echo oops; else cat; fi";
    let lab = Lab::new();
    for _ in 0..15 {
        let flags = ["--expect", "no-regression", "--min-units", "192"];
        let result = lab.compare(&[&[flaky, "cat"], &SEEDED, &flags]).exits(4).json();
        assert_eq!(
            result["failures"],
            json!([{"system": "current", "gate": "correctness", "cause": "unsteady"}])
        );
    }
}

#[test]
fn a_bar_ends_with_the_reference_that_it_was_earned_against() {
    let mission = "name = 'marks'\n[workloads]\ngenerate = 'echo {seed}'\n[systems.current]\nrun = 'sh old.sh'";
    let lab = Lab::with_mission(&format!("{mission}{}", crate::support::QUICK));
    let check = || lab.examine("cat", &["--expect", "no-regression"]);
    lab.write("old.sh", "echo broken");
    assert_eq!(check().exits(5).json()["failures"][0]["cause"], "wrong_output");
    assert_eq!(check().exits(5).json()["failures"][0]["cause"], "barred");
    lab.write("old.sh", "cat");
    check().exits(0);
}

#[test]
fn a_bar_covers_only_the_isolation_that_it_was_earned_at() {
    let lab = Lab::new();
    let cause = |flag: &[&str]| {
        lab.compare(&[&["cat", "echo 1"], &SEEDED, flag]).exits(5).json()["failures"][0]["cause"]
            .clone()
    };
    assert_eq!(
        [cause(&[]), cause(&[]), cause(&["--trusted-code"])],
        ["wrong_output", "barred", "wrong_output"]
    );
}
