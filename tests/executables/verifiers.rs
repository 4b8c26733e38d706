//! A verifier with its own home and key. `tests/deployment` gives it its own account too.

use std::fs;
use std::process::Stdio;

use nix::sys::signal::{Signal, kill};
use serde_json::json;

use crate::support::processes::{Daemon, command_line, descendants, wait_until};
use crate::support::{FAILS_LATE, Lab, MARKS, after_trial};

#[test]
fn its_proof_promotes_and_it_is_sent_only_the_snapshots_that_it_lacks() {
    let lab = Lab::with_judge();
    lab.write("two.sh", "echo 2");
    let result = lab.ask_judge("sh two.sh", &["--output", "out"]).exits(0).json();
    assert_eq!(
        (&result["verifier"], &result["custody"]),
        (&json!("judge"), &json!("same-operator custody"))
    );
    assert!(!lab.home().join("evaluator").exists());
    lab.ask_judge("sh two.sh", &[]).exits(0);
    assert_eq!(lab.judges_log(), ["approved", "begun", "received", "ended", "begun", "ended"]);
    let key = lab.judge(&["--json", "init"]).json();
    lab.json(&["verify", "out/result.json", "--verifier-key", key["public_key"].as_str().unwrap()])
        .exits(0);

    // What won there may be its next incumbent.
    lab.promote(result["release"].as_str().unwrap());
    assert_eq!(lab.ask_judge("echo 3", &[]).exits(0).json()["attempt"], 1);
    lab.json(&["trust", "revoke", "judge"]).exits(0);
    lab.act("", &[]).exits(125).error("TRUST_WITHDRAWN", "judge");
    lab.ask_judge("echo 4", &[]).refuses("TRUST_WITHDRAWN", "judge");
}

#[test]
fn under_one_account_no_attestation_makes_it_independent() {
    let lab = Lab::with_mission(&format!("ceiling = 'production'{MARKS}"));
    lab.judge(&["approve", "."]).exits(0);
    let answers = [
        "--organisation",
        "Example <Labs>",
        "--control",
        "c",
        "--custody",
        "k",
        "--funding",
        "f",
        "--protocol-control",
        "p",
    ];
    lab.judge(&[&["disclose"], &answers[..]].concat()).exits(0);
    let key = lab.judge(&["--json", "init"]).json()["public_key"].as_str().unwrap().to_uppercase();
    lab.json(&[
        "verifier",
        "add",
        "judge",
        "--via",
        &lab.judges_launcher(),
        "--public-key",
        &key,
        "--attestation",
        "a contract",
    ])
    .exits(0);
    let result = lab.ask_judge("echo 2", &["--export-markdown", "out.md"]).exits(0).json();
    assert_eq!(
        (&result["provenance"], &result["disclosure"]["organisation"]),
        (&json!("local"), &json!("Example <Labs>"))
    );
    assert!(
        lab.read("out.md").contains("under the operator's account")
            && !lab.read("out.md").contains("<Labs>")
    );
    let release = result["release"].as_str().unwrap();
    lab.json(&["admit", release, "--reason", "r"]).exits(0);
    lab.json(&["grant", release, "--for", "1h", "--budget", "runs=1", "--scope", "production"])
        .refuses("NEEDS_INDEPENDENT_PROOF", "--attestation");
}

#[test]
fn it_is_shown_what_a_mission_runs_and_runs_no_other() {
    let lab = Lab::with_judge();
    let checked = MARKS.replace("head -n1", "sh check.sh");
    lab.write("check.sh", "head -n1 \"$1\"");
    lab.write("mission.toml", &checked);
    lab.judge(&["approve", ".", "--dry-run"])
        .exits(0)
        .says("checker")
        .says("check.sh")
        .says("Nothing was approved");
    lab.ask_judge("echo 2", &[]).refuses("DECLINED", "not approved these terms");
    lab.judge(&["approve", "."]).exits(0);

    lab.write("check.sh", "echo 1");
    lab.ask_judge("echo 2", &[]).refuses("DECLINED", "successor-evaluator approve");
    lab.write("check.sh", "head -n1 \"$1\"");
    for (mission, flags, objection) in [
        (checked.replace("marks", "fresh-budget"), &[][..], "no mission of this name"),
        (checked.replace("echo 1", "echo 0"), &[], "this incumbent"),
        (format!("{checked}[systems.candidate]\nnetwork = true"), &[], "these terms"),
        (checked.clone(), &["--trusted-code"], "nothing unconfined"),
    ] {
        lab.write("mission.toml", mission);
        lab.ask_judge("echo 2", flags).refuses("DECLINED", objection);
    }
    assert_eq!(lab.ask_judge("echo 2", &[]).exits(0).json()["attempt"], 1);
    assert_eq!(lab.judges_log().iter().filter(|kind| *kind == "declined").count(), 6);
}

