//! Every command that a report or an error prints can be pasted, and works.

use std::collections::BTreeSet;
use std::path::Path;
use std::time::Duration;

use regex::Regex;
use successor_operator::authority::Authority;
use successor_protocol::fault::Party;
use successor_store::Home;

use crate::support::{Lab, MARKS, Outcome, after_trial, files_under};

/// What a user would type for each placeholder.
const PLACEHOLDERS: [(&str, &str); 6] = [
    ("MISSION.toml", "mission.toml"),
    ("CANDIDATE", "'echo 9'"),
    ("INSTITUTION", "marks"),
    ("< INPUT", "< mission.toml"),
    ("FILE", "file.json"),
    ("ROLE", "authority"),
];

/// A user who pastes whatever is printed, and then whatever that prints.
struct Follower {
    lab: Lab,
    verbs: BTreeSet<String>,
    problems: Vec<String>,
}

impl Follower {
    /// Runs `command`, which may fail, and follows what it prints.
    fn start(&mut self, command: &str) {
        let outcome = self.paste(command);
        if !self.follow(&outcome, &mut BTreeSet::new()) {
            self.problems.push(format!(
                "`{command}` printed no command:\n{}{}",
                outcome.stdout(),
                outcome.stderr()
            ));
        }
    }

    fn paste(&self, command: &str) -> Outcome {
        let path = format!("{}:/usr/bin:/bin", self.lab.executable("").display());
        let mut shell = self.lab.command("sh");
        Outcome::of(
            shell
                .args(["-c", command])
                .env("PATH", path)
                .env("SUCCESSOR_RECOVERY_KEY_HEX", "ab".repeat(32)),
        )
    }

    /// Whether `outcome` printed any command. One chain runs each verb once, so that it ends.
    fn follow(&mut self, outcome: &Outcome, seen: &mut BTreeSet<String>) -> bool {
        let printed = Regex::new(
            r"(?m)(?:^ +|: |with `)(successor(?:-\w+)? (?:--home \S+ )?([a-z]+)[^`\n]*)",
        )
        .unwrap();
        let text = outcome.stdout() + &outcome.stderr();
        for found in printed.captures_iter(&text) {
            if !seen.insert(found[2].to_owned()) {
                continue;
            }
            let command = PLACEHOLDERS
                .iter()
                .fold(found[1].to_owned(), |command, (name, value)| command.replace(name, value));
            let latest =
                || self.lab.json(&["list"]).json()["requests"][0]["request_id"].to_string();
            let command = command
                .strip_suffix(" ID")
                .map_or(command.clone(), |start| format!("{start} {}", latest()));
            let next = self.paste(&command);
            // The others are verdicts.
            if !matches!(next.0.status.code(), Some(0 | 3..=5)) {
                self.problems.push(format!(
                    "`{command}` failed: {}{}It was printed in:\n{text}",
                    next.stdout(),
                    next.stderr()
                ));
            }
            self.verbs.insert(found[2].to_owned());
            self.follow(&next, seen);
        }
        printed.is_match(&text)
    }
}

/// The first word of every command that the operator's source can print.
fn printable_verbs() -> BTreeSet<String> {
    let hint = Regex::new(
        r#"(?:\.operator|\.custodian|\.homeless|step)\(\s*(?:advice, )?&\[\s*\[?"([a-z]+)""#,
    )
    .unwrap();
    let sources = files_under(&Path::new(env!("CARGO_MANIFEST_DIR")).join("operator/src"));
    let text: String =
        sources.iter().filter_map(|file| std::fs::read_to_string(file).ok()).collect();
    hint.captures_iter(&text).map(|found| found[1].to_owned()).collect()
}

