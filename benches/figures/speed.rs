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

    let compare = |_| seconds(|| drop(Lab::new().compare(&[&PAIR, &SEEDED]).exits(0)));
    let run = |script: String| seconds(|| drop(lab.paste(&script).exits(0)));
    let ours = median((0..3).map(compare));
    table.note("a verdict on 120 ms against 60 ms, s", ours);
    table.at_most(
        "  as a multiple of hyperfine -N",
        ours / run(format!("hyperfine -N '{}'", PAIR.join("' '"))),
        1.0,
    );
    let bare = run(format!("for unit in $(seq 24); do {}; done", PAIR.join("; ")));
    table.at_most("  as a multiple of 24 bare runs of each", ours / bare, 1.25);

    lab.paste("mkdir corpus; for n in 1 2 3 4 5 6; do { echo $n; head -c 1G /dev/zero; } > corpus/$n; done; sync").exits(0);
    let hash = |_| seconds(|| _ = Digest::of_stream(File::open(lab.path("corpus/1")).unwrap()));
    let hashing = median((0..3).map(hash));
    let copying = median((0..3).map(|_| {
        let taken = seconds(|| _ = fs::copy(lab.path("corpus/1"), lab.path("copy")).unwrap());
        fs::remove_file(lab.path("copy")).map(|()| taken).unwrap()
    }));
    lab.compare(&[&["true", "true", "--corpus", "corpus", "--output", "moved"], &BRIEF]).exits(0);
    let receipt = &lab.read_json("moved/result.json")["evidence"]["study"]["generation_one"]["receipt"]
        ["payload"];
    let served = receipt["closing"]["payload"]["served"].as_array().unwrap().len() as f64;
    table.note("one SHA-256 pass over 1 GiB, s", hashing);
    table.note("  copying it to another file, as a multiple", copying / hashing);
    let each = receipt["elapsed_ns"].as_f64().unwrap() / 1e9 / served;
    table.at_most("  moving it to the evaluator, as a multiple", each / hashing, 1.5);
}
