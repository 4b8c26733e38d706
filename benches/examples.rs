//! How long each example mission takes to find its winner. `docs/performance.md` has the figures.

#![allow(clippy::unwrap_used, clippy::panic, reason = "a failed step ends the benchmark")]

#[allow(dead_code, reason = "other benchmarks use the rest")]
mod measuring;
#[allow(dead_code, unused_imports, reason = "the tests use the rest")]
#[path = "../tests/executables/support/mod.rs"]
mod support;

use std::process::ExitCode;
use std::time::Instant;

use measuring::Table;
use support::{Lab, Outcome};

fn main() -> ExitCode {
    let (lab, mut table) = (Lab::new(), Table::default());
    let written = lab.json(&["examples", "--output", "."]).exits(0).json();
    for example in written["examples"].as_array().unwrap() {
        let (name, winner) = (example["name"].as_str().unwrap(), &example["winner"]);
        let (folder, started) = (lab.path(name), Instant::now());
        if let Some(build) = example["build"].as_str() {
            Outcome::of(lab.command("sh").args(["-c", build]).current_dir(&folder)).exits(0);
        }
        let mut examine = lab.successor(&["examine", ".", winner["command"].as_str().unwrap()]);
        examine.args(winner["root"].as_str().iter().flat_map(|root| ["--candidate-root", root]));
        Outcome::of(examine.current_dir(&folder)).exits(0);
        table.at_most(&format!("{name}, s"), started.elapsed().as_secs_f64(), 30.0);
    }
    table.finish()
}
