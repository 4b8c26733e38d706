//! What may stop a release from serving, what may not, and the ways back.

use std::fs::{self, File};
use std::os::unix::fs::PermissionsExt;
use std::process::Stdio;
use std::time::Duration;

use serde_json::json;
use successor_operator::authority::{Authority, Code, Evidence, Use};
use successor_protocol::fault::Party;
use successor_protocol::trust::{Anchor, Role};
use successor_protocol::{Digest, Name, SecretKey, Signed};
use successor_store::Home;

use crate::support::{BRIEF, Lab, MARKS, Outcome, SEEDED, files_under};

const WHY: [&str; 2] = ["--reason", "a test"];
const FREE: [&str; 2] = ["--expect", "no-regression"];

/// The mission `MARKS`, whose candidates do what the variable `FAULT` says before they answer.
fn lab_with_faults() -> Lab {
    let lab = Lab::with_mission(&format!(
        "{MARKS}[limits]\ntime = '2s'\n[systems.candidate]\npass_env = ['FAULT']"
    ));
    lab.write("new.sh", "eval \"$FAULT\"; echo 2");
    lab
}

fn with_fault(lab: &Lab, fault: &str, arguments: &[&[&str]]) -> Outcome {
    Outcome::of(lab.successor(&[&["--json"], &arguments.concat()[..]].concat()).env("FAULT", fault))
}

const EXAMINE: [&str; 3] = ["examine", "mission.toml", "sh new.sh"];

#[test]
#[ignore = "it is slow, so only CI runs it"]
fn a_later_failure_holds_up_a_cutover_until_an_examination_passes() {
    for fault in ["sleep 30", "exit 1"] {
        let lab = lab_with_faults();
        let release = with_fault(&lab, "", &[&EXAMINE]).exits(0).text("release");
        lab.clear(&release, "runs=5");
        let failed = with_fault(&lab, fault, &[&EXAMINE, &FREE]).exits(5);
        lab.json(&["cutover", &release]).refuses("FAILED_SINCE", "last examination");
        let status = lab.status();
        assert_eq!(
            status["releases"][0]["last_failure"]["examination_id"],
            failed.json()["examination_id"]
        );
        assert!(!status["next_steps"].to_string().contains(" cutover "));

        // A pass under easier terms is no answer.
        let terms = lab.read("mission.toml");
        lab.write("mission.toml", terms.replace("2s", "1m"));
        with_fault(&lab, "", &[&EXAMINE, &FREE]).exits(0);
        lab.json(&["cutover", &release]).refuses("FAILED_SINCE", "");
        lab.write("mission.toml", terms);
        with_fault(&lab, "", &[&EXAMINE, &FREE]).exits(0);
        lab.json(&["cutover", &release]).exits(0);
        lab.record_and_audit("record").exits(0);
    }
}

#[test]
fn a_kill_in_a_free_check_stops_no_service_and_a_wrong_answer_does() {
    let lab = lab_with_faults();
    let won = with_fault(&lab, "", &[&EXAMINE]).exits(0);
    let release = won.text("release");
    lab.promote(&release);
    lab.clear(&won.text("incumbent_release"), "runs=5");
    let check = ["examine", "mission.toml", "echo 3"];
    for fault in ["kill -9 $$", "exit 1", "sleep 30"] {
        with_fault(&lab, fault, &[&check, &FREE]).exits(4);
        assert_eq!(with_fault(&lab, "", &[&["act", "marks"]]).exits(0).stdout(), "2\n");
        lab.json(&["gate", &release]).exits(0);
        lab.run(&["status"]).exits(0).says("gate in its last examination").says("still serves");
    }
    lab.json(&["rollback", "marks", WHY[0], WHY[1]]).exits(0);

    let lab = lab_with_faults();
    let release = with_fault(&lab, "", &[&EXAMINE]).exits(0).text("release");
    lab.promote(&release);
    with_fault(&lab, "echo nan", &[&check, &FREE]).exits(4);
    lab.json(&["gate", &release]).refuses("PROOF_VOIDED", "");
}

#[test]
#[ignore = "it is slow, so only CI runs it"]
fn a_failure_of_the_fallback_does_not_close_the_way_back() {
    let lab = lab_with_faults();
    let first = with_fault(&lab, "", &[&EXAMINE]).exits(0).text("release");
    lab.promote(&first);
    lab.promote(
        &with_fault(&lab, "", &[&["examine", "mission.toml", "echo 3"]]).exits(0).text("release"),
    );
    with_fault(&lab, "exit 1", &[&EXAMINE, &FREE]).exits(5);
    assert_eq!(lab.json(&["rollback", "marks", WHY[0], WHY[1]]).exits(0).json()["release"], first);
}

