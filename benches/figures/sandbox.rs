//! What the sandbox costs, how true its clock is, and how much memory a large workload takes.

use std::process::Command;

use serde_json::Value;

use crate::measuring::{Table, median, peak_memory};
use crate::support::{Lab, Outcome};

const ROUNDS: usize = 5;
const UNITS: &str = "400";
/// Flags under which no attempt is spent, and no verdict cuts the units short or fails the command.
const JUST_MEASURE: [&str; 4] = ["--expect", "no-regression", "--margin", "999900%"];

pub(crate) fn run(table: &mut Table) {
    for level in ["namespaces", "landlock"] {
        let rounds: Vec<_> = (0..ROUNDS).map(|_| Round::of(level)).collect();
        let middle = |figure: fn(&Round) -> f64| median(rounds.iter().map(figure));
        table.at_most(&format!("{level}: our time per run, ms"), middle(|round| round.own_ms), 6.0);
        table.note(
            &format!("{level}: `true` as we report it, ms"),
            middle(|round| round.reported_ms),
        );
        table.note(
            &format!("{level}: `true` by hyperfine -N, ms"),
            middle(|round| round.hyperfine_ms),
        );
        let gap = middle(|round| round.reported_ms - round.hyperfine_ms).abs();
        table.at_most(&format!("{level}: the gap between them, ms"), gap, 0.5);
    }

    let lab = Lab::new();
    let generator = "echo {seed}; head -c 1073741824 /dev/zero";
    let large = ["compare", "cat", "cat", "--generate", generator, "--timeout", "2m"];
    let mut command = lab.successor(&[&large[..], &["--max-units", "5"], &JUST_MEASURE].concat());
    for (process, mib) in peak_memory(&mut command) {
        table.at_most(&format!("1 GiB workload: peak of {process}, MiB"), mib, 64.0);
    }
}

/// One comparison of `true` with itself, and hyperfine's view of it right after.
struct Round {
    own_ms: f64,
    reported_ms: f64,
    hyperfine_ms: f64,
}

impl Round {
    fn of(level: &str) -> Self {
        let lab = Lab::new();
        let systems = ["true", "true", "--isolation", level, "--output", "out"];
        let units = ["--min-units", UNITS, "--max-units", UNITS];
        lab.compare(&[&systems, &units, &JUST_MEASURE]).exits(0);
        let result: Value = serde_json::from_str(&lab.read("out/result.json")).unwrap();
        let receipt = &result["evidence"]["study"]["generation_one"]["receipt"]["payload"];
        let milliseconds = |nanoseconds: &Value| nanoseconds.as_f64().unwrap() / 1e6;
        let units = receipt["measurements"]["units"].as_array().unwrap().iter();
        let runs = units.flat_map(|unit| [&unit["runs"]["current"], &unit["runs"]["candidate"]]);
        let reported: Vec<_> = runs.map(|run| milliseconds(&run["wall_ns"])).collect();
        // All time outside the measured runs counts as our overhead, including the draw, the check
        // and the warm-up.
        let own = milliseconds(&receipt["elapsed_ns"]) - reported.iter().sum::<f64>();

        let mut hyperfine = Command::new("hyperfine");
        hyperfine.args(["-N", "--warmup", "20", "--runs", "800", "true", "--export-json"]);
        Outcome::of(hyperfine.arg(lab.path("hyperfine.json"))).exits(0);
        let theirs: Value = serde_json::from_str(&lab.read("hyperfine.json")).unwrap();
        Self {
            own_ms: own / reported.len() as f64,
            reported_ms: median(reported),
            hyperfine_ms: theirs["results"][0]["median"].as_f64().unwrap() * 1e3,
        }
    }
}
