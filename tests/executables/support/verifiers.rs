//! A verifier with a home of its own, under the account that runs the tests.

use serde_json::Value;

use super::{Lab, MARKS, Outcome};

impl Lab {
    /// With the mission `MARKS`, which the verifier `judge` has approved.
    pub(crate) fn with_judge() -> Self {
        let lab = Self::with_mission(MARKS);
        lab.judge(&["approve", "mission.toml"]).exits(0);
        lab.reach_judge(&lab.judges_launcher());
        lab
    }

    /// Runs the evaluator in the home `../judge`.
    pub(crate) fn judge(&self, arguments: &[&str]) -> Outcome {
        self.evaluator(&[&["--home", "../judge"], arguments].concat())
    }

    pub(crate) fn judges_launcher(&self) -> String {
        format!("{} --home ../judge --stdio", self.executable("successor-evaluator").display())
    }

    pub(crate) fn reach_judge(&self, via: &str) {
        let keys = self.judge(&["--json", "init"]).exits(0).json();
        self.json(&[
            "verifier",
            "add",
            "judge",
            "--via",
            via,
            "--public-key",
            keys["public_key"].as_str().unwrap(),
        ])
        .exits(0);
    }

    pub(crate) fn ask_judge(&self, candidate: &str, flags: &[&str]) -> Outcome {
        self.examine(candidate, &[&["--verifier", "judge"], flags].concat())
    }

    /// The kinds of the entries in its log.
    pub(crate) fn judges_log(&self) -> Vec<String> {
        let kind =
            |entry: &Value| entry["event"].as_object().unwrap().keys().next().unwrap().clone();
        self.judge(&["--json", "log"]).exits(0).json()["entries"]
            .as_array()
            .unwrap()
            .iter()
            .map(kind)
            .collect()
    }

    /// Writes the custody record to `file`, and audits it with no home.
    pub(crate) fn record_and_audit(&self, file: &str) -> Outcome {
        self.json(&["record", "--output", file]).exits(0);
        self.audit(file, &[])
    }

    pub(crate) fn audit(&self, file: &str, flags: &[&str]) -> Outcome {
        let key = self.json(&["init"]).exits(0).json();
        self.json(
            &[
                &[
                    "--home",
                    "none",
                    "audit",
                    file,
                    "--public-key",
                    key["public_key"].as_str().unwrap(),
                ],
                flags,
            ]
            .concat(),
        )
    }
}
