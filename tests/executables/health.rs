//! `inspect` and `doctor`.

use std::fs::{self, File};
use std::process::Stdio;

use serde_json::{Value, json};

use crate::support::processes::wait_until;
use crate::support::turnstile::Turnstile;
use crate::support::{Lab, MARKS, Outcome, files_under, has};

/// Each finding's component and code.
fn findings(outcome: Outcome) -> Vec<String> {
    let report = outcome.exits(1).json();
    assert_eq!(
        (&report["status"], &report["commands"]),
        (&json!("OWNER_ACTION_REQUIRED"), &json!({}))
    );
    let finding = |it: &Value| {
        assert!(it["next_step"].as_str().unwrap().len() > 20);
        format!("{} {}", it["component"].as_str().unwrap(), it["code"].as_str().unwrap())
    };
    report["findings"].as_array().unwrap().iter().map(finding).collect()
}

fn used() -> Lab {
    let lab = Lab::with_judge();
    lab.examine("false", &[]).exits(5);
    lab
}

fn contents(lab: &Lab) -> Vec<(std::path::PathBuf, Vec<u8>)> {
    files_under(&lab.home()).into_iter().map(|it| (it.clone(), fs::read(it).unwrap())).collect()
}

#[test]
fn all_three_kinds_of_home_are_ready_and_no_byte_changes() {
    let lab = used();
    lab.ask_judge("false 2", &[]).exits(5);
    lab.custodian(&["--home", "../keeper", "init"]).exits(0);
    fs::remove_file(lab.home().join("home.lock")).unwrap();
    let before = contents(&lab);
    for (home, kind, keys) in
        [("../home", "operator", 3), ("../judge", "evaluator", 2), ("../keeper", "custodian", 1)]
    {
        let report = lab.run(&["--home", home, "inspect"]).exits(0).json();
        assert_eq!((&report["status"], &report["kind"]), (&json!("READY"), &json!(kind)));
        assert_eq!(report["identities"].as_object().unwrap().len(), keys);
        let own = report["identities"][kind].as_str().unwrap();
        lab.run(&["--home", home, "inspect", "--expected-authority", own]).exits(0);
        if kind == "operator" {
            assert!(contents(&lab) == before);
            lab.paste(report["commands"][kind].as_str().unwrap()).exits(0).says("marks");
        } else {
            lab.paste(report["commands"][kind].as_str().unwrap()).says(own);
        }
    }
    let other = lab.judge(&["--json", "init"]).json()["public_key"].take();
    assert_eq!(
        findings(lab.run(&["inspect", "--expected-authority", other.as_str().unwrap()])),
        ["operator.key AUTHORITY_MISMATCH"]
    );
}

#[test]
fn each_flaw_has_its_code() {
    let lab = used();
    let producer = "principals/local-producer.key";
    let mut cases = vec![
        ("cd ..; rm -r copy".to_owned(), "home HOME_MISSING"),
        ("cd ..; mv copy real; ln -s real copy".into(), "home SYMLINK_IN_PATH"),
        ("echo {} >home.json".into(), "home MARKER_INVALID"),
        ("chmod 640 identity.key".into(), "operator.key MODE_TOO_OPEN"),
        ("chmod 750 .".into(), "operator.home MODE_TOO_OPEN"),
        ("chmod 200 home.lock".into(), "operator.lock UNREADABLE"),
        ("ln custodian/identity.key ../twin".into(), "custodian.key HARD_LINK"),
        ("mv journal.redb ../real; ln -s ../real journal.redb".into(), "operator.journal SYMLINK"),
        ("rm identity.key; mkfifo identity.key".into(), "operator.key WRONG_FILE_TYPE"),
        ("touch custodian/draws/hunter-two".into(), "custodian.folder UNKNOWN_FILE"),
        ("rm evaluator/journal.redb".into(), "evaluator.journal FILE_MISSING"),
        (format!("rm {producer}"), "operator.key KEY_MISSING"),
        ("rm -r custodian".into(), "custodian.key KEY_MISSING"),
        ("echo words >identity.key".into(), "operator.key KEY_INVALID"),
        (format!("cp identity.key {producer}"), "operator.key KEY_MISMATCH"),
        ("truncate -s 5000 custodian/journal.redb".into(), "custodian.journal JOURNAL_DAMAGED"),
        ("rm $(grep -l '\"via\"' blobs/*)".into(), "operator.configuration CONFIGURATION_INVALID"),
        (
            format!("{} --home . retire --reason moved", lab.executable("successor").display()),
            "operator.journal RETIRED",
        ),
    ];
    if has(nix::unistd::geteuid().is_root(), "root, to give a file away") {
        cases.push(("chown 60123 identity.key".into(), "operator.key WRONG_OWNER"));
    }
    for (damage, expected) in cases {
        lab.paste(&format!(
            "umask 77; rm -rf copy real twin; cp -a ../home copy; cd copy; {damage}"
        ))
        .exits(0);
        let outcome = lab.run(&["--home", "copy", "inspect"]);
        assert!(!outcome.stdout().contains("hunter-two"));
        let mut found = findings(outcome);
        // Anyone but root is also kept from the journal by its lock.
        found.retain(|it| it != "operator.journal UNREADABLE");
        assert_eq!(found, [expected], "{damage}");
    }
}

