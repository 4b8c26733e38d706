//! The commands in each guide, as a reader would paste them, in their order.

use std::path::Path;

use crate::support::{BRIEF, Lab, Outcome, PROJECT, files_under, readers};

/// Stands before a block that needs what no test has, such as an account with a model's maker.
const NOT_RUN: &str = "<!-- Not run by the tests";

fn page(guide: &str) -> String {
    std::fs::read_to_string(format!("{PROJECT}/docs/guides/{guide}.md")).unwrap()
}

fn first_block<'a>(text: &'a str, language: &str) -> &'a str {
    text.split(&format!("```{language}\n")).nth(1).unwrap().split("```").next().unwrap()
}

/// Runs every `sh` block of `text` in one shell, which stops at the first command that fails.
fn run(text: &str) -> Outcome {
    let (lab, parts) = (Lab::new(), text.split("```sh\n").collect::<Vec<_>>());
    let is_run = |pair: &&[&str]| !pair[0].lines().last().unwrap_or_default().starts_with(NOT_RUN);
    let script: String =
        parts.windows(2).filter(is_run).map(|pair| pair[1].split("```").next().unwrap()).collect();
    assert!(script.contains("successor "));
    lab.sh(&format!("cp -r '{PROJECT}/examples' ."));
    let path =
        format!("{}:/usr/bin:/bin:{PROJECT}/target/ci-python/bin", lab.executable("").display());
    Outcome::of(lab.command("sh").args(["-ec", &script]).env("PATH", path))
}

/// A test for each guide, which must run to its end and print these words.
macro_rules! guides {
    ($($test:ident: $guide:literal if $can_run:expr => [$($words:literal),+],)+) => {
        const TESTED: &[&str] = &["functions", $($guide),+];
        $(
            #[test]
            #[ignore = "it needs more tools than the other tests"]
            fn $test() {
                if $can_run {
                    run(&page($guide)).exits(0)$(.says($words))+;
                }
            }
        )+
    };
}

guides! {
    two_programs: "two-programs" if true => ["The candidate wins", "Verified"],
    a_pull_request: "pull-requests" if true => ["No regression"],
    a_slow_commit: "slow-commit" if true => ["One commit made it worse", "does not build"],
    many_candidates: "many-candidates" if true => ["`gzip -1` has the best estimate"],
    a_build: "builds" if true => ["The candidate wins", "Commit"],
    a_formatter: "folders" if readers().is_some() => ["The candidate passed"],
    a_memory_saving: "metrics" if true => ["needs less memory", "Guard time=10% held", "gives smaller answers"],
    a_server: "servers" if crate::servers::lab_for_servers().is_some() => ["The candidate wins", "p99"],
    an_eval: "datasets" if true => ["The candidate wins", "699 of 1000", "991 of 1000"],
    a_failure: "failures" if true => ["(FAIL)", "candidate.stdout"],
    a_mission: "mission-to-serving" if true => ["The candidate wins", "serves"],
    an_agent: "agent" if true => ["The candidate wins", "winner.patch"],
    several_programs_overnight: "improve" if true => ["1 of 2 missions has a winner", "consent approve"],
    a_bounty: "bounty" if true => ["The candidate wins", "the seller got 400"],
    a_delivery: "deliveries" if true => ["3 jobs", "Verified: "],
    each_kind_of_task: "tasks" if true => ["No choice is worth more", "The work on 12 jobs", "Upper 80%", "poplar seed", "The code passed", "Verified"],
    a_solver_of_your_own: "own-solver" if true => ["The candidate wins", "in place of the built-in engine"],
    the_transfer_lab: "transfer" if true => ["built to win", "Accepted"],
    an_audit: "audit" if true => ["Clean:"],
    only_a_browser: "browser" if true => ["the history replays"],
    a_backup: "backups" if true => ["home.zip"],
}

#[test]
fn every_guide_has_a_test() {
    for guide in files_under(&Path::new(PROJECT).join("docs/guides")) {
        assert!(TESTED.contains(&guide.file_stem().unwrap().to_str().unwrap()), "{guide:?}");
    }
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
    run(&text).says("passed").says("Request");
}
