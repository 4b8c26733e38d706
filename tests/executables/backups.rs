//! `backup`, `restore` and `retire`.

use std::fs::{self, File};
use std::io::{Read, Write};
use std::path::Path;
use std::process::Stdio;

use serde_json::json;
use zip::write::SimpleFileOptions;
use zip::{ZipArchive, ZipWriter};

use crate::support::processes::wait_until;
use crate::support::{FAILS_LATE, Lab, MARKS, Outcome, files_under, has};

type Members = Vec<(String, Vec<u8>)>;

fn members(lab: &Lab) -> Members {
    let mut zip = ZipArchive::new(File::open(lab.path("b.zip")).unwrap()).unwrap();
    let all = 0..zip.len();
    let member = |index| {
        let (mut member, mut bytes) = (zip.by_index(index).unwrap(), Vec::new());
        member.read_to_end(&mut bytes).unwrap();
        (member.name().unwrap().into_owned(), bytes)
    };
    all.map(member).collect()
}

fn rezipped(lab: &Lab, members: &Members) -> ZipWriter<File> {
    let mut zip = ZipWriter::new(File::create(lab.path("changed.zip")).unwrap());
    for (name, bytes) in members {
        zip.start_file(name, SimpleFileOptions::default()).unwrap();
        zip.write_all(bytes).unwrap();
    }
    zip
}

fn leftovers(folder: &Path) -> usize {
    let names = fs::read_dir(folder).unwrap().map(|it| it.unwrap().file_name());
    names.filter(|name| name.to_string_lossy().starts_with(".unfinished-")).count()
}

/// Into the home `new`, which is there afterwards only if it succeeded.
fn restore(lab: &Lab, file: &str, flags: &[&str]) -> Outcome {
    let outcome = lab.json(&[&["--home", "new", "restore", file], flags].concat());
    assert_eq!(
        (lab.path("new").exists(), leftovers(&lab.path(""))),
        (outcome.0.status.success(), 0)
    );
    outcome
}

fn backed_up() -> Lab {
    let lab = Lab::with_mission(MARKS);
    lab.examine("false", &[]).exits(5);
    lab.json(&["backup", "b.zip"]).exits(0);
    lab
}

#[test]
fn a_restored_home_is_paused_and_goes_on_with_its_attempts_grants_and_revocations() {
    let lab = Lab::with_mission(MARKS);
    lab.write("cases/one", "1");
    lab.custodian(&["corpus", "add", "kept", "cases"]).exits(0);
    let [winner, incumbent] = lab.win("echo 2");
    let revoked = lab.clear(&incumbent, "runs=1");
    lab.json(&["revoke", &revoked, "--reason", "no"]).exits(0);
    lab.promote(&winner);
    lab.examine(FAILS_LATE, &[]).exits(5);
    lab.json(&["checkpoint", "--output", "head.json"]).exits(0);
    let written = lab.json(&["backup", "b.zip"]).exits(0).json();
    assert!(lab.paste("sha256sum b.zip").stdout().starts_with(written["sha256"].as_str().unwrap()));
    assert_eq!(lab.paste("stat -c %a b.zip").stdout(), "600\n");

    fs::remove_dir_all(lab.home()).unwrap();
    let restored = lab.json(&["restore", "b.zip", "--checkpoint", "head.json"]).exits(0).json();
    assert_eq!(
        (&restored["same_host"], &restored["source_retired"]),
        (&json!(true), &json!(false))
    );
    assert_eq!(lab.run(&["inspect"]).exits(0).json()["paused"], true);
    lab.act("", &[]).exits(125).error("PAUSED", "");
    lab.json(&["resume"]).exits(0);
    assert_eq!(lab.act("", &[]).exits(0).stdout(), "2\n");
    lab.json(&["rollback", "marks", "--reason", "why not"]).refuses("GRANT_REVOKED", "");
    assert_eq!(lab.examine("echo 3", &[]).exits(0).json()["attempt"], 2);
    lab.custodian(&["corpus", "list"]).exits(0).says("kept");
    lab.record_and_audit("record").exits(0).says("restored from a backup, on the same host");
}

