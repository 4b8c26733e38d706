//! How long a rehearsal takes, and how much memory.

use crate::measuring::{Table, median, peak_memory, seconds};
use crate::support::Lab;

const LARGEST: [&str; 6] =
    ["--max-events", "20000", "--max-candidates", "12", "--formation-trials", "6"];

pub(crate) fn run(table: &mut Table) {
    for (name, bounds, rounds, target) in
        [("default", &[][..], 15, 0.3), ("largest", &LARGEST, 3, 6.0)]
    {
        let demo = [&["demo", "--output", "out"], bounds].concat();
        // Each run has a new home, and the time includes creating it.
        let time = |_| {
            let lab = Lab::new();
            seconds(|| drop(lab.json(&demo).exits(0)))
        };
        table.at_most(&format!("{name} demo: seconds"), median((0..rounds).map(time)), target);
        let peaks = peak_memory(&mut Lab::new().successor(&demo));
        peaks.iter().for_each(|(process, mib)| {
            table.note(&format!("{name} demo: peak of {process}, MiB"), *mib)
        });
        table.at_most(&format!("{name} demo: all peaks together, MiB"), peaks.values().sum(), 64.0);
    }
}
