//! The custody record, and what an audit makes of one that was changed.

use std::fs;

use serde_json::{Value, json};
use successor_protocol::fault::Party;
use successor_protocol::{Digest, SecretKey, canonical};
use successor_store::Home;
use successor_store::journal::Checkpoint;

use crate::protocols::{append, events};
use crate::support::{FAILS_LATE, Lab, MARKS, SMALL_DEMO, after_trial, files_under};

/// A mission with a loss, a win that serves, an action, a revocation and a denial.
fn history() -> Lab {
    let lab = Lab::with_mission(MARKS);
    lab.examine("echo 0", &[]).exits(3);
    let grant = lab.promote(&lab.win("echo 2")[0]);
    lab.act("", &[]).exits(0);
    lab.json(&["revoke", &grant, "--reason", "enough\x1b[2J"]).exits(0);
    lab.act("", &[]).exits(125).error("GRANT_REVOKED", "");
    lab.json(&["record", "--output", "record"]).exits(0);
    lab
}

fn lines(lab: &Lab) -> Vec<Value> {
    lab.read("record").lines().map(|line| serde_json::from_str(line).unwrap()).collect()
}

fn write(lab: &Lab, lines: &[Value]) -> &'static str {
    lab.write("changed", String::from_iter(lines.iter().map(|line| format!("{line}\n"))));
    "changed"
}

fn position(entries: &[Value], words: &str) -> usize {
    entries.iter().position(|entry| entry.to_string().contains(words)).unwrap()
}

/// The record as its operator could forge it: with the journal changed, chained anew and sealed.
fn forge(lab: &Lab, change: impl Fn(&mut Vec<Value>)) -> &'static str {
    let key = SecretKey::from_seed(
        &successor_store::private::read_secret(&lab.home().join("identity.key")).unwrap(),
    );
    let mut lines = lines(lab);
    let (mut seal, mut chain) = (lines.pop().unwrap(), Checkpoint::genesis(&key.public()));
    let mut entries = lines.split_off(position(&lines, "ledger-seal") + 1);
    change(&mut entries);
    for entry in &mut entries {
        (entry["sequence"], entry["previous"]) = (json!(chain.sequence + 1), json!(chain.head));
        chain.advance(&canonical::to_bytes(entry).unwrap());
    }
    (seal["payload"]["sequence"], seal["payload"]["head"]) =
        (json!(chain.sequence), json!(chain.head));
    let statement = json!({"principal": seal["principal"], "payload": seal["payload"]});
    seal["signature"] = json!(key.sign(&Digest::of("record-seal", &statement).unwrap()));
    write(lab, &[lines, entries, vec![seal]].concat())
}

#[test]
fn an_honest_record_is_clean_and_reads_as_a_timeline() {
    let lab = history();
    let report = lab.audit("record", &[]).exits(0).json();
    assert_eq!(
        (&report["verdicts"], &report["actions"], &report["hidden"]),
        (&json!(2), &json!(1), &json!([]))
    );
    let text = lab
        .run(&[
            "audit",
            "record",
            "--public-key",
            report["signers"][0]["public_key"].as_str().unwrap(),
        ])
        .exits(0)
        .stdout();
    let story = [
        "as attempt 1",
        "RETAIN_INCUMBENT",
        "LOCAL_ADVANTAGE",
        "admitted",
        "granted",
        "cut over",
        "started",
        "revoked",
        "denied",
        "does not establish",
    ];
    assert!(
        story.map(|words| text.find(words).unwrap()).is_sorted() && !text.contains('\x1b'),
        "{text}"
    );
    assert!(!lab.path("none").exists());

    lab.write("mailed", format!("\u{feff}{}\r\n\r\n", lab.read("record").replace('\n', " \r\n")));
    assert_eq!(lab.audit("mailed", &[]).exits(0).json(), report);
    lab.json(&["audit", "record", "--public-key", &"1".repeat(64)])
        .refuses("WRONG_SIGNER", "operator");
    lab.audit("record", &["--verifier-key", &"1".repeat(64)]).refuses("WRONG_SIGNER", "evaluator");
    assert_eq!(
        lab.audit(
            "record",
            &["--custodian-key", report["ledgers"][0]["public_key"].as_str().unwrap()]
        )
        .json()["signers"][2]["pinned"],
        true
    );
}

