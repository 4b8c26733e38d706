//! The operator's part in one examination: the freeze, the nonce, and a journal entry for each step.

use std::io::Write;

use successor_authority::formation::rounds::RoundReport;
use successor_authority::institution::Build;
use successor_ipc::Interrupt;
use successor_protocol::custody::{Group, Nonce};
use successor_protocol::fault::{ChannelFault, Fault, Party};
use successor_protocol::freeze::{Costs, Environment, Isolation, Parties};
use successor_protocol::program::Release;
use successor_protocol::v2::evaluation::{Hello, Probe, Progress};
use successor_protocol::v2::{Examination, Freeze, Mission, Receipt};
use successor_protocol::{Digest, Id, Name, PerSystem, Signed, Version};
use successor_runner::building::Notice;
use successor_runner::host;
use successor_store::Home;

use super::Error;
use super::channel::Channel;
use super::verifiers::Verifier;
use crate::authority::InstitutionReader;
use crate::jobs::Family;
use crate::journal::ExaminationIndex;
use crate::journal::{Attempts, Event, ExaminationRow, OperatorMachine, Stage, open_blob};

const FOREIGN: Fault = Fault::PeerFailed(Party::Evaluator, ChannelFault::Foreign);

/// The part of a freeze that does not depend on who examines it, or when.
#[derive(Clone)]
pub(crate) struct Subject {
    pub(crate) institution_id: Name,
    pub(crate) tenure: Option<Digest>,
    pub(crate) mission: Mission,
    pub(crate) systems: PerSystem<Release>,
    pub(crate) costs: Costs,
    pub(crate) group: Option<Group>,
    /// The attempts that had been spent when the subject was fixed. If None, they are counted at
    /// the freeze.
    pub(crate) spent: Option<u32>,
}

impl Subject {
    /// A subject whose attempt counts against the institution's present tenure.
    pub(crate) fn under(
        reader: &InstitutionReader<'_>,
        mission: Mission,
        systems: PerSystem<Release>,
    ) -> Result<Self, successor_store::Error> {
        let (institution_id, tenure) = (reader.institution.id.clone(), reader.tenure()?);
        let spent = Some(Attempts::under(reader.state, &institution_id, tenure)?);
        let (costs, group) = Default::default();
        Ok(Self { institution_id, tenure, mission, systems, costs, group, spent })
    }
}

/// The subject for repeating an examination. A group's member has used its share of the group's
/// attempt, so it is examined again alone.
impl From<Freeze> for Subject {
    fn from(Freeze { institution_id, tenure, mission, systems, costs, .. }: Freeze) -> Self {
        let mission = mission.asking(mission.rule.expect);
        Self { institution_id, tenure, mission, systems, costs, group: None, spent: None }
    }
}

/// Receives the progress of a request.
pub(crate) trait Watcher {
    /// The request has reached the job of this family.
    fn phase(&self, _: Family) {}

    fn progress(&self, _: Progress) {}

    /// A system's source is taken, or it is built.
    fn notice(&self, _: Notice<'_>) {}

    /// The supplier is called for round `_number` of `_of`.
    fn round_begins(&self, _number: usize, _of: u32) {}

    /// A model's server is busy, and is asked again after `_wait`.
    fn model_is_busy(&self, _wait: std::time::Duration, _said: &str) {}

    fn round_ends(&self, _: &RoundReport) {}
}

/// A watcher that ignores everything, for work that needs no progress bar.
pub(crate) struct Unwatched;

impl Watcher for Unwatched {}

/// An evaluator whose keys are the ones that the journal pinned.
pub(crate) struct PinnedEvaluator<'a> {
    home: &'a Home,
    channel: Channel<'a>,
    hello: Hello,
    verifier: Verifier,
}

impl<'a> PinnedEvaluator<'a> {
    /// Starts the named verifier's evaluator, or the home's own if `verifier` is None, and checks
    /// its keys.
    pub(crate) fn start(
        home: &'a Home,
        verifier: Option<&Name>,
        interrupt: &Interrupt,
        watcher: &'a dyn Watcher,
    ) -> Result<Self, Error> {
        // A peer can send only a code, so a file that a container hides is looked for here first.
        host::seat()?;
        let verifier = Verifier::find(home, verifier)?;
        let (channel, hello) = match &verifier {
            Verifier::Own => Channel::start(home, interrupt, watcher)?,
            Verifier::Other(remote, _) => Channel::launch(home, remote, interrupt, watcher)?,
        };
        verifier.recognise(home, &hello)?;
        Ok(Self { home, channel, hello, verifier })
    }

    /// Writes the ledger of this evaluator's custodian to `sink`.
    pub(crate) fn ledger(&mut self, sink: impl Write) -> Result<(), Error> {
        Ok(self.channel.ledger(sink)?)
    }

    pub(crate) fn hello(&self) -> &Hello {
        &self.hello
    }

    pub(crate) fn environment(&self, isolation: Isolation) -> Environment {
        Environment {
            implementation: self.hello.implementation,
            host: self.hello.host.clone(),
            isolation,
        }
    }

