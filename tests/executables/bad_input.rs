//! Bad input gets one message that names the cause, and loses nothing.

use std::fs;

use crate::support::{BRIEF, CAT_FAILS_LATE, Lab, SEEDED};

#[test]
fn a_program_that_cannot_be_frozen_is_named_and_leaves_nothing() {
    let lab = Lab::new();
    lab.write("plain.sh", "cat");
    lab.write_executable(&lab.path("windows.sh"), "#!/bin/sh\r\ncat\r\n");
    let home_key = format!("cat {}", lab.home().join("identity.key").display());
    let too_long = format!("echo {}", "x".repeat(20_000));
    for (flags, words) in [
        (&["no-such-tool", "cat"][..], "current command: `no-such-tool` was not found"),
        (&["cat", "cat | no-such-tool"], "candidate command: `no-such-tool`"),
        (&["cat", "  "], "empty"),
        (&["cat", "cat 'open"], "quote"),
        (&["cat", "plain.sh"], "`./plain.sh`"),
        (&["cat", "./plain.sh"], "chmod +x"),
        (&["cat", "./windows.sh"], "CRLF"),
        (&["cat", "echo {seed}"], "`{seed}` means nothing here"),
        (&["cat", "PYENV_VERSION=3.8 python3 -V"], "cannot choose an interpreter"),
        (&["cat", "sh sub/plain.sh", "--candidate-root", "."], "where this command's paths start"),
        (&["cat", &home_key], "lies in a home"),
        (&["cat", &too_long], "longer than"),
        (&["cat", "cat", "--generate", "sh gen.sh {seed}"], "generator: gen.sh does not exist"),
        (&["cat", "cat", "--check", "no-such-tool"], "checker"),
        (&["cat", "cat", "--include", "absent"], "absent does not exist"),
        (&["cat", "cat", "--candidate-root", "absent"], "absent does not exist"),
    ] {
        lab.compare(&[flags, &["--output", "out"]]).refuses("INVALID_PROGRAM", words);
        assert!(!lab.path("out").exists());
    }
    assert_eq!(lab.json(&["list"]).json()["total"], 0);
}

#[test]
fn bad_flags_are_usage_errors_and_make_no_home() {
    let lab = Lab::new();
    for (flags, code, words) in [
        (&["--margin", "0.05"][..], "USAGE", "such as 5%"),
        (&["--timeout", "10"], "USAGE", "with its unit"),
        (&["--memory", "lots"], "USAGE", "512MiB"),
        (&["--family", "a"], "USAGE", "--generate"),
        (&["--generate", "x {seed}", "--family", "a"], "USAGE", "{family}"),
        (&["--generate", "x", "--corpus", "y"], "USAGE", "cannot be used with"),
        (&["--tolerance", "1e-3"], "USAGE", "--equal tokens"),
        (&["--generate", "x", "--family", "a;b"], "USAGE", "letters"),
        (&["--generate", "x", "--family", "a", "--family", "a"], "INVALID_TERMS", "twice"),
        (&["--min-units", "30", "--max-units", "20"], "INVALID_TERMS", "from 30"),
        (&["--max-units", "9999"], "INVALID_TERMS", "2048"),
        (&["--timeout", "500000000000y"], "INVALID_TERMS", "time limit"),
        (&["--memory", "1"], "INVALID_TERMS", "memory limit"),
    ] {
        lab.compare(&[&["cat", "cat"], flags]).refuses(code, words);
    }
    lab.run(&["compare", "cat"]).exits(2).says("<CANDIDATE>");
    assert!(!lab.home().exists());
}

#[test]
fn a_failing_generator_is_an_error_whose_stderr_can_be_revealed() {
    let lab = Lab::new();
    let flags = ["cat", "cat", "--generate", "echo no such table >&2; exit 3", "--output", "out"];
    let message = lab.compare(&[&flags]).refuses("GENERATOR_FAILED", "exited with status 3");
    assert!(!lab.path("out").exists());
    lab.paste(message.split_once("stderr: ").unwrap().1).exits(0);
    let folder = message.rsplit(' ').next().unwrap();
    assert_eq!(lab.read(&format!("{folder}/generator.stderr")), "no such table\n");
    lab.run(&["list"]).says("stopped");
}

