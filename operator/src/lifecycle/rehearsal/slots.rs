//! Forms and examines one candidate, and repeats nothing that the journal holds.

use std::collections::BTreeMap;

use successor_protocol::envelope::request_hash;
use successor_protocol::examination::Examination;
use successor_protocol::freeze::{Costs, Freeze, Isolation};
use successor_protocol::{canonical, metrics};

use super::Rehearsal;
use super::outputs::{Output, Recorded};
use super::plan::Heritage;
use crate::authority::Use;
use crate::error::Error;
use crate::formation::grammar::{Attempt, Development, Formation, Keeper, Search};
use crate::formation::model::Consultation;
use crate::journal::{Event, FormationStep, Forming, Sitting};
use crate::lifecycle::workflow::{Slot, Workflow};
use crate::lifecycle::{Examiner, Subject};

/// A formation, and the examination of its best program.
#[derive(Clone)]
pub(crate) struct Formed {
    pub(crate) formation: Formation,
    pub(crate) examination: Examination,
}

struct JournalKeeper<'a> {
    flow: &'a Workflow<'a>,
    /// Only a model has settings that could change.
    has_model: bool,
    slot: String,
}

impl JournalKeeper<'_> {
    fn event(&self, step: FormationStep) -> Event {
        Event::Formation { slot: self.slot.clone(), step }
    }
}

impl Keeper for JournalKeeper<'_> {
    fn proceed(&self) -> Result<(), Error> {
        if self.has_model {
            self.flow.require_same_settings()
        } else {
            self.flow.conductor.require_unpaused()
        }
    }

    fn open(&self, formation: &Formation) -> Result<(), Error> {
        self.flow
            .conductor
            .append([self.event(FormationStep::Predicted(Box::new(formation.clone())))])
    }

    fn consulted(&self, consultation: &Consultation) -> Result<(), Error> {
        self.flow.conductor.append([self.event(FormationStep::Consulted(consultation.clone()))])?;
        self.flow.require_same_settings()
    }

    fn record(&self, attempt: &Attempt) -> Result<(), Error> {
        self.flow.conductor.append([self.event(FormationStep::Tried(*attempt))])
    }
}

impl Rehearsal<'_> {
    pub(super) fn first(&self) -> Result<Formed, Error> {
        self.slot(Slot::First, None)
    }

    pub(super) fn every_slot(&self) -> Result<BTreeMap<Slot, Formed>, Error> {
        let parent = self.first()?.examination.releases().candidate;
        let heritage = Heritage { parent, memory: self.flow.read(Recorded::accepted)?.memory };
        self.request.renewal().try_for_each(|slot| self.slot(slot, Some(heritage)).map(drop))?;
        Ok(self.formed.borrow().clone())
    }

    fn slot(&self, slot: Slot, heritage: Option<Heritage>) -> Result<Formed, Error> {
        if let Some(formed) = self.formed.borrow().get(&slot) {
            return Ok(formed.clone());
        }
        let (formation, earlier) = match self.frozen(slot)? {
            Some((formation, freeze)) => (formation, Some(freeze)),
            None if slot == Slot::First => (self.flow.read(Formation::accepted)?, None),
            None => (self.form(slot, heritage)?, None),
        };
        let formed = Formed { examination: self.examine(slot, &formation, earlier)?, formation };
        self.formed.borrow_mut().insert(slot, formed.clone());
        Ok(formed)
    }

    fn keeper(&self, slot: Slot) -> JournalKeeper<'_> {
        let (flow, has_model) = (&self.flow, self.provider.is_some());
        JournalKeeper { flow, has_model, slot: slot.key(self.request.request_id) }
    }

    /// The slot's formation and its latest freeze, if it has come so far.
    fn frozen(&self, slot: Slot) -> Result<Option<(Formation, Freeze)>, Error> {
        self.flow.read(|books| match books.state.get(self.keeper(slot).slot.as_str())? {
            Some(Forming { formation, examination: Some(id) }) => {
                Ok(Some((formation, books.state.require::<Sitting>(&id)?.freeze)))
            }
            _ => Ok(None),
        })
    }

    pub(super) fn form(&self, slot: Slot, heritage: Option<Heritage>) -> Result<Formation, Error> {
        let (keeper, commission) = (self.keeper(slot), self.request.commission(slot, heritage)?);
        let registered = match slot {
            Slot::First => self.request.preregistration([slot])?,
            Slot::Renewal(..) => self.request.preregistration(self.request.renewal())?,
        };
        let (earlier, memory) = self.flow.read(|books| {
            books.evidence_for(&[registered].into(), Use::Formation)?;
            let memory = commission.memory.map(|it| books.memory_for(&it, Use::Formation));
            let earlier = books.state.get::<Forming>(keeper.slot.as_str())?;
            Ok((earlier.map(|it| it.formation), memory.transpose()?))
        })?;
        let development = Development::new(&commission.seed, self.request.max_events.get())?;
        let search = Search {
            commission,
            memory: memory.as_ref().map(canonical::from_value).transpose()?,
            workloads: &development.read()?,
            provider: self.provider.as_ref(),
            interrupt: self.flow.conductor.interrupt,
        };
        search.run(earlier, &keeper)
    }

    fn examine(
        &self,
        slot: Slot,
        formation: &Formation,
        earlier: Option<Freeze>,
    ) -> Result<Examination, Error> {
        let subject = Subject {
            institution_id: self.flow.institution.clone(),
            tenure: None,
            group: None,
            spent: None,
            mission: self.request.terms(slot),
            systems: metrics::systems(formation.candidate()?.ok_or(Error::NothingFormed)?),
            costs: Costs { formation_ns: Some(formation.elapsed_ns()), switching_ns: None },
        };
        // Engines are compiled in and run in the evaluator itself, so there is nothing to confine.
        let (id, hash) = (self.request.request_id, request_hash(self.request)?);
        let freeze = |it: &Examiner<'_>| it.freeze(subject, id, hash, Some(Isolation::None));
        let filed = |id| self.keeper(slot).event(FormationStep::Frozen(id));
        self.flow.examine(&mut self.examiner.borrow_mut(), earlier, freeze, filed)
    }
}
