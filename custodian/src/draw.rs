//! The start of a draw: the trial run, and the commitment that counts the attempt.

use successor_ipc::Interrupt;
use successor_protocol::custody::commit_to_entropy;
use successor_protocol::fault::{ChannelFault, Fault, FreezeDifference, Party};
use successor_protocol::v2::drawing::{Reply, Request};
use successor_protocol::v2::ledger::Ending;
use successor_protocol::v2::{Commitment, DrawTerms, Format};
use successor_protocol::{Digest, Signed, Verified, limits};
use successor_runner::Workspace;
use successor_store::journal::State;
use successor_store::{Home, private};
use zeroize::Zeroizing;

use crate::channel::{Channel, FOREIGN, OUT_OF_TURN, receive, working};
use crate::corpora::{self, Active};
use crate::earlier::EarlierFailure;
use crate::error::CommonError;
use crate::failure_files::{FailureFiles, entropy_path};
use crate::latest_rule;
use crate::ledger::{self, Event, Ledger, NextAttempt};
use crate::open_draw::{Committed, OpenDraw};
use crate::source::Source;

type Entropy = Zeroizing<[u8; 32]>;

/// One examination, up to its commitment.
pub(crate) struct Opening<'a> {
    pub(crate) home: &'a Home,
    /// The protocol that the evaluator speaks.
    pub(crate) protocol: Format,
    pub(crate) terms: &'a DrawTerms,
    pub(crate) workspace: &'a Workspace,
    pub(crate) interrupt: &'a Interrupt,
}

impl<'a> Opening<'a> {
    pub(crate) fn draw(&self, channel: &mut Channel) -> Result<(), CommonError> {
        let Self { home, terms, workspace, .. } = *self;
        if terms.parties.custodian != home.key().public() {
            return Err(Fault::FreezeOutdated(FreezeDifference::Key).into());
        }
        // The evaluator says nothing while it tries the public cases, or runs a workload again.
        let steps = u32::try_from(terms.mission.cases.len() + 2).unwrap_or(u32::MAX);
        let unit = terms.mission.longest_unit();
        let longest =
            unit.saturating_mul(steps).saturating_add(terms.mission.options.longest_warm_up(unit));
        channel.set_patience(longest.saturating_add(successor_ipc::patience()));
        if let Some(blob) = terms.mission.workloads.custodians_blob() {
            fetch_snapshot(home, channel, blob)?;
        }
        let mut opened = working(channel, || self.open_source())?;
        let mut files = FailureFiles::of(home, terms.examination_id);
        let failed_trial = self.fails_trial(channel, &opened.0, &mut files)?;
        let (commitment, entropy, earlier) = working(channel, || {
            loop {
                let earlier = EarlierFailure::due(home, terms, &opened.0)?;
                match self.commit(&opened, failed_trial, earlier.len())? {
                    Some((commitment, entropy)) => break Ok((commitment, entropy, earlier)),
                    None => opened = self.open_source()?,
                }
            }
        })?;
        let committed = Committed { commitment, entropy, source: opened.0, earlier, files };
        let outcome = OpenDraw::serve(home, terms, workspace, committed, channel);
        outcome.inspect_err(|error| {
            // An auditor of an earlier release must be able to read a draw of that release's format.
            let fault = error.fault().in_protocol(terms.format());
            // The attempt is counted already, so little is lost if its ending is not logged.
            let _ = ledger::end(home, terms, None, Ending::Aborted(fault));
        })
    }

    /// The source and, for a private corpus, its count of retirements.
    fn open_source(&self) -> Result<(Source<'a>, Option<u32>), CommonError> {
        let Self { home, terms, workspace, interrupt, .. } = *self;
        let (retirements, active) = active_cases(home, terms)?.unzip();
        Ok((Source::open(terms, active, &home.blobs(), workspace, interrupt)?, retirements))
    }

    fn next_attempt(
        &self,
        state: &State<'_>,
        source: &Source<'_>,
    ) -> Result<NextAttempt, CommonError> {
        latest_rule::require(state, self.terms, self.protocol)?;
        ledger::next_attempt(state, self.terms, source.size())
    }

