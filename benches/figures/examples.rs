//! How long each example mission takes to find its winner.

use std::time::Instant;

use crate::measuring::Table;
use crate::support::{Lab, Outcome};

pub(crate) fn run(table: &mut Table) {
    let lab = Lab::new();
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
}
