//! Forms and examines one candidate, and repeats nothing that the journal holds.

use serde_json::Value;
use successor_protocol::examination::Examination;
use successor_protocol::freeze::{Costs, Freeze};
use successor_protocol::program::Release;
use successor_protocol::{Digest, Id, PerSystem};
use successor_store::Home;
use successor_store::journal::State;

use super::Forming;
use super::study::{self, Formed};
use crate::authority::Use;
use crate::error::Error;
use crate::formation::rework::{Keeper, Rework, Reworker, Round, Told};
use crate::journal::{Event, Operations, ReworkStep, Reworking, Sitting};
use crate::lifecycle::workflow::{Arm, Slot, Workflow};
use crate::lifecycle::{Conductor, Examiner, Subject};

struct JournalKeeper<'a> {
    flow: &'a Workflow<'a>,
    slot: String,
}

impl JournalKeeper<'_> {
    fn event(&self, step: ReworkStep) -> Event {
        Event::Rework { slot: self.slot.clone(), step }
    }

    fn row(&self) -> Result<Option<Reworking>, Error> {
        self.flow.read(|books| Ok(books.state.get(self.slot.as_str())?))
    }
}

impl Keeper for JournalKeeper<'_> {
    fn begin(&self) -> Result<(), Error> {
        self.flow.require_same_settings()?;
        self.flow.conductor.append([self.event(ReworkStep::Began)])
    }

    fn end(&self, round: &Round) -> Result<(), Error> {
        self.flow.conductor.append([self.event(ReworkStep::Ended(Box::new(round.clone())))])
    }
}

/// A request's first formation. None if it forms nothing.
pub(crate) fn first(
    state: &State<'_>,
    request: Id,
) -> Result<Option<Reworking>, successor_store::Error> {
    state.get(Slot::First.key(request).as_str())
}

/// The rounds of that, with their text.
pub(crate) fn rounds_so_far(home: &Home, request: Id) -> Result<Option<Vec<Told>>, Error> {
    let row = home.journal::<Operations>().read(|state| first(state, request))?;
    Ok(row.map(|row| Told::all(&row.rework.rounds, usize::MAX, &home.blobs())))
}

impl Forming<'_> {
    pub(super) fn slot(&self, slot: Slot) -> Result<Formed, Error> {
        if let Some(formed) = self.formed.borrow().get(&slot) {
            return Ok(formed.clone());
        }
        let rework = self.rework(slot)?;
        let examination = self.best_of(&rework)?.map(|it| self.examine(slot, &rework, it));
        let formed = Formed { examination: examination.transpose()?, rework };
        self.formed.borrow_mut().insert(slot, formed.clone());
        Ok(formed)
    }

    fn keeper(&self, slot: Slot) -> JournalKeeper<'_> {
        JournalKeeper { flow: &self.flow, slot: slot.key(self.request.request_id) }
    }

    /// Before its first round. `learnt` is the first formation's memory.
    pub(super) fn blank(&self, slot: Slot, learnt: Option<Digest>) -> Rework {
        let (trial, memory) = match slot {
            Slot::First => (0, self.ground.memory),
            Slot::Renewal(trial, arm) => (trial, learnt.filter(|_| arm == Arm::Memory)),
        };
        let (seed, isolation) = (self.terms.seed_of(trial), self.ground.isolation);
        Rework { seed, memory, isolation, rounds: Vec::new() }
    }

    pub(super) fn reworker(&self, memory: Option<Value>) -> Reworker<'_> {
        let Conductor { home, interrupt, watcher } = *self.flow.conductor;
        let (terms, ground, goal) = (self.terms, &self.ground, &self.request.source.file.goal);
        let provider = self.provider.as_ref();
        Reworker { terms, ground, goal, memory, provider, home, interrupt, watcher }
    }

    /// The slot's rounds, played to their end.
    pub(super) fn rework(&self, slot: Slot) -> Result<Rework, Error> {
        let keeper = self.keeper(slot);
        let rework = match keeper.row()? {
            Some(Reworking { rework, examination: Some(_) }) => return Ok(rework),
            Some(Reworking { rework, .. }) => rework,
            None => {
                let first = (slot != Slot::First).then(|| self.rework(Slot::First)).transpose()?;
                let learnt = first.map(|it| study::memory(self.request.request_id, &it));
                let blank = self.blank(slot, learnt.transpose()?);
                let opened = keeper.event(ReworkStep::Opened(Box::new(blank.clone())));
                self.flow.conductor.append([opened]).map(|()| blank)?
            }
        };
        let registered = self.preregistration()?;
        let memory = self.flow.read(|books| {
            books.evidence_for(&[registered].into(), Use::Formation)?;
            rework.memory.map(|it| books.memory_for(&it, Use::Formation)).transpose()
        })?;
        let rework = self.reworker(memory).run(rework, &keeper)?;
        self.flow.require_same_settings().map(|()| rework)
    }

    fn examine(
        &self,
        slot: Slot,
        rework: &Rework,
        candidate: Release,
    ) -> Result<Examination, Error> {
        let (keeper, request, ground) = (self.keeper(slot), self.request, &self.ground);
        let frozen = |id| self.flow.read(|books| Ok(books.state.require::<Sitting>(&id)?.freeze));
        let earlier: Option<Freeze> =
            keeper.row()?.and_then(|row| row.examination).map(frozen).transpose()?;
        let subject = Subject {
            institution_id: self.flow.institution.clone(),
            tenure: ground.tenure,
            group: None,
            spent: None,
            mission: ground.mission.asking(study::question(slot)),
            systems: PerSystem { candidate, ..ground.systems.clone() },
            costs: Costs { formation_ns: Some(rework.elapsed_ns()), switching_ns: None },
        };
        let freeze = |examiner: &Examiner<'_>| {
            examiner.freeze(subject, request.request_id, self.hash, request.isolation)
        };
        // Started only now, so that no verifier's session or node is held through the rounds.
        let mut examiner = self.flow.conductor.examiner(request.verifier.as_ref())?;
        self.flow.examine(&mut examiner, earlier, freeze, |id| keeper.event(ReworkStep::Frozen(id)))
    }
}
