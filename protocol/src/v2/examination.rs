//! Checking that a receipt belongs to a freeze, and that its verdict follows.

use super::{Closing, Commitment, Freeze, Receipt};
use super::{Earlier, Measurements, Schedule};
use crate::examination::{Mismatch, require};
use crate::mission::Workloads;
use crate::receipt::Cause;
use crate::trust::{Anchor, Role, Trust};
use crate::{Digest, PerSystem, Signed, Verified, limits, v1};

/// A finished examination whose signatures, bindings and verdict were all checked.
#[derive(Debug, Clone)]
pub struct Examination {
    freeze: Freeze,
    releases: PerSystem<Digest>,
    receipt: Verified<Receipt>,
    commitment: Verified<Commitment>,
    closing: Verified<Closing>,
}

impl Examination {
    /// Checks `receipt` against `freeze` and the keys frozen in it, and recomputes the verdict.
    pub fn verify(freeze: Freeze, receipt: Signed<Receipt>) -> Result<Self, Mismatch> {
        let terms = freeze.draw_terms();
        freeze.validate_with(terms.as_ref().ok())?;
        let (terms, trust) = (terms?, freeze.parties.trust());
        let (format, stated) = (freeze.format(), receipt.unverified());
        let is_in_format = stated.schema_version == format
            && stated.closing.unverified().schema_version == format
            && format.can_express::<v1::Receipt>(stated);
        require(is_in_format, "the receipt is in another format than the freeze")?;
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
        examination.check_rows()?;
        examination.check_verdict()?;
        examination.check_earlier_failures()?;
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
            measurements.repeats_from.is_none_or(|unit| {
                self.closing.benchmark
                    && unit as usize <= count
                    && (unit <= mission.rule.min_units || mission.repeats_until_decided())
            }),
            "the units repeat, though the custodian says otherwise",
        )?;
        require(
            (count..=count + failed_unit).contains(&after_warm_up.len())
                && measurements
                    .units
                    .iter()
                    .zip(after_warm_up)
                    .all(|(unit, served)| unit.workload == *served),
            "the units are not the workloads that the custodian served",
        )?;
        let families = self.freeze.mission.workloads.families();
        require(
            measurements.units.iter().chain(&measurements.earlier.units).all(|unit| {
                let has_beta = self.freeze.systems.beta.is_some();
                let scores_fit =
                    unit.scores.as_ref().map_or(mission.rule.score.is_none(), |scores| {
                        mission.rule.score.is_some()
                            && scores.beta.is_some() == has_beta
                            && scores.iter().all(|(_, score)| score.is_printable())
                    });
                unit.runs.beta.is_some() == has_beta && scores_fit
            }) && measurements.units.iter().all(|unit| {
                let family = unit.family.as_ref();
                matches!(mission.workloads, Workloads::Dataset { .. })
                    || family.map_or(families.is_empty(), |family| families.contains(family))
            }),
            "a unit's systems, scores or family are not the frozen ones",
        )
    }

    /// Every row that the freeze names must have been scored, unless the examination was cut short.
    fn check_rows(&self) -> Result<(), Mismatch> {
        let (Measurements { rows, failures, shortage, .. }, mission) =
            (&self.receipt.measurements, &self.freeze.mission);
        let fits = match mission.rows_to_score().map(u64::from) {
            Some(all) if failures.is_empty() && shortage.is_none() => rows.total() == all,
            Some(all) => rows.total() <= all,
            None if mission.is_scored_by_labels() => rows.total() <= limits::SCORED_ROWS.into(),
            None => rows.tallies.is_empty(),
        };
        require(fits, "the rows that were scored are not those of the freeze")
    }

    /// Nothing may be drawn after a failed trial run, or before every earlier failure was met.
    fn check_earlier_failures(&self) -> Result<(), Mismatch> {
        let (measurements, closing) = (&self.receipt.measurements, &self.closing);
        let (Earlier { met, skipped, units }, has_failed) =
            (&measurements.earlier, !measurements.failures.is_empty());
        require(
            self.commitment.draws()
                || (has_failed && closing.served.is_empty() && closing.earlier.is_empty()),
            "the custodian counted no attempt, and yet the examination went on",
        )?;
        let (served, promised) = (closing.earlier.len(), self.commitment.earlier_failures as usize);
        let ended_early =
            closing.served.is_empty() && (has_failed || measurements.shortage.is_some());
        let passed = if self.freeze.mission.is_private() { 0 } else { *met as usize };
        let mut unmatched = closing.earlier.iter();
        require(
            (served == promised || (served < promised && ended_early))
                && u64::from(*met) + u64::from(*skipped) == served as u64
                && (units.len() == passed || (units.len() + 1 == passed && ended_early))
                && units.iter().all(|unit| unmatched.any(|workload| *workload == unit.workload)),
            "the earlier failures that it met are not those that the custodian served",
        )
    }

    fn check_verdict(&self) -> Result<(), Mismatch> {
        let measurements = &self.receipt.measurements;
        let barred = measurements.failures.iter().any(|failure| failure.cause == Cause::Barred);
        require(
            barred == self.commitment.barred_by.is_some(),
            "the receipt and the custodian disagree on whether the candidate is barred",
        )?;
        let (schedule, assessment) = (self.schedule(), &self.receipt.assessment);
        let follows = match measurements.withheld {
            Some(_) => assessment.is_coherent(&schedule, &measurements.failures),
            None => *assessment == schedule.assess(measurements)?,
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

    /// The rule as it applied to this examination.
    pub fn schedule(&self) -> Schedule {
        self.freeze.schedule(self.commitment.attempt)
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

    /// What the custodian signed after the draw.
    pub fn closing(&self) -> &Verified<Closing> {
        &self.closing
    }

    /// Whether every unit was a new workload from the custodian's draw. If not, this was a
    /// benchmark of a few inputs.
    pub fn hidden_workloads(&self) -> bool {
        !self.closing.benchmark
    }
}
