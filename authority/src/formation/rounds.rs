//! The feedback from a round, for later rounds, for the next generation and for the user.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use successor_protocol::{Id, Version};

use super::edits::{Fitness, Outcome, Round};

/// The text of one round. All of it comes from the supplier or from development workloads.
#[derive(Debug, Clone, Default, Serialize, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct Notes {
    schema_version: Version<1>,
    /// What went wrong, in a sentence.
    pub problem: String,
    /// The diff from the files that the round was given to the files that it left.
    pub patch: String,
    /// The diff from Current's output to the candidate's, where the candidate's was wrong.
    pub diff: String,
    /// The candidate's stderr.
    pub stderr: String,
    /// What the checker said.
    pub checker: String,
    /// The end of what the supplier printed, or a model's account of its edits.
    pub supplier_stdout: String,
    pub supplier_stderr: String,
}

/// A round with its text.
#[derive(Debug, Clone, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
#[schemars(rename = "Told")]
pub struct RoundReport {
    /// Rounds count from 1.
    pub round: usize,
    pub outcome: Outcome,
    pub fitness: Option<Fitness>,
    pub elapsed_ns: u64,
    /// None for a round that was cut short, is too far back, or whose text was erased.
    pub notes: Option<Notes>,
}

impl RoundReport {
    pub fn new(number: usize, round: &Round, notes: Option<Notes>) -> Self {
        let Round { outcome, fitness, elapsed_ns, .. } = *round;
        Self { round: number, outcome, fitness, elapsed_ns, notes }
    }

    pub fn has_ended(&self) -> bool {
        self.outcome != Outcome::CutShort
    }
}

/// What one formation learnt on its development workloads, as it is admitted.
#[derive(Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Memory {
    pub schema_version: Version<1>,
    pub request_id: Id,
    pub rounds: Vec<Round>,
}
