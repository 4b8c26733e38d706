//! The tools of the seven jobs.

use std::collections::BTreeSet;

use serde_json::Value;
use successor_authority::formation::grammar::Formation;
use successor_authority::formation::plan::{Arm, CANDIDATES, EXAMINATIONS, Slot};
use successor_authority::result::rehearsal::{
    Challenged, Examined, Formed, Gathered, Output, Recorded, Renewed, SearchDecision, Situation,
};
use successor_protocol::builtin::Engine;
use successor_protocol::program::Release;
use successor_protocol::proof::{Claim, ComparatorFamily};
use successor_protocol::{Digest, Name, canonical};
use successor_runner::builtin::{aggregate, bound_cases, small_cases};

use super::Rehearsal;
use crate::authority::{
    Checked, CheckedTransaction, Evidence, Impairment, InstitutionReader, MemoryAdmission,
    MemoryRuling, Qualification, Use,
};
use crate::formation::workflow::Tools;
use crate::formation::{Error, slots};
use crate::jobs::Family;

const RIGHTS: &str = "Synthetic events only, with no personal data";

impl Tools for Rehearsal<'_> {
    fn work(&self, family: Family) -> Result<Value, Error> {
        Ok(match family {
            Family::Constitution => canonical::to_value(&self.underwrite()?),
            Family::Evidence => canonical::to_value(&self.gather()?),
            Family::Formation => canonical::to_value(&self.form_first()?),
            Family::Challenge => canonical::to_value(&self.challenge()?),
            Family::Verification => {
                canonical::to_value(&Examined::from(&self.first()?.examination))
            }
            Family::Admission => canonical::to_value(&self.record()?),
            Family::Renewal => canonical::to_value(&self.renew()?),
        }?)
    }

    fn candidate(&self, reader: &InstitutionReader<'_>) -> Checked<Option<Release>> {
        Ok(Formation::accepted(reader)?.candidate()?)
    }
}

