//! Signals and kills in the middle of an examination, and going on afterwards.

use std::os::unix::process::CommandExt;
use std::process::{Child, Stdio};

use nix::sys::signal::{Signal, kill, killpg};
use nix::unistd::Pid;
use serde_json::Value;

use crate::support::processes::{command_line, descendants, wait_until};
use crate::support::{CAT_FAILS_LATE, Lab, ONE_LOOK, Outcome, SEEDED, after_trial};

/// A comparison whose current program is running at this moment.
struct Running {
    child: Child,
    operator: Pid,
    tree: Vec<Pid>,
}

impl Running {
    fn start(lab: &Lab, current: &str, flags: &[&str]) -> Self {
        let compare = ["--json", "compare", current, "cat", "--output", "out", "--timeout", "5m"];
        let mut command = lab.successor(&[&compare[..], &SEEDED, &ONE_LOOK, flags].concat());
        command.process_group(0).stdout(Stdio::piped()).stderr(Stdio::piped());
        let child = command.spawn().unwrap();
        let (operator, mut tree) = (Pid::from_raw(child.id().cast_signed()), Vec::new());
        wait_until("the program runs", || {
            tree = descendants(operator);
            tree.iter().any(|process| command_line(*process).starts_with("sleep"))
        });
        Self { child, operator, tree }
    }

    fn process(&self, name: &str) -> Pid {
        *self.tree.iter().find(|process| command_line(**process).contains(name)).unwrap()
    }

    fn finish(self) -> (Outcome, Vec<Pid>) {
        (Outcome(self.child.wait_with_output().unwrap()), self.tree)
    }
}

fn are_gone(tree: &[Pid]) -> bool {
    tree.iter().all(|process| command_line(*process).is_empty())
}

fn latest(lab: &Lab) -> Value {
    lab.json(&["list"]).exits(0).json()["requests"][0].clone()
}

#[test]
fn ctrl_c_leaves_no_process_behind() {
    Lab::at_every_level(|lab, level| {
        let running = Running::start(lab, "trap '' INT TERM; sleep 200 & sleep 200", level);
        assert_eq!(latest(lab)["status"], "running");
        // As a terminal does.
        killpg(running.operator, Signal::SIGINT).unwrap();
        let (outcome, tree) = running.finish();
        outcome.exits(130).error("INTERRUPTED", "--resume --output out/result.json");
        assert!(are_gone(&tree));
        assert_eq!(latest(lab)["status"], "interrupted");
        std::fs::remove_dir_all(lab.path("out")).unwrap();
    });
}

#[test]
fn killing_the_operator_or_the_evaluator_ends_everything_else() {
    Lab::at_every_level(|lab, level| {
        for victim in [None, Some("successor-evaluator")] {
            let running = Running::start(lab, "sleep 200 & sleep 200", level);
            kill(victim.map_or(running.operator, |name| running.process(name)), Signal::SIGKILL)
                .unwrap();
            let (outcome, tree) = running.finish();
            if victim.is_some() {
                outcome.refuses("PEER_FAILED", "the evaluator ended");
            }
            wait_until("all are gone", || are_gone(&tree));
            lab.json(&["verify"]).exits(0);
            std::fs::remove_dir_all(lab.path("out")).unwrap();
        }
    });
}

#[test]
fn a_launcher_that_dies_takes_its_program_along_and_counts_against_no_candidate() {
    Lab::at_every_level(|lab, level| {
        let running = Running::start(lab, "sleep 200 & sleep 200", level);
        let is_launcher = |process: &&Pid| {
            command_line(**process).starts_with("successor-supervisor")
                && descendants(**process).iter().any(|own| command_line(*own).starts_with("sleep"))
        };
        kill(*running.tree.iter().find(is_launcher).unwrap(), Signal::SIGKILL).unwrap();
        let (outcome, tree) = running.finish();
        outcome.refuses("SANDBOX_FAILED", "own processes seems to have been killed");
        wait_until("all are gone", || are_gone(&tree));
    });
}

#[test]
fn a_custodian_that_dies_midway_gives_no_verdict() {
    let lab = Lab::new();
    let running = Running::start(&lab, "sleep 1; cat", &[]);
    kill(running.process("successor-custodian"), Signal::SIGKILL).unwrap();
    running.finish().0.refuses("PEER_FAILED", "the custodian ended");
    assert!(!lab.path("out/result.json").exists());
}

#[test]
#[ignore = "it is slow, so only CI runs it"]
fn a_killed_run_resumes_with_its_frozen_programs_as_a_new_attempt() {
    let lab = Lab::new();
    lab.write("old.sh", "sleep 0.3; cat");
    let running = Running::start(&lab, &after_trial("cat", "sh old.sh"), &[]);
    let id = latest(&lab)["request_id"].as_str().unwrap().to_owned();
    lab.json(&["run", &id, "--resume"]).refuses("RUNNING", "another process");
    lab.custodian(&["reveal", &id, "--output", "early"]).exits(1).says("was never closed");
    assert!(!lab.path("early").exists());
    kill(running.operator, Signal::SIGKILL).unwrap();
    running.finish();

    lab.write("old.sh", "exit 1");
    lab.json(&["run", "out/request.json"]).refuses("UNFINISHED", "--resume");
    lab.json(&["export", &id, "--output", "none.json"]).refuses("UNFINISHED", "--resume");
    lab.write("changed.json", lab.read("out/request.json").replace("old.sh", "new.sh"));
    lab.json(&["run", "changed.json", "--resume"]).refuses("REQUEST_CHANGED", "request_id");

    let resume = |file| lab.json(&["run", "out/request.json", "--resume", "--output", file]);
    let result = resume("first.json").exits(0).json();
    assert_eq!((&result["attempt"], &result["units"]), (&2.into(), &12.into()));
    lab.json(&["verify", "first.json", "--request", "out/request.json"]).exits(0);
    // A finished request is never measured again.
    resume("second.json").exits(0);
    assert_eq!(lab.read("first.json"), lab.read("second.json"));
    lab.json(&["verify"]).exits(0);
}

#[test]
#[ignore = "it is slow, so only CI runs it"]
fn a_receipt_that_the_operator_missed_is_fetched_and_not_measured_again() {
    let lab = Lab::new();
    let running = Running::start(&lab, &after_trial("cat", "sleep 0.3; cat"), &[]);
    let journal = lab.home().join("journal.redb");
    let before_the_receipt = std::fs::read(&journal).unwrap();
    let first = running.finish().0.exits(0).json();
    std::fs::write(journal, before_the_receipt).unwrap();
    assert_eq!(latest(&lab)["status"], "interrupted");

    let again = lab.json(&["run", "out/request.json", "--resume", "--output", "again.json"]);
    assert_eq!(again.exits(0).json()["examination_id"], first["examination_id"]);
    assert_eq!(lab.read("again.json"), lab.read("out/result.json"));
}

#[test]
#[ignore = "it is slow, so only CI runs it"]
fn examinations_in_one_home_take_turns() {
    let lab = Lab::new();
    let current = after_trial("cat", "sleep 0.3; cat");
    let first = Running::start(&lab, &current, &[]);
    // Alone, this would be over long before the first.
    lab.compare(&[&[&current, CAT_FAILS_LATE], &SEEDED]).exits(5);
    let ledger = lab.custodian(&["ledger"]).exits(0).stdout();
    assert!(
        ledger.find("LOCAL_ADVANTAGE").unwrap() < ledger.find("attempt 2").unwrap(),
        "{ledger}"
    );
    first.finish().0.exits(0);
}
