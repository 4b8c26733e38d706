//! Homes and files of other releases, and a home that another program holds.

use std::fs::{self, File};
use std::io::{BufRead, BufReader};
use std::process::Stdio;

use serde_json::{Value, json};
use successor_protocol::envelope::Envelope;
use successor_protocol::fault::Party;
use successor_protocol::{Digest, SecretKey, canonical};
use successor_store::Home;
use successor_store::journal::{Checkpoint, Entry, Machine, State};

use crate::support::{BRIEF, Lab, Outcome, SEEDED, has};

const RELEASED: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/tests/fixtures/0.1.0/stored.tar.gz");

/// With what 0.1.0 stored, its home in `home` and a spare copy of that in `released`.
pub(crate) fn released_lab() -> Lab {
    let lab = Lab::new();
    Outcome::of(lab.command("tar").args(["-xzf", RELEASED])).exits(0);
    lab.paste("cp -a home released").exits(0);
    lab
}

/// The version in the journal's signed head, from a copy that redb may repair.
fn home_version(lab: &Lab) -> u64 {
    use redb::{ReadableDatabase, ReadableTable};
    fs::copy(lab.path("home/journal.redb"), lab.path("copy.redb")).unwrap();
    let database = redb::Database::open(lab.path("copy.redb")).unwrap();
    let table = redb::TableDefinition::<&str, &[u8]>::new("state");
    let table = database.begin_read().unwrap().open_table(table).unwrap();
    let head = table.get("head").unwrap();
    let head: Value = serde_json::from_slice(head.unwrap().value()).unwrap();
    head["head"]["schema_version"].as_u64().unwrap()
}

#[test]
fn inspecting_leaves_a_released_home_alone_and_any_other_command_migrates_it() {
    let lab = released_lab();
    lab.json_in("home", &["inspect"]);
    lab.paste("diff -r home released").exits(0);
    assert_eq!(home_version(&lab), 1);

    lab.json_in("home", &["list"]).exits(0);
    assert_eq!(home_version(&lab), 2);
    let verified = lab.json_in("home", &["verify"]).exits(0).json();
    assert_eq!(verified["head"], lab.read_json("checkpoint.json")["head"]);
}

#[test]
fn a_kill_at_any_write_of_a_migration_leaves_the_old_home_or_the_new() {
    let lab = released_lab();
    if !has(lab.paste("strace -o /dev/null true").0.status.success(), "strace") {
        return;
    }
    let migrate = |options: String| {
        lab.paste("rm -r home; cp -a released home").exits(0);
        let successor = lab.executable("successor");
        lab.paste(&format!(
            "strace -qq -o trace {options} {} --home home list",
            successor.display()
        ))
    };
    let status = || lab.json_in("home", &["status", "marks"]).exits(0).json();
    let (expected, mut versions) = (status(), Vec::new());
    for call in ["pwrite64", "fdatasync"] {
        migrate(format!("-e {call}")).exits(0);
        let calls = lab.read("trace").lines().count();
        let every = std::env::var_os("SUCCESSOR_EVERY_FAULT").is_some() || call == "fdatasync";
        for number in (1..=calls).step_by(if every { 1 } else { calls.div_ceil(8) }) {
            let killed = migrate(format!("-e {call} -e inject={call}:signal=KILL:when={number}"));
            assert!(!killed.0.status.success(), "{call} {number}");
            versions.push(home_version(&lab));
            assert_eq!(status(), expected, "{call} {number}");
            lab.json_in("home", &["verify", "--checkpoint", "checkpoint.json"]).exits(0);
        }
    }
    assert!(versions.contains(&1) && versions.contains(&2), "{versions:?}");
    println!("faults: {} kills", versions.len());
}

#[test]
fn a_result_names_its_rule() {
    let lab = released_lab();
    let old = lab.read_json("compared-result.json")["evidence"]["request"]["request_id"].take();
    let show = |id: &Value, flags: &[&str]| {
        lab.run(&[&["--home", "home", "show", id.as_str().unwrap()], flags].concat()).exits(0)
    };
    assert_eq!(show(&old, &["--json"]).json()["verdict_rule"], 1);
    show(&old, &[]).says("rule 1");

    let compare = [&["compare", "cat", "cat -", "--output", "new"], &SEEDED[..], &BRIEF].concat();
    let new = lab.json_in("home", &compare).exits(0).json();
    assert_eq!(new["verdict_rule"], 2);
    assert!(!show(&new["request_id"], &[]).stdout().contains("rule 1"));
    let freeze = &lab.read_json("new/result.json")["evidence"]["study"]["generation_one"]["freeze"];
    assert_eq!((&freeze["schema_version"], &freeze["verdict_rule"]), (&json!(2), &json!(2)));
}

fn operator(lab: &Lab) -> Home {
    Home::open(&lab.home(), Party::Operator).unwrap()
}

