//! How long a rehearsal takes, and how much memory. `docs/performance.md` gives the method and the
//! figures.

#![allow(clippy::unwrap_used, clippy::panic, reason = "a failed step ends the benchmark")]

#[allow(dead_code, reason = "other benchmarks use the rest")]
mod measuring;
#[allow(dead_code, unused_imports, reason = "the tests use the rest")]
#[path = "../tests/executables/support/mod.rs"]
mod support;

use std::process::ExitCode;
use std::time::Instant;

use measuring::{Table, median, peak_memory};
use support::Lab;

const LARGEST: [&str; 6] =
    ["--max-events", "20000", "--max-candidates", "12", "--formation-trials", "6"];

fn main() -> ExitCode {
    let mut table = Table::default();
    for (name, bounds, rounds, target) in
        [("default", &[][..], 15, 0.5), ("largest", &LARGEST, 3, 6.0)]
    {
        let demo = [&["demo", "--output", "out"], bounds].concat();
        // Each in a new home, whose making counts.
        let seconds = |_| {
            let (lab, started) = (Lab::new(), Instant::now());
            lab.json(&demo).exits(0);
            started.elapsed().as_secs_f64()
        };
        table.at_most(&format!("{name} demo: seconds"), median((0..rounds).map(seconds)), target);
        let peaks = peak_memory(&mut Lab::new().successor(&demo));
        peaks.iter().for_each(|(process, mib)| {
            table.note(&format!("{name} demo: peak of {process}, MiB"), *mib)
        });
        table.at_most(&format!("{name} demo: all peaks together, MiB"), peaks.values().sum(), 64.0);
    }
    table.finish()
}