#[test]
fn entropy_comes_along_only_once_it_was_revealed() {
    let lab = Lab::with_mission(MARKS);
    let [shown, hidden] =
        ["echo 0", "echo 2"].map(|it| lab.examine(it, &[]).json()["examination_id"].take());
    let [shown, hidden] = [&shown, &hidden].map(|it| it.as_str().unwrap());
    lab.custodian(&["reveal", shown, "--output", "first"]).exits(0);
    assert_eq!(lab.json(&["backup", "b.zip"]).exits(0).json()["excluded"]["unrevealed_entropy"], 1);
    let is_in_backup = |id| {
        let secret = fs::read(lab.home().join(format!("custodian/draws/{id}.entropy"))).unwrap();
        members(&lab)
            .iter()
            .any(|(_, bytes)| bytes.windows(64).any(|window| window == &secret[7..71]))
    };
    assert_eq!([shown, hidden].map(is_in_backup), [true, false]);
    restore(&lab, "b.zip", &[]).exits(0);
    lab.custodian(&["--home", "new", "reveal", shown, "--output", "again"]).exits(0);
    lab.custodian(&["--home", "new", "reveal", hidden, "--output", "never"])
        .exits(1)
        .says("a backup leaves out");
}

#[test]
fn every_member_is_checked_before_there_is_a_home() {
    let lab = backed_up();
    let honest = members(&lab);
    let is_refused = |change: &dyn Fn(&mut Members), words: &str| {
        let mut changed = honest.clone();
        change(&mut changed);
        rezipped(&lab, &changed).finish().unwrap();
        restore(&lab, "changed.zip", &[]).refuses("NOT_AUTHENTIC", words);
    };
    for (at, (name, _)) in honest.iter().enumerate() {
        let words = if name == "manifest.jsonl" { "" } else { name };
        is_refused(&|it| drop(it.remove(at)), words);
        is_refused(&|it| it[at].1.insert(0, b' '), words);
    }
    let outside = lab.path("escaped").display().to_string();
    for name in ["notes.txt", "../escaped", "blobs/../../escaped", &outside, "home.lock"] {
        is_refused(&|it| it.push((name.to_owned(), vec![1])), "is no part of a home");
    }
    assert!(!lab.path("escaped").exists());
    is_refused(
        &|it| it.push((format!("blobs/{}", "1".repeat(64)), vec![1])),
        "not in its manifest",
    );
    let without_a_key = |members: &mut Members| {
        members.retain(|(name, _)| !name.contains("producer"));
        let manifest = &mut members.last_mut().unwrap().1;
        let lines = str::from_utf8(manifest).unwrap().split_inclusive('\n');
        *manifest = String::from_iter(lines.filter(|it| !it.contains("producer"))).into();
    };
    is_refused(&without_a_key, "does not match its seal");

    let mut linked = rezipped(&lab, &honest);
    linked
        .add_symlink(format!("blobs/{}", "1".repeat(64)), &outside, SimpleFileOptions::default())
        .unwrap();
    linked.finish().unwrap();
    restore(&lab, "changed.zip", &[]).refuses("NOT_AUTHENTIC", "is a link");
    lab.paste("head -c 3000 b.zip >cut.zip").exits(0);
    restore(&lab, "cut.zip", &[]).refuses("NOT_AUTHENTIC", "");
    restore(&lab, "b.zip", &["--max-size", "10kB"]).refuses("TOO_LARGE", "--max-size");
    rezipped(&lab, &honest).finish().unwrap();
    restore(&lab, "changed.zip", &[]).exits(0);
    lab.json(&["--home", "new", "restore", "b.zip"]).refuses("ALREADY_EXISTS", "never merges");
}

#[test]
fn a_later_checkpoint_shows_up_an_older_backup_and_the_wrong_file_gets_the_right_command() {
    let lab = backed_up();
    lab.json(&["pause"]).exits(0);
    lab.json(&["portable", "marks", "--output", "p.json", "--checkpoint-output", "head.json"])
        .exits(0);
    restore(&lab, "b.zip", &["--checkpoint", "head.json"])
        .refuses("CHECKPOINT_MISMATCH", "rolled back");
    restore(&lab, "p.json", &[]).refuses("MALFORMED", "successor import");
    let key = lab.json(&["init"]).json()["public_key"].take();
    let pins = ["--checkpoint", "head.json", "--source-public-key", key.as_str().unwrap()];
    lab.json(&[&["--home", "new", "import", "b.zip"], &pins[..]].concat())
        .refuses("MALFORMED", "successor restore");
    lab.json(&["backup", "b.zip"]).refuses("ALREADY_EXISTS", "b.zip");
    let successor = lab.executable("successor");
    lab.paste(&format!("cat b.zip | {} --home new restore /dev/stdin", successor.display()))
        .exits(1)
        .says("it is a pipe");
}