#[test]
fn a_crashing_checker_is_an_error_and_no_verdict() {
    let flags = ["cat", "cat", "--check", "exit 2"];
    Lab::new().compare(&[&flags, &SEEDED]).refuses("CHECKER_FAILED", "status 2");
}

#[test]
fn an_unusable_corpus_is_named() {
    let lab = Lab::new();
    fs::create_dir(lab.path("empty")).unwrap();
    lab.write("file", "x");
    for (corpus, words) in [("empty", "no files"), ("absent", "No such"), ("file", "Not a dir")] {
        lab.compare(&[&["cat", "cat", "--corpus", corpus]]).refuses("CORPUS_UNUSABLE", words);
    }
}

#[test]
fn nothing_is_overwritten_and_no_attempt_is_spent_on_finding_that_out() {
    let lab = Lab::new();
    lab.write("taken/kept.txt", "kept");
    lab.compare(&[&["cat", "cat", "--output", "taken"]]).refuses("ALREADY_EXISTS", "taken");
    let markdown = ["cat", "cat", "--export-markdown", "taken/kept.txt"];
    lab.compare(&[&markdown]).refuses("ALREADY_EXISTS", "kept.txt");
    let nowhere = ["cat", "cat", "--export-markdown", "taken/kept.txt/report.md"];
    lab.compare(&[&nowhere]).exits(1).says("kept.txt");

    let result = lab.compare(&[&["cat", CAT_FAILS_LATE], &SEEDED]).exits(5).json();
    assert_eq!(result["attempt"], 1);
    let id = result["request_id"].as_str().unwrap();
    for command in [&["export", id][..], &["run", id], &["checkpoint"]] {
        lab.json(&[command, &["--output", "taken/kept.txt"]].concat())
            .refuses("ALREADY_EXISTS", "");
    }
    lab.custodian(&["--json", "reveal", id, "--output", "taken"]).refuses("ALREADY_EXISTS", "");
    assert_eq!(lab.read("taken/kept.txt"), "kept");
}

#[test]
fn a_damaged_home_is_named_and_left_as_it_is() {
    for party in ["", "evaluator", "custodian"] {
        for file in ["identity.key", "home.json", "journal.redb"] {
            // The evaluator keeps its receipts in files.
            if (party, file) == ("evaluator", "journal.redb") {
                continue;
            }
            let lab = Lab::new();
            lab.run(&["init"]).exits(0);
            let path = lab.home().join(party).join(file);
            fs::write(&path, "").unwrap();
            lab.compare(&[&["cat", "cat"], &BRIEF]).refuses("HOME_DAMAGED", party);
            assert_eq!(fs::read(path).unwrap(), b"");
        }
    }
}

#[test]
fn a_folder_of_other_things_does_not_become_a_home() {
    let lab = Lab::new();
    lab.write("project/notes.txt", "mine");
    lab.json(&["init", "--home", "project"]).refuses("NOT_A_HOME", "not empty");
    assert_eq!(fs::read_dir(lab.path("project")).unwrap().count(), 1);
    lab.json(&["verify"]).refuses("NO_HOME", "no home");
}

#[test]
fn what_is_no_result_is_refused_with_its_cause() {
    let lab = Lab::new();
    for (contents, words) in [
        (String::new(), "result.json"),
        (r#"{"schema_version": 2}"#.into(), "version"),
        (r#"{"request_id": "x"}"#.into(), "is a request, not a result"),
        (r#"{"a": 1, "a": 2}"#.into(), "duplicate key"),
        ("[".repeat(100_000), "32"),
        (" ".repeat(3_000_000), "2000000"),
    ] {
        lab.write("result.json", contents);
        lab.json(&["verify", "result.json"]).refuses("MALFORMED", words);
    }
    lab.write("result.json", b"\xff\xfe{\0}\0");
    lab.json(&["verify", "result.json"]).refuses("MALFORMED", "UTF-16");
    lab.json(&["verify", "."]).refuses("MALFORMED", "is a folder");
}
