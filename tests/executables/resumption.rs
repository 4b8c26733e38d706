//! A rehearsal that is killed, interrupted or paused, and how it goes on.

use nix::sys::signal::Signal;
use serde_json::Value;
use successor_operator::authority::{Authority, EvidenceRevocation};
use successor_protocol::fault::Party;
use successor_protocol::{Name, SecretKey, Signed, canonical};
use successor_store::{Home, private};

use crate::support::turnstile::{Turn, Turnstile};
use crate::support::{BRIEF, Lab, SEEDED, SMALL_DEMO};

const RESUME: [&str; 5] = ["run", "out/request.json", "--resume", "--output", "resumed.json"];

/// The result verifies, and rests on every measurement that was ever finished, each made once.
fn assert_sound(lab: &Lab) {
    let pins = ["--request", "out/request.json", "--public-key", "out/public-key.txt"];
    lab.json(&[&["verify", "resumed.json"], &pins[..]].concat()).exits(0);
    assert_eq!(lab.json(&["verify"]).exits(0).json()["receipts"], 3);
    let ledger = lab.custodian(&["--json", "ledger"]).exits(0).json();
    let draws = ledger["entries"].as_array().unwrap();
    assert_eq!(draws.iter().filter(|draw| draw["verdict"].is_string()).count(), 3, "{ledger}");

    let study = &lab.read_json("resumed.json")["evidence"]["study"];
    let trial = &study["generation_two"]["trials"][0];
    let generations = [&study["generation_one"], &trial["memory"], &trial["control"]];
    let reported =
        generations.iter().flat_map(|it| it["formation"]["attempts"].as_array().unwrap());
    let steps = lab.events("formation");
    assert!(reported.eq(steps.iter().filter_map(|it| it["step"].get("tried"))));
}

/// Kills a new rehearsal at its `moment`th chance: right after each commit, and right before each.
/// False if it ended first.
fn kill_at(lab: &Lab, moment: usize) -> bool {
    let mut running = Turnstile::start(lab, &SMALL_DEMO);
    let (mut chances, mut last) = (0, Turn::Write);
    while let Some(turn) = running.waiting() {
        chances += usize::from(last == Turn::Write || turn == Turn::Write);
        if chances > moment {
            running.kill();
            return true;
        }
        last = turn;
        running.admit();
    }
    running.finish().exits(0);
    false
}

#[test]
#[ignore = "it is slow, so only CI runs it"]
fn a_kill_after_any_commit_is_followed_by_a_resume_that_verifies() {
    let every_other = |first| {
        let survives = |moment: &usize| {
            let lab = Lab::new();
            kill_at(&lab, *moment) && {
                println!("killed at {moment}");
                lab.json(&RESUME).exits(0);
                assert_sound(&lab);
                true
            }
        };
        (first..).step_by(2).take_while(survives).count()
    };
    let kills = std::thread::scope(|scope| {
        let even = scope.spawn(|| every_other(0));
        every_other(1) + even.join().unwrap()
    });
    assert!(kills > 50, "{kills}");
}

#[test]
fn a_rehearsal_that_is_killed_again_and_again_still_ends() {
    let lab = Lab::new();
    assert!(kill_at(&lab, 1));
    let mut kills = 0;
    while !lab.path("resumed.json").exists() {
        let mut running = Turnstile::start(&lab, &RESUME);
        // Five commits are the fewest in which an examination can be started again and ended.
        let (mut commits, mut entries) = (0, running.entries());
        running.run_until(|running| {
            commits += usize::from(std::mem::replace(&mut entries, running.entries()) != entries);
            commits == 5 || lab.path("resumed.json").exists()
        });
        running.kill();
        kills += 1;
        assert!(kills < 40);
    }
    assert!(kills > 8, "{kills}");
    assert_sound(&lab);
}

fn show(lab: &Lab) -> Value {
    let request = lab.read_json("out/request.json");
    lab.json(&["show", request["request_id"].as_str().unwrap()]).exits(0).json()
}

fn states(shown: &Value) -> Vec<&str> {
    shown["jobs"].as_array().unwrap().iter().map(|job| job["state"].as_str().unwrap()).collect()
}

fn measuring<'a>(lab: &'a Lab, arguments: &[&str], examination: usize) -> Turnstile<'a> {
    let earlier = if lab.home().exists() { lab.events("committed").len() } else { 0 };
    let mut running = Turnstile::start(lab, arguments);
    running.run_until(|_| lab.events("committed").len() == earlier + examination);
    running
}

#[test]
fn ctrl_c_is_recorded_and_uses_no_attempt_of_a_job() {
    let lab = Lab::new();
    // More often than a job has attempts.
    for arguments in [&SMALL_DEMO[..], &RESUME, &RESUME] {
        let mut running = measuring(&lab, arguments, 1);
        running.signal(Signal::SIGINT);
        running.finish().exits(130).error("INTERRUPTED", "--resume");
        let shown = show(&lab);
        assert_eq!(shown["stopped_by"]["error"], "INTERRUPTED");
        assert_eq!(states(&shown)[3..6], ["accepted", "authorized", "waiting"]);
    }
    lab.json(&["run", "out/request.json"]).refuses("UNFINISHED", "--resume");
    // The custodian counts every draw all the same.
    assert_eq!(lab.json(&RESUME).exits(0).json()["attempt"], 4);
    for file in ["result.json", "portable.json", "report.html"] {
        assert!(lab.path("out").join(file).exists(), "{file}");
    }
    assert_sound(&lab);
}

