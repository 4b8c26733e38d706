//! `form`: a candidate for a user's mission is formed, and then examined once.

mod method;
mod opening;

use std::collections::BTreeSet;
use std::time::Duration;

use serde_json::{Value, json};
use successor_authority::formation::edits::{EditFormation, FrozenInputs, Terms};
use successor_authority::formation::plan::Slot;
use successor_authority::request::{ExaminationRequest, Request};
use successor_authority::result::study::{self, Formed, Study};
use successor_authority::result::{VerifiedResult, single};
use successor_protocol::program::Release;
use successor_protocol::{Digest, Timestamp, canonical, limits};

use super::editing::why_no_candidate;
use super::model::Provider;
use super::slots::{self, Finished};
use super::workflow::{Tools, Workflow};
use super::{DescribeFailure, Error};
use crate::authority::{
    Checked, CheckedTransaction, Evidence, InstitutionReader, MemoryAdmission, MemoryRuling, Use,
};
use crate::examination::{RequestRunner, mission};
use crate::jobs::Family;
use crate::journal::EditFormationRow;

/// A request to form, whose jobs are sealed.
struct MissionFormation<'a> {
    flow: Workflow<'a>,
    request: &'a ExaminationRequest,
    terms: &'a Terms,
    inputs: FrozenInputs,
    provider: Option<Provider>,
    describe: DescribeFailure,
    finished: Finished<EditFormation>,
}

/// Takes a request to its result, whether it is new or was cut short.
pub(super) fn form(
    runner: &RequestRunner<'_>,
    request: &ExaminationRequest,
    terms: &Terms,
    hash: Digest,
    describe: DescribeFailure,
) -> Result<VerifiedResult, Error> {
    let forming = MissionFormation::open(runner, request, terms, hash, describe)?;
    // The journalled environment is passed, and not this process's, so that a later build can
    // resume the request. Each examination freezes its own environment anyway.
    forming.flow.run(forming.flow.opening.environment, &forming)?;
    let Formed { formation, examination } = slots::examined(&forming, Slot::First)?;
    let trials = Slot::renewal(terms.trials).map(|slot| slots::examined(&forming, slot));
    let study = Study { first: formation, trials: trials.collect::<Result<_, _>>()? };
    let request = Request::Examination(Box::new(request.clone()));
    let examination = examination.ok_or(Error::NothingFormed)?;
    Ok(single::seal(&request, examination, Some(study), runner.home.key())?)
}

impl Tools for MissionFormation<'_> {
    fn work(&self, family: Family) -> Result<Value, Error> {
        Ok(match family {
            Family::Constitution => {
                let formation = self.blank(Slot::First);
                json!({"inputs": self.session(None).try_current(&formation)?})
            }
            Family::Evidence => json!({"development": self.gather()?}),
            Family::Formation => json!({"candidate": self.form_first()?}),
            Family::Challenge => json!({"cases": self.challenge()?}),
            Family::Verification => json!({"receipts": self.receipts([Slot::First])?}),
            Family::Admission => json!({"memory": self.record()?}),
            Family::Renewal => {
                json!({"receipts": self.receipts(Slot::renewal(self.terms.trials))?})
            }
        })
    }

    fn candidate(&self, reader: &InstitutionReader<'_>) -> Checked<Option<Release>> {
        let key = Slot::First.key(self.request.request_id);
        Ok(self.best_of(&reader.state.require::<EditFormationRow>(key.as_str())?.formation)?)
    }
}

