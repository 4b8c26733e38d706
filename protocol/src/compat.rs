//! The released functions on the records of format 1. Each converts, and calls its counterpart in
//! `v2`.

use std::collections::BTreeMap;

use crate::custody::Nonce;
use crate::decision::Decision;
use crate::examination::Mismatch;
use crate::ledger::Approval;
use crate::mission::{InvalidTerms, Limits};
use crate::program::{Access, Program, Release};
use crate::proof::Proof;
use crate::rule::{ErrorRate, Expectation, ScheduleViolation};
use crate::trust::Provenance;
use crate::v1::{
    Assessment, Check, Closing, Commitment, Comparison, Difference, DrawTerms, Freeze,
    Measurements, Mission, Receipt, Rule, Unit, Usage, Withheld,
};
use crate::v2::{self, RuleNumber};
use crate::{Digest, Name, PerSystem, Signed, System, Verified, canonical};

/// A copy of `record`, in its type of format 2.
fn converted<New: From<Old>, Old: Clone>(record: &Old) -> New {
    record.clone().into()
}

fn converted_units(units: &[Unit]) -> Vec<v2::Unit> {
    units.iter().map(converted).collect()
}

/// The figures that format 1 has of an `assessment`.
fn released(assessment: v2::Assessment) -> Assessment {
    let comparison = |(system, new): (System, v2::Comparison)| {
        let v2::Comparison { speedup_bps, interval_bps, total_bps, worse_families } = new;
        (system, Comparison { speedup_bps, interval_bps, total_bps, worse_families })
    };
    let difference = |(system, new): (System, v2::Difference)| {
        let v2::Difference { difference, interval, margin, better_units, worse_units, .. } = new;
        let (shown, worse_families) = (new.shown, new.worse_families);
        let old = Difference {
            difference,
            interval,
            margin,
            better_units,
            worse_units,
            shown,
            worse_families,
        };
        (system, old)
    };
    Assessment {
        verdict: assessment.verdict,
        expectation_held: assessment.expectation_held,
        comparisons: assessment.comparisons.into_iter().map(comparison).collect(),
        differences: assessment.differences.into_iter().map(difference).collect(),
    }
}

/// The verdict of rule 1 on a finished examination.
///
/// The error rate only holds if measuring stopped where the rule says, so that is checked too.
pub fn assess(
    rule: &Rule,
    attempt: Option<u32>,
    measurements: &Measurements,
) -> Result<Assessment, ScheduleViolation> {
    rule.schedule(attempt).assess(&converted(measurements)).map(released)
}

/// Refuses a rule, limits or families that are out of bounds, or that leave a family undrawn.
pub fn validate_terms(rule: &Rule, limits: &Limits, families: &[Name]) -> Result<(), InvalidTerms> {
    v2::validate_terms(&converted(rule), limits, families)
}

impl Rule {
    fn schedule(&self, attempt: Option<u32>) -> v2::Schedule {
        v2::Schedule::new(RuleNumber::One, converted(self), attempt)
    }

    /// Refuses parameters that are out of bounds.
    pub fn validate(&self) -> Result<(), InvalidTerms> {
        v2::Rule::from(*self).validate()
    }

    /// The rule with these bounds on the units. A bound that is not given moves to fit one that is.
    #[must_use]
    pub fn with_units(self, least: Option<u32>, most: Option<u32>) -> Self {
        let v2::Rule { min_units, max_units, .. } = v2::Rule::from(self).with_units(least, most);
        Self { min_units, max_units, ..self }
    }

    /// The numbers of units at which the rule looks: the least, doubling up to the greatest.
    pub fn looks(&self) -> impl Iterator<Item = usize> + use<> {
        self.schedule(None).looks(None)
    }

    /// The error allowed to each bound at each look. Attempt `k` has 5% / (k(k+1)), so all
    /// attempts together have 5%; an examination that spends no attempt has a fixed 5%.
    pub fn error_rate(&self, attempt: Option<u32>) -> ErrorRate {
        self.schedule(attempt).error_rate(None)
    }

