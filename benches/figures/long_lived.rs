//! Long-lived programs: what a request and an eval cost us, and how small a gain shows, beside
//! hyperfine and pyperf.

use std::process::Command;

use serde_json::Value;

use crate::measuring::{Table, median, seconds};
use crate::support::{BRIEF, Lab, Outcome};

const SOURCE: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/benches/figures/programs/work.c");
const REQUEST_NS: f64 = 300_000.0;
const GAIN: f64 = 1.01;
const HUNDRED: [&str; 4] = ["--serve", "lines", "--generate", "seq -f '%g {seed}' 100"];
const SMALL_MARGIN: [&str; 2] = ["--margin", "0.5%"];

/// With `./usual`, whose function takes 0.3 ms, and `./faster`, which does 1% less.
fn lab() -> Lab {
    let lab = Lab::new();
    let build = |name: &str, rounds: f64| {
        lab.sh(&format!("cc -O2 -DROUNDS={rounds:.0} '{SOURCE}' -o {name}"))
    };
    build("usual", 2e5);
    let rounds = 2e5 * REQUEST_NS
        / p50_ns(&first_attempt(&lab, &[&["./usual", "./usual"], &HUNDRED, &BRIEF]).0);
    build("usual", rounds);
    build("faster", rounds / GAIN);
    lab
}

/// The result and its seconds, in a new home.
fn first_attempt(lab: &Lab, flags: &[&[&str]]) -> (Value, f64) {
    let mut result = Value::Null;
    let time = seconds(|| result = lab.compare(flags).json());
    std::fs::remove_dir_all(lab.home()).unwrap();
    assert_eq!(result["failures"], Value::Array(Vec::new()));
    (result, time)
}

fn p50_ns(result: &Value) -> f64 {
    result["systems"]["current"]["usage"]["p50_ns"].as_f64().unwrap()
}

pub(crate) fn costs(table: &mut Table) {
    let lab = lab();
    lab.add_probe();
    for (what, program, kind, target) in [
        ("a line", "cat", "lines", 30.0),
        ("an HTTP request", "./probe serve plain", "http", 150.0),
    ] {
        let run = |count: u32| {
            let requests = format!("seq -f /%g/{{seed}} {count}");
            first_attempt(
                &lab,
                &[
                    &[
                        program,
                        program,
                        "--serve",
                        kind,
                        "--warm-up",
                        "10",
                        "--generate",
                        &requests,
                    ],
                    &BRIEF,
                ],
            )
        };
        let pairs: Vec<_> = (0..5).map(|_| (run(20).1, run(2020))).collect();
        let request_us = median(pairs.iter().map(|(_, (result, _))| p50_ns(result))) / 1e3;
        table.at_most(&format!("{what}, with a program that only echoes, µs"), request_us, target);
        // Two systems run in the trial, the warm-up and five units.
        let turn_us =
            median(pairs.iter().map(|(few, (_, many))| many - few)) * 1e6 / (2.0 * 7.0 * 2000.0);
        table.note("  the switch between systems, off the clock, µs", turn_us - request_us);
    }

    lab.sh(
        "seq 1000 > inputs; (echo text,label; ./usual < inputs | paste -d, inputs -) > rows.csv",
    );
    let models = ["sleep 1; exec ./usual", "sleep 1; exec ./faster"];
    let flags = [
        "--serve",
        "lines",
        "--dataset",
        "rows.csv",
        "--input-field",
        "text",
        "--label-field",
        "label",
    ];
    let direct =
        || seconds(|| models.iter().for_each(|model| drop(lab.sh(&format!("({model}) < inputs")))));
    let (direct, ours): (Vec<_>, Vec<_>) =
        (0..5).map(|_| (direct(), first_attempt(&lab, &[&models, &flags]).1)).unzip();
    let direct = median(direct);
    table.note("1,000 rows, both programs run directly, s", direct);
    table.at_most("an eval of them, s", median(ours), (130.0 * direct + 100.0).round() / 100.0);
}

/// The percentage of `trials` in which `holds` does.
fn percent(trials: usize, mut holds: impl FnMut() -> bool) -> f64 {
    100.0 * (0..trials).filter(|_| holds()).count() as f64 / trials as f64
}

pub(crate) fn small_gains(table: &mut Table) {
    let holds = |lab: &Lab, candidate, flags: &[&str]| {
        let (result, time) = first_attempt(lab, &[&["./usual", candidate], &HUNDRED, flags]);
        (result["expectation_held"] == true, time)
    };
    let (lab, others) = (lab(), [lab(), lab()]);
    let trials = Vec::from_iter((0..50).map(|_| holds(&lab, "./faster", &SMALL_MARGIN)));
    let found_within = |limit| {
        2.0 * trials.iter().filter(|(is_found, time)| *is_found && *time <= limit).count() as f64
    };
    table.at_least("a 1% gain is found within 10 s, %", found_within(10.0), 90.0);
    table.note("  in any time, %", found_within(f64::INFINITY));
    table.note("  its median time, s", median(trials.iter().map(|(_, time)| *time)));

    // Twins often take every look, and a false win is no less false on a busy host.
    let wins = others.map(|lab| {
        std::thread::spawn(move || percent(40, || holds(&lab, "./usual", &SMALL_MARGIN).0))
    });
    let [one, other] = wins.map(|thread| thread.join().unwrap());
    table.at_most("its twin wins, %", one.midpoint(other), 2.5);

    let mut neighbour = lab
        .command("taskset")
        .args(["-c", "0", "sh", "-c", "while :; do :; done"])
        .spawn()
        .unwrap();
    let passed = percent(100, || holds(&lab, "./usual", &["--expect", "no-regression"]).0);
    let passed_by_hyperfine = percent(10, || ratio_by_hyperfine(&lab, "./usual") > 1.0 / 1.05);
    neighbour.kill().and_then(|()| neighbour.wait()).unwrap();
    table.at_least("twins pass no-regression beside a busy core, %", passed, 95.0);
    table.note("  by hyperfine, %", passed_by_hyperfine);

    for (what, candidate) in [("a 1% gain is found", "./faster"), ("its twin wins", "./usual")] {
        table.note(
            &format!("hyperfine: {what}, %"),
            percent(10, || ratio_by_hyperfine(&lab, candidate) >= 1.005),
        );
        table.note(
            &format!("pyperf: {what}, %"),
            percent(10, || is_faster_by_pyperf(&lab, candidate)),
        );
    }
}

/// By its defaults, which give each program three seconds on the same 100 requests.
fn ratio_by_hyperfine(lab: &Lab, candidate: &str) -> f64 {
    lab.sh(&format!("seq 100 > inputs; hyperfine -N -w 1 --export-json times.json './usual inputs' '{candidate} inputs'"));
    let [current, candidate] =
        [0, 1].map(|place| lab.read_json("times.json")["results"][place]["mean"].as_f64().unwrap());
    current / candidate
}

fn is_faster_by_pyperf(lab: &Lab, candidate: &str) -> bool {
    let pyperf = |arguments: &[&str]| {
        Outcome::of(Command::new("pyperf").current_dir(lab.path("")).args(arguments))
            .exits(0)
            .stdout()
    };
    lab.sh("rm -f old.json new.json");
    for (program, file) in [("./usual", "old.json"), (candidate, "new.json")] {
        pyperf(&["command", "--fast", "--quiet", "--output", file, "--", program, "inputs"]);
    }
    pyperf(&["compare_to", "--min-speed", "0.5", "old.json", "new.json"]).contains("x faster")
}