#[test]
fn what_a_home_lacks_is_declared_or_refused() {
    let lab = backed_up();
    let is_snapshot = |it: &&std::path::PathBuf| !fs::read(it).unwrap().starts_with(b"{");
    let snapshot = files_under(&lab.home().join("blobs")).iter().find(is_snapshot).unwrap().clone();
    fs::write(&snapshot, "other").unwrap();
    lab.json(&["backup", "c.zip"]).refuses("HOME_DAMAGED", "does not match its name");
    fs::remove_file(snapshot).unwrap();
    fs::write(lab.home().join("notes.txt"), "mine").unwrap();
    let excluded = lab.json(&["backup", "c.zip"]).exits(0).json()["excluded"].take();
    assert_eq!((&excluded["source_unavailable"], &excluded["unknown"]), (&json!(1), &json!(1)));
    fs::remove_file(lab.home().join("principals/local-producer.key")).unwrap();
    lab.json(&["backup", "d.zip"]).refuses("HOME_DAMAGED", "key set is partial");
    assert_eq!((lab.path("d.zip").exists(), leftovers(&lab.path(""))), (false, 0));
}

#[test]
fn a_retired_home_is_read_only_and_its_backup_is_its_one_successor() {
    let lab = Lab::with_mission(MARKS);
    let [winner, _] = lab.win("echo 2");
    lab.promote(&winner);
    lab.json(&["retire", "--reason", "moved"]).exits(0);
    lab.json(&["resume"]).refuses("RETIRED", "moved");
    lab.json(&["admit", &winner, "--reason", "again"]).refuses("RETIRED", "");
    lab.json(&["gate", &winner]).refuses("PAUSED", "");
    lab.examine("echo 3", &[]).refuses("PAUSED", "");
    lab.act("", &[]).exits(125).error("RETIRED", "");
    lab.json(&["verify"]).exits(0);
    lab.record_and_audit("record").exits(0);
    lab.json(&["backup", "b.zip"]).exits(0);
    assert_eq!(restore(&lab, "b.zip", &[]).exits(0).json()["source_retired"], true);
    lab.json(&["--home", "new", "resume"]).exits(0);
    lab.json(&["--home", "new", "gate", &winner]).exits(0);
}

/// With 16 MiB that do not compress.
fn large() -> Lab {
    let lab = Lab::new();
    lab.json(&["init"]).exits(0);
    let add =
        "head -c 16M /dev/urandom >x; install -Dm600 x ../home/blobs/$(sha256sum x | head -c64)";
    lab.paste(add).exits(0);
    lab.json(&["backup", "b.zip"]).exits(0);
    lab
}

#[test]
fn a_full_disk_leaves_nothing_behind() {
    let lab = large();
    if !has(lab.paste("unshare -rm true").0.status.success(), "a mount namespace") {
        return;
    }
    fs::create_dir(lab.path("small")).unwrap();
    for command in ["backup small/b.zip", "--home small/new restore b.zip"] {
        let program = lab.executable("successor");
        let script = format!(
            "mount -t tmpfs -o size=1M none small; {} --json {command}; ls -A small",
            program.display()
        );
        Outcome::of(lab.command("unshare").args(["-rm", "sh", "-c", &script]))
            .error("HOST_FAILED", "No space left");
    }
    lab.json(&["verify"]).exits(0);
}

#[test]
fn a_kill_leaves_the_source_whole_and_no_half_made_home() {
    let lab = large();
    let journal = fs::read(lab.home().join("journal.redb")).unwrap();
    for (number, command) in
        [&["backup", "out/0/it"][..], &["--home", "out/1/it", "restore", "b.zip"]]
            .iter()
            .enumerate()
    {
        let folder = lab.path(&format!("out/{number}"));
        fs::create_dir_all(&folder).unwrap();
        let mut running = lab.successor(command).stdout(Stdio::null()).spawn().unwrap();
        wait_until("it writes", || fs::read_dir(&folder).unwrap().next().is_some());
        running.kill().unwrap();
        running.wait().unwrap();
        // On a crowded host it can be done before the kill.
        match (folder.join("it").exists(), number) {
            (false, _) => drop(lab.json(command).exits(0)),
            (true, 0) => drop(restore(&lab, "out/0/it", &[]).exits(0)),
            (true, _) => drop(lab.json(&["--home", "out/1/it", "verify"]).exits(0)),
        }
    }
    assert!(fs::read(lab.home().join("journal.redb")).unwrap() == journal);
}