#[test]
fn a_release_that_won_elsewhere_needs_its_leave_to_be_the_incumbent() {
    let lab = Lab::with_judge();
    let [release, _] = lab.win("echo 2");
    lab.promote(&release);
    lab.ask_judge("echo 3", &[]).refuses("DECLINED", "--incumbent");
    lab.judge(&["approve", ".", "--incumbent", &release]).exits(0);
    lab.ask_judge("echo 3", &[]).exits(0);
}

#[test]
fn it_caps_examinations_disk_and_time() {
    let lab = Lab::with_judge();
    let allow = |flags: &[&str]| lab.judge(&[&["approve", "."], flags].concat()).exits(0);
    allow(&["--max-examinations", "1", "--max-disk", "100 KB"]);
    lab.ask_judge("false", &[]).exits(5);
    lab.ask_judge("echo 2", &[]).refuses("DECLINED", "all the examinations");

    allow(&["--max-examinations", "9"]);
    lab.write("large", vec![b'x'; 200_000]);
    lab.ask_judge("echo 2 large", &[]).refuses("DECLINED", "more disk");
    assert!(
        crate::support::files_under(&lab.path("../judge/blobs")).iter().all(|it| it
            .metadata()
            .unwrap()
            .len()
            < 100_000)
    );

    let used =
        lab.judge(&["--json", "log"]).json()["missions"][0]["used"]["time_ms"].as_u64().unwrap();
    allow(&["--max-time", &format!("{}ms", used + 1000)]);
    for _ in 0..2 {
        lab.ask_judge("sleep 0.5; echo 2", &[]).refuses("DECLINED", "all the time");
    }
    assert!(lab.judges_log().ends_with(&["ended", "declined"].map(String::from)));
    lab.judge(&["log"]).exits(0).says("failed");
}

#[test]
fn attempts_are_one_sequence_whoever_examines() {
    let lab = Lab::with_judge();
    let attempts = [
        lab.examine(FAILS_LATE, &[]),
        lab.ask_judge(FAILS_LATE, &[]),
        lab.examine(FAILS_LATE, &[]),
    ];
    assert_eq!(attempts.map(|it| it.exits(5).json()["attempt"].clone()), [1, 2, 3]);
    assert_eq!(
        lab.record_and_audit("record").exits(0).json()["ledgers"].as_array().unwrap().len(),
        2
    );
}

#[test]
fn another_key_behind_the_launcher_is_sent_nothing() {
    let lab = Lab::with_judge();
    lab.ask_judge("false", &[]).exits(5);
    lab.reach_judge(&lab.judges_launcher().replace("../judge", "../impostor"));
    lab.ask_judge("echo 2", &[]).refuses("WRONG_SIGNER", "evaluator behind `judge`");
    assert!(!lab.path("../impostor/blobs").exists());
    lab.reach_judge(&lab.judges_launcher());
    fs::remove_dir_all(lab.path("../judge/custodian")).unwrap();
    lab.ask_judge("echo 2", &[]).refuses("WRONG_SIGNER", "custodian behind `judge`");
    lab.examine("echo 2", &["--verifier", "nobody"]).refuses("UNKNOWN_ID", "verifier list");
}

#[test]
fn a_launcher_that_fails_or_prints_a_banner_is_explained() {
    let lab = Lab::with_judge();
    lab.reach_judge(&format!("echo 'Welcome to the judge'; {}", lab.judges_launcher()));
    lab.ask_judge("echo 2", &[]).refuses("PEER_FAILED", "login banner");
    lab.reach_judge(r"printf 'Permission denied\033[2J' >&2; exit 255");
    let shown = lab
        .run(&["examine", ".", "echo 2", "--verifier", "judge"])
        .exits(1)
        .says("Permission denied");
    assert!(!shown.stderr().contains('\x1b'));
    // What it says on stderr is no frame, and spoils no JSON.
    lab.reach_judge(&format!("echo 'job queued' >&2; {}", lab.judges_launcher()));
    assert_eq!(lab.ask_judge("echo 2", &[]).exits(0).json()["attempt"], 1);
}