impl MissionFormation<'_> {
    fn best_of(&self, formation: &EditFormation) -> Result<Option<Release>, canonical::Error> {
        formation.candidate(
            self.terms,
            &self.inputs.systems.current,
            &self.request.source.file.candidate,
        )
    }

    /// The digest that fixes every formation's order, seed, allowance and terms beforehand.
    fn preregistration(&self) -> Result<Digest, canonical::Error> {
        let slots = [Slot::First].into_iter().chain(Slot::renewal(self.terms.trials));
        let slots: Vec<_> = slots.map(|slot| (slot.to_string(), self.blank(slot).seed)).collect();
        Digest::of("preregistration", &(self.flow.request_hash, &self.inputs.mission, slots))
    }

    fn gather(&self) -> Result<Digest, Error> {
        let development = self.preregistration()?;
        self.flow.commit(|transaction| {
            let about = "Development workloads, and the plan of the formations and trials";
            let evidence = self.evidence(transaction, development, about);
            self.flow.control(transaction, self.flow.names.name("development"), evidence)?;
            self.flow.nominate(transaction, &self.inputs.systems.current).map(|_| development)
        })
    }

    fn form_first(&self) -> Result<Digest, Error> {
        let formation = slots::formation(self, Slot::First)?;
        let Some(candidate) = self.best_of(&formation)? else {
            return Err(why_no_candidate(&formation.rounds, &self.flow.runner.home.blobs()));
        };
        self.flow.commit(|transaction| self.flow.nominate(transaction, &candidate))
    }

    fn challenge(&self) -> Result<usize, Error> {
        let formation = slots::formation(self, Slot::First)?;
        let winner = self.best_of(&formation)?;
        self.session(None).challenge(&formation, &winner.ok_or(Error::NothingFormed)?)
    }

    fn receipts(
        &self,
        slots: impl IntoIterator<Item = Slot>,
    ) -> Result<Vec<Option<Digest>>, Error> {
        let receipt = |slot| {
            Ok(slots::examined(self, slot)?
                .examination
                .map(|examination| examination.receipt().digest()))
        };
        slots.into_iter().map(receipt).collect()
    }

    /// Records the proofs, whatever they found, and admits the rounds as memory.
    fn record(&self) -> Result<Digest, Error> {
        let Formed { formation, examination } = slots::examined(self, Slot::First)?;
        let examination = examination.ok_or(Error::NothingFormed)?;
        let knowledge = study::knowledge(self.request.request_id, &formation)?;
        let (memory, development) = (Digest::of("memory", &knowledge)?, self.preregistration()?);
        self.flow.commit(|transaction| {
            mission::record(transaction, &self.flow.principals, &examination)?;
            // The evidence has the memory's own digest, so that `revoke` accepts that digest.
            let about = "The rounds of a formation, on development workloads";
            let mut rounds = self.evidence(transaction, memory, about);
            rounds.parents.insert(development);
            if let Some(earlier) = &formation.memory {
                transaction
                    .reader(&self.flow.institution)?
                    .derive_from_memory(earlier, &mut rounds)?;
            }
            let admission = MemoryAdmission {
                knowledge,
                ruling: MemoryRuling::Admit,
                mission: self.inputs.mission.digest()?,
                uses: [Use::Formation].into(),
                evidence: [memory].into(),
                valid_until: rounds.valid_until,
            };
            self.flow.control(transaction, self.flow.names.name("rounds"), rounds)?;
            self.flow
                .control(transaction, self.flow.names.name("memory"), admission)
                .map(|()| memory)
        })
    }

    /// Evidence that formation may use.
    fn evidence(
        &self,
        transaction: &CheckedTransaction<'_, '_>,
        digest: Digest,
        description: &str,
    ) -> Evidence {
        Evidence {
            digest,
            description: description.to_owned(),
            scope: self.flow.institution.clone(),
            uses: [Use::Formation].into(),
            restrictions: BTreeSet::new(),
            protected: false,
            parents: BTreeSet::new(),
            // A release is usable only while its memory is valid, so this evidence must outlast
            // every proof.
            valid_until: longest_validity_from(transaction.journal.now()),
        }
    }
}

fn longest_validity_from(now: Timestamp) -> Timestamp {
    now.after(Duration::from_millis(limits::VALIDITY_MS))
}
