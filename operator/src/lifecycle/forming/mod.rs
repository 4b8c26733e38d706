//! `form`: a candidate for a user's mission is formed, and then examined once.

mod groundwork;
mod slots;
pub(crate) mod study;

use std::cell::RefCell;
use std::collections::{BTreeMap, BTreeSet};
use std::time::Duration;

use serde_json::{Value, json};
use successor_protocol::program::Release;
use successor_protocol::{Digest, Timestamp, canonical, limits};

pub(crate) use slots::{first, rounds_so_far};

use super::evidence::Finding;
use super::workflow::{Slot, Tools, Workflow};
use super::{Conductor, Request, mission, single};
use crate::authority::books::Books;
use crate::authority::refusal::Checked;
use crate::authority::{Desk, Evidence, MemoryAdmission, MemoryRuling, Use};
use crate::error::Error;
use crate::formation::Unformed;
use crate::formation::model::Provider;
use crate::formation::rework::{Groundwork, Rework, Terms, Told};
use crate::jobs::Family;
use crate::journal::Reworking;
use crate::reports::formation::round_line;
use study::{Formed, Study};

/// A request to form, whose jobs are sealed.
struct Forming<'a> {
    flow: Workflow<'a>,
    request: &'a mission::Request,
    hash: Digest,
    terms: &'a Terms,
    ground: Groundwork,
    provider: Option<Provider>,
    /// The slots that this process has finished or fetched.
    formed: RefCell<BTreeMap<Slot, Formed>>,
}

/// Takes a request to its result, whether it is new or was cut short.
pub(super) fn form(
    conductor: &Conductor<'_>,
    request: &mission::Request,
    terms: &Terms,
    hash: Digest,
) -> Result<Finding, Error> {
    let forming = Forming::open(conductor, request, terms, hash)?;
    // A later build may resume it, since each of its examinations freezes an environment of its own.
    forming.flow.run(forming.flow.opening.environment, &forming)?;
    let Formed { rework, examination } = forming.slot(Slot::First)?;
    let trials = Slot::renewal(terms.trials).map(|slot| forming.slot(slot));
    let study = Study { first: rework, trials: trials.collect::<Result<_, _>>()? };
    let request = Request::Examination(Box::new(request.clone()));
    let examination = examination.ok_or(Error::NothingFormed)?;
    Ok(single::evidence::seal(&request, examination, Some(study), conductor.home.key())?)
}

impl Tools for Forming<'_> {
    fn work(&self, family: Family) -> Result<Value, Error> {
        Ok(match family {
            Family::Constitution => {
                let rework = self.blank(Slot::First, None);
                json!({"inputs": self.reworker(None).try_incumbent(&rework)?})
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

    fn candidate(&self, books: &Books<'_>) -> Checked<Option<Release>> {
        let key = Slot::First.key(self.request.request_id);
        Ok(self.best_of(&books.state.require::<Reworking>(key.as_str())?.rework)?)
    }
}

impl Forming<'_> {
    fn best_of(&self, rework: &Rework) -> Result<Option<Release>, canonical::Error> {
        let systems = &self.ground.systems;
        rework.candidate(self.terms, &systems.current, &systems.candidate.access())
    }

    /// The digest that fixes every formation's order, seed, allowance and terms beforehand.
    fn preregistration(&self) -> Result<Digest, canonical::Error> {
        let slots = [Slot::First].into_iter().chain(Slot::renewal(self.terms.trials));
        let slots = Vec::from_iter(slots.map(|it| (it.to_string(), self.blank(it, None).seed)));
        Digest::of("preregistration", &(self.hash, &self.ground.mission, slots))
    }

    fn gather(&self) -> Result<Digest, Error> {
        let development = self.preregistration()?;
        self.flow.commit(|desk| {
            let about = "Development workloads, and the plan of the formations and trials";
            let evidence = self.evidence(desk, development, about);
            self.flow.control(desk, self.flow.names.name("development"), evidence)?;
            self.flow.nominate(desk, &self.ground.systems.current).map(|_| development)
        })
    }

    fn form_first(&self) -> Result<Digest, Error> {
        let rework = self.rework(Slot::First)?;
        let Some(candidate) = self.best_of(&rework)? else {
            let rounds = Told::all(&rework.rounds, usize::MAX, &self.flow.conductor.home.blobs());
            let latest = rounds.iter().skip(rounds.len().saturating_sub(10));
            return Err(
                Unformed::NothingBetter.with(Vec::from_iter(latest.map(round_line)).join("\n"))
            );
        };
        self.flow.commit(|desk| self.flow.nominate(desk, &candidate))
    }

    fn challenge(&self) -> Result<usize, Error> {
        let rework = self.rework(Slot::First)?;
        let winner = rework.leader().and_then(|(_, round)| round.snapshot);
        self.reworker(None).challenge(&rework, winner.ok_or(Error::NothingFormed)?)
    }

    fn receipts(
        &self,
        slots: impl IntoIterator<Item = Slot>,
    ) -> Result<Vec<Option<Digest>>, Error> {
        let receipt = |slot| Ok(self.slot(slot)?.examination.map(|it| it.receipt().digest()));
        slots.into_iter().map(receipt).collect()
    }

    /// Records the proofs, whatever they found, and admits the rounds as memory.
    fn record(&self) -> Result<Digest, Error> {
        let Formed { rework, examination } = self.slot(Slot::First)?;
        let examination = examination.ok_or(Error::NothingFormed)?;
        let knowledge = study::knowledge(self.request.request_id, &rework)?;
        let (memory, development) = (Digest::of("memory", &knowledge)?, self.preregistration()?);
        self.flow.commit(|desk| {
            mission::record(desk, &self.flow.principals, &examination)?;
            // The evidence goes by the memory's own digest, so that `revoke` takes that.
            let about = "The rounds of a formation, on development workloads";
            let mut rounds = self.evidence(desk, memory, about);
            rounds.parents.insert(development);
            if let Some(earlier) = &rework.memory {
                desk.books(&self.flow.institution)?.derive_from_memory(earlier, &mut rounds)?;
            }
            let admission = MemoryAdmission {
                knowledge,
                ruling: MemoryRuling::Admit,
                mission: self.ground.mission.digest()?,
                uses: [Use::Formation].into(),
                evidence: [memory].into(),
                valid_until: rounds.valid_until,
            };
            self.flow.control(desk, self.flow.names.name("rounds"), rounds)?;
            self.flow.control(desk, self.flow.names.name("memory"), admission).map(|()| memory)
        })
    }

    /// Evidence that formation may use.
    fn evidence(&self, desk: &Desk<'_, '_>, digest: Digest, description: &str) -> Evidence {
        Evidence {
            digest,
            description: description.to_owned(),
            scope: self.flow.institution.clone(),
            uses: [Use::Formation].into(),
            restrictions: BTreeSet::new(),
            protected: false,
            parents: BTreeSet::new(),
            // A release is usable only while its memory is, so this must outlast every proof.
            valid_until: far_after(desk.journal.now()),
        }
    }
}

fn far_after(now: Timestamp) -> Timestamp {
    now.after(Duration::from_millis(limits::VALIDITY_MS))
}
