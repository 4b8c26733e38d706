//! The operator's part in one examination: the freeze, the nonce, and a journal entry for each step.

use std::io::Write;

use successor_ipc::Interrupt;
use successor_protocol::custody::{Group, Nonce};
use successor_protocol::examination::Examination;
use successor_protocol::fault::{Breach, Fault, Party};
use successor_protocol::freeze::{Costs, Environment, Freeze, Isolation, Parties};
use successor_protocol::messages::evaluation::{Hello, Probe, Progress};
use successor_protocol::mission::Mission;
use successor_protocol::program::Release;
use successor_protocol::receipt::Receipt;
use successor_protocol::{Digest, Id, Name, PerSystem, Signed, Version};
use successor_runner::host;
use successor_store::Home;

use super::evaluator::Evaluator;
use super::verifiers::Verifier;
use crate::authority::books::Books;
use crate::continuity::erasure;
use crate::error::Error;
use crate::formation::rework::Told;
use crate::jobs::Family;
use crate::journal::{Attempts, Event, Operations, Sitting, Stage};

const FOREIGN: Fault = Fault::PeerFailed(Party::Evaluator, Breach::Foreign);

/// The part of a freeze that does not depend on who examines it, or when.
#[derive(Clone)]
pub(crate) struct Subject {
    pub(super) institution_id: Name,
    pub(super) tenure: Option<Digest>,
    pub(super) mission: Mission,
    pub(super) systems: PerSystem<Release>,
    pub(super) costs: Costs,
    pub(super) group: Option<Group>,
    /// The attempts that were spent when the subject was fixed. Without it, those of now.
    pub(super) spent: Option<u32>,
}

impl Subject {
    /// Against the present tenure of an institution.
    pub(super) fn under(
        books: &Books<'_>,
        mission: Mission,
        systems: PerSystem<Release>,
    ) -> Result<Self, successor_store::Error> {
        let (institution_id, tenure) = (books.institution.id.clone(), books.tenure()?);
        let spent = Some(Attempts::under(books.state, &institution_id, tenure)?);
        let (costs, group) = Default::default();
        Ok(Self { institution_id, tenure, mission, systems, costs, group, spent })
    }
}

/// A member of a group has had its share, so it comes again alone.
impl From<Freeze> for Subject {
    fn from(Freeze { institution_id, tenure, mission, systems, costs, .. }: Freeze) -> Self {
        let mission = mission.asking(mission.rule.expect);
        Self { institution_id, tenure, mission, systems, costs, group: None, spent: None }
    }
}

/// Is told how a request is getting on.
pub(crate) trait Watcher {
    /// It has come to this job.
    fn phase(&self, _: Family) {}

    fn progress(&self, _: Progress) {}

    /// A supplier is called for this round, of so many.
    fn round_begins(&self, _number: usize, _of: u32) {}

    fn round_ends(&self, _: &Told) {}
}

/// For work that is over before a bar could show.
pub(crate) struct Unwatched;

impl Watcher for Unwatched {}

/// An evaluator whose keys are the ones that the journal pinned.
pub(crate) struct Examiner<'a> {
    home: &'a Home,
    evaluator: Evaluator<'a>,
    hello: Hello,
    verifier: Verifier,
}

impl<'a> Examiner<'a> {
    /// That of the verifier with this name, or the home's own.
    pub(crate) fn start(
        home: &'a Home,
        verifier: Option<&Name>,
        interrupt: &Interrupt,
        watcher: &'a dyn Watcher,
    ) -> Result<Self, Error> {
        let verifier = Verifier::find(home, verifier)?;
        let (evaluator, hello) = match &verifier {
            Verifier::Own => Evaluator::start(home, interrupt, watcher)?,
            Verifier::Other(remote, _) => Evaluator::launch(home, remote, interrupt, watcher)?,
        };
        verifier.recognise(home, &hello)?;
        Ok(Self { home, evaluator, hello, verifier })
    }

    /// Writes its custodian's ledger to `sink`.
    pub(crate) fn ledger(&mut self, sink: impl Write) -> Result<(), Error> {
        Ok(self.evaluator.ledger(sink)?)
    }

    pub(crate) fn hello(&self) -> &Hello {
        &self.hello
    }

    pub(super) fn environment(&self, isolation: Isolation) -> Environment {
        Environment {
            implementation: self.hello.implementation,
            host: self.hello.host.clone(),
            isolation,
        }
    }