#[test]
fn a_later_result_is_called_newer_and_a_forged_one_is_not() {
    let lab = Lab::new();
    lab.compare(&[&["cat", "cat -", "--output", "out"], &SEEDED, &BRIEF]).exits(0);
    let verify = |changes: &[(&str, &str, Value)]| {
        let mut evidence = lab.read_json("out/result.json")["evidence"].take();
        for (record, key, value) in changes {
            let record = format!("/study/generation_one/{record}");
            evidence.pointer_mut(&record).unwrap()[key] = value.clone();
        }
        let sealed = Envelope::seal(&evidence, operator(&lab).key()).unwrap();
        lab.write("changed.json", canonical::to_bytes(&sealed).unwrap());
        lab.json(&["verify", "changed.json"])
    };
    verify(&[]).exits(0);
    for changes in [
        &[("freeze", "schema_version", json!(3)), ("freeze", "costs", json!("another shape"))][..],
        &[("freeze", "verdict_rule", json!(3))],
        &[("freeze/mission/rule", "later_term", json!([]))],
        &[("receipt/payload/measurements", "attachment", json!(null))],
    ] {
        verify(changes).refuses("NEWER_VERSION", "written by a newer successor");
    }
    let as_released = [("freeze", "schema_version", json!(1))];
    verify(&as_released).refuses("NOT_AUTHENTIC", "do not belong to the record's format");
    verify(&[("freeze", "verdict_rule", json!(1))]).refuses("NOT_AUTHENTIC", "record's format");
    verify(&[("freeze", "costs", json!(0))]).refuses("NOT_AUTHENTIC", "costs");
}

/// `record` with one more entry in its journal, which `key` seals if it is given.
fn with_unknown_event(record: &str, key: Option<&SecretKey>) -> String {
    let (entries, seal) = record.trim_end().rsplit_once('\n').unwrap();
    let mut seal: Value = serde_json::from_str(seal).unwrap();
    let payload = &mut seal["payload"];
    let sequence = payload["sequence"].as_u64().unwrap() + 1;
    let entry = json!({"schema_version": 1, "sequence": sequence, "previous": payload["head"],
        "time": payload["issued_at"], "event": {"added_later": {}}});
    let mut position = Checkpoint::genesis(&SecretKey::from_seed(&[0; 32]).public());
    position.advance(&canonical::encode(&entry).unwrap());
    (payload["sequence"], payload["head"]) = (json!(sequence), json!(position.head));
    if let Some(key) = key {
        let statement = json!({"principal": seal["principal"], "payload": seal["payload"]});
        seal["signature"] = json!(key.sign(&Digest::of("record-seal", &statement).unwrap()));
    }
    format!("{entries}\n{entry}\n{seal}\n")
}

#[test]
fn an_unknown_event_in_a_record_is_called_newer_only_under_its_seal() {
    let lab = Lab::new();
    lab.compare(&[&["cat", "cat -"], &SEEDED, &BRIEF]).exits(0);
    lab.json(&["record", "--output", "record.jsonl"]).exits(0);
    let (home, record) = (operator(&lab), lab.read("record.jsonl"));
    let audit = |key| {
        lab.write("later.jsonl", with_unknown_event(&record, key));
        lab.json(&["audit", "later.jsonl", "--public-key", &home.key().public().to_string()])
    };
    audit(Some(home.key())).refuses("NEWER_VERSION", "written by a newer successor");
    audit(None).refuses("NOT_AUTHENTIC", "the first bad entry");
}

struct LaterRelease;

impl Machine for LaterRelease {
    type Event = String;

    const VERSION: u64 = 3;

    fn apply(_: &mut State<'_>, _: &Entry<String>) -> Result<(), successor_store::Error> {
        Ok(())
    }
}

#[test]
fn a_later_home_is_called_newer() {
    let lab = Lab::new();
    let home = Home::open_or_create(&lab.home(), Party::Operator).unwrap();
    home.journal::<LaterRelease>().commit(|journal| journal.append("later".into())).unwrap();
    for command in ["list", "verify", "pause"] {
        lab.json(&[command]).refuses("NEWER_VERSION", "Upgrade successor");
    }
    assert_eq!(lab.json(&["inspect"]).exits(1).json()["findings"][0]["code"], "NEWER_VERSION");
}

#[test]
fn a_journal_that_another_program_has_open_is_called_locked() {
    let lab = Lab::new();
    let compare = || lab.compare(&[&["cat", "cat -"], &SEEDED, &BRIEF]);
    compare().exits(0);
    for journal in ["journal.redb", "custodian/journal.redb"] {
        let _other_program = redb::Database::open(lab.home().join(journal)).unwrap();
        compare().refuses("HOME_LOCKED", "locked by another process");
        assert_eq!(lab.json(&["inspect"]).exits(1).json()["findings"][0]["code"], "JOURNAL_LOCKED");
    }
    compare().exits(0);
}

#[test]
fn a_command_that_waits_for_the_homes_lock_says_so_and_then_goes_on() {
    let lab = Lab::new();
    lab.json(&["init"]).exits(0);
    let lock = File::open(lab.home().join("home.lock")).unwrap();
    lock.lock().unwrap();
    let mut waiting =
        lab.successor(&["pause"]).stdout(Stdio::null()).stderr(Stdio::piped()).spawn().unwrap();
    let (stderr, (sender, notices)) = (waiting.stderr.take().unwrap(), std::sync::mpsc::channel());
    std::thread::spawn(move || sender.send(BufReader::new(stderr).lines().next()));
    let notice = notices.recv_timeout(std::time::Duration::from_secs(60));
    lock.unlock().unwrap();
    assert!(waiting.wait().unwrap().success());
    let notice = notice.unwrap().unwrap().unwrap();
    assert!(notice.contains("another process") && notice.ends_with("home.lock."), "{notice}");
}
