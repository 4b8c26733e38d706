//! What is fixed before an examination.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::custody::Group;
use crate::freeze::{Costs, Environment, Parties};
use crate::mission::{Case, Equality, Limits, Workloads};
use crate::program::{Program, Release};
use crate::rule::{Expectation, Scoring};
use crate::separation::ProcessLocation;
use crate::trust::Provenance;
use crate::{Digest, Id, Name, PerSystem, Timestamp, Version};

/// The subject and the terms of one examination.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Freeze {
    /// The format's version.
    pub schema_version: Version<1>,
    /// The examination, which is drawn for once.
    pub examination_id: Id,
    /// The request that the examination serves.
    pub request_id: Id,
    /// The digest of that request.
    pub request_hash: Digest,
    /// The institution whose attempt budget the examination spends.
    pub institution_id: Name,
    /// The release that won its place at the last cutover. Attempts are counted anew for each such
    /// winner.
    pub tenure: Option<Digest>,
    /// The attempts that the operator knows to be spent, under any custodian and in earlier homes.
    pub inherited_attempts: u32,
    /// The candidates with which this one shares its attempt.
    pub group: Option<Group>,
    /// When the operator froze it.
    pub frozen_at: Timestamp,
    /// Who takes part.
    pub parties: Parties,
    /// The name under which the operator trusts the verifier's proofs.
    pub verifier_name: Name,
    /// Whether the operator has installed that verifier as an independent one.
    pub verifier_provenance: Provenance,
    /// Where the operator says that it runs.
    pub operator_seat: ProcessLocation,
    /// Where the examination runs.
    pub environment: Environment,
    /// The examination's terms.
    pub mission: Mission,
    /// What is examined.
    pub systems: PerSystem<Release>,
    /// What was spent beforehand.
    pub costs: Costs,
}

/// Everything about an examination but the systems in it.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Mission {
    /// Where workloads come from.
    pub workloads: Workloads,
    /// What makes an output correct.
    pub check: Check,
    /// Public inputs that every system must pass first. They are not timed.
    pub cases: Vec<Case>,
    /// How measurements become a verdict.
    pub rule: Rule,
    /// What a run may use.
    pub limits: Limits,
    /// How long the mission's proofs count.
    pub valid_for_ms: u64,
}

/// What makes an output correct.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum Check {
    /// The output equals Current's.
    Equal(Equality),
    /// A checker accepts the output.
    Program(Program),
}

/// The parameters of the rule, fixed in the freeze.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Rule {
    /// The question.
    pub expect: Expectation,
    /// The smallest difference that matters, in basis points: 500 is 5%.
    pub margin_bps: u32,
    /// Units at the first look.
    pub min_units: u32,
    /// Units at the last look.
    pub max_units: u32,
    /// Set if the metric is a score, and not time.
    pub score: Option<Scoring>,
    /// How many candidates share the attempt, and so its error rate.
    #[serde(default = "one_share")]
    pub shares: u32,
}

fn one_share() -> u32 {
    1
}

impl Default for Rule {
    fn default() -> Self {
        Self {
            expect: Expectation::Advantage,
            margin_bps: 500,
            min_units: 24,
            max_units: 192,
            score: None,
            shares: one_share(),
        }
    }
}
