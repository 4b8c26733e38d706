//! How a mission's workloads are read and its systems are run, where that is not the usual way.

use std::time::Duration;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::{Metric, Rule};
use crate::limits;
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
    /// Set if each system starts once for a workload, and answers each of its lines.
    #[serde(default, skip_serializing_if = "super::is_absent")]
    pub serve: Option<Serve>,
    /// Whether the checker only says if an answer is right, which scores 1, or wrong, which scores 0.
    #[serde(default, skip_serializing_if = "super::is_absent")]
    pub checks_accuracy: bool,
}

/// How a long-lived program gets its requests.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case", deny_unknown_fields)]
#[non_exhaustive]
pub enum Serve {
    /// As lines on stdin. One line on stdout answers each.
    Lines,
    /// Over HTTP, on the loopback of its own network.
    Http {
        /// How many requests it gets at once.
        connections: u32,
    },
}

impl Serve {
    /// Where an HTTP server listens. Each has a network of its own, so all can have the same port.
    pub const PORT: u16 = 8080;

    /// How many requests a program gets at once.
    pub fn at_once(self) -> u32 {
        if let Self::Http { connections } = self { connections } else { 1 }
    }

    /// Whether the program is an HTTP server.
    pub fn is_http(self) -> bool {
        matches!(self, Self::Http { .. })
    }
}

/// How long the systems run on the warm-up's workload.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum WarmUp {
    /// This many times each. For long-lived programs, this many requests after each start.
    Runs(u32),
    /// In turns, until this many milliseconds have passed.
    Ms(u64),
}

impl Options {
    /// Refuses numbers that are out of bounds, and options that contradict each other.
    pub fn validate(&self) -> Result<(), InvalidTerms> {
        let Some(serve) = self.serve else {
            return match self.warm_up {
                Some(WarmUp::Runs(runs)) => {
                    within("the number of warm-up runs", runs.into(), 0..=MOST_WARM_UP_RUNS)
                }
                Some(WarmUp::Ms(ms)) => {
                    within("the warm-up, in milliseconds,", ms, 0..=MOST_WARM_UP_MS)
                }
                None => Ok(()),
            };
        };
        within(
            "the number of connections",
            serve.at_once().into(),
            1..=limits::CONNECTIONS.into(),
        )?;
        Err(InvalidTerms::Conflict(match self.warm_up {
            _ if self.folders => {
                "a long-lived program's workload is a file of requests, not a folder"
            }
            _ if self.same_status => "a long-lived program has no exit status for each request",
            Some(WarmUp::Ms(_)) => {
                "a long-lived program's warm-up is a number of requests, not a time"
            }
            _ => {
                let requests = self.warm_up_requests().unwrap_or(0).into();
                return within(
                    "the number of warm-up requests",
                    requests,
                    0..=limits::REQUESTS.into(),
                );
            }
        }))
    }

    /// Like [`Self::validate`], and refuses a `rule` on a figure that these options do not give.
    pub fn validate_with(&self, rule: &Rule) -> Result<(), InvalidTerms> {
        if self.serve.is_none() && (rule.measures(Metric::Start) || rule.measures(Metric::P99)) {
            return Err(InvalidTerms::Conflict(
                "only a long-lived program has `start` and `p99`; add --serve, or `serve` in a mission",
            ));
        }
        self.validate()
    }

    /// How many requests warm a long-lived program up, if the mission says.
    pub fn warm_up_requests(&self) -> Option<u32> {
        if let Some(WarmUp::Runs(requests)) = self.warm_up { Some(requests) } else { None }
    }

    /// How the systems run on the warm-up's workload. A long-lived program needs only one start to
    /// get its files into the host's cache.
    fn runs_before_units(&self) -> WarmUp {
        self.warm_up.filter(|_| self.serve.is_none()).unwrap_or(WarmUp::Runs(1))
    }

    /// Whether the warm-up is over, once each system has had `runs` and all have taken `elapsed`.
    pub fn is_warm(&self, runs: u32, elapsed: Duration) -> bool {
        match self.runs_before_units() {
            WarmUp::Runs(wanted) => runs >= wanted,
            WarmUp::Ms(ms) => elapsed >= Duration::from_millis(ms),
        }
    }

    /// The longest that the warm-up can take, where one workload can take `unit`.
    pub fn longest_warm_up(&self, unit: Duration) -> Duration {
        match self.runs_before_units() {
            WarmUp::Runs(runs) => unit * runs.max(1),
            WarmUp::Ms(ms) => unit + Duration::from_millis(ms),
        }
    }
}