    /// Lets the evaluator try the systems, free of an attempt.
    fn fails_trial(
        &self,
        channel: &mut Channel,
        source: &Source<'_>,
        files: &mut FailureFiles,
    ) -> Result<bool, CommonError> {
        let Self { home, terms, workspace, .. } = *self;
        if !terms.learns() || !terms.mission.has_trial() {
            return Ok(false);
        }
        files.last = working(channel, || {
            let next = home.journal::<Ledger>().read(|state| self.next_attempt(state, source))?;
            next.barred_by.is_none().then(|| source.for_trial()).transpose()
        })?;
        let Some(workload) = files.last.as_ref().filter(|workload| workload.stop.is_none()) else {
            // Either the candidate is barred, or the generator has failed.
            return Ok(files.last.is_some());
        };
        let (content, size) = workload.open()?;
        channel.send(&Reply::Trial { size, extension: workload.extension_under(terms) })?;
        channel.send_blob(content, size)?;
        loop {
            match receive(channel)? {
                Request::Case { number, size } => {
                    files.receive_case(channel, terms, (number, size), workspace)?
                }
                Request::Exhibit { exhibit, folder, size } => {
                    files.receive_output(channel, (exhibit, folder), size)?
                }
                Request::Tried { passed } => {
                    files.last.take_if(|_| passed);
                    return Ok(!passed);
                }
                _ => return Err(OUT_OF_TURN.into()),
            }
        }
    }

    /// Counts the attempt, and makes the entropy and the commitment durable before either is used.
    /// None if cases were retired since the source was opened.
    fn commit(
        &self,
        (source, retirements): &(Source<'_>, Option<u32>),
        failed_trial: bool,
        earlier_failures: usize,
    ) -> Result<Option<(Verified<Commitment>, Entropy)>, CommonError> {
        let Self { home, terms, .. } = *self;
        home.journal::<Ledger>().commit(|transaction| {
            let corpus = corpora::permitted(transaction.state(), terms)?;
            if corpus.map(|corpus| corpus.retirements) != *retirements {
                return Ok(None);
            }
            let NextAttempt { attempt, barred_by } =
                self.next_attempt(transaction.state(), source)?;
            let path = entropy_path(home, terms.examination_id);
            // An existing file was left by a custodian that died before it logged the draw.
            private::require_new(&path).map_err(|_| Fault::AlreadyDrawn)?;
            path.parent().map(private::ensure_folder).transpose()?;
            let entropy = private::create_secret(&path)?;
            let mut commitment =
                Commitment::new(terms, commit_to_entropy(&entropy), transaction.now())?;
            (commitment.barred_by, commitment.failed_trial) =
                (barred_by, failed_trial && barred_by.is_none());
            if commitment.draws() {
                commitment.attempt = attempt;
                commitment.earlier_failures = earlier_failures.try_into().unwrap_or(u32::MAX);
            }
            let commitment = Signed::by_party(commitment, home.key())?;
            let verified = terms.accept_commitment(commitment.clone()).map_err(|_| FOREIGN)?;
            let (terms, commitment) = (Box::new(terms.clone()), Box::new(commitment));
            transaction.append(Event::Committed { terms, commitment })?;
            Ok(Some((verified, entropy)))
        })
    }
}

/// Asks the evaluator for the generator's snapshot or the frozen workloads, unless the home has it.
fn fetch_snapshot(home: &Home, channel: &mut Channel, snapshot: Digest) -> Result<(), CommonError> {
    let blobs = home.blobs();
    if working(channel, || Ok(blobs.holds(&snapshot)))? {
        return Ok(());
    }
    channel.send(&Reply::Want(snapshot))?;
    let Request::Snapshot { size } = receive(channel)? else { return Err(OUT_OF_TURN.into()) };
    let mut incoming = blobs.incoming_snapshot()?;
    if channel.receive_blob(&mut incoming, size, limits::SNAPSHOT_BYTES)? != snapshot {
        return Err(Fault::PeerFailed(Party::Evaluator, ChannelFault::Corrupt).into());
    }
    working(channel, || Ok(incoming.finish().map(drop)?))
}

/// For a private corpus: its count of retirements, and the cases that are left.
fn active_cases(home: &Home, terms: &DrawTerms) -> Result<Option<(u32, Active)>, CommonError> {
    if !terms.mission.is_private() {
        return Ok(None);
    }
    home.journal::<Ledger>().read(|state| {
        let corpus = corpora::permitted(state, terms)?;
        corpus.map(|corpus| Ok((corpus.retirements, corpus.active_cases(home, state)?))).transpose()
    })
}
