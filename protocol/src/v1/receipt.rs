//! What an evaluator measured and signed.

use std::collections::BTreeMap;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::{Closing, Commitment};
use crate::custody::Nonce;
use crate::decision::Decision;
use crate::program::Access;
use crate::proof::{Disclosure, Proof};
use crate::receipt::{Custody, Failure, Shortage};
use crate::rule::{SignTest, Verdict};
use crate::separation::Separation;
use crate::trust::Role;
use crate::{Digest, Name, PerSystem, Record, Score, Signed, System, Timestamp, Version};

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
    /// The operator's answer to the commitment.
    pub nonce: Signed<Nonce>,
    /// The custodian's account of the draw.
    pub closing: Signed<Closing>,
    /// What was measured.
    pub measurements: Measurements,
    /// What the rule makes of the measurements.
    pub assessment: Assessment,
    /// Each system's wall time on an empty input, where that was measured and it finished.
    pub start_up_ns: PerSystem<Option<u64>>,
    /// How long the measuring took.
    pub elapsed_ns: u64,
    /// The custody that follows from `separation`.
    pub custody: Custody,
    /// How far apart the processes ran.
    pub separation: Separation,
    /// What the verifier says about itself.
    pub disclosure: Disclosure,
    /// Each program that had the network or a variable. Only the variables' names are here, never
    /// their values.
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
    /// What each system scored, where the metric is a score.
    pub scores: Option<PerSystem<Score>>,
}

/// What a receipt gives in place of units that could be drawn again. A program can spell out its
/// input in its own time or score, so no figure here belongs to one case.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Withheld {
    /// The number of units.
    pub units: usize,
    /// Each system's mean use, to two digits. None after a broken gate.
    pub means: Option<PerSystem<Usage>>,
}

/// Everything that the decision rule looks at.
#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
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

/// What the rule makes of a set of measurements.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Assessment {
    /// The outcome.
    pub verdict: Verdict,
    /// The answer to the rule's question.
    pub expectation_held: bool,
    /// The candidate's time against each comparator's. Empty if any system broke a gate.
    pub comparisons: BTreeMap<System, Comparison>,
    /// The candidate's score against each comparator's. Only this or `comparisons` is ever filled.
    pub differences: BTreeMap<System, Difference>,
}

/// The candidate's speed-up over one comparator, in basis points: 10000 is equal, 20000 is twice
/// as fast.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Comparison {
    /// The Hodges–Lehmann estimate, which speaks for the typical workload.
    pub speedup_bps: u64,
    /// Its lower and upper bound, rounded outward. None if the units were too few for one.
    pub interval_bps: Option<[u64; 2]>,
    /// The ratio of the total times, which rare slow workloads do move.
    pub total_bps: u64,
    /// The families on which the candidate was shown slower by the margin.
    pub worse_families: Vec<Name>,
}

/// The candidate's score against one comparator's.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Difference {
    /// The mean of the candidate's score less the comparator's, whichever direction is better.
    pub difference: Score,
    /// Its approximate lower and upper bound. None if there was no look.
    pub interval: Option<[Score; 2]>,
    /// The smallest difference that matters, as a score.
    pub margin: Score,
    /// Units on which the candidate was better.
    pub better_units: usize,
    /// Units on which the candidate was worse.
    pub worse_units: usize,
    /// What the exact sign test makes of those two counts.
    pub shown: SignTest,
    /// The families on which the candidate was shown worse by the margin.
    pub worse_families: Vec<Name>,
}
