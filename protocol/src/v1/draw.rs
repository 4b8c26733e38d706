//! What a custodian is told, what it signs and what it logs.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::Mission;
use crate::custody::{Group, Nonce};
use crate::fault::Fault;
use crate::freeze::{Isolation, Parties};
use crate::ledger::{Approval, RevealExtent};
use crate::program::Access;
use crate::receipt::Failure;
use crate::rule::Verdict;
use crate::trust::Role;
use crate::{Digest, Id, Name, PerSystem, Record, Signed, Timestamp, Version};

/// What the custodian is told about an examination.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct DrawTerms {
    /// The examination.
    pub examination_id: Id,
    /// The request that the examination serves.
    pub request_id: Id,
    /// The institution whose attempt budget the examination spends.
    pub institution_id: Name,
    /// The release that won its place at the last cutover. Attempts are counted anew for each such
    /// winner.
    pub tenure: Option<Digest>,
    /// The attempts that the institution spent under other custodians. This can only raise the
    /// count.
    pub inherited_attempts: u32,
    /// The candidates that share this attempt.
    pub group: Option<Group>,
    /// The digest of the whole freeze.
    pub freeze: Digest,
    /// Who takes part.
    pub parties: Parties,
    /// The level at which the generator runs.
    pub isolation: Isolation,
    /// The terms.
    pub mission: Mission,
    /// The digests of the systems.
    pub releases: PerSystem<Digest>,
    /// What each system is given beyond its files.
    pub access: PerSystem<Access>,
}

/// The custodian's promise, made before it knows the operator's nonce.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Commitment {
    /// The format's version.
    pub schema_version: Version<1>,
    /// The examination.
    pub examination_id: Id,
    /// The digest of the [`DrawTerms`].
    pub terms: Digest,
    /// The attempt that this is, from 1. None if it spends no attempt.
    pub attempt: Option<u32>,
    /// The examination in which this candidate gave a wrong output under this same check.
    pub barred_by: Option<Id>,
    /// The commitment to the entropy, from [`commit_to_entropy`](crate::custody::commit_to_entropy).
    pub entropy: Digest,
    /// The custodian's time.
    pub committed_at: Timestamp,
}

impl Record for Commitment {
    const DOMAIN: &'static str = "draw-commitment";
    const ROLE: Role = Role::Custodian;
}

/// The custodian's account of what it served.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Closing {
    /// The format's version.
    pub schema_version: Version<1>,
    /// The digest of the nonce record, which in turn names the commitment.
    pub nonce: Digest,
    /// A salted commitment to each workload, in the order served. The first is the warm-up.
    pub served: Vec<Digest>,
    /// How many of the units were distinct.
    pub distinct: u32,
    /// Whether the source had too few distinct workloads for the first look, so that they repeat.
    pub benchmark: bool,
    /// Whether one seed gave the same workload twice. None if there is no generator.
    pub reproducible: Option<bool>,
    /// The verdict that the evaluator reported.
    pub verdict: Verdict,
    /// The custodian's time.
    pub closed_at: Timestamp,
}

impl Record for Closing {
    const DOMAIN: &'static str = "draw-closing";
    const ROLE: Role = Role::Custodian;
}

/// One entry's event. `C` is a change to a corpus, which only its custodian needs to understand.
#[derive(Debug, Serialize, Deserialize)]
#[serde(rename_all = "snake_case", deny_unknown_fields)]
pub enum Event<C> {
    /// The custodian promised a draw, and counted the attempt.
    Committed {
        /// What the custodian was told.
        terms: Box<DrawTerms>,
        /// The custodian's promise.
        commitment: Box<Signed<Commitment>>,
    },
    /// A draw ended.
    Ended {
        /// The draw's examination.
        examination_id: Id,
        /// How the draw ended.
        ending: Ending,
    },
    /// The custodian revealed workloads.
    Revealed {
        /// The examination that they were drawn for.
        examination_id: Id,
        /// How much was revealed.
        extent: RevealExtent,
    },
    /// The custodian approved a mission.
    Approved {
        /// The mission's name.
        name: Name,
        /// The approved terms and Current.
        approval: Approval,
    },
    /// The custodian added or changed a corpus.
    Corpus {
        /// The corpus's name.
        name: Name,
        /// The change.
        change: C,
    },
}

/// How a draw ended.
#[derive(Debug, Clone, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Ending {
    /// With a verdict.
    Closed(Box<Closed>),
    /// Without a verdict.
    Aborted(Fault),
}

/// A draw that got its verdict.
#[derive(Debug, Clone, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Closed {
    /// The operator's share of the randomness.
    pub nonce: Signed<Nonce>,
    /// The custodian's account.
    pub closing: Signed<Closing>,
    /// The index of each draw that was served. The others were duplicates.
    pub draws: Vec<u32>,
    /// The gates that were broken on the last workload.
    pub failures: Vec<Failure>,
}
