//! The slots of a rehearsal, whose candidates come from the built-in grammar.

use std::collections::BTreeMap;

use serde_json::Value;
use successor_authority::formation::grammar::{Formation, SearchTerms};
use successor_authority::formation::plan::Slot;
use successor_authority::result::rehearsal::{Ancestry, Formed, Output, Recorded};
use successor_protocol::freeze::Costs;
use successor_protocol::{Digest, Id, builtin, canonical};

use super::Rehearsal;
use crate::authority::passes;
use crate::examination::{PinnedEvaluator, Subject};
use crate::formation::Error;
use crate::formation::grammar::{Development, Search};
use crate::formation::slots::{self, Examined, Finished, Method, SlotJournal};
use crate::formation::workflow::Workflow;
use crate::journal::{Event, GrammarStep};

impl Method for Rehearsal<'_> {
    type Formation = Formation;

    fn flow(&self) -> &Workflow<'_> {
        &self.flow
    }

    fn finished(&self) -> &Finished<Formation> {
        &self.finished
    }

    fn with_evaluator(&self, work: impl FnOnce(&mut PinnedEvaluator<'_>) -> Examined) -> Examined {
        work(&mut self.evaluator.borrow_mut())
    }

    fn frozen_event(slot: String, examination: Id) -> Event {
        Event::Formation { slot, step: GrammarStep::Frozen(examination) }
    }

    fn sources(&self, slot: Slot) -> Result<(Digest, Option<Digest>), Error> {
        let registration = match slot {
            Slot::First => self.request.preregistration([slot])?,
            Slot::Renewal(..) => self.request.preregistration(self.request.renewal())?,
        };
        Ok((registration, self.search_terms(slot)?.memory))
    }

    fn search(
        &self,
        slot: Slot,
        earlier: Option<Formation>,
        memory: Option<Value>,
    ) -> Result<Formation, Error> {
        // The accepted formation is reused, or a search that ended with budget left would ask its
        // supplier again.
        if slot == Slot::First && self.flow.read(|reader| passes(Formation::accepted(reader)))? {
            return self.flow.read(Formation::accepted);
        }
        let search_terms = self.search_terms(slot)?;
        let development = Development::new(&search_terms.seed, self.request.max_events.get())?;
        let search = Search {
            search_terms,
            memory: memory.as_ref().map(canonical::from_value).transpose()?,
            workloads: &development.read()?,
            provider: self.provider.as_ref(),
            interrupt: self.flow.runner.interrupt,
        };
        search.run(earlier, &SlotJournal { flow: &self.flow, slot })
    }

    fn subject(&self, slot: Slot, formation: &Formation) -> Result<Option<Subject>, Error> {
        Ok(formation.candidate()?.map(|candidate| Subject {
            institution_id: self.flow.institution.clone(),
            tenure: None,
            group: None,
            spent: None,
            mission: self.request.terms(slot),
            systems: builtin::systems(candidate),
            costs: Costs { formation_ns: Some(formation.elapsed_ns()), switching_ns: None },
        }))
    }
}

impl Rehearsal<'_> {
    pub(super) fn first(&self) -> Result<Formed, Error> {
        self.examined(Slot::First)
    }

    pub(super) fn every_slot(&self) -> Result<BTreeMap<Slot, Formed>, Error> {
        let slots = [Slot::First].into_iter().chain(self.request.renewal());
        slots.map(|slot| Ok((slot, self.examined(slot)?))).collect()
    }

    fn examined(&self, slot: Slot) -> Result<Formed, Error> {
        let formed = slots::examined(self, slot)?;
        let examination = formed.examination.ok_or(Error::NothingFormed)?;
        Ok(Formed { formation: formed.formation, examination })
    }

    /// A trial descends from the first formation's candidate, and may be offered its memory.
    fn search_terms(&self, slot: Slot) -> Result<SearchTerms, Error> {
        let ancestry = (slot != Slot::First).then(|| {
            let parent = self.first()?.examination.releases().candidate;
            Ok::<_, Error>(Ancestry { parent, memory: self.flow.read(Recorded::accepted)?.memory })
        });
        Ok(self.request.search_terms(slot, ancestry.transpose()?)?)
    }
}