/// Journals an entry with a clock that is `hours` ahead.
fn run_ahead(lab: &Lab, hours: u64) {
    let later = successor_store::now().after(Duration::from_hours(hours));
    let home = Home::open(&lab.home(), Party::Operator).unwrap().with_clock(move || later);
    [true, false].into_iter().for_each(|paused| Authority::new(&home).set_paused(paused).unwrap());
}

#[test]
fn a_clock_that_ran_twenty_years_ahead_is_named_and_recovered_from() {
    let lab = Lab::with_mission(MARKS);
    let [release, _] = lab.win("echo 2");
    lab.promote(&release);
    lab.json(&["recover", "clock", WHY[0], WHY[1]]).refuses("NOTHING_TO_RECOVER", "not ahead");
    run_ahead(&lab, 20 * 365 * 24);
    lab.json(&["impair", &release, WHY[0], WHY[1]]).exits(0);
    lab.act("", &[]).exits(125).error("PROOF_EXPIRED", "recover clock");
    lab.run(&["doctor"]).exits(1).says("a clock was ahead").says("recover clock");

    lab.paste(lab.status()["next_steps"][0]["command"].as_str().unwrap()).exits(0);
    lab.run(&["doctor"]).exits(0);
    lab.act("", &[]).exits(125).error("PROOF_EXPIRED", "");
    lab.win("echo 3");
    lab.clear(&release, "runs=5");
    lab.act("", &[]).exits(0);
    lab.json(&["verify"]).exits(0);
    lab.record_and_audit("record").exits(0).says("time set back");
    lab.migrate("../home", "new", &["marks"]);
}

#[test]
fn recovering_the_clock_revives_no_grant_and_lengthens_none() {
    let lab = Lab::with_mission(MARKS);
    let [release, _] = lab.win("echo 2");
    lab.promote(&release);
    lab.json(&[
        "consent",
        "propose",
        "mission.toml",
        "--target",
        "a friend",
        "--approver",
        "owner",
        WHY[0],
        WHY[1],
    ])
    .exits(0);
    run_ahead(&lab, 48);
    lab.json(&["recover", "clock", WHY[0], WHY[1]]).exits(0);
    lab.json(&["gate", &release]).refuses("GRANT_EXPIRED", "");
    lab.json(&["consent", "list"]).exits(0).says("\"expired\"");

    run_ahead(&lab, 48);
    lab.clear(&release, "runs=5");
    lab.json(&["recover", "clock", WHY[0], WHY[1]]).exits(0);
    let until = lab.json(&["gate", &release]).exits(0).text("serving_until").parse().unwrap();
    assert!(successor_store::now().after(Duration::from_hours(1)) >= until);
}

#[test]
fn a_proof_that_was_applied_runs_under_its_missions_limits() {
    let lab = Lab::with_mission(&format!("{MARKS}[limits]\noutput = '1KiB'"));
    let release = lab
        .examine("grep -q many && seq 9999 || echo 2", &["--output", "out"])
        .exits(0)
        .text("release");
    let key = lab.json(&["keygen", "--output", "judge.key"]).exits(0).text("public_key");
    lab.json(&["trust", "add", "judge", "--public-key", &key, "--role", "verifier"]).exits(0);
    let receipt =
        &lab.read_json("out/result.json")["evidence"]["study"]["generation_one"]["receipt"];
    let mut proof = receipt["payload"]["proofs"][1]["payload"].clone();
    assert_eq!(proof["terms"]["release"], release);
    proof["decision_id"] = json!("by-hand");
    lab.write("proof.json", proof.to_string());
    lab.json(&["sign", "proof", "proof.json", "--key", "judge.key", "--output", "signed.json"])
        .exits(0);
    lab.json(&["apply", "signed.json"]).exits(0);
    lab.promote(&release);
    lab.act("many\n", &[]).exits(124);
}

#[test]
fn revoking_a_build_voids_all_that_it_signed_and_nothing_else() {
    let lab = Lab::with_own_executables();
    lab.write("mission.toml", MARKS);
    let faulty = lab.examine("echo 2", &[]).exits(0);
    let build = faulty.text("evaluator_build");
    lab.promote(&faulty.text("release"));
    lab.run(&["show", &faulty.text("request_id")]).says(&build);
    lab.json(&["revoke", &build[..12], WHY[0], WHY[1]]).exits(0);
    lab.act("", &[]).exits(125).error("EVALUATOR_REVOKED", "");
    lab.examine("echo 3", &[]).refuses("EVALUATOR_REVOKED", "another build");

    lab.change_evaluator();
    lab.promote(&lab.win("echo 3")[0]);
    assert_eq!(lab.act("", &[]).exits(0).stdout(), "3\n");
    lab.record_and_audit("record").exits(0).says("build");
    lab.json(&["revoke", &"0".repeat(64), WHY[0], WHY[1]]).refuses("UNKNOWN_GRANT", "");
}

