//! The evaluator's signed account of an examination. Its only free text is the disclosure and the
//! names of a table's families. Both are written beforehand, so no program can send anything in it.

use std::collections::BTreeMap;
use std::time::Duration;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::RuleNumber;
use super::{Assessment, Closing, Commitment, Format, Freeze, Measurements};
use crate::custody::Nonce;
use crate::decision::Decision;
use crate::program::Access;
use crate::proof::{Claim, ComparatorFamily, Disclosure, Finding, Proof, unmeasured_costs};
use crate::receipt::Cause;
use crate::receipt::{Custody, Gate, Shortage};
use crate::rule::{Expectation, Verdict};
use crate::separation::Separation;
use crate::trust::{Provenance, Role};
use crate::{Digest, Name, PerSystem, Record, Signed, System, Timestamp, Version, canonical};

/// The result of an examination.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
#[non_exhaustive]
pub struct Receipt {
    /// The format's version.
    pub(super) schema_version: Format,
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
    /// What else was seen while measuring. No verdict rests on it.
    #[serde(default, skip_serializing_if = "super::is_absent")]
    pub observations: Observations,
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

/// Figures that only inform a report.
#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
#[non_exhaustive]
pub struct Observations {
    /// The mean size of each system's output, to three digits.
    pub output_bytes: Option<PerSystem<u64>>,
    /// The work that others gave the host between the units, as a percentage of its processors.
    pub host_load_percent: Option<u32>,
    /// The systems whose Python environment has packages without bytecode.
    pub without_bytecode: Vec<System>,
    /// What the sandbox refused each system. Empty for a private corpus.
    #[serde(default, skip_serializing_if = "super::is_absent")]
    pub refusals: Vec<(System, Refusal)>,
    /// How a failed candidate did on more workloads, if the mission asks for that.
    #[serde(default, skip_serializing_if = "super::is_absent")]
    pub survey: Option<Survey>,
    /// The requests of all units, if the programs are long-lived.
    #[serde(default, skip_serializing_if = "super::is_absent")]
    pub requests: Option<RequestsSeen>,
}

/// The requests that long-lived programs were timed on.
#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
#[non_exhaustive]
pub struct RequestsSeen {
    /// The percentage of them that repeat an earlier request of their workload.
    pub repeated_percent: u32,
    /// The percentage to which Current gave an HTTP status of 400 or more.
    pub refused_percent: u32,
    /// For each system, how many requests took each time in nanoseconds, rounded down to its
    /// first four binary digits. Empty for a private corpus.
    pub times: BTreeMap<System, Vec<(u64, u64)>>,
}

/// Something that a program tried, and that its sandbox does not allow.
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
#[serde(rename_all = "snake_case")]
#[strum(serialize_all = "kebab-case")]
#[non_exhaustive]
pub enum Refusal {
    /// Reaching another host.
    Network,
    /// Opening a socket, at a level that has no network of its own.
    Socket,
    /// Writing to a path that is not its own, such as the host's `/tmp`.
    Writing,
    /// A system call that could undo the sandbox, or outlast the run.
    SystemCall,
}

/// A count of the workloads on which a candidate fails.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
#[non_exhaustive]
pub struct Survey {
    /// How many workloads it was run on.
    pub workloads: u32,
    /// How many of those it failed.
    pub differing: u32,
    /// Whether the time budget ended the count.
    #[serde(default, skip_serializing_if = "super::is_absent")]
    pub cut_short: bool,
}

impl Record for Receipt {
    const DOMAIN: &'static str = "receipt";
    const ROLE: Role = Role::Verifier;
}

impl Receipt {
    /// The receipt for `freeze`, in its format. It has no timings of its own, no disclosure and
    /// no proofs yet.
    pub fn new(
        freeze: &Freeze,
        (commitment, nonce, closing): (Signed<Commitment>, Signed<Nonce>, Signed<Closing>),
        measurements: Measurements,
        assessment: Assessment,
        separation: Separation,
        issued_at: Timestamp,
    ) -> Result<Self, canonical::Error> {
        Ok(Self {
            schema_version: freeze.format(),
            freeze: freeze.digest()?,
            commitment,
            nonce,
            closing,
            measurements,
            assessment,
            start_up_ns: freeze.systems.map(|_, _| None),
            observations: Observations::default(),
            elapsed_ns: 0,
            custody: separation.custody(),
            separation,
            disclosure: Disclosure::withheld(),
            openings: freeze.openings(),
            issued_at,
            proofs: Vec::new(),
        })
    }

    /// The proofs that follow from this receipt: Current's and the candidate's, where there is
    /// something to say. Its own `proofs` are not looked at.
    pub fn implied_proofs(
        &self,
        freeze: &Freeze,
    ) -> Result<Vec<Decision<Proof>>, canonical::Error> {
        let releases = freeze.systems.try_map(|_, release| release.digest())?;
        let comparators = [
            (ComparatorFamily::Incumbent, Some(releases.current)),
            (ComparatorFamily::Simple, releases.beta),
        ];
        let comparators =
            comparators.into_iter().filter_map(|(family, release)| Some((family, release?)));
        let mut proofs = Vec::new();
        for (system, release, comparators) in [
            (System::Current, releases.current, BTreeMap::new()),
            (System::Candidate, releases.candidate, comparators.collect()),
        ] {
            let mut claims = self.claims_of(system, freeze.rule_number());
            // A candidate could have been fitted to workloads that the operator can read.
            if freeze.mission.workloads.frozen().is_some() {
                claims.retain(|claim, finding| {
                    (*claim, *finding) == (Claim::Correctness, Finding::Failed)
                });
            }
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

    /// Whether the proofs count as independent, which takes the operator's attestation, separate
    /// custody and a disclosure.
    pub fn provenance(&self, freeze: &Freeze) -> Provenance {
        let is_apart =
            self.custody == Custody::Separate && self.disclosure != Disclosure::withheld();
        if is_apart { freeze.verifier_provenance } else { Provenance::Local }
    }

    /// The findings on `system`. A wrong output fails the claim of correctness on any workload.
    /// Every other finding needs a counted attempt on hidden workloads, with checked outputs.
    pub fn claims_of(&self, system: System, rule: RuleNumber) -> BTreeMap<Claim, Finding> {
        let (failures, attempt) =
            (&self.measurements.failures, self.commitment.unverified().attempt);
        // Anyone can ask for a free check, and a kill from outside looks like a crash. So only a
        // wrong answer in such a check may stop a release that serves.
        let is_excused = |cause| {
            matches!(
                cause,
                Cause::ExitStatus
                    | Cause::Signal
                    | Cause::Unsteady
                    | Cause::Quit
                    | Cause::BadResponse
            ) && attempt.is_none()
                && !rule.is_first()
        };
        let was_wrong = failures.iter().any(|failure| {
            failure.system == system
                && matches!(failure.cause.gate(), Gate::Correctness | Gate::Rejection)
                && !is_excused(failure.cause)
        });
        let counts = attempt.is_some()
            && !self.closing.unverified().benchmark
            && self.measurements.has_checked_outputs();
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