    /// Binds `subject` to this evaluator, under a new examination id.
    pub(super) fn freeze(
        &self,
        subject: Subject,
        request_id: Id,
        request_hash: Digest,
        demanded: Option<Isolation>,
    ) -> Result<Freeze, Error> {
        let Hello { verifier, custodian, .. } = self.hello;
        let isolation = choose_isolation(&self.hello.levels, demanded)?;
        let spent = self.home.journal::<Operations>().read(|state| {
            let id = &subject.institution_id;
            Books::or_blank(state, id)?.not_barred(&subject.systems.candidate, &subject.mission)?;
            Ok::<_, Error>(Attempts::under(state, id, subject.tenure)?)
        })?;
        let freeze = Freeze {
            schema_version: Version,
            examination_id: successor_store::new_id()?,
            request_id,
            request_hash,
            inherited_attempts: subject.spent.unwrap_or(spent),
            group: subject.group,
            institution_id: subject.institution_id,
            tenure: subject.tenure,
            verifier_name: self.verifier.name(),
            verifier_provenance: self.verifier.provenance(),
            operator_seat: host::seat()?,
            frozen_at: successor_store::now(),
            parties: Parties { operator: self.home.key().public(), verifier, custodian },
            environment: self.environment(isolation),
            mission: subject.mission,
            systems: subject.systems,
            costs: subject.costs,
        };
        // Those of an incumbent, or of a request that is resumed, may have been erased or lost.
        for blob in freeze.blobs().filter(|it| !self.home.blobs().path(it).exists()) {
            erasure::open(self.home, &blob)?;
        }
        Ok(freeze)
    }

    /// Has a journalled freeze examined.
    pub(super) fn examine(&mut self, freeze: Freeze) -> Result<Examination, Error> {
        let commitment = self.evaluator.submit(&freeze, &self.home.blobs())?;
        let commitment = freeze.draw_terms()?.accept_commitment(commitment).map_err(|_| FOREIGN)?;
        let value = Digest::from_bytes(successor_store::random()?);
        let nonce = Nonce { schema_version: Version, commitment: commitment.digest(), value };
        let nonce = Signed::by_party(nonce, self.home.key())?;
        let committed = Event::Committed {
            commitment: Box::new(commitment.signed().clone()),
            nonce: Box::new(nonce.clone()),
        };
        self.home.journal::<Operations>().commit(|journal| journal.append(committed))?;

        let receipt = self.evaluator.answer(nonce)?;
        self.accept(freeze, receipt)
    }

    /// The examination of `freeze`, if the evaluator had finished it when we lost touch.
    pub(super) fn recover(&mut self, freeze: &Freeze) -> Result<Option<Examination>, Error> {
        let receipt = self.evaluator.fetch(freeze.examination_id)?;
        receipt.map(|receipt| self.accept(freeze.clone(), receipt)).transpose()
    }

    fn accept(&self, freeze: Freeze, receipt: Signed<Receipt>) -> Result<Examination, Error> {
        let examination = Examination::verify(freeze, receipt.clone()).map_err(|_| FOREIGN)?;
        self.home.journal::<Operations>().commit(|journal| {
            let id = examination.freeze().examination_id;
            match journal.state().require::<Sitting>(&id)?.stage {
                Stage::Examined => Ok(()),
                _ => journal.append(Event::Examined(Box::new(receipt))),
            }
        })?;
        Ok(examination)
    }
}

/// The demanded level, or else the strongest that works. `none` is only ever demanded.
pub(crate) fn choose_isolation(
    levels: &[Probe],
    demanded: Option<Isolation>,
) -> Result<Isolation, Error> {
    if let Some(level) = demanded {
        let probe = levels.iter().find(|probe| probe.isolation == level);
        return match probe.and_then(|probe| probe.fault) {
            Some(fault) => Err(Error::IsolationUnavailable { level, fault }),
            None => Ok(level),
        };
    }
    let working = levels.iter().filter(|probe| probe.fault.is_none()).map(|probe| probe.isolation);
    working.filter(|level| *level != Isolation::None).max().ok_or_else(|| {
        let faults = levels.iter().filter_map(|probe| Some((probe.isolation, probe.fault?)));
        let reasons: Vec<_> = faults.map(|(level, why)| format!("for {level}, {why}")).collect();
        Error::NoIsolation(reasons.join("; "))
    })
}

#[cfg(test)]
mod tests {
    use successor_protocol::fault::{OsError, SandboxFault, SandboxStep};

    use super::*;

    const DENIED: SandboxFault = SandboxFault { step: SandboxStep::Namespaces, error: OsError(1) };

    fn probe(isolation: Isolation, works: bool) -> Probe {
        Probe { isolation, fault: (!works).then_some(DENIED) }
    }

    #[test]
    fn the_strongest_working_level_is_chosen() {
        for (namespaces, chosen) in [(true, Isolation::Namespaces), (false, Isolation::Landlock)] {
            let levels =
                [probe(Isolation::Landlock, true), probe(Isolation::Namespaces, namespaces)];
            assert_eq!(choose_isolation(&levels, None).unwrap(), chosen);
        }
    }

    #[test]
    fn none_is_never_chosen_even_if_the_evaluator_offers_it() {
        let levels = [probe(Isolation::Namespaces, false), probe(Isolation::None, true)];
        assert!(matches!(choose_isolation(&levels, None), Err(Error::NoIsolation(_))));
    }

    #[test]
    fn a_demanded_level_is_not_traded_for_a_weaker_one() {
        let levels = [probe(Isolation::Namespaces, false), probe(Isolation::Landlock, true)];
        let refusal = choose_isolation(&levels, Some(Isolation::Namespaces));
        assert!(matches!(refusal, Err(Error::IsolationUnavailable { .. })));
    }
}
