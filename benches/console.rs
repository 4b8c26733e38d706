//! The console's pages, in a home with 10,000 examinations. `docs/performance.md` has the figures.

#![allow(clippy::unwrap_used, clippy::panic, reason = "a failed step ends the benchmark")]

#[allow(dead_code, reason = "other benchmarks use the rest")]
mod measuring;
#[allow(dead_code, unused_imports, reason = "the tests use the rest")]
#[path = "../tests/executables/support/mod.rs"]
mod support;

use std::process::ExitCode;
use std::time::Instant;

use measuring::{Table, median};
use support::{Lab, MARKS};

const GROUPS: usize = 40;
const MEMBERS: usize = 250;

fn main() -> ExitCode {
    let (lab, mut table) = (Lab::with_mission(MARKS), Table::default());
    let [winner, _] = lab.win("echo 2");
    lab.promote(&winner);
    // Real examinations, each of which ends at its first workload.
    let quick =
        ["examine", "mission.toml", "--expect", "no-regression", "--trusted-code", "--jobs", "2"];
    for group in 0..GROUPS {
        let candidates =
            Vec::from_iter((0..MEMBERS).map(|member| format!("false {group} {member}")));
        lab.successor(&quick).args(candidates).output().unwrap();
    }
    let last = lab.examine("echo 3", &[]).exits(0).json()["request_id"].take();
    table.at_least("examinations", lab.json(&["list"]).json()["total"].as_f64().unwrap(), 10_000.0);
    let (console, report) = (lab.serve(), format!("examinations/{}", &last.as_str().unwrap()[..8]));
    let pages =
        ["examinations", "examinations?page=400", &report, "institutions", "institutions/marks"];
    for page in pages.into_iter().chain(["grants", "consents", "journal"]) {
        let times = (0..21).map(|_| {
            let started = Instant::now();
            console.get(&format!("/view/{page}")).is(200);
            started.elapsed().as_secs_f64() * 1000.0
        });
        table.at_most(&format!("{page}, ms"), median(times), 100.0);
    }
    table.finish()
}