#[test]
fn a_rehearsal_and_a_comparison_are_audited_too() {
    let lab = Lab::new();
    lab.json(&SMALL_DEMO).exits(0);
    lab.compare(&[&["cat", "false"]]).exits(5);
    assert_eq!(lab.record_and_audit("record").exits(0).json()["verdicts"], 4);
}

#[test]
fn a_record_holds_no_secret_no_launcher_and_no_workload() {
    let lab = Lab::with_judge();
    lab.reach_judge(&format!("PASSWORD=hunter-two {}", lab.judges_launcher()));
    let id =
        lab.ask_judge("echo 2", &[]).exits(0).json()["request_id"].as_str().unwrap().to_owned();
    lab.custodian(&["--home", "../judge", "reveal", &id, "--output", "../draw"]).exits(0);
    lab.record_and_audit("record").exits(0);
    let is_secret = |file: &std::path::PathBuf| {
        file.extension().is_some_and(|it| it == "key" || it == "entropy")
            || file.parent().unwrap().ends_with("workloads")
    };
    let secrets = Vec::from_iter(
        files_under(&lab.path(".."))
            .into_iter()
            .filter(is_secret)
            .map(|it| fs::read_to_string(it).unwrap().replace("SECRET:", "")),
    );
    assert!(secrets.len() > 15);
    let record = lab.read("record");
    assert!(
        !record.contains("hunter-two")
            && secrets.iter().all(|secret| !record.contains(secret.trim()))
    );
}

#[test]
fn the_first_bad_entry_is_named_whichever_is_changed_or_dropped() {
    let lab = history();
    let (lines, key) =
        (lines(&lab), lab.json(&["init"]).json()["public_key"].as_str().unwrap().to_owned());
    let audit = |lines: &[Value]| lab.json(&["audit", write(&lab, lines), "--public-key", &key]);
    let journal = position(&lines, "ledger-seal");
    for (index, line) in lines.iter().enumerate().filter(|(_, line)| line.get("sequence").is_some())
    {
        let place = format!(
            "{} entry {}, on line {}",
            if index < journal { "ledger" } else { "journal" },
            line["sequence"],
            index + 1
        );
        let mut changed = lines.clone();
        changed[index]["time"] = json!(format!("{}999999Z", &line["time"].as_str().unwrap()[..20]));
        audit(&changed).refuses("NOT_AUTHENTIC", &place);
        changed.remove(index);
        audit(&changed).refuses("NOT_AUTHENTIC", &place);
    }
    audit(&lines[..lines.len() - 1]).refuses("NOT_AUTHENTIC", "cut short");
    audit(&[&lines[..], &lines[1..2]].concat()).refuses("NOT_AUTHENTIC", "after the record's seal");
    let mut without_ledger = [&lines[..1], &lines[journal + 1..]].concat();
    without_ledger[0]["custodians"] = json!([]);
    audit(&without_ledger).refuses("NOT_AUTHENTIC", "other ledgers");
}

