//! What is measured, and the guards on what else must not get worse.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::Rule;
use crate::rule::Expectation;
use crate::v2::Usage;

/// A figure of one run, of which less is better. Systems are compared by its ratio.
#[derive(
    Debug,
    Clone,
    Copy,
    Default,
    PartialEq,
    Eq,
    PartialOrd,
    Ord,
    Serialize,
    Deserialize,
    JsonSchema,
    strum::Display,
    strum::IntoStaticStr,
)]
#[serde(rename_all = "lowercase")]
#[strum(serialize_all = "lowercase")]
pub enum Metric {
    /// Wall time.
    #[default]
    Time,
    /// The processor time of all of its processes.
    Cpu,
    /// The memory of all of its processes and its scratch files, at their peak.
    Memory,
    /// The size of its answer.
    Size,
    /// A long-lived program's start-up.
    Start,
    /// The time within which a long-lived program answers 99 in 100 requests.
    P99,
}

impl Metric {
    /// Every metric.
    pub const ALL: [Self; 6] =
        [Self::Time, Self::Cpu, Self::Memory, Self::Size, Self::Start, Self::P99];

    /// This figure of `usage`, in nanoseconds or in bytes.
    pub fn of(self, usage: &Usage) -> u64 {
        match self {
            Self::Time => usage.wall_ns,
            Self::Cpu => usage.cpu_ns,
            Self::Memory => usage.peak_bytes,
            Self::Size => usage.answer_bytes,
            Self::Start => usage.start_ns,
            Self::P99 => usage.p99_ns,
        }
    }

    /// Whether its figures are bytes, and not nanoseconds.
    pub fn is_in_bytes(self) -> bool {
        matches!(self, Self::Memory | Self::Size)
    }
}

/// By how much each metric may be worse than Current's, in basis points: 1000 is 10%.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields, default)]
pub struct Guards {
    #[serde(skip_serializing_if = "Option::is_none")]
    time: Option<u32>,
    #[serde(skip_serializing_if = "Option::is_none")]
    cpu: Option<u32>,
    #[serde(skip_serializing_if = "Option::is_none")]
    memory: Option<u32>,
    #[serde(skip_serializing_if = "Option::is_none")]
    size: Option<u32>,
    #[serde(skip_serializing_if = "Option::is_none")]
    start: Option<u32>,
    #[serde(skip_serializing_if = "Option::is_none")]
    p99: Option<u32>,
}

impl Guards {
    /// The limit on `metric`, to be read or set.
    pub fn limit(&mut self, metric: Metric) -> &mut Option<u32> {
        match metric {
            Metric::Time => &mut self.time,
            Metric::Cpu => &mut self.cpu,
            Metric::Memory => &mut self.memory,
            Metric::Size => &mut self.size,
            Metric::Start => &mut self.start,
            Metric::P99 => &mut self.p99,
        }
    }

    /// Each guarded metric, with its limit.
    pub fn each(mut self) -> impl Iterator<Item = (Metric, u32)> {
        Metric::ALL.into_iter().filter_map(move |metric| Some((metric, (*self.limit(metric))?)))
    }
}

/// What the units show about one guard.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum GuardState {
    /// The candidate is within the limit.
    Held,
    /// The candidate is past the limit.
    Broken,
    /// It could be either.
    Undecided,
}

impl Rule {
    /// Whether the verdict rests on `metric`, as the one compared or through a guard.
    pub fn measures(&self, metric: Metric) -> bool {
        (self.score.is_none() && self.metric == metric)
            || self.guards.each().any(|(guarded, _)| guarded == metric)
    }

    /// Each guard as a rule of its own, which asks for no regression past the guard's limit.
    pub fn guard_rules(&self) -> impl Iterator<Item = Self> {
        let (expect, guards) = (Expectation::NoRegression, Guards::default());
        let unguarded = Self { expect, guards, score: None, ..*self };
        self.guards.each().map(move |(metric, margin_bps)| Self { metric, margin_bps, ..unguarded })
    }
}
