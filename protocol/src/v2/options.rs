//! How a mission's workloads are read and its systems are run, where that is not the usual way.

use std::time::Duration;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::mission::{InvalidTerms, within};

const MOST_WARM_UP_RUNS: u64 = 1000;
const MOST_WARM_UP_MS: u64 = 3_600_000;

/// Terms that most missions leave as they are.
#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
#[non_exhaustive]
pub struct Options {
    /// Whether each folder in the corpus, or among the public cases, is one workload.
    #[serde(default, skip_serializing_if = "super::is_absent")]
    pub folders: bool,
    /// Whether any exit status is an answer, which must match Current's.
    #[serde(default, skip_serializing_if = "super::is_absent")]
    pub same_status: bool,
    /// How long the systems run before measuring starts, if not once each.
    #[serde(default, skip_serializing_if = "super::is_absent")]
    pub warm_up: Option<WarmUp>,
    /// Whether a failed candidate is run on more workloads, to count those that it fails.
    #[serde(default, skip_serializing_if = "super::is_absent")]
    pub keep_going: bool,
    /// The only command that a candidate may have run before it, since that is not measured.
    #[serde(default, skip_serializing_if = "super::is_absent")]
    pub prepare: Option<String>,
}

/// How long the systems run on the warm-up's workload.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum WarmUp {
    /// This many times each.
    Runs(u32),
    /// In turns, until this many milliseconds have passed.
    Ms(u64),
}

impl Options {
    /// Refuses a warm-up that is out of bounds.
    pub fn validate(&self) -> Result<(), InvalidTerms> {
        match self.warm_up {
            Some(WarmUp::Runs(runs)) => {
                within("the number of warm-up runs", runs.into(), 0..=MOST_WARM_UP_RUNS)
            }
            Some(WarmUp::Ms(ms)) => {
                within("the warm-up, in milliseconds,", ms, 0..=MOST_WARM_UP_MS)
            }
            None => Ok(()),
        }
    }

    /// Whether the warm-up is over, once each system has had `runs` and all have taken `elapsed`.
    pub fn is_warm(&self, runs: u32, elapsed: Duration) -> bool {
        match self.warm_up.unwrap_or(WarmUp::Runs(1)) {
            WarmUp::Runs(wanted) => runs >= wanted,
            WarmUp::Ms(ms) => elapsed >= Duration::from_millis(ms),
        }
    }

    /// The longest that the warm-up can take, where one workload can take `unit`.
    pub fn longest_warm_up(&self, unit: Duration) -> Duration {
        match self.warm_up.unwrap_or(WarmUp::Runs(1)) {
            WarmUp::Runs(runs) => unit * runs.max(1),
            WarmUp::Ms(ms) => unit + Duration::from_millis(ms),
        }
    }
}
