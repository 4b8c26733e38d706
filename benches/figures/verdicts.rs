//! How often verdicts on real process timings are wrong, beside a plain threshold on hyperfine's
//! means.

use std::sync::Mutex;

use serde_json::Value;

use crate::measuring::{Table, median};
use crate::support::{Lab, Outcome, SEEDED};

const TRIALS: usize = 200;
/// How many trials run at once: one for each core of a small host.
const AT_A_TIME: usize = 2;
const RUN_SECONDS: f64 = 0.030;
const GAIN: f64 = 1.10;
const THRESHOLD: f64 = 1.05;
/// hyperfine gets as many runs as our first look has units.
const HYPERFINE_RUNS: &str = "24";

pub(crate) fn run(table: &mut Table) {
    let (programs, rounds) = (programs(&lab()), Mutex::new(Vec::new()));
    std::thread::scope(|scope| {
        for _ in 0..AT_A_TIME {
            scope.spawn(|| run_rounds(&programs, &rounds));
        }
    });
    let rounds = rounds.into_inner().unwrap();

    let percent = |holds: fn(&Round) -> bool| {
        100.0 * rounds.iter().filter(|round| holds(round)).count() as f64 / TRIALS as f64
    };
    let figure =
        |of: fn(&Round) -> &Value| median(rounds.iter().map(|round| of(round).as_f64().unwrap()));
    table.note(
        "one run, ms",
        figure(|round| &round.same["systems"]["current"]["usage"]["median_ns"]) / 1e6,
    );
    table.note(
        "the gain as measured, %",
        figure(|round| &round.gain["comparisons"]["current"]["speedup_bps"]) / 100.0 - 100.0,
    );
    table.at_most(
        "identical programs win, %",
        percent(|round| round.same["expectation_held"] == true),
        2.5,
    );
    table.at_least(
        "identical programs pass no-regression, %",
        percent(|round| round.no_regression["expectation_held"] == true),
        95.0,
    );
    table.at_least(
        "a 10% gain is found, %",
        percent(|round| round.gain["expectation_held"] == true),
        90.0,
    );
    table.note(
        "hyperfine: identical programs win, %",
        percent(|round| round.same_by_hyperfine >= THRESHOLD),
    );
    table.note(
        "hyperfine: identical programs pass no-regression, %",
        percent(|round| round.same_by_hyperfine > 1.0 / THRESHOLD),
    );
    table.note(
        "hyperfine: a 10% gain is found, %",
        percent(|round| round.gain_by_hyperfine >= THRESHOLD),
    );
    table.note("median units: identical programs", figure(|round| &round.same["units"]));
    table.note("median units: no-regression", figure(|round| &round.no_regression["units"]));
    table.note("median units: a 10% gain", figure(|round| &round.gain["units"]));
}

struct Round {
    same: Value,
    no_regression: Value,
    gain: Value,
    same_by_hyperfine: f64,
    gain_by_hyperfine: f64,
}

fn lab() -> Lab {
    let lab = Lab::new();
    lab.add_probe();
    lab
}

/// Each round has one trial of each kind, so that all kinds see the same changes in the host's
/// load.
fn run_rounds([usual, faster]: &[String; 2], rounds: &Mutex<Vec<Round>>) {
    let lab = lab();
    for _ in 0..TRIALS / AT_A_TIME {
        let round = Round {
            same: examine(&lab, usual, usual, "advantage"),
            no_regression: examine(&lab, usual, usual, "no-regression"),
            gain: examine(&lab, usual, faster, "advantage"),
            same_by_hyperfine: ratio_of_means(&lab, usual, usual),
            gain_by_hyperfine: ratio_of_means(&lab, usual, faster),
        };
        let mut rounds = rounds.lock().unwrap();
        rounds.push(round);
        let held = |of: fn(&Round) -> &Value| {
            rounds.iter().filter(|round| of(round)["expectation_held"] == true).count()
        };
        let (same, no_regression, gain) = (
            held(|round| &round.same),
            held(|round| &round.no_regression),
            held(|round| &round.gain),
        );
        let done = rounds.len();
        eprintln!(
            "{done} of {TRIALS}: {same} false wins, {no_regression} passed, {gain} gains found"
        );
    }
}

fn spin(steps: f64) -> String {
    format!("./probe spin {steps:.0}")
}

/// A busy loop of 30 ms, and one that is 10% faster. Start-up counts in both.
fn programs(lab: &Lab) -> [String; 2] {
    const STEPS: f64 = 1e7;
    let [start_up, whole] = hyperfine(lab, &spin(0.0), &spin(STEPS), "100", "median");
    [RUN_SECONDS, RUN_SECONDS / GAIN]
        .map(|seconds| spin(STEPS * (seconds - start_up) / (whole - start_up)))
}

/// A first attempt, in a new home and under the default rule.
fn examine(lab: &Lab, current: &str, candidate: &str, expect: &str) -> Value {
    let result = lab.compare(&[&[current, candidate, "--expect", expect], &SEEDED]).json();
    std::fs::remove_dir_all(lab.home()).unwrap();
    assert_eq!(result["failures"], Value::Array(Vec::new()));
    result
}

fn ratio_of_means(lab: &Lab, current: &str, candidate: &str) -> f64 {
    let [current, candidate] = hyperfine(lab, current, candidate, HYPERFINE_RUNS, "mean");
    current / candidate
}

fn hyperfine(lab: &Lab, first: &str, second: &str, runs: &str, statistic: &str) -> [f64; 2] {
    let flags = ["-N", "--warmup", "1", "--runs", runs, "--export-json", "times.json"];
    Outcome::of(lab.command("hyperfine").args(flags).args([first, second])).exits(0);
    let times = lab.read_json("times.json");
    [0, 1].map(|index| times["results"][index][statistic].as_f64().unwrap())
}
