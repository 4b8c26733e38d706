//! Damage, kills, full disks, crowds and clocks. Each must end in the right answer or a clear refusal.
//!
//! With `SUCCESSOR_EVERY_FAULT` set they try every point, and otherwise a seeded sample.

use std::fs;
use std::time::Duration;

use rand::seq::IndexedRandom;
use rand::{RngExt, SeedableRng};
use rand_chacha::ChaCha8Rng;
use serde_json::Value;
use successor_operator::authority::Authority;
use successor_protocol::fault::Party;
use successor_store::Home;

use crate::support::{Lab, MARKS, Outcome, has};

fn is_exhaustive() -> bool {
    std::env::var_os("SUCCESSOR_EVERY_FAULT").is_some()
}

/// The code of a refusal, which must be one JSON error and no panic.
#[track_caller]
fn refusal(outcome: &Outcome, case: &str) -> String {
    let error: Value = serde_json::from_str(&outcome.stderr())
        .unwrap_or_else(|_| panic!("{case}: {}", outcome.stderr()));
    error["error"].as_str().unwrap().to_owned()
}

#[test]
fn a_damaged_journal_never_opens_a_gate_or_changes_an_answer() {
    let lab = Lab::with_mission(MARKS);
    let [revoked, _] = lab.win("echo 2");
    let grant = lab.promote(&revoked);
    lab.json(&["revoke", &grant, "--reason", "it is the last entry"]).exits(0);
    let commands =
        [&["gate", &revoked][..], &["status", "marks"], &["list"], &["verify"], &["act", "marks"]];
    let file = lab.home().join("journal.redb");
    let healthy = fs::read(&file).unwrap();
    let answers = commands.map(|it| lab.json(it));
    assert_eq!(refusal(&answers[0], "healthy"), "GRANT_REVOKED");

    let used =
        Vec::from_iter((0..healthy.len()).step_by(16).filter(|at| healthy[*at..][..16] != [0; 16]));
    let (mut random, mut refusals) = (ChaCha8Rng::seed_from_u64(3), 0);
    for trial in 0..if is_exhaustive() { 1000 } else { 40 } {
        let (mut bytes, at) =
            (healthy.clone(), used.choose(&mut random).unwrap() + random.random_range(0..16));
        match trial % 2 {
            0 => bytes[at] ^= 1 << random.random_range(0..8),
            _ => bytes[at / 4096 * 4096..][..4096].fill(0),
        }
        fs::write(&file, bytes).unwrap();
        for (command, right) in commands.iter().zip(&answers) {
            let (outcome, case) =
                (lab.json(command), format!("trial {trial} at {at}, {}", command[0]));
            if (outcome.0.status, &outcome.0.stdout) != (right.0.status, &right.0.stdout) {
                assert!(!outcome.0.status.success(), "{case}: {}", outcome.stdout());
                assert_eq!(
                    refusal(&outcome, &case),
                    "HOME_DAMAGED",
                    "{case}: {}",
                    outcome.stderr()
                );
                refusals += 1;
            }
        }
    }
    assert!(refusals > 0);
}

/// Has `fault` strike at each `call` that one executable makes in an examination, each time in a copy
/// of one home.
fn strike(executable: &str, call: &str, fault: &str) {
    let lab = Lab::with_own_executables();
    if !has(lab.paste("strace -o /dev/null true").0.status.success(), "strace") {
        return;
    }
    lab.write("mission.toml", MARKS);
    let earlier = lab.examine("echo 2", &[]).exits(0).json()["request_id"].take();
    let (path, trace) = (lab.executable(executable), lab.path("trace"));
    lab.paste(&format!("cp -a ../home healthy; mv {0} {0}.real", path.display())).exits(0);
    let examine = |injection: &str| {
        let traced = format!("strace -qq -o {} -e {call} {injection}", trace.display());
        let script = format!(
            "#!/bin/sh\n[ -n \"$STRIKE\" ] && exec {traced} $0.real \"$@\"\nexec $0.real \"$@\""
        );
        lab.write_executable(&path, &script);
        lab.paste("rm -r ../home; cp -a healthy ../home").exits(0);
        Outcome::of(
            lab.successor(&["--json", "examine", "mission.toml", "echo 3"]).env("STRIKE", "1"),
        )
    };
    examine("").exits(0);
    let calls = lab.read("trace").lines().filter(|it| it.starts_with(call)).count();
    assert!(calls > 3, "{executable} makes {calls} calls of {call}");

    for number in (1..=calls).step_by(if is_exhaustive() { 1 } else { calls.div_ceil(4) }) {
        let case = format!("{executable}, {call} {number} of {calls}, {fault}");
        println!("{case}");
        let outcome = examine(&format!("-e inject={call}:{fault}:when={number}"));
        if outcome.0.status.code() == Some(1) && !outcome.stderr().is_empty() {
            assert_ne!(refusal(&outcome, &case), "HOME_DAMAGED", "{case}: {}", outcome.stderr());
        } else if executable != "successor" || fault != KILL {
            assert!(outcome.0.status.success(), "{case}: {:?}", outcome.0);
        }
        let listed = lab.json(&["list"]).exits(0).json()["requests"].take();
        assert_eq!(listed.as_array().unwrap().last().unwrap()["request_id"], earlier, "{case}");
        assert!(!outcome.0.status.success() || listed[0]["request_id"] != earlier, "{case}");
        let resumed = lab.json(&["run", listed[0]["request_id"].as_str().unwrap(), "--resume"]);
        assert_eq!(resumed.exits(0).json()["local_verdict"], "LOCAL_ADVANTAGE", "{case}");
        lab.json(&["verify"]).exits(0);
        lab.record_and_audit(&format!("record-{number}")).exits(0);
    }
}

