//! What a custodian is told about an examination, and what it signs before and after the draw.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::Mission;
use super::Schedule;
use super::format::{Format, RuleNumber, require_consistent};
use crate::custody::{Group, Nonce};
use crate::examination::{Mismatch, require};
use crate::freeze::{Isolation, Parties};
use crate::ledger::Approval;
use crate::mission::InvalidTerms;
use crate::program::Access;
use crate::rule::{Expectation, Verdict};
use crate::trust::Role;
use crate::{Digest, Id, Name, PerSystem, Record, Signed, Timestamp, Verified, canonical, v1};

/// What the custodian is told about an examination.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
#[non_exhaustive]
pub struct DrawTerms {
    /// The format's version. Format 1 leaves it out.
    #[serde(default = "Format::first", skip_serializing_if = "Format::is_first")]
    pub(super) schema_version: Format,
    /// The number of the rule that gives the verdict. Format 1 leaves it out, and has rule 1.
    #[serde(default = "RuleNumber::first", skip_serializing_if = "RuleNumber::is_first")]
    pub(super) verdict_rule: RuleNumber,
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
    /// The digests by which bars know the systems, if those differ from `releases`.
    #[serde(default, skip_serializing_if = "super::is_absent")]
    pub(super) identities: Option<PerSystem<Digest>>,
}

impl DrawTerms {
    /// The format of these terms, and of every record of their draw.
    pub fn format(&self) -> Format {
        self.schema_version
    }

    /// The digests by which bars know the systems.
    pub fn identities(&self) -> &PerSystem<Digest> {
        self.identities.as_ref().unwrap_or(&self.releases)
    }

    /// The rule that gives the verdict.
    pub fn rule_number(&self) -> RuleNumber {
        self.verdict_rule
    }

    /// The rule as it applies to this `attempt`.
    pub fn schedule(&self, attempt: Option<u32>) -> Schedule {
        Schedule::new(self.verdict_rule, self.mission.rule, attempt)
    }

    /// Whether the custodian offers a trial run and keeps failures. The built-in mission has no use
    /// for either, since its candidates are engines of our own.
    pub fn learns(&self) -> bool {
        !self.verdict_rule.is_first() && !self.mission.is_built_in()
    }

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
        require_consistent::<v1::DrawTerms>(self, self.schema_version, self.verdict_rule)?;
        if self.schema_version.is_first() && self.mission.workloads.frozen().is_some() {
            return Err(InvalidTerms::Format);
        }
        self.mission.validate()?;
        let (rule, candidate) = (&self.mission.rule, self.releases.candidate);
        // With no attempt to spend, shares only make the test stricter, so they need no group.
        let is_free = rule.expect == Expectation::NoRegression && !self.schema_version.is_first();
        let fits =
            self.group.as_ref().map_or(rule.shares == 1 || is_free, |Group { members, .. }| {
                members.len() == rule.shares as usize
                    && members.contains(&candidate)
                    && rule.expect == Expectation::Advantage
            });
        if fits { Ok(()) } else { Err(InvalidTerms::Group) }
    }

    /// Checks that the custodian committed to these terms.
    pub fn accept_commitment(
        &self,
        commitment: Signed<Commitment>,
    ) -> Result<Verified<Commitment>, Mismatch> {
        let commitment = commitment.verify(&self.parties.trust())?;
        require(
            commitment.terms == self.digest()? && commitment.examination_id == self.examination_id,
            "the custodian's commitment is for another freeze",
        )?;
        require(
            commitment.schema_version == self.schema_version
                && self.schema_version.can_express::<v1::Commitment>(&*commitment),
            "the custodian's commitment is in another format than the freeze",
        )?;
        let spends = self.mission.rule.expect == Expectation::Advantage && commitment.draws();
        require(
            commitment.attempt.is_some() == spends
                && commitment.attempt.is_none_or(|attempt| attempt > self.inherited_attempts),
            "the custodian's commitment does not count the attempt as the rule requires",
        )?;
        Ok(commitment)
    }

    /// Checks that the operator answered `commitment`.
    pub fn accept_nonce(
        &self,
        commitment: &Verified<Commitment>,
        nonce: Signed<Nonce>,
    ) -> Result<Verified<Nonce>, Mismatch> {
        let nonce = nonce.verify(&self.parties.trust())?;
        require(nonce.commitment == commitment.digest(), "the nonce answers another commitment")?;
        Ok(nonce)
    }
}

/// The custodian's promise, made before it knows the operator's nonce.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
#[non_exhaustive]
pub struct Commitment {
    /// The format's version.
    pub(super) schema_version: Format,
    /// The examination.
    pub examination_id: Id,
    /// The digest of the [`DrawTerms`].
    pub terms: Digest,
    /// The attempt that this is, from 1. None if it spends no attempt.
    pub attempt: Option<u32>,
    /// The examination in which this candidate gave a wrong output under this same check.
    pub barred_by: Option<Id>,
    /// Whether a program failed on a public input. Then no attempt is spent, and nothing is drawn.
    #[serde(default, skip_serializing_if = "super::is_absent")]
    pub failed_trial: bool,
    /// How many workloads on which earlier candidates failed are served before the warm-up.
    #[serde(default, skip_serializing_if = "super::is_absent")]
    pub earlier_failures: u32,
    /// The commitment to the entropy, from `commit_to_entropy`.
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
#[non_exhaustive]
pub struct Closing {
    /// The format's version.
    pub(super) schema_version: Format,
    /// The digest of the nonce record, which in turn names the commitment.
    pub nonce: Digest,
    /// A salted commitment to each workload, in the order served. The first is the warm-up.
    pub served: Vec<Digest>,
    /// A salted commitment to each workload of an earlier failure, in the order served.
    #[serde(default, skip_serializing_if = "super::is_absent")]
    pub earlier: Vec<Digest>,
    /// How many of this draw's workloads the custodian keeps for later candidates.
    #[serde(default, skip_serializing_if = "super::is_absent")]
    pub kept: u32,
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

impl Commitment {
    /// Whether any workload is drawn. None is for a barred candidate, or after a failed trial run.
    pub fn draws(&self) -> bool {
        self.barred_by.is_none() && !self.failed_trial
    }

    /// A promise to draw for `terms`, in their format. It counts no attempt and names no bar.
    pub fn new(
        terms: &DrawTerms,
        entropy: Digest,
        committed_at: Timestamp,
    ) -> Result<Self, canonical::Error> {
        Ok(Self {
            schema_version: terms.schema_version,
            examination_id: terms.examination_id,
            terms: terms.digest()?,
            attempt: None,
            barred_by: None,
            failed_trial: false,
            earlier_failures: 0,
            entropy,
            committed_at,
        })
    }
}

impl Closing {
    /// The end of the draw for `terms`, in their format, with no workload listed yet.
    pub fn new(terms: &DrawTerms, nonce: Digest, verdict: Verdict, closed_at: Timestamp) -> Self {
        Self {
            schema_version: terms.schema_version,
            nonce,
            served: Vec::new(),
            earlier: Vec::new(),
            kept: 0,
            distinct: 0,
            benchmark: false,
            reproducible: None,
            verdict,
            closed_at,
        }
    }
}