    /// Whether measuring ends with these units: this is a look, and it decides or is the last.
    pub fn ends_at(&self, attempt: Option<u32>, units: &[Unit]) -> bool {
        // Callers ask after every unit, and converting takes time.
        let measured = || v2::Measurements { units: converted_units(units), ..Default::default() };
        self.looks().any(|look| look == units.len()) && self.schedule(attempt).ends_at(&measured())
    }

    /// The estimates alone, with no bounds and so no verdict, for any number of units.
    pub fn estimate(&self, units: &[Unit]) -> Assessment {
        released(v2::Rule::from(*self).estimate(&converted_units(units)))
    }
}

impl Assessment {
    /// The comparator against whose time the candidate does worst.
    pub fn best_comparator(&self) -> Option<(System, &Comparison)> {
        let (system, _) = v2::Assessment::from(self.clone()).best_comparator()?;
        Some((system, self.comparisons.get(&system)?))
    }

    /// The comparator against which the candidate does worst, by either metric.
    pub fn best(&self, rule: &Rule) -> Option<System> {
        v2::Assessment::from(self.clone()).best(&converted(rule))
    }
}

impl Measurements {
    /// The number of units, withheld or not.
    pub fn unit_count(&self) -> usize {
        self.withheld.as_ref().map_or(self.units.len(), |withheld| withheld.units)
    }

    /// Replaces the units by their number and their means.
    pub fn withhold(&mut self) {
        let mut new = v2::Measurements::from(self.clone());
        new.withhold(v2::Format::One);
        let usage = |_, &v2::Usage { wall_ns, cpu_ns, peak_bytes, .. }: &_| Usage {
            wall_ns,
            cpu_ns,
            peak_bytes,
        };
        self.units.clear();
        self.withheld = new.withheld.map(|v2::Withheld { units, means, .. }| Withheld {
            units,
            means: means.map(|means| means.map(usage)),
        });
    }
}

impl Mission {
    /// Thirty days.
    pub const USUAL_VALIDITY_MS: u64 = v2::Mission::USUAL_VALIDITY_MS;

    /// H(`mission`, terms).
    pub fn digest(&self) -> Result<Digest, canonical::Error> {
        Digest::of("mission", self)
    }

    /// The same terms, asking `expect` of one candidate.
    #[must_use]
    pub fn asking(&self, expect: Expectation) -> Self {
        Self { rule: Rule { expect, shares: 1, ..self.rule }, ..self.clone() }
    }

    /// What a verifier or a custodian approves: the mission under this `name`, with its `beta`, and
    /// with what `candidates` are given. The name is in it because attempts are counted by name.
    pub fn approval(
        &self,
        name: &Name,
        beta: Option<Digest>,
        candidates: &Access,
    ) -> Result<Digest, canonical::Error> {
        v2::Mission::from(self.clone()).approval(name, beta, candidates)
    }

    /// Whether the workloads are a private corpus. They can be drawn again, so no figure may tell
    /// them apart.
    pub fn is_private(&self) -> bool {
        v2::Mission::from(self.clone()).is_private()
    }

    /// Whether an output scores 1 for being equal to its label, and otherwise 0.
    pub fn is_scored_by_labels(&self) -> bool {
        v2::Mission::from(self.clone()).is_scored_by_labels()
    }

    /// The mission's tools, each with its name: `checker` or `generator`.
    pub fn tools(&self) -> impl Iterator<Item = (&'static str, &Program)> {
        let checker = if let Check::Program(program) = &self.check { Some(program) } else { None };
        self.workloads.tools_with(checker)
    }

    /// Whether this is the built-in mission, `streaming-metrics-v1`.
    pub fn is_built_in(&self) -> bool {
        v2::Mission::from(self.clone()).is_built_in()
    }

    /// Refuses terms that are out of bounds.
    pub fn validate(&self) -> Result<(), InvalidTerms> {
        v2::Mission::from(self.clone()).validate()
    }
}

impl Program {
    /// Every program of an examination, to be changed: the systems, the checker and the generator.
    pub fn all_mut<'a>(
        systems: &'a mut PerSystem<Release>,
        mission: &'a mut Mission,
    ) -> impl Iterator<Item = &'a mut Self> {
        let checker =
            if let Check::Program(program) = &mut mission.check { Some(program) } else { None };
        systems.programs_mut().chain(checker).chain(mission.workloads.generator_mut())
    }
}

