//! Checking that a receipt belongs to a freeze, and that its verdict follows.

use crate::custody::{Closing, Commitment, DrawTerms, Nonce};
use crate::freeze::Freeze;
use crate::mission::InvalidTerms;
use crate::receipt::{Cause, Receipt};
use crate::rule::{self, Expectation, Irregularity};
use crate::trust::{Anchor, Role, Trust, TrustError};
use crate::{Digest, PerSystem, Signed, Verified, canonical};

/// A finished examination whose signatures, bindings and verdict were all checked.
#[derive(Debug, Clone)]
pub struct Examination {
    freeze: Freeze,
    releases: PerSystem<Digest>,
    receipt: Verified<Receipt>,
    commitment: Verified<Commitment>,
    closing: Verified<Closing>,
}

/// Why a record does not belong where it was found.
#[derive(Debug, Clone, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum Mismatch {
    /// A signature is wrong.
    #[error(transparent)]
    Trust(#[from] TrustError),
    /// A record has no canonical form.
    #[error(transparent)]
    Encoding(#[from] canonical::Error),
    /// The frozen terms are out of bounds.
    #[error(transparent)]
    Terms(#[from] InvalidTerms),
    /// The measurements did not follow the rule's schedule.
    #[error(transparent)]
    Schedule(#[from] Irregularity),
    /// Two records disagree.
    #[error("{0}")]
    Binding(&'static str),
}

pub(crate) fn require(holds: bool, otherwise: &'static str) -> Result<(), Mismatch> {
    if holds { Ok(()) } else { Err(Mismatch::Binding(otherwise)) }
}

impl DrawTerms {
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
        let spends =
            self.mission.rule.expect == Expectation::Advantage && commitment.barred_by.is_none();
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

impl Examination {
    /// Checks `receipt` against `freeze` and the keys frozen in it, and recomputes the verdict.
    pub fn verify(freeze: Freeze, receipt: Signed<Receipt>) -> Result<Self, Mismatch> {
        freeze.validate()?;
        let trust = freeze.parties.trust();
        let terms = freeze.draw_terms()?;
        let receipt = receipt.verify(&trust)?;
        require(receipt.freeze == terms.freeze, "the receipt is for another freeze")?;

        let commitment = terms.accept_commitment(receipt.commitment.clone())?;
        let nonce = terms.accept_nonce(&commitment, receipt.nonce.clone())?;
        let closing = receipt.closing.clone().verify(&trust)?;
        require(closing.nonce == nonce.digest(), "the custodian's closing is for another draw")?;

        require(
            receipt.openings == freeze.openings(),
            "the receipt names other openings than the freeze",
        )?;

        require(
            receipt.custody == receipt.separation.custody(),
            "the receipt claims other custody than its separation shows",
        )?;

        let examination = Self { freeze, releases: terms.releases, receipt, commitment, closing };
        examination.check_units()?;
        examination.check_verdict()?;
        examination.check_proofs()?;
        Ok(examination)
    }

    /// The units must be exactly what the custodian served: none added, dropped or reordered.
    fn check_units(&self) -> Result<(), Mismatch> {
        let measurements = &self.receipt.measurements;
        let after_warm_up = self.closing.served.get(1..).unwrap_or_default();
        let failed_unit = usize::from(!measurements.failures.is_empty());
        let (count, mission) = (measurements.unit_count(), &self.freeze.mission);
        require(
            measurements.withheld.is_some() == mission.is_private()
                && (measurements.units.is_empty() || !mission.is_private()),
            "units are withheld for a private corpus, and for nothing else",
        )?;
        let cases = (measurements.cases as usize).cmp(&mission.cases.len());
        require(
            mission.is_built_in()
                || cases.is_eq()
                || (cases.is_lt() && failed_unit == 1 && count == 0),
            "the public cases were not all run",
        )?;
        require(
            (count..=count + failed_unit).contains(&after_warm_up.len())
                && measurements.units.iter().zip(after_warm_up).all(|(u, w)| u.workload == *w),
            "the units are not the workloads that the custodian served",
        )?;
        let families = self.freeze.mission.workloads.families();
        require(
            measurements.units.iter().all(|unit| {
                let has_beta = self.freeze.systems.beta.is_some();
                let scores_fit =
                    unit.scores.as_ref().map_or(mission.rule.score.is_none(), |scores| {
                        mission.rule.score.is_some()
                            && scores.beta.is_some() == has_beta
                            && scores.iter().all(|(_, score)| score.is_printable())
                    });
                unit.runs.beta.is_some() == has_beta
                    && scores_fit
                    && unit.family.as_ref().map_or(families.is_empty(), |f| families.contains(f))
            }),
            "a unit's systems, scores or family are not the frozen ones",
        )
    }

    fn check_verdict(&self) -> Result<(), Mismatch> {
        let measurements = &self.receipt.measurements;
        let barred = measurements.failures.iter().any(|failure| failure.cause == Cause::Barred);
        require(
            barred == self.commitment.barred_by.is_some(),
            "the receipt and the custodian disagree on whether the candidate is barred",
        )?;
        let (rule, assessment) = (&self.freeze.mission.rule, &self.receipt.assessment);
        let follows = match measurements.withheld {
            Some(_) => assessment.is_coherent(rule, &measurements.failures),
            None => *assessment == rule::assess(rule, self.commitment.attempt, measurements)?,
        };
        require(follows, "the verdict does not follow from the measurements")?;
        require(assessment.verdict == self.closing.verdict, "the custodian logged another verdict")
    }

    fn check_proofs(&self) -> Result<(), Mismatch> {
        let anchor = Anchor::local(self.freeze.parties.verifier, [Role::Verifier]);
        let trust = Trust::from_iter([(self.freeze.verifier_name.clone(), anchor)]);
        for proof in &self.receipt.proofs {
            proof.clone().verify(&trust)?;
        }
        let stated = self.receipt.proofs.iter().map(Signed::unverified);
        require(
            stated.eq(&self.receipt.implied_proofs(&self.freeze)?),
            "the proofs do not follow from the receipt",
        )
    }

    /// What was fixed beforehand.
    pub fn freeze(&self) -> &Freeze {
        &self.freeze
    }

    /// The digests of the systems.
    pub fn releases(&self) -> &PerSystem<Digest> {
        &self.releases
    }

    /// What the evaluator signed.
    pub fn receipt(&self) -> &Verified<Receipt> {
        &self.receipt
    }

    /// What the custodian signed before the draw.
    pub fn commitment(&self) -> &Verified<Commitment> {
        &self.commitment
    }

    /// What the custodian signed after it.
    pub fn closing(&self) -> &Verified<Closing> {
        &self.closing
    }

    /// Whether every unit was a new workload from the custodian's draw. If not, this was a
    /// benchmark of a few inputs.
    pub fn hidden_workloads(&self) -> bool {
        !self.closing.benchmark
    }
}
