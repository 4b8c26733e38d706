//! The first block of commands in each guide, as a reader would paste it.

use std::path::Path;

use crate::support::{BRIEF, Lab, Outcome, has};

const PROJECT: &str = env!("CARGO_MANIFEST_DIR");

fn page(guide: &str) -> String {
    std::fs::read_to_string(format!("{PROJECT}/docs/{guide}.md")).unwrap()
}

fn first_block<'a>(text: &'a str, language: &str) -> &'a str {
    text.split(&format!("```{language}\n")).nth(1).unwrap().split("```").next().unwrap()
}

fn run(guide: &str, tools: &str) -> Outcome {
    let (lab, text) = (Lab::new(), page(guide));
    lab.sh(&format!("cp -r '{PROJECT}/examples' ."));
    let path = format!("{}:/usr/bin:/bin:{tools}", lab.executable("").display());
    Outcome::of(lab.command("sh").args(["-ec", first_block(&text, "sh")]).env("PATH", path))
}

fn wins(guide: &str, tools: &str) -> Outcome {
    run(guide, tools).exits(0).says("LOCAL_ADVANTAGE")
}

#[test]
#[ignore = "it needs more tools than the other tests"]
fn a_pull_request() {
    wins("builds", "").says("Commit");
}

#[test]
#[ignore = "it needs more tools than the other tests"]
fn a_formatter() {
    let tools = format!("{PROJECT}/target/ci-python/bin");
    if has(Path::new(&tools).join("black").exists(), "black and ruff, as `.ci/run` installs them") {
        assert!(!wins("folders", &tools).stdout().contains("Outputs not checked"));
    }
}

#[test]
#[ignore = "it needs more tools than the other tests"]
fn a_memory_saving() {
    wins("metrics", "").says("needs less memory").says("Guard time=10% held");
}

#[test]
#[ignore = "it needs more tools than the other tests"]
fn a_short_function() {
    let loops = [
        ("python", "python3 loop.python"),
        ("js", "node loop.js"),
        ("rust", "./rust-loop"),
        ("c", "./c-loop"),
    ];
    let (lab, text) = (Lab::new(), page("functions"));
    for (language, _) in loops {
        lab.write(&format!("loop.{language}"), first_block(&text, language));
    }
    let rustc = Path::new(env!("CARGO")).with_file_name("rustc");
    lab.sh(&format!(
        "'{}' -o rust-loop loop.rust && cc -Wall -Werror -o c-loop loop.c",
        rustc.display()
    ));
    let requests = ["--serve", "lines", "--generate", "echo a {seed}; echo; echo b c"];
    for (_, command) in loops {
        let outcome = lab.compare(&[&["sed -u 's/.*/\\U&/'", command], &requests, &BRIEF]);
        assert_eq!(outcome.json()["failures"], serde_json::json!([]), "{command}");
    }
    // The example's gain is too small to demand of a noisy machine.
    run("functions", "").says("passed").says("Request");
}

#[test]
#[ignore = "it needs more tools than the other tests"]
fn a_server() {
    if crate::servers::lab_for_servers().is_some() {
        wins("servers", "").says("p99");
    }
}

#[test]
#[ignore = "it needs more tools than the other tests"]
fn an_eval() {
    wins("datasets", "").says("699 of 1000").says("991 of 1000");
}
