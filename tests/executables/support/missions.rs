//! Missions whose verdicts do not depend on the clock.

use std::process::Stdio;

use serde_json::Value;

use super::{Lab, Outcome};

/// A mission in which the higher number wins, so `echo 2` always beats `echo 1`.
pub(crate) const MARKS: &str = r#"
name = "marks"
[workloads]
generate = "echo {seed}"
[systems.current]
run = "echo 1"
[check]
run = "head -n1 {output}"
[measure]
metric = "score"
direction = "max"
max_units = 10
"#;

/// The end of a timed mission that `--expect no-regression` passes after five units.
pub(crate) const QUICK: &str = "\n[measure]\nmargin = \"999900%\"\nmax_units = 5\n";

impl Lab {
    pub(crate) fn with_mission(text: &str) -> Self {
        let lab = Self::new();
        lab.write("mission.toml", text);
        lab
    }

    pub(crate) fn examine(&self, candidate: &str, flags: &[&str]) -> Outcome {
        self.json(&[&["examine", "mission.toml", candidate], flags].concat())
    }

    /// The digests of `candidate`, which must win, and of the incumbent that it beat.
    pub(crate) fn win(&self, candidate: &str) -> [String; 2] {
        let result = self.examine(candidate, &[]).exits(0).json();
        ["release", "incumbent_release"].map(|key| result[key].as_str().unwrap().to_owned())
    }

    /// Admits and grants `release`, and gives the grant's id.
    pub(crate) fn clear(&self, release: &str, budget: &str) -> String {
        self.json(&["admit", release, "--reason", "reviewed"]).exits(0);
        let grant = self.json(&["grant", release, "--for", "1h", "--budget", budget]).exits(0);
        grant.json()["grant_id"].as_str().unwrap().to_owned()
    }

    /// Takes `release` all the way to serving, and gives the grant's id.
    pub(crate) fn promote(&self, release: &str) -> String {
        let grant = self.clear(release, "runs=100");
        self.json(&["cutover", release]).exits(0);
        grant
    }

    pub(crate) fn status(&self) -> Value {
        self.json(&["status", "marks"]).exits(0).json()
    }

    pub(crate) fn act(&self, input: &str, flags: &[&str]) -> Outcome {
        let input = Stdio::from(std::fs::File::open(self.write("input.txt", input)).unwrap());
        Outcome::of(self.successor(&[&["--json", "act", "marks"], flags].concat()).stdin(input))
    }
}