#[test]
fn the_release_of_a_comparison_can_be_erased() {
    let lab = Lab::new();
    lab.write("new.sh", "cat # hunter-two");
    let release = lab.compare(&[&["cat", "sh new.sh"], &SEEDED, &BRIEF]).exits(0).text("release");
    lab.json(&["erase", &release[..12], WHY[0], WHY[1]]).exits(0);
    let holds_it =
        |file: &_| String::from_utf8_lossy(&fs::read(file).unwrap()).contains("hunter-two");
    assert!(!files_under(&lab.home()).iter().any(holds_it));
    lab.json(&["verify"]).exits(0);
}

#[test]
fn a_read_only_home_can_be_read() {
    // Root may write anywhere.
    let is_root = nix::unistd::geteuid().is_root();
    let lab = if is_root { Lab::as_user(crate::support::ORDINARY_USER) } else { Lab::new() };
    lab.write("mission.toml", MARKS);
    let won = lab.examine("echo 2", &[]).exits(0);
    lab.promote(&won.text("release"));
    let set_mode =
        |mode: &str| Outcome::of(lab.command("chmod").args(["-R", mode]).arg(lab.home())).exits(0);
    set_mode("u-w");
    assert_eq!(fs::metadata(lab.home()).unwrap().permissions().mode() & 0o200, 0);
    let (id, release) = (won.text("request_id"), won.text("release"));
    for read in [
        &["list"][..],
        &["status"],
        &["show", &id],
        &["gate", &release],
        &["verify"],
        &["export", &id, "--output", "r.json"],
        &["checkpoint", "--output", "c.json"],
    ] {
        lab.json(read).exits(0);
    }
    lab.json(&["pause"]).exits(1).says("ermission denied");
    set_mode("u+w");
}

fn serving(script: &str) -> Lab {
    let lab = Lab::with_mission(MARKS);
    lab.promote(&lab.win(&format!("if read -r seed; then echo 2; else {script}; fi"))[0]);
    lab
}

#[test]
fn simultaneous_acts_with_one_id_run_once_and_all_get_the_answer() {
    let lab = serving("sleep 1; od -An -N8 -tx8 /dev/urandom");
    let start = |_| {
        let mut act = lab.successor(&["act", "marks", "--request-id", "order-1"]);
        act.stdin(Stdio::null()).stdout(Stdio::piped()).spawn().unwrap()
    };
    let [first, second, third] = [1, 2, 3]
        .map(start)
        .map(|child| Outcome(child.wait_with_output().unwrap()).exits(0).stdout());
    assert!(!first.is_empty() && first == second && second == third);
    assert_eq!(lab.status()["budget"]["spent"]["runs"], 1);
    lab.json(&["inspect"]).exits(0);
}

#[test]
fn an_act_whose_output_is_lost_does_not_claim_that_it_never_ran() {
    let lab = serving("echo answer");
    let full = File::options().write(true).open("/dev/full").unwrap();
    let act = ["act", "marks", "--request-id", "order-1"];
    Outcome::of(lab.successor(&act).stdout(full)).exits(123).says("ran and was charged");
    assert_eq!(lab.run(&act).exits(0).stdout(), "answer\n");
    assert_eq!(lab.status()["budget"]["spent"]["runs"], 1);
}

#[test]
fn recovering_the_clock_revives_no_evidence() {
    let lab = Lab::with_mission(MARKS);
    lab.win("echo 2");
    let (board, key) = (Name::fixed("board"), SecretKey::from_seed(&[3; 32]));
    let record = |what: &'static str, parents| {
        let home = Home::open(&lab.home(), Party::Operator).unwrap();
        let authority = Authority::new(&home);
        authority.trust(board.clone(), Anchor::local(key.public(), [Role::Acceptance])).unwrap();
        let terms = Evidence {
            digest: Digest::of_bytes(what.as_bytes()),
            description: what.into(),
            scope: Name::fixed("marks"),
            uses: [Use::Proof].into(),
            restrictions: [].into(),
            protected: false,
            parents,
            valid_until: successor_store::now().after(Duration::from_hours(1)),
        };
        let decision = authority.decision(Name::fixed("marks"), Name::fixed(what), terms);
        authority.apply(Signed::new(decision, board.clone(), &key).unwrap())
    };
    record("source", [].into()).unwrap();
    run_ahead(&lab, 48);
    lab.json(&["recover", "clock", WHY[0], WHY[1]]).exits(0);
    let derived = record("derived", [Digest::of_bytes(b"source")].into());
    assert_eq!(derived.unwrap_err().code(), Some(Code::EvidenceExpired));
}