const KILL: &str = "signal=KILL";
const FULL: &str = "error=ENOSPC";

macro_rules! strikes {
    ($($name:ident: $executable:literal, $fault:ident, $calls:expr;)+) => {$(
        #[test]
        #[ignore = "it is slow, so only CI runs it"]
        fn $name() {
            $calls.into_iter().for_each(|call| strike($executable, call, $fault));
        }
    )+};
}

// A process sends each frame with `write`, and ends each commit with `fdatasync`.
strikes! {
    the_operator_is_killed_at_a_frame_or_a_commit: "successor", KILL, ["write", "fdatasync"];
    the_evaluator_is_killed_at_a_frame_or_a_file: "successor-evaluator", KILL, ["write"];
    the_custodian_is_killed_at_a_frame_or_a_commit: "successor-custodian", KILL, ["write", "fdatasync"];
    the_operator_finds_the_disk_full: "successor", FULL, ["write", "pwrite64"];
    the_evaluator_finds_the_disk_full: "successor-evaluator", FULL, ["write"];
    the_custodian_finds_the_disk_full: "successor-custodian", FULL, ["write", "pwrite64"];
}

#[test]
fn eight_commands_at_once_on_one_home_all_take_effect() {
    let lab = Lab::with_mission(MARKS);
    let [winner, _] = lab.win("echo 2");
    lab.clear(&winner, "runs=2");
    lab.json(&["cutover", &winner]).exits(0);
    let commands = [
        &["examine", "mission.toml", "echo 3"][..],
        &["examine", "mission.toml", "echo 4"],
        &["act", "marks"],
        &["act", "marks"],
        &["act", "marks"],
        &["verify"],
        &["gate", &winner],
        &["backup", "b.zip"],
    ];
    let running = commands.map(|words| {
        let mut command = lab.successor(&[&["--json"], words].concat());
        std::thread::spawn(move || Outcome::of(&mut command))
    });
    let [first, second, one, two, three, verify, gate, backup] =
        running.map(|it| it.join().unwrap());
    let mut attempts = [first, second].map(|it| it.exits(0).json()["attempt"].as_u64());
    let mut acts = [one, two, three].map(|it| it.0.status.code());
    attempts.sort_unstable();
    acts.sort_unstable();
    assert_eq!((attempts, acts), ([1, 2].map(Some), [0, 0, 125].map(Some)));
    assert!(gate.0.status.success() || refusal(&gate, "gate") == "GRANT_EXHAUSTED");
    drop([verify, backup].map(|it| it.exits(0)));
    lab.json_in("restored", &["restore", "b.zip"]).exits(0);
    lab.record_and_audit("record").exits(0);
}

#[test]
fn a_clock_set_back_revives_no_grant_and_breaks_no_history() {
    let lab = Lab::with_mission(MARKS);
    let [winner, _] = lab.win("echo 2");
    lab.promote(&winner);
    let later = successor_store::now().after(Duration::from_secs(2 * 3600));
    let home = Home::open(&lab.home(), Party::Operator).unwrap().with_clock(move || later);
    [true, false].into_iter().for_each(|it| Authority::new(&home).set_paused(it).unwrap());
    lab.json(&["gate", &winner]).refuses("GRANT_EXPIRED", "");
    lab.act("", &[]).exits(125).error("GRANT_EXPIRED", "");
    let [next, _] = lab.win("echo 3");
    lab.promote(&next);
    lab.json(&["gate", &next]).exits(0);
    lab.record_and_audit("record").exits(0);
}

#[test]
fn endless_or_huge_input_is_refused_within_little_memory_and_time() {
    let lab = Lab::with_mission(MARKS);
    let key = lab.json(&["init"]).exits(0).json()["public_key"].take();
    lab.json(&["checkpoint", "--output", "head.json"]).exits(0);
    fs::File::create(lab.path("huge")).unwrap().set_len(9 << 30).unwrap();
    lab.write("deep", "[".repeat(1_000_000));
    lab.write("wide", format!("[{}0]", "0,".repeat(900_000)));
    let key = key.as_str().unwrap();
    for file in ["/dev/zero", "huge", "deep", "wide"] {
        for command in [
            format!("verify {file}"),
            format!("verify --checkpoint {file}"),
            format!("report {file} --output page.html"),
            format!("run {file}"),
            format!("check {file}"),
            format!("apply {file}"),
            format!("configure {file}"),
            format!("audit {file} --public-key {key}"),
            format!("audit head.json --public-key {file}"),
            format!("--home new restore {file}"),
            format!("--home new import {file} --source-public-key {key} --checkpoint head.json"),
        ] {
            // Processor seconds, which a busy host does not stretch.
            let script = format!("ulimit -v 400000; ulimit -t 20; exec \"$0\" --json {command}");
            let outcome = Outcome::of(
                lab.command("sh").args(["-c", &script]).arg(lab.executable("successor")),
            );
            let code = refusal(&outcome.exits(1), &command);
            let blames_the_file = ["MALFORMED", "NOT_AUTHENTIC", "INVALID_KEY", "INVALID_MISSION"];
            assert!(blames_the_file.contains(&code.as_str()), "{command}: {code}");
        }
    }
    lab.examine("cat huge", &[]).refuses("INVALID_PROGRAM", "4 GiB");
}