    /// Binds `subject` to this evaluator, under a new examination id.
    pub(crate) fn freeze(
        &self,
        subject: Subject,
        request_id: Id,
        request_hash: Digest,
        demanded: Option<Isolation>,
    ) -> Result<Freeze, Error> {
        let Hello { verifier, custodian, .. } = self.hello;
        let isolation = choose_isolation(&self.hello.levels, demanded)?;
        let (spent, elsewhere) = self.home.journal::<OperatorMachine>().read(|state| {
            let (id, PerSystem { current, candidate, .. }) =
                (&subject.institution_id, &subject.systems);
            Build::not_revoked(state, &self.hello.implementation)?;
            InstitutionReader::or_blank(state, id)?.not_barred(
                candidate,
                &subject.mission,
                current,
                isolation,
            )?;
            let elsewhere =
                ExaminationIndex::of(state, id)?.failures_kept(state, Some(custodian))?;
            Ok::<_, Error>((Attempts::under(state, id, subject.tenure)?, elsewhere))
        })?;
        let mut freeze = Freeze::new(
            successor_store::new_id()?,
            (request_id, request_hash),
            subject.institution_id,
            successor_store::now(),
            Parties { operator: self.home.key().public(), verifier, custodian },
            host::seat()?,
            self.environment(isolation),
            subject.mission,
            subject.systems,
        );
        freeze.inherited_attempts = subject.spent.unwrap_or(spent);
        freeze.failures_elsewhere = elsewhere;
        (freeze.tenure, freeze.group, freeze.costs) =
            (subject.tenure, subject.group, subject.costs);
        freeze.verifier_name = self.verifier.name();
        freeze.verifier_provenance = self.verifier.provenance();
        let (protocol, oldest_peer) = self.channel.protocol;
        let freeze = freeze.in_format(protocol).ok_or(Fault::PeerOutdated(oldest_peer))?;
        // The files of the serving release, or of a request that is resumed, were stored earlier, and
        // may have been erased or lost since.
        for blob in freeze.blobs().filter(|blob| !self.home.blobs().has(blob)) {
            open_blob(self.home, &blob)?;
        }
        Ok(freeze)
    }

    /// Has the evaluator examine `freeze`, which must be in the journal already.
    pub(crate) fn examine(&mut self, freeze: Freeze) -> Result<Examination, Error> {
        let commitment = self.channel.submit(&freeze, &self.home.blobs())?;
        let commitment = freeze.draw_terms()?.accept_commitment(commitment).map_err(|_| FOREIGN)?;
        let value = Digest::from_bytes(successor_store::random()?);
        let nonce = Nonce { schema_version: Version, commitment: commitment.digest(), value };
        let nonce = Signed::by_party(nonce, self.home.key())?;
        let committed = Event::Committed {
            commitment: Box::new(commitment.signed().clone()),
            nonce: Box::new(nonce.clone()),
        };
        self.home.journal::<OperatorMachine>().commit(|journal| journal.append(committed))?;

        let receipt = self.channel.answer(nonce)?;
        self.accept(freeze, receipt)
    }

    /// Returns the `earlier` examination, if the evaluator had finished it before the connection
    /// was lost. Otherwise abandons it, and examines a new `freeze`. `also` gets the new
    /// examination's id, and may return an event to journal with the freeze.
    pub(crate) fn recover_or_examine(
        &mut self,
        earlier: Option<&Freeze>,
        freeze: impl FnOnce(&Self) -> Result<Freeze, Error>,
        also: impl FnOnce(Id) -> Option<Event>,
    ) -> Result<Examination, Error> {
        if let Some(earlier) = earlier
            && let Some(receipt) = self.channel.fetch(earlier.examination_id)?
        {
            return self.accept(earlier.clone(), receipt);
        }
        let freeze = freeze(self)?;
        let events = [Some(Event::Frozen(Box::new(freeze.clone()))), also(freeze.examination_id)];
        self.home.journal::<OperatorMachine>().commit(|journal| {
            // A verifier that was restored from an older backup can lack a receipt that we have.
            if let Some(&Freeze { examination_id, .. }) = earlier
                && journal.state().require::<ExaminationRow>(&examination_id)?.stage
                    != Stage::Examined
            {
                journal.append(Event::Abandoned { examination_id })?;
            }
            events.into_iter().flatten().try_for_each(|event| journal.append(event))
        })?;
        self.examine(freeze)
    }

    fn accept(&self, freeze: Freeze, receipt: Signed<Receipt>) -> Result<Examination, Error> {
        let examination = Examination::verify(freeze, receipt.clone()).map_err(|_| FOREIGN)?;
        self.home.journal::<OperatorMachine>().commit(|journal| {
            let id = examination.freeze().examination_id;
            match journal.state().require::<ExaminationRow>(&id)?.stage {
                Stage::Examined => Ok(()),
                _ => journal.append(Event::Examined(Box::new(receipt))),
            }
        })?;
        Ok(examination)
    }
}

/// The demanded level, or else the strongest that works. `none` is used only if it is demanded.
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
