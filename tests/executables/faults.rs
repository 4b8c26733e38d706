//! Kills, full disks, crowds and clocks. Each must end in the right answer or a clear refusal.
//!
//! With `SUCCESSOR_EVERY_FAULT` set they try every point, and otherwise a seeded sample.

use std::fs;
use std::time::Duration;

use serde_json::Value;
use successor_operator::authority::Authority;
use successor_protocol::fault::Party;
use successor_store::Home;

use crate::support::{Lab, MARKS, Outcome, has};

pub(crate) fn is_exhaustive() -> bool {
    std::env::var_os("SUCCESSOR_EVERY_FAULT").is_some()
}

/// The code of a refusal, which must be one JSON error and no panic.
#[track_caller]
pub(crate) fn refusal(outcome: &Outcome, case: &str) -> String {
    let error: Value = serde_json::from_str(&outcome.stderr())
        .unwrap_or_else(|_| panic!("{case}: {}", outcome.stderr()));
    error["error"].as_str().unwrap().to_owned()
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
        lab.record_and_audit(&format!("record-{executable}-{number}")).exits(0);
    }
    println!("faults: {} of {fault}", if is_exhaustive() { calls } else { 4 });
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

/// Runs `command` in 400 MB of address space and 20 processor seconds, which a busy host does not
/// stretch.
fn within_caps(lab: &Lab, command: &str) -> Outcome {
    let script = format!("ulimit -v 400000; ulimit -t 20; exec \"$0\" --json {command}");
    Outcome::of(lab.command("sh").args(["-c", &script]).arg(lab.executable("successor")))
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
            let code = refusal(&within_caps(&lab, &command).exits(1), &command);
            let blames_the_file = ["MALFORMED", "NOT_AUTHENTIC", "INVALID_KEY", "INVALID_MISSION"];
            assert!(blames_the_file.contains(&code.as_str()), "{command}: {code}");
        }
    }
    lab.examine("cat huge", &[]).refuses("INVALID_PROGRAM", "4 GiB");
}

#[test]
#[ignore = "it is slow, so only CI runs it"]
fn each_table_task_and_agreement_past_its_limit_is_refused_within_little_memory_and_time() {
    let lab = Lab::with_mission(MARKS);
    let key = lab.json(&["init"]).exits(0).text("public_key");
    lab.json(&["agreement", "setup", "--directory", "deal", "--balance", "9"]).exits(0);
    fs::File::create(lab.path("huge.json")).unwrap().set_len(9 << 30).unwrap();
    lab.sh("head -c 200M /dev/zero | tr '\\0' 7 >line.csv; (echo input; seq 3000000) >rows.csv");
    lab.write("deep.json", format!("{{\"input\":{}", "[".repeat(1_000_000)));
    lab.write("wide.json", format!("[{}0]", "0,".repeat(30_000_000)));
    lab.write("columns.csv", ",".repeat(30_000_000));
    let root = format!("--public-key {key} --plan-root 0x{}", "1".repeat(64));
    let files =
        ["/dev/zero", "huge.json", "line.csv", "rows.csv", "deep.json", "wide.json", "columns.csv"];
    let readers = files.into_iter().flat_map(|file| {
        [
            format!("task run {file}"),
            format!("task run {file} --goal why"),
            format!("task verify {file} --public-key {key}"),
            format!("task check {file} {file}"),
            format!("verify {file}"),
            format!("ascension compile {file} --output plan"),
            format!("ascension check {file}"),
            format!("ascension verify {file} {root}"),
            format!("transfer run --spec {file} --output run"),
            format!("transfer verify {file}"),
            format!("agreement accept {file} --config deal/seller.json"),
            format!("agreement verify deal/buyer.json --config {file}"),
            format!("improve {file} --rounds 1 --output night"),
            format!("compare cat cat --dataset {file} --input-field input"),
        ]
    });
    lab.sh("mkdir sources; cd sources; seq 20001 | xargs touch");
    let others = [
        "task run sources --goal why".to_owned(),
        "compare cat cat --serve lines --generate 'seq 1000001'".to_owned(),
        "compare cat cat --serve lines --generate 'head -c 100M /dev/zero'".to_owned(),
        "compare true 'echo {a} {b}' -P a 1 999999999999 -P b 1 999999999999".to_owned(),
        format!("compare true 'echo {{a}}' -P a 0 0.{}", "0".repeat(70_000)),
    ];
    for command in readers.chain(others) {
        let (outcome, case) = (within_caps(&lab, &command), format!("{command:.100}"));
        assert!(matches!(outcome.0.status.code(), Some(1 | 2)), "{case}: {}", outcome.stderr());
        let code = refusal(&outcome, &case);
        assert!(!["HOST_FAILED", "PEER_FAILED"].contains(&&*code), "{case}: {}", outcome.stderr());
    }
}
