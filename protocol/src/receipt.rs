//! The evaluator's signed account of an examination. Its only free text is the disclosure, which
//! is written beforehand, so no byte of a workload, an output or stderr can travel in it.

use std::collections::BTreeMap;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::custody::{Closing, Commitment, Nonce};
use crate::decision::Decision;
use crate::fault::Stop;
use crate::program::Access;
use crate::proof::{Disclosure, Proof};
use crate::rule::Assessment;
use crate::separation::Separation;
use crate::trust::Role;
use crate::{Digest, Name, PerSystem, Record, Score, Signed, System, Timestamp, Version};

/// What one run used.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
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
pub struct Unit {
    /// The salted commitment to the workload.
    pub workload: Digest,
    /// Its family.
    pub family: Option<Name>,
    /// What each system used.
    pub runs: PerSystem<Usage>,
    /// What each scored, where the metric is a score.
    pub scores: Option<PerSystem<Score>>,
}

/// What a receipt gives in place of units that could be drawn again. A program can spell out its
/// input in its own time or score, so no figure here belongs to one case.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Withheld {
    /// How many there were.
    pub units: usize,
    /// Each system's mean use, to two digits. None after a broken gate.
    pub means: Option<PerSystem<Usage>>,
}

/// A condition that a system must meet, however fast it is.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize, JsonSchema, strum::Display)]
#[serde(rename_all = "snake_case")]
#[strum(serialize_all = "snake_case")]
#[non_exhaustive]
pub enum Gate {
    /// It exits with success and a correct output.
    Correctness,
    /// It rejects malformed input.
    Rejection,
    /// It stays within the time limit.
    Time,
    /// It stays within the memory limit.
    Memory,
    /// It stays within the output limit.
    OutputSize,
    /// It stays within the limit on processes and threads.
    Processes,
}

/// How a system broke a gate. An exit status is left out: it would be a byte of the system's
/// choosing.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum Cause {
    /// Its output differs from the incumbent's, or the checker rejected it.
    WrongOutput,
    /// The checker gave it a score that is not finite.
    InvalidScore,
    /// It gave an answer for a malformed input.
    AcceptedMalformed,
    /// It gave a wrong output in an earlier examination.
    Barred,
    /// It gave two different outputs for one workload, so it cannot be the reference.
    Unsteady,
    /// It exited with a status other than zero.
    ExitStatus,
    /// A signal ended it.
    Signal,
    /// It ran past the time limit.
    Time,
    /// It went past the memory limit.
    Memory,
    /// It wrote past the output limit.
    Output,
    /// It filled its scratch folder.
    Scratch,
    /// It had too many processes and threads.
    Processes,
}

impl From<Stop> for Cause {
    fn from(stop: Stop) -> Self {
        match stop {
            Stop::Status(_) => Self::ExitStatus,
            Stop::Signal(_) => Self::Signal,
            Stop::Time => Self::Time,
            Stop::Memory => Self::Memory,
            Stop::Output => Self::Output,
            Stop::Scratch => Self::Scratch,
            Stop::Processes => Self::Processes,
        }
    }
}

impl Cause {
    /// The gate that this breaks.
    pub fn gate(self) -> Gate {
        match self {
            Self::AcceptedMalformed => Gate::Rejection,
            Self::Time => Gate::Time,
            Self::Memory => Gate::Memory,
            Self::Output | Self::Scratch => Gate::OutputSize,
            Self::Processes => Gate::Processes,
            _ => Gate::Correctness,
        }
    }
}

/// A broken gate.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Failure {
    /// Who broke it.
    pub system: System,
    /// How.
    pub cause: Cause,
}

/// What ran out before a planned look.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum Shortage {
    /// Distinct workloads. The units at hand get one last look.
    Workloads,
    /// The time budget. There is no further look, since the moment depends on the timings.
    Time,
}

/// Everything that the decision rule looks at.
#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Measurements {
    /// The public edge and malformed cases that every system passed first. If a gate was broken on
    /// a case, it is the next one.
    pub cases: u32,
    /// The units that every system passed, in order. Empty if they are withheld.
    pub units: Vec<Unit>,
    /// Set for a private corpus.
    pub withheld: Option<Withheld>,
    /// The gates broken on the workload that ended the examination.
    pub failures: Vec<Failure>,
    /// What cut the examination short.
    pub shortage: Option<Shortage>,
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

/// Who controlled the evaluator and the custodian.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize, JsonSchema, strum::Display)]
#[non_exhaustive]
pub enum Custody {
    /// One of them, or both, ran under the operator's own account.
    #[serde(rename = "same-operator custody")]
    #[strum(to_string = "same-operator custody")]
    SameOperator,
    /// Neither ran under the operator's account.
    #[serde(rename = "separate custody")]
    #[strum(to_string = "separate custody")]
    Separate,
}

/// The result of an examination.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Receipt {
    /// The format's version.
    pub schema_version: Version<1>,
    /// The digest of the freeze.
    pub freeze: Digest,
    /// The custodian's commitment, which numbers the attempt.
    pub commitment: Signed<Commitment>,
    /// The operator's answer to it.
    pub nonce: Signed<Nonce>,
    /// The custodian's account of the draw.
    pub closing: Signed<Closing>,
    /// What was measured.
    pub measurements: Measurements,
    /// What the rule makes of it.
    pub assessment: Assessment,
    /// Each system's wall time on an empty input, where that was measured and it finished.
    pub start_up_ns: PerSystem<Option<u64>>,
    /// How long the measuring took.
    pub elapsed_ns: u64,
    /// What the separation comes to.
    pub custody: Custody,
    /// How far apart the processes ran.
    pub separation: Separation,
    /// What the verifier says about itself.
    pub disclosure: Disclosure,
    /// Each program that had the network or a variable. Only their names are here.
    pub openings: BTreeMap<String, Access>,
    /// The evaluator's time.
    pub issued_at: Timestamp,
    /// What follows for each release, signed on its own so that an institution can record it.
    pub proofs: Vec<Signed<Decision<Proof>>>,
}

impl Record for Receipt {
    const DOMAIN: &'static str = "receipt";
    const ROLE: Role = Role::Verifier;
}
