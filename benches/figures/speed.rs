//! Verifying a result, reaching a verdict and moving a workload.

use std::fs::{self, File};

use successor_protocol::Digest;

use crate::measuring::{Table, median, seconds};
use crate::support::{BRIEF, Lab, SEEDED};

const PAIR: [&str; 2] = ["sleep 0.12", "sleep 0.06"];

pub(crate) fn run(table: &mut Table) {
    let lab = Lab::new();
    lab.json(&["demo", "--output", "out"]).exits(0);
    let verify = |_| seconds(|| drop(lab.json(&["verify", "out/result.json"]).exits(0)));
    table.at_most("verifying a demo's result, ms", 1e3 * median((0..41).map(verify)), 15.0);

    // The three take turns, so that all meet the same noise.
    let compare = |flags: &[&str]| seconds(|| drop(Lab::new().compare(&[&PAIR, flags]).exits(0)));
    let peer =
        || seconds(|| drop(lab.paste(&format!("hyperfine -N '{}'", PAIR.join("' '"))).exits(0)));
    let rounds: Vec<_> = (0..3).map(|_| [compare(&SEEDED), compare(&[]), peer()]).collect();
    let [hidden, known, hyperfine] =
        [0, 1, 2].map(|at| median(rounds.iter().map(|round| round[at])));
    table.note("hyperfine -N on 120 ms against 60 ms, s", hyperfine);
    table.at_most("  a verdict with a generator, as a multiple", hidden / hyperfine, 0.9);
    table.at_most("  with no generator, as a multiple", known / hyperfine, 0.5);

    lab.paste("mkdir corpus; for n in 1 2 3 4 5 6; do { echo $n; head -c 1G /dev/zero; } > corpus/$n; done; sync").exits(0);
    let hash = |_| seconds(|| _ = Digest::of_stream(File::open(lab.path("corpus/1")).unwrap()));
    let hashing = median((0..3).map(hash));
    let copying = median((0..3).map(|_| {
        let taken = seconds(|| _ = fs::copy(lab.path("corpus/1"), lab.path("copy")).unwrap());
        fs::remove_file(lab.path("copy")).map(|()| taken).unwrap()
    }));
    let moving = median((0..3).map(|round| {
        let output = format!("moved-{round}");
        lab.compare(&[&["true", "true", "--corpus", "corpus", "--output", &output], &BRIEF])
            .exits(0);
        let result = lab.read_json(&format!("{output}/result.json"));
        let receipt = &result["evidence"]["study"]["generation_one"]["receipt"]["payload"];
        let served = receipt["closing"]["payload"]["served"].as_array().unwrap().len() as f64;
        receipt["elapsed_ns"].as_f64().unwrap() / 1e9 / served
    }));
    table.note("one SHA-256 pass over 1 GiB, s", hashing);
    table.note("  copying it to another file, as a multiple", copying / hashing);
    table.at_most("  moving it to the evaluator, as a multiple", moving / hashing, 2.5);
}
