//! An auditor or a reviewer checks the files that they were sent.

use std::fs::File;

use super::{Visit, json_in, key_of};
use crate::support::{BY_SIZE, Lab, MARKS, PROJECT};

const SIGNED: &str = "The key that you gave signed this file";
const MARKUP: &str = "<img src=x onerror=alert(1)>";

/// Unpacks what 0.1.0 wrote into `old`, and gives its operator's key.
fn released(lab: &Lab) -> String {
    lab.sh(&format!("mkdir old; tar -C old -xzf '{PROJECT}/tests/fixtures/0.1.0/stored.tar.gz'; cat old/public-key.txt"))
}

#[test]
fn a_result_of_either_format_gets_the_finding_and_the_page_of_the_command_line() {
    let lab = Lab::with_demo();
    lab.compare(&[&["cat", &format!("echo '{MARKUP}'"), "--output", "failed"], &BY_SIZE]).exits(5);
    released(&lab);
    let visit = Visit::start(&lab);
    visit.browser.photograph("workspace");
    for (file, key) in [
        ("old/compared-result.json", "old/public-key.txt"),
        ("old/demo-result.json", "old/public-key.txt"),
        ("old/formed-result.json", "old/public-key.txt"),
        ("out/result.json", "out/public-key.txt"),
        ("failed/result.json", "failed/public-key.txt"),
    ] {
        (visit.ask("check", &[("file", file), ("key_file", key)]).finds("good", SIGNED))
            .prints_as(&["verify", file, "--public-key", key])
            .shows_as("report.html", &["report", file, "--public-key", key]);
    }
    assert!(visit.browser.shows(MARKUP));
    visit.browser.photograph("workspace-result");
    let french = [
        "report",
        "failed/result.json",
        "--public-key",
        "failed/public-key.txt",
        "--language",
        "fr",
    ];
    visit
        .switch_to("fr")
        .finds("good", "aucune autorité en production")
        .shows_as("report.html", &french);
    visit.end();
}

#[test]
fn nothing_looks_trusted_without_the_right_key() {
    let lab = Lab::with_demo();
    let (key, other, file) = (key_of(&lab), released(&lab), ("file", "out/result.json"));
    let visit = Visit::start(&lab);
    let is_grey = || {
        visit.browser.evaluate("getComputedStyle(document.getElementById('sheet')).filter")
            != "none"
    };

    visit
        .ask("check", &[file, ("public_key", &format!(" {} ", key.to_uppercase()))])
        .finds("good", SIGNED);
    assert!(!visit.is_shown("claimed") && !is_grey());
    visit.set("check", "public_key", "0");
    assert!(!visit.is_shown("answer"), "the finding was for another key");

    visit
        .ask("check", &[file])
        .finds("doubtful", "Anyone could have made")
        .prints_as(&["verify", file.1]);
    assert!(visit.is_shown("claimed") && is_grey());
    visit.browser.photograph("workspace-untrusted");
    let verifier = lab.json(&["verify", file.1]).json()["signers"][1]["public_key"].clone();
    visit
        .ask("check", &[file, ("verifier_key", verifier.as_str().unwrap())])
        .finds("doubtful", "Anyone");

    (visit
        .ask("check", &[file, ("public_key", &other)])
        .refuses("WRONG_SIGNER", "Your key did not sign"))
    .prints_as(&["verify", file.1, "--public-key", &other]);
    assert_eq!(visit.text("sheet") + &visit.text("files"), "");
    visit.browser.photograph("workspace-refused");
    for party in ["verifier_key", "custodian_key"] {
        visit
            .ask("check", &[file, ("public_key", &key), (party, &other)])
            .refuses("WRONG_SIGNER", "not the one");
    }
    visit
        .ask("check", &[file, ("public_key", &other), ("key_file", "key.txt")])
        .refuses("USAGE", "two different keys");
    visit.ask("check", &[file, ("public_key", &key[1..])]).refuses("USAGE", "64 hex digits");
    lab.json(&["keygen", "--output", "secret.key"]).exits(0);
    visit
        .ask("check", &[file, ("key_file", "secret.key")])
        .refuses("USAGE", "this is a secret key");

    lab.write(
        "altered.json",
        lab.read(file.1).replacen("streaming-metrics-v1", "streaming-metrics-v2", 1),
    );
    (visit
        .ask("check", &[("file", "altered.json"), ("public_key", &key)])
        .refuses("NOT_AUTHENTIC", "Do not rely"))
    .prints_as(&["verify", "altered.json", "--public-key", &key]);
    visit
        .ask("check", &[file, ("public_key", &key), ("checkpoint", "out/checkpoint.json")])
        .finds("good", "Not used");
    visit.end();
}