impl Freeze {
    /// H(`freeze`, freeze).
    pub fn digest(&self) -> Result<Digest, canonical::Error> {
        Digest::of("freeze", self)
    }

    /// Refuses terms that are out of bounds, and systems that do not belong to the mission.
    pub fn validate(&self) -> Result<(), InvalidTerms> {
        v2::Freeze::from(self.clone()).validate()
    }

    /// Every program in the freeze: the systems, the checker and the generator.
    pub fn programs(&self) -> impl Iterator<Item = &Program> {
        let systems = self.systems.iter().filter_map(|(_, release)| release.program());
        systems.chain(self.mission.tools().map(|(_, program)| program))
    }

    /// Every program in the freeze, to be changed.
    pub fn programs_mut(&mut self) -> impl Iterator<Item = &mut Program> {
        Program::all_mut(&mut self.systems, &mut self.mission)
    }

    /// The digest of every snapshot and public case in the freeze.
    pub fn blobs(&self) -> impl Iterator<Item = Digest> {
        v2::Freeze::from(self.clone()).blobs().collect::<Vec<_>>().into_iter()
    }

    /// Each program that has the network or a variable, by the part that it plays.
    pub fn openings(&self) -> BTreeMap<String, Access> {
        v2::Freeze::from(self.clone()).openings()
    }

    /// The custodian's share of the freeze. Systems are in it by digest only, because a command
    /// line can hold a whole candidate.
    pub fn draw_terms(&self) -> Result<DrawTerms, canonical::Error> {
        v2::with_same_bytes(&v2::Freeze::from(self.clone()).draw_terms()?)
    }
}

impl DrawTerms {
    /// H(`draw-terms`, terms).
    pub fn digest(&self) -> Result<Digest, canonical::Error> {
        Digest::of("draw-terms", self)
    }

    /// The approval that these terms need.
    pub fn approval(&self) -> Result<Approval, canonical::Error> {
        v2::DrawTerms::from(self.clone()).approval()
    }

    /// The digest of what all members of a group must have in common.
    pub fn common(&self) -> Result<Digest, canonical::Error> {
        v2::DrawTerms::from(self.clone()).common()
    }

    /// Refuses a mission that is out of bounds, and a share of an attempt that is too large.
    pub fn validate(&self) -> Result<(), InvalidTerms> {
        v2::DrawTerms::from(self.clone()).validate()
    }

    /// Checks that the custodian committed to these terms.
    pub fn accept_commitment(
        &self,
        commitment: Signed<Commitment>,
    ) -> Result<Verified<Commitment>, Mismatch> {
        v2::DrawTerms::from(self.clone()).accept_commitment(commitment.clone().convert())?;
        Ok(commitment.verify(&self.parties.trust())?)
    }

    /// Checks that the operator answered `commitment`.
    pub fn accept_nonce(
        &self,
        commitment: &Verified<Commitment>,
        nonce: Signed<Nonce>,
    ) -> Result<Verified<Nonce>, Mismatch> {
        v2::DrawTerms::from(self.clone()).accept_nonce(&commitment.clone().convert(), nonce)
    }
}

impl Receipt {
    /// The proofs that follow from this receipt: Current's and the candidate's, where there is
    /// something to say. Its own `proofs` are not looked at.
    pub fn implied_proofs(
        &self,
        freeze: &Freeze,
    ) -> Result<Vec<Decision<Proof>>, canonical::Error> {
        v2::Receipt::from(self.clone()).implied_proofs(&converted(freeze))
    }

    /// Whether the proofs count as independent, which takes the operator's attestation, separate
    /// custody and a disclosure.
    pub fn provenance(&self, freeze: &Freeze) -> Provenance {
        v2::Receipt::from(self.clone()).provenance(&converted(freeze))
    }
}

/// A finished examination of format 1, whose signatures, bindings and verdict were all checked.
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
        let checked = v2::Examination::verify(converted(&freeze), receipt.clone().convert())?;
        let trust = freeze.parties.trust();
        let receipt = receipt.verify(&trust)?;
        let commitment = receipt.commitment.clone().verify(&trust)?;
        let closing = receipt.closing.clone().verify(&trust)?;
        Ok(Self { freeze, releases: checked.releases().clone(), receipt, commitment, closing })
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