#[test]
fn the_operators_own_key_cannot_make_a_broken_rule_pass() {
    let lab = history();
    lab.audit(forge(&lab, |_| ()), &[]).exits(0);
    let is_refused = |change: &dyn Fn(&mut Vec<Value>), words| {
        drop(lab.audit(forge(&lab, change), &[]).refuses("NOT_AUTHENTIC", words))
    };
    let swap_events = |entries: &mut Vec<Value>, one: &str, other: &str| {
        let (one, other) = (position(entries, one), position(entries, other));
        let event = entries[one]["event"].take();
        entries[one]["event"] = std::mem::replace(&mut entries[other]["event"], event);
    };
    is_refused(&|it| swap_events(it, r#""frozen":"#, r#""committed":"#), "no freeze before it");
    let revoked_first = |entries: &mut Vec<Value>| {
        let mut revocation = entries.remove(position(entries, r#""domain":"revocation""#));
        let action = position(entries, r#""dispatched":"#);
        revocation["time"] = entries[action]["time"].clone();
        entries.insert(action, revocation);
    };
    is_refused(&revoked_first, "was revoked");
    is_refused(
        &|it| drop(it.remove(position(it, r#""domain":"authority""#))),
        "changed since the cutover was signed",
    );
    let late = |entries: &mut Vec<Value>| {
        let first = position(entries, r#""started":"#);
        entries[first..]
            .iter_mut()
            .for_each(|entry| entry["time"] = json!("2100-01-01T00:00:00.000000Z"));
    };
    is_refused(&late, "expired");
    let reworded = |entries: &mut Vec<Value>, at: &str| {
        let at = position(entries, at);
        entries[at] = serde_json::from_str(
            &entries[at].to_string().replace("RETAIN_INCUMBENT", "LOCAL_ADVANTAGE"),
        )
        .unwrap();
    };
    is_refused(&|it| reworded(it, r#""examined":"#), "signature");
    is_refused(&|it| reworded(it, r#""completed":"#), "another verdict");
}

#[test]
fn the_operators_own_key_cannot_repeat_an_entry_or_change_what_a_freeze_rests_on() {
    let lab = history();
    let refuses = |change: &dyn Fn(&mut Vec<Value>), words| {
        lab.audit(forge(&lab, change), &[]).refuses("NOT_AUTHENTIC", words);
    };
    for (repeated, words) in [
        (r#""verifier_pinned":"#, "a second time"),
        (r#""frozen":"#, "was frozen before"),
        (r#""domain":"authority""#, "was used"),
    ] {
        let repeat = |entries: &mut Vec<Value>| {
            let at = position(entries, repeated);
            entries.insert(at, entries[at].clone());
        };
        refuses(&repeat, words);
    }
    let stranger = json!(SecretKey::from_seed(&[7; 32]).public());
    for (event, place, value, words) in [
        ("verifier_pinned", "/custodian", &stranger, "other keys than those that were pinned"),
        ("requested", "/expect", &json!("no-regression"), "for another home or request"),
        ("frozen", "/parties/operator", &stranger, "for another home or request"),
        ("frozen", "/tenure", &stranger, "a release that never served"),
    ] {
        let change = |entries: &mut Vec<Value>| {
            let at = position(entries, &format!(r#""{event}":"#));
            *entries[at]["event"][event].pointer_mut(place).unwrap() = value.clone();
        };
        refuses(&change, words);
    }
    let drop_draw =
        |entries: &mut Vec<Value>| drop(entries.remove(position(entries, r#""committed":"#)));
    refuses(&drop_draw, "another draw than the journalled one");
}

#[test]
fn the_operators_own_key_cannot_give_a_verifier_another_custodian() {
    let lab = Lab::with_judge();
    lab.ask_judge("false", &[]).exits(5);
    lab.record_and_audit("record").exits(0);
    let replace = |entries: &mut Vec<Value>| {
        let is_pinned = |entry: &Value| entry["event"]["verifier_set"]["custodian"].is_string();
        let at = entries.iter().position(is_pinned).unwrap();
        let mut again = entries[at].clone();
        again["event"]["verifier_set"]["custodian"] =
            json!(SecretKey::from_seed(&[7; 32]).public());
        entries.insert(at + 1, again);
    };
    lab.audit(forge(&lab, replace), &[]).refuses("NOT_AUTHENTIC", "another custodian");
}

#[test]
fn an_attempt_that_was_left_out_of_the_journal_is_found_in_the_ledger() {
    let lab = Lab::with_judge();
    lab.ask_judge("echo 0", &[]).exits(3);
    lab.json(&["record", "--output", "first"]).exits(0);
    let (journal, before) =
        (lab.home().join("journal.redb"), fs::read(lab.home().join("journal.redb")).unwrap());
    let lost = lab.ask_judge(FAILS_LATE, &[]).exits(5).json();
    lab.json(&["record", "--output", "second"]).exits(0);
    lab.audit("second", &["--checkpoint-output", "kept.json"]).exits(0);
    fs::write(journal, before).unwrap();
    lab.ask_judge("echo 2", &[]).exits(0);

    let report = lab.record_and_audit("third").exits(1).json();
    lab.audit("third", &["--checkpoint-output", "unclean.json"]).exits(1);
    assert!(!lab.path("unclean.json").exists());
    let hidden = &report["hidden"][0];
    assert_eq!(
        (&hidden["examination_id"], &hidden["attempt"], &hidden["verdict"]),
        (&lost["examination_id"], &json!(2), &json!("FAIL"))
    );
    lab.audit("first", &["--checkpoint", "kept.json"])
        .refuses("CHECKPOINT_MISMATCH", "rolled back");
    lab.audit("third", &["--checkpoint", "kept.json"]).refuses("CHECKPOINT_MISMATCH", "rewritten");
    lab.json(&["record", "--output", "fourth", "--without", "jugde"])
        .refuses("UNKNOWN_ID", "jugde");
    // Leaving the ledger out too hides nothing.
    lab.json(&["record", "--output", "fourth", "--without", "judge"]).exits(0);
    let report = lab.audit("fourth", &[]).exits(1).json();
    assert_eq!(report["missing_ledgers"].as_array().unwrap().len(), 1);
    assert!(report["misnumbered"][0].as_str().unwrap().starts_with("Attempt 2 "));
}

#[test]
fn an_older_ledger_cannot_stand_in_for_the_present_one() {
    let lab = Lab::with_mission(MARKS);
    lab.json(&["init"]).exits(0);
    let ledger = lab.home().join("custodian/journal.redb");
    let before = fs::read(&ledger).unwrap();
    lab.examine("false", &[]).exits(5);
    fs::write(ledger, before).unwrap();
    lab.record_and_audit("record").refuses("NOT_AUTHENTIC", "older copy");
}

#[test]
fn a_ledger_must_end_a_draw_as_its_receipt_does() {
    let lab = Lab::with_mission(MARKS);
    lab.json(&["init"]).exits(0);
    let home = Home::open(&lab.home(), Party::Custodian).unwrap();
    let empty = fs::read(home.journal_path()).unwrap();
    lab.examine("echo 0", &[]).exits(3);
    let mut changed = events(&home);
    changed.last_mut().unwrap()["ended"]["ending"] = json!({"aborted": "interrupted"});
    fs::write(home.journal_path(), empty).unwrap();
    append::<1>(&home, changed);
    lab.record_and_audit("record").refuses("NOT_AUTHENTIC", "another ending");
}

#[test]
fn an_abandoned_attempt_is_listed_and_is_no_flaw() {
    let lab = Lab::with_mission(MARKS);
    lab.examine(&after_trial("echo 2", "echo words"), &[]).exits(1);
    let report = lab.record_and_audit("record").exits(0).json();
    assert_eq!(
        (&report["abandoned"][0]["attempt"], &report["abandoned"][0]["verdict"]),
        (&json!(1), &json!(null))
    );
}

#[test]
fn another_operators_attempts_under_the_same_name_are_no_gap() {
    let lab = Lab::with_judge();
    lab.examine(FAILS_LATE, &[]).exits(5);
    lab.ask_judge(FAILS_LATE, &[]).exits(5);
    fs::remove_dir_all(lab.home()).unwrap();
    lab.reach_judge(&lab.judges_launcher());
    assert_eq!(lab.ask_judge(FAILS_LATE, &[]).exits(5).json()["attempt"], 3);
    assert_eq!(lab.record_and_audit("record").exits(0).json()["foreign"][0]["attempt"], 2);
}
