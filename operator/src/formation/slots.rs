//! Forms and examines the candidate of one slot, and repeats nothing that the journal holds.
//!
//! A slot is the place of one formation in a request: the first, or one arm of a trial.

use std::cell::RefCell;
use std::collections::BTreeMap;

use serde_json::Value;
use successor_authority::formation::Formed;
use successor_authority::formation::plan::Slot;
use successor_protocol::v2::Examination;
use successor_protocol::{Digest, Id};
use successor_store::journal::Row;

use super::Error;
use super::workflow::Workflow;
use crate::authority::Use;
use crate::examination::{self, PinnedEvaluator, Subject};
use crate::journal::{EditStep, Event, ExaminationRow, FormationRow, GrammarStep};

/// The slots that this process has finished or fetched.
pub(super) type Finished<F> = RefCell<BTreeMap<Slot, Formed<F>>>;

pub(super) type Examined = Result<Examination, examination::Error>;

/// One way to form candidates: by editing a user's files, or from the built-in grammar.
pub(super) trait Method {
    /// The record of one formation.
    type Formation: Clone;

    fn flow(&self) -> &Workflow<'_>;

    fn finished(&self) -> &Finished<Self::Formation>;

    /// Lets `work` use the evaluator that examines this request's candidates.
    fn with_evaluator(&self, work: impl FnOnce(&mut PinnedEvaluator<'_>) -> Examined) -> Examined;

    /// The event that ties a new examination to the slot with this `key`.
    fn frozen_event(key: String, examination: Id) -> Event;

    /// The evidence that registered `slot` beforehand, and the memory that it is offered.
    fn sources(&self, slot: Slot) -> Result<(Digest, Option<Digest>), Error>;

    /// Runs a formation to its end, going on from `earlier` if it was begun before. `memory` is
    /// the knowledge that it is offered.
    fn search(
        &self,
        slot: Slot,
        earlier: Option<Self::Formation>,
        memory: Option<Value>,
    ) -> Result<Self::Formation, Error>;

    /// The best program of `formation` with its comparators. None if it found none.
    fn subject(&self, slot: Slot, formation: &Self::Formation) -> Result<Option<Subject>, Error>;
}

fn row<M: Method>(method: &M, slot: Slot) -> Result<Option<FormationRow<M::Formation>>, Error>
where
    FormationRow<M::Formation>: Row<Key = str>,
{
    let key = slot.key(method.flow().request_id);
    method.flow().read(|reader| Ok(reader.state.get(key.as_str())?))
}

/// The slot's formation, run to its end.
pub(super) fn formation<M: Method>(method: &M, slot: Slot) -> Result<M::Formation, Error>
where
    FormationRow<M::Formation>: Row<Key = str>,
{
    let earlier = match row(method, slot)? {
        Some(FormationRow { formation, examination: Some(_) }) => return Ok(formation),
        row => row.map(|row| row.formation),
    };
    let (registration, memory) = method.sources(slot)?;
    let knowledge = method.flow().read(|reader| {
        reader.evidence_for(&[registration].into(), Use::Formation)?;
        memory.map(|memory| reader.memory_for(&memory, Use::Formation)).transpose()
    })?;
    method.search(slot, earlier, knowledge)
}

/// The slot's formation, with the examination of its best program.
pub(super) fn examined<M: Method>(method: &M, slot: Slot) -> Result<Formed<M::Formation>, Error>
where
    FormationRow<M::Formation>: Row<Key = str>,
{
    if let Some(formed) = method.finished().borrow().get(&slot) {
        return Ok(formed.clone());
    }
    let (flow, formation) = (method.flow(), formation(method, slot)?);
    let stored = |id| flow.read(|reader| Ok(reader.state.require::<ExaminationRow>(&id)?.freeze));
    let earlier = row(method, slot)?.and_then(|row| row.examination).map(stored).transpose()?;
    let examine = |subject| {
        let freeze = |evaluator: &PinnedEvaluator<'_>| {
            evaluator.freeze(subject, flow.request_id, flow.request_hash, flow.isolation)
        };
        let tie_to_slot = |id| Some(M::frozen_event(slot.key(flow.request_id), id));
        method.with_evaluator(|evaluator| {
            evaluator.recover_or_examine(earlier.as_ref(), freeze, tie_to_slot)
        })
    };
    let examination = method.subject(slot, &formation)?.map(examine).transpose()?;
    let formed = Formed { formation, examination };
    method.finished().borrow_mut().insert(slot, formed.clone());
    Ok(formed)
}

/// Journals the steps of one slot's formation, so that a resumed formation repeats no step.
pub(super) struct SlotJournal<'a> {
    pub(super) flow: &'a Workflow<'a>,
    pub(super) slot: Slot,
}

impl SlotJournal<'_> {
    pub(super) fn record_search(&self, step: GrammarStep) -> Result<(), Error> {
        let slot = self.slot.key(self.flow.request_id);
        Ok(self.flow.runner.append([Event::Formation { slot, step }])?)
    }

    pub(super) fn record_edit(&self, step: EditStep) -> Result<(), Error> {
        let slot = self.slot.key(self.flow.request_id);
        Ok(self.flow.runner.append([Event::Edited { slot, step }])?)
    }
}
