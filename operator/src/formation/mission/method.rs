//! The slots of `form`, whose candidates come from edits to Current's files.

use serde_json::Value;
use successor_authority::formation::edits::EditFormation;
use successor_authority::formation::plan::{Arm, Slot};
use successor_authority::result::study;
use successor_protocol::freeze::Costs;
use successor_protocol::{Digest, Id, PerSystem};

use super::MissionFormation;
use crate::examination::{PinnedEvaluator, RequestRunner, Subject};
use crate::formation::Error;
use crate::formation::editing::EditSession;
use crate::formation::slots::{self, Examined, Finished, Method, SlotJournal};
use crate::formation::workflow::Workflow;
use crate::journal::{EditStep, Event};

impl Method for MissionFormation<'_> {
    type Formation = EditFormation;

    fn flow(&self) -> &Workflow<'_> {
        &self.flow
    }

    fn finished(&self) -> &Finished<EditFormation> {
        &self.finished
    }

    /// Each examination starts its own evaluator, so that no SSH session or cluster node is held
    /// while a supplier works.
    fn with_evaluator(&self, work: impl FnOnce(&mut PinnedEvaluator<'_>) -> Examined) -> Examined {
        work(&mut self.flow.runner.evaluator(self.request.verifier.as_ref())?)
    }

    fn frozen_event(slot: String, examination: Id) -> Event {
        Event::Edited { slot, step: EditStep::Frozen(examination) }
    }

    fn sources(&self, slot: Slot) -> Result<(Digest, Option<Digest>), Error> {
        Ok((self.preregistration()?, self.offered_memory(slot)?))
    }

    fn search(
        &self,
        slot: Slot,
        earlier: Option<EditFormation>,
        memory: Option<Value>,
    ) -> Result<EditFormation, Error> {
        let journal = SlotJournal { flow: &self.flow, slot };
        let formation = match earlier {
            Some(formation) => formation,
            None => {
                let blank =
                    EditFormation { memory: self.offered_memory(slot)?, ..self.blank(slot) };
                journal.record_edit(EditStep::Opened(Box::new(blank.clone())))?;
                blank
            }
        };
        let formation = self.session(memory).run(formation, &journal)?;
        self.flow.require_same_settings().map(|()| formation)
    }

    fn subject(&self, slot: Slot, formation: &EditFormation) -> Result<Option<Subject>, Error> {
        Ok(self.best_of(formation)?.map(|candidate| Subject {
            institution_id: self.flow.institution.clone(),
            tenure: self.inputs.tenure,
            group: None,
            spent: None,
            mission: self.inputs.mission.asking(study::question(slot)),
            systems: PerSystem { candidate, ..self.inputs.systems.clone() },
            costs: Costs { formation_ns: Some(formation.elapsed_ns()), switching_ns: None },
        }))
    }
}

impl MissionFormation<'_> {
    /// The slot's formation before its first round, with no memory.
    pub(super) fn blank(&self, slot: Slot) -> EditFormation {
        let trial = if let Slot::Renewal(trial, _) = slot { trial } else { 0 };
        let (seed, isolation) = (self.terms.seed_of(trial), self.inputs.isolation);
        EditFormation { seed, memory: None, isolation, rounds: Vec::new() }
    }

    /// The first formation is offered an earlier request's memory, and a trial's arm with memory
    /// is offered the first formation's.
    fn offered_memory(&self, slot: Slot) -> Result<Option<Digest>, Error> {
        Ok(match slot {
            Slot::First => self.inputs.memory,
            Slot::Renewal(_, Arm::Memory) => {
                let first = slots::formation(self, Slot::First)?;
                Some(study::memory(self.request.request_id, &first)?)
            }
            Slot::Renewal(_, Arm::Control) => None,
        })
    }

    pub(super) fn session(&self, memory: Option<Value>) -> EditSession<'_> {
        let RequestRunner { home, interrupt, watcher } = *self.flow.runner;
        let (terms, inputs, goal) = (self.terms, &self.inputs, &self.request.source.file.goal);
        let (provider, describe) = (self.provider.as_ref(), self.describe);
        EditSession { terms, inputs, goal, memory, provider, describe, home, interrupt, watcher }
    }
}
