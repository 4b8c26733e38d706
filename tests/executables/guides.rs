//! The first block of commands in each guide, as a reader would paste it.

use std::path::Path;

use crate::support::{Lab, Outcome, has};

const PROJECT: &str = env!("CARGO_MANIFEST_DIR");

fn wins(guide: &str, tools: &str) -> Outcome {
    let text = std::fs::read_to_string(format!("{PROJECT}/docs/{guide}.md")).unwrap();
    let commands = text.split("```sh\n").nth(1).unwrap().split("```").next().unwrap();
    let lab = Lab::new();
    lab.sh(&format!("cp -r '{PROJECT}/examples' ."));
    let path = format!("{}:/usr/bin:/bin:{tools}", lab.executable("").display());
    Outcome::of(lab.command("sh").args(["-ec", commands]).env("PATH", path))
        .exits(0)
        .says("LOCAL_ADVANTAGE")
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
