//! The reports, word for word, with their exit statuses.
//!
//! The expected text is in `tests/snapshots`. After rewording a report, run
//! `UPDATE_EXPECT=1 cargo test --test executables snapshots`, and read the diff.

use std::fs;
use std::path::Path;

use expect_test::expect_file;
use regex::Regex;

use crate::support::{Lab, MARKS, Outcome, files_under};

const TESTS: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/tests");

/// Commands, each with its exit status and what it printed.
struct Transcript<'a> {
    lab: &'a Lab,
    text: String,
}

impl<'a> Transcript<'a> {
    fn new(lab: &'a Lab) -> Self {
        Self { lab, text: String::new() }
    }

    /// Runs a line of shell, with our executables on `PATH`.
    fn run(&mut self, line: &str) {
        let path = format!("{}:/usr/bin:/bin", self.lab.executable("").display());
        let mut shell = self.lab.command("sh");
        let outcome = Outcome::of(shell.env("PATH", path).args(["-c", line]));
        self.text += &format!("$ {line}\n{}", outcome.stdout());
        for line in outcome.stderr().lines() {
            self.text += &format!("stderr| {line}\n");
        }
        self.text += &format!("[exit {}]\n\n", outcome.0.status.code().unwrap());
    }

    /// Hides what differs from one run to the next, or from one host to another.
    fn redacted(mut self) -> Self {
        for (pattern, replacement) in [
            (r"\b[0-9a-f]{8}(-[0-9a-f]{4}){3}-[0-9a-f]{12}\b|\b[0-9a-f]{8}\b", "[ID]"),
            (r"\b[0-9a-f]{64}\b|\b[0-9a-f]{12}\b", "[DIGEST]"),
            (r"\d{4}-\d\d-\d\d \d\d:\d\d:\d\d", "[TIME]"),
            (r"solation `\w+`", "solation `[LEVEL]`"),
            (r"(?m)^  Time .*", "  Time     [MEASURED]"),
        ] {
            self.text = Regex::new(pattern).unwrap().replace_all(&self.text, replacement).into();
        }
        self
    }

    fn matches(&self, name: &str) {
        let root = self.lab.home().parent().unwrap().display().to_string();
        let text = self.text.replace(&root, "[LAB]");
        expect_file![format!("{TESTS}/snapshots/{name}.txt")].assert_eq(&text);
    }
}

fn lab_with(archive: &str) -> Lab {
    let lab = Lab::new();
    Outcome::of(lab.command("tar").arg("-xzf").arg(Path::new(TESTS).join(archive))).exits(0);
    lab
}

/// The words of a page, without its style sheet and its markup.
fn words_of(html: &str) -> String {
    let body = html.split_once("</style>").unwrap().1;
    let words = Regex::new(r"( *<[^>]*> *)+").unwrap().replace_all(body, " ");
    let lines = words.lines().map(str::trim).filter(|line| !line.is_empty());
    lines.map(|line| format!("{line}\n")).collect()
}

/// Signed results fix every figure, so nothing here is redacted. `tests/snapshots/make.sh` made them.
#[test]
fn each_stored_result_reads_the_same_in_every_form_and_language() {
    let lab = lab_with("snapshots/results.tar.gz");
    fs::rename(lab.path("home"), lab.home()).unwrap();
    let requests = lab.read("requests.txt");
    assert!(!requests.is_empty());
    for (name, id) in requests.lines().map(|line| line.split_once(' ').unwrap()) {
        let mut transcript = Transcript::new(&lab);
        transcript.run(&format!("successor show {id}"));
        for (language, kind) in
            [("en", "md"), ("fr", "txt"), ("fr", "md"), ("en", "html"), ("fr", "html")]
        {
            let file = format!("{name}.{language}.{kind}");
            lab.run(&["report", id, "--language", language, "--output", &file]).exits(0);
            let text = if kind == "html" { words_of(&lab.read(&file)) } else { lab.read(&file) };
            transcript.text += &format!("==> {file} <==\n{text}\n");
        }
        transcript.matches(&format!("results/{name}"));
    }
    let mut transcript = Transcript::new(&lab);
    transcript.run("successor list --limit 99");
    transcript.matches("list");
}