#[test]
fn after_a_dropped_connection_it_finishes_and_resume_fetches_the_receipt() {
    let lab = Lab::with_judge();
    let slow = after_trial("echo 2", "sleep 0.2; echo 2");
    let examine = ["examine", ".", &slow, "--verifier", "judge", "--output", "out"];
    let mut operator = lab.successor(&examine).stdout(Stdio::null()).spawn().unwrap();
    let id = nix::unistd::Pid::from_raw(operator.id().cast_signed());
    wait_until("it measures", || {
        descendants(id).into_iter().any(|it| command_line(it).starts_with("sleep"))
    });
    kill(id, Signal::SIGKILL).unwrap();
    operator.wait().unwrap();
    // The verifier is still at work, and this waits for it.
    let result = lab.json(&["run", "out/request.json", "--resume"]).exits(0).json();
    assert_eq!(
        (&result["attempt"], &result["local_verdict"]),
        (&json!(1), &json!("LOCAL_ADVANTAGE"))
    );
    lab.json(&["verify", "out/result.json"]).exits(0);
    lab.promote(result["release"].as_str().unwrap());
}

#[test]
fn its_custodian_can_listen_on_a_socket_or_come_by_a_launcher() {
    let lab = Lab::with_mission(MARKS);
    let custodian = lab.executable("successor-custodian");
    let key = lab.custodian(&["--home", "../keeper", "init"]).exits(0).stdout();
    let listen = |flags: &[&str]| {
        let daemon = Daemon::start(
            lab.command(&custodian)
                .args(["--home", "../keeper", "listen", "socket"])
                .args(flags)
                .stderr(Stdio::null()),
        );
        wait_until("it listens", || lab.path("socket").exists());
        daemon
    };
    let connect = |route: &[&str], key: &str| {
        lab.judge(&[&["custodian", "--public-key", key], route].concat())
    };
    let closed = listen(&["--allow", "54321"]);
    connect(&["--socket", "socket"], &key).exits(1).says("does not admit this account");
    drop(closed);
    assert!(!lab.path("socket").exists());

    let _open = listen(&[]);
    lab.custodian(&["--home", "../keeper", "listen", "socket"]).exits(1).says("in use");
    connect(&["--socket", "socket"], &"1".repeat(64)).exits(1).says("another key");
    connect(&["--socket", "socket"], &key).exits(0);
    lab.judge(&["approve", "."]).exits(0);
    lab.reach_judge(&lab.judges_launcher());
    assert_eq!(lab.ask_judge(FAILS_LATE, &[]).exits(5).json()["attempt"], 1);
    connect(
        &[
            "--via",
            &format!("{} --home {} --stdio", custodian.display(), lab.path("../keeper").display()),
        ],
        &key,
    )
    .exits(0);
    assert_eq!(lab.ask_judge("echo 2", &[]).exits(0).json()["attempt"], 2);
    assert!(!lab.path("../judge/custodian").exists());

    // It runs no generator with an opening on its evaluator's word.
    lab.write("mission.toml", MARKS.replace("[workloads]", "[workloads]\npass_env = ['PWD']"));
    lab.judge(&["approve", "."]).exits(0);
    lab.ask_judge("echo 3", &[]).refuses("DECLINED", "successor-custodian approve");
    lab.custodian(&["--home", "../keeper", "approve", "."]).exits(0).says("WITH $PWD");
    lab.ask_judge("echo 3", &[]).exits(0);
}

#[test]
fn an_attestation_can_come_later_and_then_stays() {
    let lab = Lab::with_judge();
    let key = lab.judge(&["--json", "init"]).json()["public_key"].take();
    let add = |name, flags: &[&str]| {
        let add = ["verifier", "add", name, "--via", "true", "--public-key", key.as_str().unwrap()];
        lab.json(&[&add, flags].concat())
    };
    add("other", &["--attestation", "A contract"]).refuses("UNATTESTED", "no other name");
    for flags in [&["--attestation", "A contract"][..], &[]] {
        assert_eq!(
            add("judge", flags).exits(0).json()["verifiers"][0]["provenance"],
            "independent"
        );
    }
    add("judge", &["--attestation", "Another story"]).refuses("PRINCIPAL_EXISTS", "");
}

#[test]
fn once_it_has_been_asked_it_keeps_its_custodian() {
    let lab = Lab::with_judge();
    lab.ask_judge("false", &[]).exits(5);
    let key = lab.custodian(&["--home", "../keeper", "init"]).stdout();
    let via =
        format!("{} --home ../keeper --stdio", lab.executable("successor-custodian").display());
    lab.judge(&["custodian", "--via", &via, "--public-key", &key]).exits(1).says("new --home");
    lab.record_and_audit("record").exits(0);
}