impl Rehearsal<'_> {
    fn underwrite(&self) -> Result<SearchDecision, Error> {
        let budget = self.flow.read(|reader| Ok(reader.institution.budget.clone()))?;
        let current = aggregate(Engine::Current);
        let situation = Situation {
            incumbent_passes_its_cases: small_cases()
                .iter()
                .all(|case| case.failure(current).is_none()),
            candidates: budget.left(&Name::fixed(CANDIDATES)),
            examinations: budget.left(&Name::fixed(EXAMINATIONS)),
        };
        Ok(situation.underwrite())
    }

    fn gather(&self) -> Result<Gathered, Error> {
        let SearchDecision { decision, .. } = self.flow.read(SearchDecision::accepted)?;
        if !decision.takes_a_search() {
            return Err(Error::NotUnderwritten(decision));
        }
        let development = self.request.preregistration([Slot::First])?;
        let renewal = self.request.preregistration(self.request.renewal())?;
        self.flow.commit(|transaction| {
            let workloads = "Development workloads, made from the request's seed";
            self.flow.control(
                transaction,
                Name::fixed("development"),
                self.evidence(development, workloads),
            )?;
            let trials = "The renewal trials: their order, seeds, allowances and terms";
            self.flow.control(
                transaction,
                Name::fixed("renewal-plan"),
                self.evidence(renewal, trials),
            )?;
            let comparators = [
                (
                    ComparatorFamily::Incumbent,
                    self.flow.nominate(transaction, &Engine::Current.into())?,
                ),
                (ComparatorFamily::Simple, self.flow.nominate(transaction, &Engine::Beta.into())?),
            ];
            let unavailable_comparators = [Name::fixed("frontier")].into();
            Ok(Gathered {
                development,
                renewal,
                comparators: comparators.into(),
                unavailable_comparators,
            })
        })
    }

    fn form_first(&self) -> Result<Formation, Error> {
        let formation = slots::formation(self, Slot::First)?;
        let candidate = formation.candidate()?.ok_or(Error::NothingFormed)?;
        self.flow
            .commit(|transaction| self.flow.nominate(transaction, &candidate))
            .map(|_| formation)
    }

    fn challenge(&self) -> Result<Challenged, Error> {
        let program = self.flow.read(Formation::accepted)?.best().ok_or(Error::NothingFormed)?;
        let candidate = aggregate(Engine::Grammar(program));
        let cases: Vec<_> = small_cases().into_iter().chain(bound_cases()).collect();
        let failed = cases.iter().filter(|case| case.failure(candidate).is_some());
        Ok(Challenged {
            cases: cases.len(),
            failed: failed.map(|case| case.name.to_owned()).collect(),
        })
    }

    /// Records the proofs, whatever they found, and admits the development measurements as memory.
    fn record(&self) -> Result<Recorded, Error> {
        let Formed { formation, examination } = self.first()?;
        let (receipt, release) = (examination.receipt(), examination.releases().candidate);
        self.flow.commit(|transaction| {
            let final_workloads = Evidence {
                uses: [Use::Proof].into(),
                protected: true,
                ..self.evidence(receipt.freeze, "The final examination")
            };
            self.flow.control(transaction, Name::fixed("examination"), final_workloads)?;
            receipt.proofs.iter().try_for_each(|proof| transaction.decide(proof.clone().into()))?;
            let Challenged { failed, .. } =
                Challenged::accepted(&transaction.reader(&self.flow.institution)?)?;
            if !failed.is_empty() {
                let claims = [Claim::Correctness, Claim::Advantage].into();
                let reason = format!("It failed public cases: {}", failed.join(", "));
                self.flow.control(
                    transaction,
                    Name::fixed("impairment"),
                    Impairment { release, claims, reason },
                )?;
            }
            let memory = self.admit_memory(transaction, &formation)?;
            let lacks = transaction.reader(&self.flow.institution)?.lacks(&release)?;
            Ok(Recorded { qualification: Qualification::of(&lacks), lacks, memory })
        })
    }

    fn admit_memory(
        &self,
        transaction: &mut CheckedTransaction<'_, '_>,
        formation: &Formation,
    ) -> Checked<Digest> {
        let measurements = Evidence {
            parents: [self.request.preregistration([Slot::First])?].into(),
            ..self.evidence(formation.digest()?, "The first generation's development measurements")
        };
        let admission = MemoryAdmission {
            knowledge: canonical::to_value(&formation.memory())?,
            ruling: MemoryRuling::Admit,
            mission: self.request.terms(Slot::First).digest()?,
            uses: [Use::Formation].into(),
            evidence: [measurements.digest].into(),
            valid_until: self.flow.opening.valid_until,
        };
        let memory = admission.memory()?;
        self.flow.control(transaction, Name::fixed("measurements"), measurements)?;
        self.flow.control(transaction, Name::fixed("memory"), admission).map(|()| memory)
    }

    /// Runs the trials and nominates the descendant. The descendant is always the candidate of the
    /// last trial's arm with memory, so that no result influences the choice.
    fn renew(&self) -> Result<Renewed, Error> {
        let slots = self.every_slot()?;
        let examinations =
            self.request.renewal().map(|slot| Examined::from(&slots[&slot].examination));
        let last = &slots[&Slot::Renewal(*self.request.trials().end(), Arm::Memory)];
        let manifest = last.examination.freeze().systems.candidate.clone();
        let descendant =
            self.flow.commit(|transaction| self.flow.nominate(transaction, &manifest))?;
        Ok(Renewed { examinations: examinations.collect(), descendant })
    }

    /// Evidence that formation may use.
    fn evidence(&self, digest: Digest, description: &str) -> Evidence {
        Evidence {
            digest,
            description: description.to_owned(),
            scope: Name::fixed("streaming-metrics-v1"),
            uses: [Use::Formation].into(),
            restrictions: [RIGHTS.to_owned()].into(),
            protected: false,
            parents: BTreeSet::new(),
            valid_until: self.flow.opening.valid_until,
        }
    }
}
