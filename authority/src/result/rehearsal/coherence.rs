//! Everything that must hold between the parts of a rehearsal. It is checked before a result is
//! signed, and again by whoever verifies it.

use std::collections::BTreeMap;

use successor_protocol::Digest;

use super::evidence::Lifecycle;
use super::outputs::{Challenged, Examined, Gathered, Output, Recorded, Renewed};
use super::plan::{Ancestry, designation};
use super::search_decision::{Choice, SearchDecision};
use super::{Formed, proof_of_current};
use crate::formation::grammar::Formation;
use crate::formation::plan::{Arm, Slot};
use crate::institution::{Command, Fact, InstitutionReader, Lack, ReleaseRow};
use crate::request::RehearsalRequest;
use crate::result::{InvalidResult, require};

/// The parts of a rehearsal, before they are checked against one another.
pub(super) struct UncheckedRehearsal<'a> {
    pub request: &'a RehearsalRequest,
    pub slots: &'a BTreeMap<Slot, Formed>,
    pub lifecycle: &'a Lifecycle,
}

/// What a replay of the history gives.
pub struct Outcome {
    pub underwriting: Choice,
    pub challenge: Challenged,
    pub lacks: Vec<Lack>,
    pub descendant: Digest,
}

impl UncheckedRehearsal<'_> {
    pub(in crate::result) fn check(&self) -> Result<Outcome, InvalidResult> {
        let has_every_slot = self.slots.len() == 1 + self.request.renewal().count()
            && self
                .request
                .renewal()
                .chain([Slot::First])
                .all(|slot| self.slots.contains_key(&slot));
        require(has_every_slot, "its trials are not the ones that its request asks for")?;
        self.slots.iter().try_for_each(|(slot, formed)| self.check_slot(*slot, formed))?;
        self.check_decisions()?;
        let (operator, id) =
            (self.first().examination.freeze().parties.operator, self.request.institution());
        self.lifecycle.exported.replay(operator, &id, |reader| Ok(self.check_state(reader)))?
    }

    fn first(&self) -> &Formed {
        &self.slots[&Slot::First]
    }

    fn ancestry(&self) -> Result<Ancestry, InvalidResult> {
        let Formed { formation, examination } = self.first();
        let memory = Digest::of("memory", &formation.memory())?;
        Ok(Ancestry { parent: examination.releases().candidate, memory })
    }

    fn check_slot(
        &self,
        slot: Slot,
        Formed { formation, examination }: &Formed,
    ) -> Result<(), InvalidResult> {
        let (request, freeze) = (self.request, examination.freeze());
        let first = self.first().examination.freeze();
        require(
            (freeze.request_id, &freeze.institution_id)
                == (request.request_id, &request.institution())
                && freeze.mission == request.terms(slot),
            "a freeze is for another request",
        )?;
        require(
            (freeze.parties, &freeze.environment) == (first.parties, &first.environment),
            "its examinations have different parties or environments",
        )?;
        let ancestry = (slot != Slot::First).then(|| self.ancestry()).transpose()?;
        require(
            formation.search_terms == request.search_terms(slot, ancestry)? && formation.is_sound(),
            "a formation did not keep to its plan",
        )?;
        require(
            formation.candidate()?.as_ref() == Some(&freeze.systems.candidate),
            "a candidate is not the best of its formation",
        )
    }

    /// The history must hold the planned terms, and the proofs whatever they found.
    fn check_decisions(&self) -> Result<(), InvalidResult> {
        let decisions =
            self.lifecycle.exported.history.iter().filter_map(|entry| match &entry.fact {
                Fact::Decided(command) => Some(command),
                _ => None,
            });
        let (constitution, graph) = (self.request.constitution()?, self.request.graph()?);
        let is_as_planned = decisions.clone().all(|command| match command {
            Command::Constitution(signed) => signed.unverified().terms == constitution,
            Command::Designation(signed) => signed.unverified().terms == designation(),
            Command::Seal(signed) => signed.unverified().terms.graph == graph,
            _ => true,
        });
        require(is_as_planned, "its constitution, policy or jobs are not those of a rehearsal")?;
        let mut proofs =
            self.first().examination.receipt().proofs.iter().cloned().map(Command::from);
        let has_proofs = proofs.all(|proof| decisions.clone().any(|command| *command == proof));
        require(has_proofs, "its history leaves out a proof")
    }

    fn check_state(&self, reader: &InstitutionReader<'_>) -> Result<Outcome, InvalidResult> {
        let (request, Formed { formation, examination }) = (self.request, self.first());
        let last = &self.slots[&Slot::Renewal(*request.trials().end(), Arm::Memory)];
        let descendant = last.examination.releases().candidate;
        let examinations =
            request.renewal().map(|slot| Examined::from(&self.slots[&slot].examination));
        require(
            Gathered::accepted(reader)?.renewal == request.preregistration(request.renewal())?
                && Formation::accepted(reader)? == *formation
                && Examined::accepted(reader)? == examination.into()
                && Recorded::accepted(reader)?.memory == self.ancestry()?.memory
                && Renewed::accepted(reader)?
                    == Renewed { examinations: examinations.collect(), descendant },
            "its study is not the work that its jobs had accepted",
        )?;
        let ReleaseRow { proofs, grants, .. } = reader.find(descendant)?;
        require(proofs.is_empty() && grants.is_empty(), "its descendant has a proof or a grant")?;
        let has_exercised = match &self.lifecycle.exercise {
            Some(exercise) => exercise.is_shown_by(reader)?,
            None => proof_of_current(examination).is_none(),
        };
        require(has_exercised, "its history does not show the permission exercise")?;
        Ok(Outcome {
            underwriting: SearchDecision::accepted(reader)?.decision,
            challenge: Challenged::accepted(reader)?,
            lacks: reader.lacks(&examination.releases().candidate)?,
            descendant,
        })
    }
}