#[test]
fn a_verifier_goes_on_from_its_backup_with_its_approvals_attempts_and_draws() {
    let lab = Lab::with_judge();
    let failed = lab.ask_judge(FAILS_LATE, &[]).exits(5).text("examination_id");
    lab.judge(&["backup", "old.zip"]).exits(0);
    lab.ask_judge("echo 0", &[]).exits(3);
    lab.judge(&["backup", "unrevealed.zip"]).exits(0);
    lab.custodian(&["--home", "../judge", "reveal", &failed, "--output", "input"]).exits(0);
    lab.judge(&["checkpoint", "--output", "head.json"]).exits(0);
    assert_eq!(lab.judge(&["--json", "backup", "b.zip"]).exits(0).json()["party"], "evaluator");

    fs::remove_dir_all(lab.path("../judge")).unwrap();
    let restore = |file| lab.judge(&["--json", "restore", file, "--checkpoint", "head.json"]);
    for older in ["old.zip", "unrevealed.zip"] {
        restore(older).refuses("CHECKPOINT_MISMATCH", "rolled back");
    }
    assert_eq!(restore("b.zip").exits(0).json()["status"], "restored");
    lab.json_in("../judge", &["inspect"]).exits(0);
    lab.custodian(&["--home", "../judge", "reveal", &failed, "--all", "--output", "draw"]).exits(0);
    let result = lab.ask_judge("echo 2", &[]).exits(0).json();
    assert_eq!(result["attempt"], 3);
    lab.record_and_audit("record").exits(0);
}

#[test]
fn a_verifier_that_restores_an_older_backup_regains_no_attempt_and_an_audit_shows_it() {
    let lab = Lab::with_judge();
    lab.judge(&["backup", "old.zip"]).exits(0);
    lab.ask_judge("echo 0", &[]).exits(3);
    fs::remove_dir_all(lab.path("../judge")).unwrap();
    lab.judge(&["restore", "old.zip"]).exits(0).says("With no --checkpoint");
    assert_eq!(lab.ask_judge("echo 2", &[]).exits(0).json()["attempt"], 2);
    assert!(!lab.record_and_audit("record").0.status.success());
}

#[test]
fn a_custodian_of_its_own_gets_its_corpora_back() {
    let lab = Lab::new();
    lab.write("cases/one", "1");
    let custodian = |home: &str, words: &[&str]| {
        lab.custodian(&[&["--json", "--home", home], words].concat()).exits(0).json()
    };
    custodian("keeper", &["corpus", "add", "kept", "cases"]);
    assert_eq!(custodian("keeper", &["backup", "b.zip"])["party"], "custodian");
    custodian("new", &["restore", "b.zip"]);
    for words in [&["init"][..], &["corpus", "list"], &["ledger"]] {
        assert_eq!(custodian("new", words), custodian("keeper", words));
    }
    assert!(
        members(&lab).iter().any(|(name, bytes)| name.starts_with("corpora/") && bytes == b"1")
    );
}

#[test]
fn a_backup_and_an_act_do_not_wait_for_each_other() {
    let lab = Lab::with_mission(MARKS);
    let [winner, _] = lab.win("grep -q stall && sleep 9; echo 2");
    lab.promote(&winner);
    let mut stalled = lab.successor(&["act", "marks", "--request-id", "slow", "--input"]);
    let mut stalled = stalled.arg(lab.write("stall", "stall")).spawn().unwrap();
    wait_until("it runs", || lab.status()["open_actions"][0]["started"] == true);
    std::thread::scope(|scope| {
        let quick = ["one", "two", "three", "four"].map(|id| {
            let mut act = lab.successor(&["act", "marks", "--request-id", id]);
            scope.spawn(move || Outcome::of(&mut act).exits(0).stdout())
        });
        lab.json(&["backup", "b.zip"]).exits(0);
        assert_eq!(quick.map(|act| act.join().unwrap()), ["2\n"; 4]);
    });
    stalled.kill().and_then(|()| stalled.wait()).unwrap();

    restore(&lab, "b.zip", &[]).exits(0);
    lab.json_in("new", &["resume"]).exits(0);
    // The backup may have caught some of the quick ones open too.
    let status = lab.json_in("new", &["status", "marks"]).exits(0).json();
    assert!(status["open_actions"].to_string().contains("slow"), "{status}");
    lab.json_in("new", &["recover", "slow", "--reason", "it ran in the old home"]).exits(0);
    lab.json_in("new", &["verify"]).exits(0);
}
