//! What is printed and written about a result.

use std::fs;

use crate::support::{BRIEF, Lab, ONE_LOOK, Outcome, SEEDED, SLOW_CAT};

#[test]
fn the_summary_the_report_and_the_markdown_tell_one_story() {
    let lab = Lab::new();
    let flags = ["compare", SLOW_CAT, "cat", "--output", "out", "--export-markdown", "out/pr.md"];
    let printed = lab.run(&[&flags[..], &SEEDED, &ONE_LOOK].concat()).exits(0);
    assert_eq!(printed.stderr(), "");
    let (printed, report) = (printed.stdout(), lab.read("out/REPORT.txt"));
    let ratio = printed.split_once("Candidate is ").unwrap().1.split(' ').next().unwrap();
    for text in [&printed, &report, &lab.read("out/pr.md")] {
        let facts =
            ["LOCAL_ADVANTAGE", "12 hidden workloads", "1 chance in 40", "22.1%", "iB", ratio];
        for words in facts.into_iter().chain([SLOW_CAT, "same-operator custody", "unknown"]) {
            assert!(text.contains(words), "`{words}` is not in:\n{text}");
        }
    }
    assert!(!report.contains(lab.home().to_str().unwrap()));
    lab.paste(printed.lines().last().unwrap()).exits(0).says("Verified");
}

#[test]
fn list_show_and_export_give_back_what_compare_made() {
    let lab = Lab::new();
    let made = lab.compare(&[&["cat", "cat -", "--output", "out"], &BRIEF]).exits(0).json();
    lab.compare(&[&["cat", "false"]]).exits(5);
    let listed = lab.json(&["list"]).exits(0).json();
    assert_eq!(listed["requests"][0]["local_verdict"], "FAIL");
    assert_eq!(listed["requests"][1]["request_id"], made["request_id"]);
    lab.run(&["list", "--limit", "1"]).exits(0).says("The newest 1 of 2");

    for key in ["request_id", "examination_id"] {
        let prefix = made[key].as_str().unwrap()[..8].to_uppercase();
        assert_eq!(lab.run(&["successor-show", &prefix]).exits(0).json(), made);
        lab.run(&["export", &prefix, "--output", key]).exits(0);
        assert_eq!(lab.read(key), lab.read("out/result.json"));
    }
    lab.json(&["show", "zz"]).refuses("UNKNOWN_ID", "zz");
}

#[test]
fn a_command_cannot_write_to_the_terminal() {
    let lab = Lab::new();
    let sly = "false '\u{1b}[2J\r\nLOCAL_ADVANTAGE\u{202e}'";
    let flags = ["compare", "cat", sly, "--output", "out", "--export-markdown", "out.md"];
    let mut texts = vec![lab.run(&flags).exits(5).stdout(), lab.run(&["list"]).stdout()];
    texts.push(lab.run(&["verify", "out/result.json"]).exits(0).stdout());
    texts.push(lab.run(&["compare", "cat", "'\u{1b}[2Jtool'"]).exits(1).stderr());
    texts.extend([lab.read("out/REPORT.txt"), lab.read("out.md")]);
    for text in texts {
        assert!(text.contains("u{1b}"), "{text}");
        assert!(
            !text.contains(['\u{1b}', '\r', '\u{202e}']) && !text.contains("\nLOCAL"),
            "{text}"
        );
    }
}

#[test]
fn the_home_is_the_flag_else_the_variable_else_the_state_folder() {
    let lab = Lab::new();
    let home = |command: &mut std::process::Command| {
        fs::canonicalize(Outcome::of(command).json()["home"].as_str().unwrap()).unwrap()
    };
    let init = || lab.successor(&["init", "--json"]);
    let found = [
        home(init().args(["--home", "flag"])),
        home(&mut init()),
        home(init().env_remove("SUCCESSOR_HOME").env("XDG_STATE_HOME", lab.path("state"))),
        home(init().env("SUCCESSOR_HOME", "").env_remove("XDG_STATE_HOME")),
    ];
    let expected = ["flag", "../home", "state/successor", "../user/.local/state/successor"];
    assert_eq!(found, expected.map(|path| fs::canonicalize(lab.path(path)).unwrap()));
}

#[test]
fn a_closed_pipe_is_no_error() {
    let (reader, writer) = std::io::pipe().unwrap();
    drop(reader);
    let lab = Lab::new();
    assert_eq!(Outcome::of(lab.successor(&["init"]).stdout(writer)).exits(0).stderr(), "");
}

#[test]
#[ignore = "it is slow, so only CI runs it"]
fn the_shipped_example_is_won() {
    let lab = Lab::new();
    let example = concat!(env!("CARGO_MANIFEST_DIR"), "/examples/gzip");
    let generate = format!("sh '{example}/gen.sh' {{seed}}");
    let check = format!("sh '{example}/same.sh' {{input}} {{output}}");
    let tools = ["--generate", &generate, "--check", &check];
    lab.compare(&[&["gzip -9", "gzip -1"], &tools]).exits(0);
    lab.compare(&[&["gzip -9", "head -n 99 | gzip -1"], &tools]).exits(5);
}
