//! The records that prove nobody chose the workloads: commitment, nonce and closing.

use std::collections::BTreeSet;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::freeze::{Isolation, Parties};
use crate::ledger::Approval;
use crate::mission::{InvalidTerms, Mission};
use crate::program::Access;
use crate::rule::{Expectation, Verdict};
use crate::trust::Role;
use crate::{Digest, Id, Name, PerSystem, Record, Timestamp, Version, canonical};

/// What the custodian is told about an examination.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct DrawTerms {
    /// The examination.
    pub examination_id: Id,
    /// The request that it serves.
    pub request_id: Id,
    /// Whose attempt budget it spends.
    pub institution_id: Name,
    /// The release that won its place at the last cutover. Attempts are counted apart for each.
    pub tenure: Option<Digest>,
    /// The attempts that it spent under other custodians. This can only raise the count.
    pub inherited_attempts: u32,
    /// The candidates with which it shares its attempt.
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
    /// What each is given beyond its files.
    pub access: PerSystem<Access>,
}

impl DrawTerms {
    /// H(`draw-terms`, terms).
    pub fn digest(&self) -> Result<Digest, canonical::Error> {
        Digest::of("draw-terms", self)
    }

    /// The approval that these terms need.
    pub fn approval(&self) -> Result<Approval, canonical::Error> {
        let terms = self.mission.approval(
            &self.institution_id,
            self.releases.beta,
            &self.access.candidate,
        )?;
        Ok(Approval { terms, incumbent: self.releases.current })
    }

    /// The digest of what all members of a group must have in common.
    pub fn common(&self) -> Result<Digest, canonical::Error> {
        Digest::of("group", &(self.approval()?, self.tenure, &self.group, self.parties.operator))
    }

    /// Refuses a mission that is out of bounds, and a share of an attempt that is too large.
    pub fn validate(&self) -> Result<(), InvalidTerms> {
        self.mission.validate()?;
        let (rule, candidate) = (&self.mission.rule, self.releases.candidate);
        let fits = self.group.as_ref().map_or(rule.shares == 1, |Group { members, .. }| {
            members.len() == rule.shares as usize
                && members.contains(&candidate)
                && rule.expect == Expectation::Advantage
        });
        if fits { Ok(()) } else { Err(InvalidTerms::Group) }
    }
}

/// Candidates that are registered together. They take one attempt, and each gets one draw.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Group {
    /// Chosen by the operator.
    pub id: Id,
    /// Their digests.
    pub members: BTreeSet<Digest>,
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
    /// The commitment to the entropy, from [`commit_to_entropy`].
    pub entropy: Digest,
    /// The custodian's time.
    pub committed_at: Timestamp,
}

impl Record for Commitment {
    const DOMAIN: &'static str = "draw-commitment";
    const ROLE: Role = Role::Custodian;
}

/// The operator's share of the randomness, given after it has journaled the commitment.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Nonce {
    /// The format's version.
    pub schema_version: Version<1>,
    /// The digest of the commitment that it answers.
    pub commitment: Digest,
    /// 256 random bits.
    pub value: Digest,
}

impl Record for Nonce {
    const DOMAIN: &'static str = "draw-nonce";
    const ROLE: Role = Role::Operator;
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

/// Binds the custodian to its entropy without disclosing it.
pub fn commit_to_entropy(entropy: &[u8; 32]) -> Digest {
    Digest::of_encoded("entropy", entropy)
}

/// Binds to a workload, given its SHA-256. Without the salt, even a guessed workload cannot be
/// confirmed.
pub fn commit_to_workload(salt: &Digest, workload: &Digest) -> Digest {
    Digest::of_encoded("workload", &[*salt.as_bytes(), *workload.as_bytes()].concat())
}