#[test]
fn a_file_of_another_kind_or_past_its_limit_is_refused() {
    let lab = Lab::new();
    let key = released(&lab);
    lab.write("empty.json", "");
    lab.write("deep.json", "[".repeat(1_000_000));
    lab.write(MARKUP, b"\xff\xd8\xff\x00");
    lab.write("huge.jsonl", lab.read("old/record.jsonl"));
    for (name, size) in [("huge.json", 165 << 20), ("huge.jsonl", (1 << 30) + 1)] {
        File::options()
            .create(true)
            .append(true)
            .open(lab.path(name))
            .unwrap()
            .set_len(size)
            .unwrap();
    }
    let visit = Visit::start(&lab);
    for file in ["empty.json", "deep.json", MARKUP] {
        visit
            .ask("check", &[("file", file)])
            .refuses("MALFORMED", "This page checks a result")
            .prints_as(&["verify", file]);
    }
    assert!(visit.browser.shows(&format!("{MARKUP}: ")));
    for (file, code, words) in [
        ("old/backup.zip", "MALFORMED", "is a private backup"),
        ("huge.json", "TOO_LARGE", "larger than 164.0 MiB"),
        ("huge.jsonl", "TOO_LARGE", "larger than 1.0 GiB"),
    ] {
        visit.ask("check", &[("file", file), ("public_key", &key)]).refuses(code, words);
    }
    visit.fill("check", &[("file", "old/demo-result.json")]);
    std::fs::remove_file(lab.path("old/demo-result.json")).unwrap();
    visit.submit("check").finds("bad", "demo-result.json");
    visit.end();
}

#[test]
fn a_custody_record_of_either_format_is_audited_as_by_the_command_line() {
    let lab = Lab::with_mission(MARKS);
    lab.promote(&lab.win("echo 2")[0]);
    lab.json(&["record", "--output", "earlier.jsonl"]).exits(0);
    lab.act("", &[]).exits(0);
    lab.json(&["record", "--output", "record.jsonl"]).exits(0);
    lab.write("damaged.jsonl", lab.read("record.jsonl").replace("echo 2", "echo 3"));
    let (key, old) = (key_of(&lab), released(&lab));
    let visit = Visit::start(&lab);
    for (file, key, tone, words) in [
        ("old/record.jsonl", &old, "good", SIGNED),
        ("damaged.jsonl", &key, "bad", "the first bad entry"),
        ("record.jsonl", &old, "bad", "Your key did not sign"),
        ("record.jsonl", &key, "good", SIGNED),
    ] {
        let audit = ["audit", file, "--public-key", key];
        visit
            .ask("check", &[("file", file), ("public_key", key)])
            .finds(tone, words)
            .prints_as(&audit)
            .shows_as("audit.html", &audit);
    }
    let checkpoint = visit.download("checkpoint.json");
    lab.audit("record.jsonl", &["--checkpoint", &checkpoint]).exits(0);
    let french = ["audit", "record.jsonl", "--public-key", &key, "--language", "fr"];
    visit.switch_to("fr").prints_as(&french).shows_as("audit.html", &french);
    visit.browser.photograph("workspace-audit-fr");
    visit.is_french().switch_to("en");

    let older = [("file", "earlier.jsonl"), ("public_key", &key), ("checkpoint", &checkpoint)];
    visit.ask("check", &older).refuses("CHECKPOINT_MISMATCH", "does not contain your checkpoint");
    visit.ask("check", &[("file", "record.jsonl")]).refuses("USAGE", "The key that you trust");
    visit.end();
}