#[test]
fn audit_and_verify() {
    let lab = lab_with("fixtures/0.1.0/stored.tar.gz");
    let mut transcript = Transcript::new(&lab);
    for line in [
        "successor audit record.jsonl --public-key public-key.txt --checkpoint checkpoint.json",
        "successor audit record.jsonl --public-key public-key.txt --limit 2",
        "successor verify compared-result.json",
        "successor verify formed-result.json --public-key public-key.txt",
        "successor verify demo-result.json --public-key public-key.txt",
        "successor report compared-result.json --output compared.txt && cat compared.txt",
        "successor report demo-result.json --output demo.txt && cat demo.txt",
        "sed s/cat/tac/ compared-result.json >changed.json; successor verify changed.json",
        "head -n 3 record.jsonl >short.jsonl; successor audit short.jsonl --public-key public-key.txt",
    ] {
        transcript.run(line);
    }
    transcript.matches("audit-and-verify");
}

#[test]
fn help() {
    let lab = Lab::new();
    let mut transcript = Transcript::new(&lab);
    transcript.run("successor help");
    transcript.run("successor help --language fr");
    transcript.matches("help");
}

/// A score decides these verdicts, so noise cannot change them.
#[test]
fn examine_with_each_exit_status() {
    let lab = Lab::with_mission(MARKS);
    let mut transcript = Transcript::new(&lab);
    for line in [
        "successor check mission.toml",
        "successor try mission.toml 'echo 2'",
        "successor try mission.toml false",
        "successor examine mission.toml 'echo 2' --output out",
        "successor examine mission.toml 'echo 0'",
        "successor examine mission.toml 'echo 2' --expect no-regression",
        "successor examine mission.toml false",
        "successor compare false cat",
    ] {
        transcript.run(line);
    }
    transcript.redacted().matches("examine");
}

#[test]
fn status_at_each_step_of_a_promotion() {
    let lab = Lab::with_mission(MARKS);
    let mut transcript = Transcript::new(&lab);
    lab.json(&["init"]).exits(0);
    transcript.run("successor status");
    let [winner, _] = lab.win("echo 2");
    for step in [
        format!("cutover {winner}"),
        format!("admit {winner} --reason reviewed"),
        format!("grant {winner} --for 1h --budget runs=5"),
        format!("cutover {winner}"),
        format!("gate {winner}"),
        "pause".to_owned(),
    ] {
        transcript.run(&format!("successor {step}"));
        transcript.run("successor status");
    }
    transcript.redacted().matches("status");
}

#[test]
fn errors() {
    let lab = Lab::with_mission(MARKS);
    lab.write("typo.toml", MARKS.replace("max_units", "max_unit"));
    lab.write("taken/result.json", "{}");
    let mut transcript = Transcript::new(&lab);
    for line in [
        "successor list",
        "successor compare cat",
        "successor compare cat no-such-program",
        "successor compare cat tac --isolation none",
        "successor compare cat tac --generate false",
        "successor compare cat tac --generate 'echo {seed}' --max-units 5",
        "successor compare cat tac --output taken",
        "successor examine missing.toml cat",
        "successor examine typo.toml cat",
        "successor examine mission.toml 'echo plenty'",
        "successor show zz",
        "successor --json show zz",
        "successor status nothing",
        "successor verify taken/result.json",
        "successor verify taken/result.json --public-key short",
        "successor pause >/dev/null; successor compare cat tac",
    ] {
        transcript.run(line);
    }
    transcript.redacted().matches("errors");
}

#[test]
fn a_french_report_has_no_english_of_ours() {
    let english =
        Regex::new(r"\b(the|is|with|than|not|by|Current|Beta|Candidate|Time|Memory|Request)\b")
            .unwrap();
    for file in files_under(&Path::new(TESTS).join("snapshots/results")) {
        let text = fs::read_to_string(&file).unwrap();
        let french: Vec<_> = text
            .split("==> ")
            .filter(|part| part.lines().next().unwrap().contains(".fr."))
            .collect();
        assert_eq!((french.len(), english.find(&french.concat())), (3, None), "{file:?}");
    }
}