#[test]
#[ignore = "it is slow, so only CI runs it"]
fn every_printed_command_works() {
    let (mut verbs, mut problems) = (BTreeSet::new(), Vec::new());
    let mut story = |commands: &[&str], prepare: &dyn Fn(&Lab)| {
        let mut user = Follower {
            lab: Lab::with_mission(MARKS),
            verbs: BTreeSet::new(),
            problems: Vec::new(),
        };
        prepare(&user.lab);
        commands.iter().for_each(|command| user.start(command));
        verbs.append(&mut user.verbs);
        problems.append(&mut user.problems);
    };
    let serve = |lab: &Lab| drop(lab.promote(&lab.win("echo 2")[0]));
    let hidden_failure =
        format!("successor examine mission.toml '{}'", after_trial("echo 2", "false"));

    story(&["successor doctor", "successor list", "successor status"], &|_| {});
    story(
        &[
            "successor new sums >/dev/null; successor check sums",
            "successor init >/dev/null; successor show 0123",
            "successor admit 0123 --reason none",
        ],
        &|_| {},
    );
    story(
        &[
            "successor compare cat false --generate 'echo {seed}'",
            "successor compare cat 'echo 1' --generate 'echo {seed}' --output out",
            "rm -r failure-* result.json; successor compare cat 'echo 1' --generate 'echo {seed}'",
            "successor compare cat cat --generate 'echo {seed}; false'",
            "successor compare cat cat --generate 'echo {seed}' --check 'exit 7'",
        ],
        &|_| {},
    );
    story(
        &[
            &hidden_failure,
            "successor examine mission.toml 'echo 2' 'echo 3' false",
            "successor examine mission.toml cat --verifier none",
        ],
        &|_| {},
    );
    story(
        &[
            "successor record --output record.jsonl",
            "successor export $(successor list | grep -oE '[0-9a-f]{8}' | head -1) --bundle bundle",
            "successor backup home.zip",
            "successor doctor",
            "successor pack create --output packs",
            "successor consent propose record.jsonl --target auditor --reason audit --approver owner",
            "successor keygen --output board.key",
            "echo {} > settings.json; successor configure settings.json",
            "successor pause",
            "successor pause >/dev/null; successor examine mission.toml 'echo 3'",
            "successor portable marks --output p.json --checkpoint-output c.json --json | grep -oE 'public_key.:.[0-9a-f]{64}' | tail -c 65 >key; successor --home new import p.json --checkpoint c.json --source-public-key key",
        ],
        &serve,
    );
    story(
        &[
            "successor task run schedule.json",
            "successor task run code.json",
            "successor transfer run --output run.json",
            "successor agreement setup --directory deal",
            "successor init >/dev/null; successor wallet bind 0x00",
        ],
        &|lab| drop(lab.json(&["examples", "--output", "."]).exits(0)),
    );
    story(&["successor doctor"], &|lab| {
        serve(lab);
        let later = successor_store::now().after(Duration::from_hours(48));
        let home = Home::open(&lab.home(), Party::Operator).unwrap().with_clock(move || later);
        Authority::new(&home).set_paused(true).unwrap();
    });
    story(&["successor status"], &|lab| {
        let [winner, incumbent] = lab.win("echo 2");
        lab.clear(&incumbent, "runs=1");
        lab.json(&["revoke", &lab.promote(&winner), "--reason", "doubt"]).exits(0);
    });
    story(&["successor examine mission.toml 'echo 2'"], &|lab| {
        lab.write("mission.toml", MARKS.replace("generate = \"echo {seed}\"", "corpus = 'held'"));
        (0..12).for_each(|number| drop(lab.write(&format!("cases/{number}"), format!("{number}"))));
        lab.custodian(&["corpus", "add", "held", "cases"]).exits(0);
    });
    story(&["successor examine mission.toml 'echo 2'"], &|lab| {
        lab.write("mission.toml", MARKS.replace("generate = \"echo {seed}\"", "corpus = 'absent'"));
    });
    story(
        &["successor sign allocation payload.json --key board.key --output signed.json"],
        &|lab| {
            serve(lab);
            let key = lab.json(&["keygen", "--output", "board.key"]).text("public_key");
            lab.json(&["trust", "add", "board", "--public-key", &key, "--role", "controller"])
                .exits(0);
            let terms = serde_json::json!({"budget": {"runs": 1}, "settles": {}});
            let operator = lab.json(&["init"]).text("public_key");
            let payload = serde_json::json!({"schema_version": 1, "operator": operator, "institution_id": "marks", "decision_id": "one", "terms": terms});
            lab.write("payload.json", payload.to_string());
        },
    );
    story(&["successor status"], &|lab| {
        let [winner, _] = lab.win("echo 2");
        lab.write("other.toml", format!("{MARKS}[limits]\noutput = 1"));
        lab.json(&["examine", "other.toml", "echo 2", "--expect", "no-regression"]);
        lab.clear(&winner, "runs=1");
    });
    // `doctor` prints this one only beside a problem that has no known fix.
    let lab = Lab::with_demo();
    verbs.extend(lab.run(&["inspect"]).0.status.success().then(|| "inspect".to_owned()));

    assert!(problems.is_empty(), "{}", problems.join("\n"));
    let printable = printable_verbs();
    assert!(printable.len() > 20);
    assert_eq!(
        Vec::from_iter(printable.difference(&verbs)),
        Vec::<&String>::new(),
        "no story leads to these"
    );
}
