//! Backing up and packing a large home, beside `tar | gzip -1`.

use std::time::Instant;

use crate::measuring::{Table, peak_memory};
use crate::support::Lab;

/// Writes the data of one step, of which ten make about 1 GiB. Half is text, and half does not
/// compress.
const STEP: &str = "head -c 52M /dev/urandom >a; head -c 39M /dev/urandom | base64 >b";

pub(crate) fn run(table: &mut Table) {
    let lab = Lab::new();
    lab.write("mission.toml", crate::support::MARKS);
    let mut small = Vec::new();
    for steps in [0..1, 1..10] {
        for step in steps.clone() {
            // A pack takes only what the journal names, so each step's files become a candidate's
            // snapshot.
            lab.paste(STEP).exits(0);
            lab.examine(&format!("false a b {step}"), &["--expect", "no-regression"]).exits(5);
        }
        let is_large = steps.len() > 1;
        let started = Instant::now();
        lab.paste("tar -C ../home -c --exclude ./evaluator/blobs . | gzip -1 >out; rm out")
            .exits(0);
        let plain = started.elapsed().as_secs_f64();
        for (at, words) in
            [&["backup", "out"][..], &["pack", "create", "--output", "out"]].iter().enumerate()
        {
            let started = Instant::now();
            let peaks =
                peak_memory(lab.successor(words).env("SUCCESSOR_RECOVERY_KEY_HEX", "1".repeat(64)));
            let (seconds, name) = (started.elapsed().as_secs_f64(), words[0]);
            lab.paste("rm -r out").exits(0);
            if !is_large {
                small.push(seconds);
                continue;
            }
            table.note(&format!("{name} of 1 GiB, s"), seconds);
            table.at_most("  as a multiple of tar | gzip -1", seconds / plain, 2.0);
            table.at_most("  as a multiple of a tenth of the data", seconds / small[at], 13.0);
            table.at_most("  peak, MiB", peaks["successor"], 128.0);
        }
        if is_large {
            table.note("tar | gzip -1, s", plain);
        }
    }
}