#[test]
fn a_change_during_the_look_is_found() {
    let lab = used();
    let lock = File::open(lab.home().join("home.lock")).unwrap();
    lock.lock().unwrap();
    let looking = lab.successor(&["inspect"]).stdout(Stdio::piped()).spawn().unwrap();
    let is_waiting =
        |line: &str| line.contains("->") && line.contains(&format!(" {} ", looking.id()));
    wait_until("it waits for the journal", || {
        fs::read_to_string("/proc/locks").unwrap().lines().any(is_waiting)
    });
    lab.paste("echo >>../home/custodian/home.lock").exits(0);
    lock.unlock().unwrap();
    assert_eq!(
        findings(Outcome(looking.wait_with_output().unwrap())),
        ["home CHANGED_DURING_INSPECTION"]
    );
}

#[test]
fn a_journal_whose_writer_was_killed_is_not_repaired_by_a_look() {
    let lab = Lab::with_mission(MARKS);
    let mut running = Turnstile::start(&lab, &["examine", ".", "echo 2"]);
    running.run_until(|it| it.entries() > 2);
    running.kill();
    lab.paste("chmod 600 ../home/home.lock").exits(0);
    let before = contents(&lab);
    assert!(
        findings(lab.run(&["inspect"]))
            .contains(&"operator.journal JOURNAL_NEEDS_REPAIR".to_owned())
    );
    assert!(contents(&lab) == before);
    lab.run(&["doctor"]).exits(0);
    lab.run(&["inspect"]).exits(0);
}

#[test]
fn doctor_tries_everything_and_names_each_fix() {
    let lab = Lab::with_own_executables();
    lab.run(&["doctor"]).exits(0).says("a program ran in it").says("there is none yet");
    assert!(!lab.home().exists());
    lab.reach_judge(&lab.judges_launcher());
    lab.json(&["pause"]).exits(0);
    lab.run(&["doctor"]).exits(0).says("verifier judge: it answers").says("state: paused");
    let problems = || {
        let report = lab.json(&["doctor"]).exits(1).json();
        let all = report["checks"].as_array().unwrap().iter();
        let problems =
            all.filter(|it| it["health"] == "problem" && it["fix"]["advice"].is_string());
        Vec::from_iter(problems.map(|it| it["component"].as_str().unwrap().to_owned()))
    };
    lab.reach_judge("echo Welcome");
    assert_eq!(problems(), ["verifier judge"]);
    fs::remove_dir_all(lab.home().join("custodian")).unwrap();
    assert_eq!(problems(), ["keys", "verifier judge"]);
    fs::remove_file(lab.executable("successor-custodian")).unwrap();
    fs::write(lab.home().join("journal.redb"), "torn").unwrap();
    assert_eq!(problems(), ["successor-custodian", "journal"]);
}
