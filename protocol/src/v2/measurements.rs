//! What an evaluator measured.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::{Format, Rows};
use crate::System;
use crate::receipt::{Failure, Shortage};
use crate::{Digest, Name, PerSystem, Score};

/// What one run used.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
#[non_exhaustive]
pub struct Usage {
    /// From the start until the last of its processes was gone. Verdicts on time rest on this.
    pub wall_ns: u64,
    /// User and system time of its processes.
    pub cpu_ns: u64,
    /// The memory of its processes and its scratch files together, at their peak. For an engine,
    /// its peak allocation.
    pub peak_bytes: u64,
    /// The size of its answer, where the verdict rests on that.
    #[serde(default, skip_serializing_if = "super::is_absent")]
    pub answer_bytes: u64,
    /// For a long-lived program, its start-up with the warm-up's requests. `wall_ns` and `cpu_ns`
    /// are then the sums over its other requests.
    #[serde(default, skip_serializing_if = "super::is_absent")]
    pub start_ns: u64,
    /// The median time of those requests.
    #[serde(default, skip_serializing_if = "super::is_absent")]
    pub p50_ns: u64,
    /// The time within which 99 in 100 of them were answered.
    #[serde(default, skip_serializing_if = "super::is_absent")]
    pub p99_ns: u64,
}

impl Usage {
    /// What `system` used on average over `units`.
    pub fn mean(units: &[Unit], system: System) -> Self {
        Self::mean_of(units.iter().filter_map(|unit| unit.runs.get(system)))
    }

    /// The mean of each figure.
    pub fn mean_of<'a>(each: impl Iterator<Item = &'a Self>) -> Self {
        let add =
            |(sum, count): (Self, u64), usage| (sum.with(usage, u64::saturating_add), count + 1);
        let (sum, count) = each.fold((Self::default(), 0), add);
        sum.map(|figure| figure / count.max(1))
    }

    /// The usage with `change` made to each figure.
    #[must_use]
    pub fn map(&self, change: impl Fn(u64) -> u64) -> Self {
        self.with(self, |figure, _| change(figure))
    }

    fn with(&self, other: &Self, join: impl Fn(u64, u64) -> u64) -> Self {
        Self {
            wall_ns: join(self.wall_ns, other.wall_ns),
            cpu_ns: join(self.cpu_ns, other.cpu_ns),
            peak_bytes: join(self.peak_bytes, other.peak_bytes),
            answer_bytes: join(self.answer_bytes, other.answer_bytes),
            start_ns: join(self.start_ns, other.start_ns),
            p50_ns: join(self.p50_ns, other.p50_ns),
            p99_ns: join(self.p99_ns, other.p99_ns),
        }
    }
}

/// One workload on which every system ran and passed.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
#[non_exhaustive]
pub struct Unit {
    /// The salted commitment to the workload.
    pub workload: Digest,
    /// Its family.
    pub family: Option<Name>,
    /// What each system used.
    pub runs: PerSystem<Usage>,
    /// What each system scored, where the metric is a score.
    pub scores: Option<PerSystem<Score>>,
}

/// What a receipt gives in place of units that could be drawn again. A program can spell out its
/// input in its own time or score, so no figure here belongs to one case.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
#[non_exhaustive]
pub struct Withheld {
    /// The number of units.
    pub units: usize,
    /// Each system's mean use, to two digits. None after a broken gate.
    pub means: Option<PerSystem<Usage>>,
    /// Each system's mean score, where the metric is a score and no gate was broken.
    #[serde(default, skip_serializing_if = "super::is_absent")]
    pub mean_scores: Option<PerSystem<Score>>,
}

/// Everything that the decision rule looks at.
#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
#[non_exhaustive]
pub struct Measurements {
    /// The public edge and malformed cases that every system passed first. A case on which a gate
    /// was broken is the one after these.
    pub cases: u32,
    /// The units that every system passed, in order. Empty if they are withheld.
    pub units: Vec<Unit>,
    /// What stands in for the units of a private corpus.
    pub withheld: Option<Withheld>,
    /// The gates broken on the workload that ended the examination.
    pub failures: Vec<Failure>,
    /// What cut the examination short.
    pub shortage: Option<Shortage>,
    /// The workloads on which earlier candidates failed, which were run before the warm-up.
    #[serde(default, skip_serializing_if = "super::is_absent")]
    pub earlier: Earlier,
    /// In a benchmark, the number of the first unit that repeats an input, counted from 1.
    #[serde(default, skip_serializing_if = "super::is_absent")]
    pub repeats_from: Option<u32>,
    /// Set if a program that does no work would have passed on every workload.
    #[serde(default, skip_serializing_if = "super::is_absent")]
    pub weak_outputs: Option<WeakOutputs>,
    /// The rows in those units, where the workloads are rows of a table that are scored by labels.
    #[serde(default, skip_serializing_if = "super::is_absent")]
    pub rows: Rows,
}

/// What became of the workloads on which earlier candidates failed.
#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
#[non_exhaustive]
pub struct Earlier {
    /// How many the candidate was held to, with the one on which it broke a gate.
    pub met: u32,
    /// How many were passed over, because a comparator broke a gate on them.
    pub skipped: u32,
    /// Those that every system passed. They never count toward a win. Empty if units are withheld.
    pub units: Vec<Unit>,
}

/// The output with which a program could have passed every workload, without doing any work.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum WeakOutputs {
    /// No output at all. Nothing was checked, so the examination proves nothing.
    Empty,
    /// One and the same output, whatever the workload.
    Constant,
}

impl Unit {
    /// A unit with no family and no scores.
    pub fn new(workload: Digest, runs: PerSystem<Usage>) -> Self {
        Self { workload, family: None, runs, scores: None }
    }
}

impl Measurements {
    /// The number of units, withheld or not.
    pub fn unit_count(&self) -> usize {
        self.withheld.as_ref().map_or(self.units.len(), |withheld| withheld.units)
    }

    /// Whether the outputs could tell the systems from a program that does nothing.
    pub fn has_checked_outputs(&self) -> bool {
        self.weak_outputs != Some(WeakOutputs::Empty)
    }

    /// A system's mean score. None if the metric is no score, or a gate was broken.
    pub fn mean_score(&self, system: System) -> Option<Score> {
        if let Some(withheld) = &self.withheld {
            return withheld.mean_scores.as_ref()?.get(system).copied();
        }
        let scores = self.units.iter().filter_map(|unit| unit.scores.as_ref()?.get(system));
        self.rows
            .accuracy(system)
            .or_else(|| Score::mean(scores.copied()))
            .filter(|_| self.failures.is_empty())
    }

    /// Replaces the units by their number, and by the means that `format` has room for.
    pub fn withhold(&mut self, format: Format) {
        let scored = self.units.first().filter(|_| !format.is_first());
        let mean_scores = scored
            .and_then(|unit| unit.runs.try_map(|system, _| self.mean_score(system).ok_or(())).ok());
        self.earlier.units.clear();
        (self.rows.regressions, self.rows.failed_on) = (Vec::new(), None);
        self.rows.tallies.retain(|_| self.failures.is_empty());
        let units = std::mem::take(&mut self.units);
        let two_digits = |mean: u64| mean - mean % 10_u64.pow(mean.max(10).ilog10() - 1);
        let means = units
            .first()
            .filter(|_| self.failures.is_empty())
            .map(|first| first.runs.map(|system, _| Usage::mean(&units, system).map(two_digits)));
        self.withheld = Some(Withheld { units: units.len(), means, mean_scores });
    }
}
