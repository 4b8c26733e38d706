//! The console's pages, in a home with 10,000 examinations.

use crate::measuring::{Table, median, seconds};
use crate::support::{Lab, MARKS};

const GROUPS: usize = 40;
const MEMBERS: usize = 250;

pub(crate) fn run(table: &mut Table) {
    let lab = Lab::with_mission(MARKS);
    let [winner, _] = lab.win("echo 2");
    lab.promote(&winner);
    // Real examinations, each of which ends at its first workload.
    let quick =
        ["examine", "mission.toml", "--expect", "no-regression", "--trusted-code", "--jobs", "2"];
    for group in 0..GROUPS {
        let candidates: Vec<_> =
            (0..MEMBERS).map(|member| format!("false {group} {member}")).collect();
        lab.successor(&quick).args(candidates).output().unwrap();
    }
    let last = lab.examine("echo 3", &[]).exits(0).json()["request_id"].take();
    table.at_least("examinations", lab.json(&["list"]).json()["total"].as_f64().unwrap(), 10_000.0);
    let (console, report) = (lab.serve(), format!("examinations/{}", &last.as_str().unwrap()[..8]));
    let pages =
        ["examinations", "examinations?page=400", &report, "institutions", "institutions/marks"];
    for page in pages.into_iter().chain(["grants", "consents", "journal"]) {
        let times =
            (0..21).map(|_| 1e3 * seconds(|| drop(console.get(&format!("/view/{page}")).is(200))));
        table.at_most(&format!("{page}, ms"), median(times), 100.0);
    }
}
