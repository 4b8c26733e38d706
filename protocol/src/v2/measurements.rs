//! What an evaluator measured.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::receipt::{Failure, Shortage};
use crate::{Digest, Name, PerSystem, Score};

/// What one run used.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
#[non_exhaustive]
pub struct Usage {
    /// From the start until the last of its processes was gone. Verdicts on time rest on this.
    pub wall_ns: u64,
    /// User and system time of the processes that were waited for.
    pub cpu_ns: u64,
    /// Peak resident memory of the largest process. For an engine, its peak allocation.
    pub peak_bytes: u64,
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

    /// Replaces the units by their number and their means.
    pub fn withhold(&mut self) {
        let units = std::mem::take(&mut self.units);
        let mean = |system, figure: fn(&Usage) -> u64| {
            let each = units.iter().filter_map(|unit| unit.runs.get(system)).map(figure);
            let mean = each.fold(0, u64::saturating_add) / units.len() as u64;
            mean - mean % 10_u64.pow(mean.max(10).ilog10() - 1)
        };
        let means = units.first().filter(|_| self.failures.is_empty()).map(|first| {
            first.runs.map(|system, _| Usage {
                wall_ns: mean(system, |usage| usage.wall_ns),
                cpu_ns: mean(system, |usage| usage.cpu_ns),
                peak_bytes: mean(system, |usage| usage.peak_bytes),
            })
        });
        self.withheld = Some(Withheld { units: units.len(), means });
    }
}