#[test]
fn a_pause_takes_hold_at_the_next_unit_and_lasts() {
    let lab = Lab::new();
    let mut running = measuring(&lab, &SMALL_DEMO, 3);
    running.suspend();
    let shown = show(&lab);
    assert_eq!((shown["status"].as_str().unwrap(), states(&shown)[6]), ("running", "running"));
    lab.json(&RESUME).refuses("RUNNING", "another process");
    lab.json(&["verify"]).exits(0);
    lab.json(&["pause"]).exits(0);
    running.finish().refuses("PAUSED", "resume &&");
    assert_eq!(lab.events("examined").len(), 2);

    lab.json(&RESUME).refuses("PAUSED", "resume");
    lab.json(&["demo", "--output", "other"]).refuses("PAUSED", "resume");
    lab.compare(&[&["cat", "cat -"], &SEEDED, &BRIEF]).refuses("PAUSED", "resume");
    assert!(!lab.path("other").exists());
    assert_eq!(show(&lab)["paused"], true);
    lab.json(&["resume"]).exits(0);
    lab.json(&RESUME).exits(0);
    assert_sound(&lab);
}

#[test]
fn a_pause_stops_a_formation_between_two_measurements() {
    let lab = Lab::new();
    let mut running = Turnstile::start(&lab, &SMALL_DEMO);
    running.run_until(|_| lab.events("formation").len() == 2);
    running.suspend();
    lab.json(&["pause"]).exits(0);
    running.finish().refuses("PAUSED", "resume");
    assert_eq!(lab.events("formation").len(), 2);
}

#[test]
fn resuming_does_not_override_a_changed_evaluator() {
    let lab = Lab::with_own_executables();
    measuring(&lab, &SMALL_DEMO, 1).kill();
    lab.change_evaluator();
    lab.json(&RESUME).refuses("WRONG_ENVIRONMENT", "Start a new one");
    assert_eq!(show(&lab)["stopped_by"]["error"], "WRONG_ENVIRONMENT");
}

#[test]
fn resuming_does_not_override_revoked_evidence() {
    let lab = Lab::new();
    measuring(&lab, &SMALL_DEMO, 2).kill();
    let facts = lab.events("institution");
    let first = facts.iter().map(|it| &it["fact"]["decided"]).find(|it| it["domain"] == "evidence");
    let evidence = canonical::from_value(&first.unwrap()["payload"]["terms"]["digest"]).unwrap();

    let home = Home::open(&lab.home(), Party::Operator).unwrap();
    let seed = private::read_secret(&lab.home().join("principals/local-controller.key")).unwrap();
    let (authority, institution) =
        (Authority::new(&home), canonical::from_value(&facts[0]["id"]).unwrap());
    let revocation = EvidenceRevocation { evidence, reason: "Its rights lapsed".into() };
    let decision = authority.decision(institution, Name::fixed("lapse"), revocation);
    let signed =
        Signed::new(decision, Name::fixed("local-controller"), &SecretKey::from_seed(&seed));
    authority.apply(signed.unwrap()).unwrap();
    lab.json(&RESUME).refuses("EVIDENCE_REVOKED", "revoked");
}

#[test]
fn a_truncated_journal_does_not_contain_a_later_checkpoint() {
    let lab = Lab::new();
    measuring(&lab, &SMALL_DEMO, 1).kill();
    let journal = lab.home().join("journal.redb");
    let earlier = std::fs::read(&journal).unwrap();
    lab.json(&RESUME).exits(0);
    lab.run(&["successor-checkpoint", "--output", "later.json"]).exits(0);
    std::fs::write(&journal, earlier).unwrap();
    lab.json(&["verify"]).exits(0);
    lab.json(&["verify", "--checkpoint", "later.json"])
        .refuses("CHECKPOINT_MISMATCH", "rolled back");
}

#[test]
fn a_resume_examines_anew_if_the_evaluator_has_lost_a_receipt_that_the_journal_has() {
    let lab = Lab::with_mission(crate::support::MARKS);
    let mut running = Turnstile::start(&lab, &["examine", "mission.toml", "echo 2"]);
    running.run_until(|_| !lab.events("examined").is_empty());
    running.kill();
    lab.paste("rm ../home/evaluator/receipts/*.json").exits(0);
    let listed = lab.json(&["list"]).exits(0).json();
    let id = listed["requests"][0]["request_id"].as_str().unwrap();
    assert_eq!(lab.json(&["run", id, "--resume"]).exits(0).json()["attempt"], 2);
    lab.record_and_audit("record").exits(0);
}
