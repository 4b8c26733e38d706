//! Tasks, from the samples.

use serde_json::Value;

use super::{Lab, Outcome};

impl Lab {
    /// A lab with a sample task of each kind, such as `schedule.json`.
    pub(crate) fn with_tasks() -> Self {
        let lab = Self::new();
        lab.json(&["examples", "--output", "."]).exits(0);
        lab
    }

    /// The record of the task in `file`, which awaits its review.
    #[track_caller]
    pub(crate) fn solve(&self, file: &str) -> Value {
        self.run(&["run", file]).exits(0).json()
    }

    pub(crate) fn review(&self, record: &Value, decision: &str) -> Outcome {
        let [id, hash] = [&record["id"], &record["verification"]["result_hash"]]
            .map(|text| text.as_str().unwrap());
        let revision = record["revision"].to_string();
        self.run(&[
            "review",
            id,
            "--revision",
            &revision,
            "--result-hash",
            hash,
            decision,
            "--note",
            "Read it.",
        ])
    }

    /// Approves `record`, exports it to `approved.json` and gives what verifying that says.
    #[track_caller]
    pub(crate) fn pass_on(&self, record: &Value) -> Value {
        let id = self.review(record, "--approve").exits(0).text("id");
        let _ = std::fs::remove_file(self.path("approved.json"));
        let key =
            self.run(&["export", &id, "--output", "approved.json"]).exits(0).text("public_key");
        self.run(&["verify-export", "approved.json", "--public-key", &key]).exits(0).json()
    }

    /// The record of the newest task.
    pub(crate) fn latest_task(&self) -> Value {
        self.run(&["show", self.json(&["list"]).json()["tasks"][0]["id"].as_str().unwrap()]).json()
    }
}