#[test]
fn an_export_and_a_delivery_are_checked_as_by_the_command_line() {
    let lab = Lab::with_tasks();
    let record = lab.solve("allocation.json");
    lab.pass_on(&record);
    lab.json(&["ascension", "compile", "ascension-jobs.json", "--output", "plan.json"]).exits(0);
    let id = record["id"].as_str().unwrap();
    lab.json(&[
        "ascension",
        "deliver",
        "plan.json",
        "--index",
        "0",
        "--task",
        id,
        "--output",
        "delivery.json",
    ])
    .exits(0);
    let (key, other, root) =
        (key_of(&lab), released(&lab), json_in(&lab, "plan.json", "/planRoot"));
    let (visit, root) = (Visit::start(&lab), root.as_str().unwrap());

    let report = ["report", "approved.json", "--public-key", &key];
    (visit.ask("check", &[("file", "approved.json"), ("public_key", &key)]).finds("good", SIGNED))
        .prints_as(&["task", "verify", "approved.json", "--public-key", &key])
        .shows_as("report.html", &report);
    visit
        .ask("check", &[("file", "approved.json")])
        .finds("doubtful", "Anyone")
        .shows_as("report.html", &report[..2]);
    assert!(visit.is_shown("claimed"));
    visit
        .ask("check", &[("file", "approved.json"), ("public_key", &other)])
        .refuses("WRONG_SIGNER", "Your key did not");

    let fields = |file, key, root| [("file", file), ("public_key", key), ("plan_root", root)];
    let other_root = format!("0x{}", "1".repeat(64));
    lab.write("saved.json", lab.read("delivery.json") + "\n");
    for (file, key, root, tone, words) in [
        ("delivery.json", &*other, root, "bad", "WRONG_SIGNER"),
        ("delivery.json", &key, &other_root, "bad", "WRONG_PLAN"),
        ("saved.json", &key, root, "bad", "NOT_AUTHENTIC"),
        ("delivery.json", &key, root, "good", SIGNED),
    ] {
        (visit.ask("check", &fields(file, key, root)).finds(tone, words)).prints_as(&[
            "ascension",
            "verify",
            file,
            "--public-key",
            key,
            "--plan-root",
            root,
        ]);
    }
    visit
        .switch_to("fr")
        .shows_as("report.html", &[&report[..], &["--language", "fr"]].concat())
        .is_french();
    visit.browser.photograph("workspace-delivery-fr");
    visit
        .ask("check", &fields("delivery.json", &key, root)[..2])
        .refuses("USAGE", "La racine du plan");
    visit.end();
}

#[test]
fn a_rehearsal_is_requested_here_run_natively_and_imported() {
    let lab = Lab::new();
    let (key, visit) = (key_of(&lab), Visit::start(&lab));
    let settings =
        [("seed", "7"), ("max_candidates", "2"), ("formation_trials", "1"), ("max_events", "64")];
    let request = visit
        .ask("request", &settings)
        .finds("plain", "Nothing has run yet")
        .download("request.json");
    for (name, value) in settings {
        assert_eq!(lab.read_json(&request)[name].to_string(), value);
    }
    visit.browser.photograph("workspace-request");
    lab.write("request.json", lab.read(&request));
    lab.run(&visit.text("command").split(' ').skip(1).collect::<Vec<_>>()).exits(0);

    // The request that was just written is in the second form already.
    let import = || {
        visit.set("import", "result", "result.json");
        visit.submit("import")
    };
    visit.set("import", "public_key", &key);
    (import().finds("good", "It answers the request")).prints_as(&[
        "verify",
        "result.json",
        "--request",
        "request.json",
        "--public-key",
        &key,
    ]);
    visit.ask("request", &settings);
    import().refuses("WRONG_REQUEST", "answers another request");
    visit.set("import", "request", "request.json");
    import().finds("good", "It answers the request");
    visit.end();
}

#[test]
fn a_record_that_leaves_out_a_ledger_is_not_shown_as_sound() {
    let lab = Lab::with_judge();
    lab.ask_judge("echo 2", &[]).exits(0);
    lab.json(&["record", "--output", "record.jsonl", "--without", "judge"]).exits(0);
    let (key, visit) = (key_of(&lab), Visit::start(&lab));
    let audit = ["audit", "record.jsonl", "--public-key", &key];
    visit.ask("check", &[("file", "record.jsonl"), ("public_key", &key)]);
    visit.finds("bad", "leaves something out").prints_as(&audit).shows_as("audit.html", &audit);
    assert_eq!(visit.text("files"), "audit.html", "it must give no checkpoint");
    visit.end();
}
