//! What a verifier states about one release. A proof admits nothing and grants nothing.

use std::collections::{BTreeMap, BTreeSet};
use std::time::Duration;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::decision::Decision;
use crate::freeze::{Freeze, Isolation};
use crate::receipt::{Custody, Gate, Receipt, Shortage};
use crate::rule::{Expectation, Verdict};
use crate::trust::{Provenance, Role};
use crate::{Digest, Name, Record, System, Timestamp, Version, canonical};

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
    /// It was shown to hold.
    Passed,
    /// It was shown not to hold, which voids earlier proofs of it.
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
    /// That of an evaluator under the operator's own account.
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

    /// That of a verifier which has said nothing.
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
    /// The evidence that it rests on. For an examination, the digest of the freeze.
    pub evidence: BTreeSet<Digest>,
    /// Whether the verifier claims to be independent of the operator.
    pub provenance: Provenance,
    /// What the verifier says about itself.
    pub disclosure: Disclosure,
    /// Costs that nobody measured.
    pub unknown_costs: BTreeSet<Name>,
    /// When the examination ended.
    pub issued_at: Timestamp,
    /// When it stops counting.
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

impl Receipt {
    /// The proofs that follow from this receipt: the incumbent's and the candidate's, where there
    /// is something to say. Its own `proofs` are not looked at.
    pub fn implied_proofs(
        &self,
        freeze: &Freeze,
    ) -> Result<Vec<Decision<Proof>>, canonical::Error> {
        let releases = freeze.systems.try_map(|_, release| release.digest())?;
        let rivals = [
            (ComparatorFamily::Incumbent, Some(releases.current)),
            (ComparatorFamily::Simple, releases.beta),
        ];
        let rivals = rivals.into_iter().filter_map(|(family, release)| Some((family, release?)));
        let mut proofs = Vec::new();
        for (system, release, comparators) in [
            (System::Current, releases.current, BTreeMap::new()),
            (System::Candidate, releases.candidate, rivals.collect()),
        ] {
            let claims = self.claims_of(system);
            if claims.is_empty() {
                continue;
            }
            let terms = Proof {
                release,
                mission: freeze.mission.asking(Expectation::Advantage).digest()?,
                environment: freeze.environment.digest()?,
                isolation: freeze.environment.isolation,
                claims,
                comparators,
                evidence: [self.freeze].into(),
                provenance: self.provenance(freeze),
                disclosure: self.disclosure.clone(),
                unknown_costs: unmeasured_costs(),
                issued_at: self.issued_at,
                valid_until: (self.issued_at)
                    .after(Duration::from_millis(freeze.mission.valid_for_ms)),
            };
            proofs.push(Decision {
                schema_version: Version,
                operator: freeze.parties.operator,
                institution_id: freeze.institution_id.clone(),
                decision_id: Name::from(freeze.examination_id).and(system),
                terms,
            });
        }
        Ok(proofs)
    }

    /// Independence takes the operator's attestation, separate custody and a disclosure.
    pub fn provenance(&self, freeze: &Freeze) -> Provenance {
        let is_apart =
            self.custody == Custody::Separate && self.disclosure != Disclosure::withheld();
        if is_apart { freeze.verifier_provenance } else { Provenance::Local }
    }

    /// A wrong output counts whatever the workloads were. Anything else takes a counted attempt on
    /// hidden ones.
    fn claims_of(&self, system: System) -> BTreeMap<Claim, Finding> {
        let failures = &self.measurements.failures;
        let was_wrong = failures.iter().any(|failure| {
            failure.system == system
                && matches!(failure.cause.gate(), Gate::Correctness | Gate::Rejection)
        });
        let counts =
            self.commitment.unverified().attempt.is_some() && !self.closing.unverified().benchmark;
        let was_finished =
            failures.is_empty() && self.measurements.shortage != Some(Shortage::Time);

        let mut claims = BTreeMap::new();
        if was_wrong {
            claims.insert(Claim::Correctness, Finding::Failed);
        } else if counts && was_finished {
            claims.insert(Claim::Correctness, Finding::Passed);
        }
        if counts && system == System::Candidate {
            let advantage = match self.assessment.verdict {
                Verdict::LocalAdvantage => Finding::Passed,
                Verdict::InsufficientEvidence => Finding::Inconclusive,
                _ => Finding::Failed,
            };
            claims.insert(Claim::Advantage, advantage);
        }
        claims
    }
}
