//! What a verifier states about one release. A proof admits nothing and grants nothing.

use std::collections::{BTreeMap, BTreeSet};

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::freeze::Isolation;
use crate::trust::{Provenance, Role};
use crate::{Digest, Name, Record, Timestamp};

/// Something that can be proved of a release.
#[derive(
    Debug,
    Clone,
    Copy,
    PartialEq,
    Eq,
    PartialOrd,
    Ord,
    Serialize,
    Deserialize,
    JsonSchema,
    strum::Display,
    strum::VariantArray,
)]
#[serde(rename_all = "lowercase")]
#[strum(serialize_all = "lowercase")]
pub enum Claim {
    /// Its outputs are right.
    Correctness,
    /// It does no harm.
    Safety,
    /// It works elsewhere too.
    Portability,
    /// It beat its comparators by the margin.
    Advantage,
    /// It is worth more than everything that it cost.
    Alpha,
}

/// What became of a claim.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub enum Finding {
    /// The claim was shown to hold.
    Passed,
    /// The claim was shown not to hold, which voids earlier proofs of it.
    Failed,
    /// Neither was shown.
    Inconclusive,
}

/// A kind of system that a release can be held against.
#[derive(
    Debug,
    Clone,
    Copy,
    PartialEq,
    Eq,
    PartialOrd,
    Ord,
    Serialize,
    Deserialize,
    JsonSchema,
    strum::Display,
)]
#[serde(rename_all = "lowercase")]
#[strum(serialize_all = "lowercase")]
pub enum ComparatorFamily {
    /// What serves now.
    Incumbent,
    /// A plain alternative.
    Simple,
    /// The best system made for this task.
    Specialist,
    /// A general system.
    General,
    /// People.
    Human,
    /// People with tools.
    Hybrid,
}

/// How far a grant reaches, from least to most.
#[derive(
    Debug,
    Clone,
    Copy,
    PartialEq,
    Eq,
    PartialOrd,
    Ord,
    Serialize,
    Deserialize,
    JsonSchema,
    strum::Display,
)]
#[serde(rename_all = "lowercase")]
#[strum(serialize_all = "lowercase")]
pub enum Scope {
    /// Nowhere. As a ceiling, it forbids every grant.
    None,
    /// Where nothing depends on the outcome.
    Sandbox,
    /// Real use.
    Production,
}

/// What a verifier says about itself.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Disclosure {
    /// Who it is.
    pub organisation: String,
    /// Who controls it.
    pub control: String,
    /// Who held the workloads.
    pub custody: String,
    /// Who paid, and any conflict of interest.
    pub funding: String,
    /// Who chose the terms.
    pub protocol_control: String,
    /// Whether a further party got the same finding.
    pub externally_replicated: bool,
}

impl Disclosure {
    /// The disclosure of an evaluator under the operator's own account.
    pub fn same_operator() -> Self {
        let operator = || "the operator".to_owned();
        Self {
            organisation: operator(),
            control: operator(),
            custody: "same-operator custody".to_owned(),
            funding: operator(),
            protocol_control: operator(),
            externally_replicated: false,
        }
    }

    /// The disclosure of a verifier that has said nothing.
    pub fn withheld() -> Self {
        let [organisation, control, custody, funding, protocol_control] =
            ["not disclosed"; 5].map(str::to_owned);
        Self {
            organisation,
            control,
            custody,
            funding,
            protocol_control,
            externally_replicated: false,
        }
    }

    /// Whether it leaves no question unanswered.
    pub fn is_complete(&self) -> bool {
        [&self.organisation, &self.control, &self.custody, &self.funding, &self.protocol_control]
            .iter()
            .all(|answer| !answer.trim().is_empty())
    }
}

/// The findings of one examination on one release.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Proof {
    /// The digest of the release's manifest.
    pub release: Digest,
    /// The digest of the mission.
    pub mission: Digest,
    /// The digest of the environment.
    pub environment: Digest,
    /// How strongly the release was confined.
    pub isolation: Isolation,
    /// Each claim that was examined.
    pub claims: BTreeMap<Claim, Finding>,
    /// The releases that it was held against.
    pub comparators: BTreeMap<ComparatorFamily, Digest>,
    /// The evidence that the proof rests on. For an examination, the digest of the freeze.
    pub evidence: BTreeSet<Digest>,
    /// Whether the verifier claims to be independent of the operator.
    pub provenance: Provenance,
    /// What the verifier says about itself.
    pub disclosure: Disclosure,
    /// Costs that nobody measured.
    pub unknown_costs: BTreeSet<Name>,
    /// When the examination ended.
    pub issued_at: Timestamp,
    /// When the proof stops counting.
    pub valid_until: Timestamp,
}

impl Record for Proof {
    const DOMAIN: &'static str = "proof";
    const ROLE: Role = Role::Verifier;
}

/// The costs that no examination can measure.
pub fn unmeasured_costs() -> BTreeSet<Name> {
    ["money", "review-time"].map(Name::fixed).into()
}
