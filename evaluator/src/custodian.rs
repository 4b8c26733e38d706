//! The evaluator's side of the conversation with the custodian.

use std::collections::BTreeMap;
use std::io::{Read, Write};
use std::time::Duration;

use successor_ipc::Peer;
use successor_protocol::custody::{Nonce, commit_to_workload};
use successor_protocol::fault::{ChannelFault, Fault, Party};
use successor_protocol::receipt::Failure;
use successor_protocol::rule::Verdict;
use successor_protocol::separation::ProcessLocation;
use successor_protocol::v2::Extension;
use successor_protocol::v2::drawing::{Custody, FailureFile, Reply, Request};
use successor_protocol::v2::{Closing, Commitment, DrawTerms, Format, Unit, Usage};
use successor_protocol::{Digest, Name, PerSystem, PublicKey, Signed, Verified, limits};
use successor_runner::judging::Order;
use successor_runner::{Spool, Workspace};
use successor_store::Blobs;

use crate::error::CommonError;

pub(crate) const FOREIGN: Fault = Fault::PeerFailed(Party::Custodian, ChannelFault::Foreign);

const OUT_OF_TURN: Fault = Fault::PeerFailed(Party::Custodian, ChannelFault::OutOfTurn);
/// The custodian says nothing while it flushes a failure file, which can run to gigabytes.
const FAILURE_FILE_TIMEOUT: Duration = Duration::from_secs(600);

pub(crate) struct Custodian {
    peer: Peer<Custody>,
    pub(crate) key: PublicKey,
    pub(crate) seat: ProcessLocation,
    /// The latest protocol that both sides speak.
    pub(crate) protocol: Format,
}

/// What the custodian says about a workload that has arrived whole, before any clock starts.
pub(crate) struct Workload {
    commitment: Digest,
    family: Option<Name>,
    order: Order,
    /// The size of the label that the custodian sends next.
    label: Option<u64>,
    pub(crate) extension: Option<Extension>,
    /// Whether the source has run dry, so that workloads repeat.
    pub(crate) repeats: bool,
}

/// How a custodian answers the terms of a draw.
pub(crate) enum Opening {
    Committed(Box<Verified<Commitment>>),
    /// The systems may first be tried on this workload, for no attempt.
    Trial(Spool),
}

impl Workload {
    /// The order that the custodian drew for `systems`.
    pub(crate) fn order<S>(&self, systems: &PerSystem<S>) -> Result<&Order, Fault> {
        let mut drawn = self.order.systems.clone();
        drawn.sort_unstable();
        if systems.iter().map(|(system, _)| system).eq(drawn) {
            Ok(&self.order)
        } else {
            Err(FOREIGN)
        }
    }

    /// Runs each of `systems` once, in the order that the custodian drew.
    pub(crate) fn in_drawn_order<S, T>(
        &self,
        systems: &PerSystem<S>,
        mut run: impl FnMut(&S) -> Result<T, CommonError>,
    ) -> Result<PerSystem<T>, CommonError> {
        let mut runs = BTreeMap::new();
        for &system in &self.order(systems)?.systems {
            runs.insert(system, run(systems.get(system).ok_or(FOREIGN)?)?);
        }
        Ok(systems.try_map(|system, _| runs.remove(&system).ok_or(FOREIGN))?)
    }

    pub(crate) fn unit(&self, runs: PerSystem<Usage>) -> Unit {
        let mut unit = Unit::new(self.commitment, runs);
        unit.family = self.family.clone();
        unit
    }
}

fn fault(error: successor_ipc::Error) -> Fault {
    error.fault(Party::Evaluator, Party::Custodian)
}

impl Custodian {
    /// Receives the custodian's `hello`.
    pub(crate) fn greet(mut peer: Peer<Custody>) -> Result<Self, Fault> {
        match peer.receive().map_err(fault)? {
            Reply::Hello { public_key: key, seat, .. } => {
                Ok(Self { peer, key, seat, protocol: Format::One })
            }
            Reply::Fault(fault) => Err(fault),
            _ => Err(OUT_OF_TURN),
        }
    }

    /// Agrees on the latest protocol that both sides speak.
    pub(crate) fn upgrade(&mut self) -> Result<(), Fault> {
        self.send(&Request::Upgrade(Format::LATEST.into()))?;
        let Reply::Upgraded(protocol) = self.reply()? else { return Err(OUT_OF_TURN) };
        self.protocol = protocol;
        Ok(())
    }

    pub(crate) fn ledger(&mut self, sink: impl Write) -> Result<(), CommonError> {
        self.send(&Request::Export)?;
        let Reply::Ledger { size } = self.reply()? else { return Err(OUT_OF_TURN.into()) };
        Ok(self.peer.receive_blob(sink, size, limits::LEDGER_BYTES).map(drop).map_err(fault)?)
    }

    /// Asks for the commitment. `blobs` holds the generator, should the custodian lack it.
    pub(crate) fn open(
        &mut self,
        terms: &DrawTerms,
        blobs: &Blobs,
        workspace: &Workspace,
    ) -> Result<Opening, CommonError> {
        self.peer.set_patience(successor_ipc::patience());
        self.send(&Request::Open(Box::new(terms.clone())))?;
        loop {
            match (self.reply()?, &terms.mission.workloads) {
                (Reply::Committed(commitment), _) => {
                    let commitment = terms.accept_commitment(*commitment).map_err(|_| FOREIGN)?;
                    return Ok(Opening::Committed(Box::new(commitment)));
                }
                (Reply::Trial { size, extension }, _) if terms.learns() => {
                    return self
                        .receive_file(size, extension.as_ref(), workspace)
                        .map(Opening::Trial);
                }
                // The custodian gets only the source of its workloads, never a candidate's code.
                (Reply::Want(wanted), workloads) if Some(wanted) == workloads.custodians_blob() => {
                    let (archive, size) = blobs.stream(&wanted)?;
                    self.send(&Request::Snapshot { size })?;
                    self.send_blob(archive, size)?;
                }
                _ => return Err(OUT_OF_TURN.into()),
            }
        }
    }

    /// Says whether the systems `passed` the trial run, and receives the commitment.
    pub(crate) fn end_trial(
        &mut self,
        terms: &DrawTerms,
        passed: bool,
    ) -> Result<Verified<Commitment>, Fault> {
        self.send(&Request::Tried { passed })?;
        let Reply::Committed(commitment) = self.reply()? else { return Err(OUT_OF_TURN) };
        let commitment = terms.accept_commitment(*commitment).map_err(|_| FOREIGN)?;
        let is_as_told = commitment.failed_trial != passed || commitment.barred_by.is_some();
        if is_as_told { Ok(commitment) } else { Err(FOREIGN) }
    }

    pub(crate) fn answer(&mut self, nonce: &Verified<Nonce>) -> Result<(), Fault> {
        self.send(&Request::Nonce(Box::new(nonce.signed().clone())))
    }

    /// Writes the next workload to `sink`, unless no distinct one is left.
    pub(crate) fn draw(
        &mut self,
        sink: impl Write,
        limit: u64,
    ) -> Result<Option<Workload>, CommonError> {
        self.send(&Request::Draw)?;
        let Reply::Workload { size } = self.reply()? else { return Ok(None) };
        let digest = self.peer.receive_blob(sink, size, limit).map_err(fault)?;
        let Reply::Served(served) = self.reply()? else { return Err(OUT_OF_TURN.into()) };
        let commitment = commit_to_workload(&served.salt, &digest);
        Ok(Some(Workload {
            commitment,
            family: served.family,
            order: Order { systems: served.order, seed: served.salt },
            label: served.label,
            extension: served.extension,
            repeats: served.repeats,
        }))
    }

    /// Receives the label of the workload that was just drawn, if it has one.
    pub(crate) fn label(
        &mut self,
        workload: &Workload,
        workspace: &Workspace,
    ) -> Result<Option<Spool>, CommonError> {
        workload.label.map(|size| self.receive_file(size, None, workspace)).transpose()
    }

    fn receive_file(
        &mut self,
        size: u64,
        extension: Option<&Extension>,
        workspace: &Workspace,
    ) -> Result<Spool, CommonError> {
        let file = workspace.spool()?.with_extension(extension)?;
        self.peer.receive_blob(file.rewound()?, size, limits::WORKLOAD_BYTES).map_err(fault)?;
        Ok(file)
    }

    /// The next workload on which a failed candidate's failures are counted, with its label.
    pub(crate) fn survey(
        &mut self,
        last_differed: bool,
        workspace: &Workspace,
    ) -> Result<Option<(Spool, Option<Spool>)>, CommonError> {
        self.send(&Request::Survey { last_differed })?;
        let Reply::Surveyed { size, extension, label } = self.reply()? else { return Ok(None) };
        let input = self.receive_file(size, extension.as_ref(), workspace)?;
        Ok(Some((input, label.map(|size| self.receive_file(size, None, workspace)).transpose()?)))
    }

    /// Sends a file of `size` bytes for the custodian to keep until a reveal. It may be the
    /// archive of a `folder`.
    pub(crate) fn send_failure_file(
        &mut self,
        (exhibit, folder): (FailureFile, bool),
        content: impl Read,
        size: u64,
    ) -> Result<(), Fault> {
        self.peer.set_patience(FAILURE_FILE_TIMEOUT);
        self.send(&Request::Exhibit { exhibit, folder, size })?;
        self.send_blob(content, size)
    }

    /// Sends the public case with this `number`, for the custodian to keep until a reveal.
    pub(crate) fn send_case(&mut self, number: u32, case: &Spool) -> Result<(), CommonError> {
        let size = case.size()?;
        self.send(&Request::Case { number, size })?;
        Ok(self.send_blob(case.reopened()?, size)?)
    }

    /// `losses` are the places of the units that sank the candidate's total.
    pub(crate) fn close(
        &mut self,
        verdict: Verdict,
        failures: &[Failure],
        losses: &[usize],
    ) -> Result<Signed<Closing>, Fault> {
        let losses = losses.iter().filter_map(|place| u32::try_from(*place).ok()).collect();
        self.send(&Request::Close { verdict, failures: failures.to_vec(), losses })?;
        match self.reply()? {
            Reply::Closed(closing) => Ok(*closing),
            _ => Err(OUT_OF_TURN),
        }
    }

    /// Tells the custodian why there is no verdict, and waits until it has logged that.
    pub(crate) fn abort(&mut self, cause: Fault) {
        let is_listening = !matches!(cause, Fault::PeerFailed(Party::Custodian, _));
        if is_listening && self.peer.send(&Request::Abort(cause.in_protocol(self.protocol))).is_ok()
        {
            // Nothing may follow an abort, so this returns when the custodian closes the channel.
            let _ = self.peer.receive();
        }
    }

    fn send(&mut self, request: &Request) -> Result<(), Fault> {
        self.peer.send(request).map_err(|error| self.explain(error))
    }

    fn send_blob(&mut self, content: impl Read, size: u64) -> Result<(), Fault> {
        self.peer.send_blob(content, size).map(drop).map_err(|error| self.explain(error))
    }

    /// The fault behind a failed send. A custodian that has hung up may have sent its reason first.
    fn explain(&mut self, error: successor_ipc::Error) -> Fault {
        let hung_up = matches!(error, successor_ipc::Error::Peer(ChannelFault::Closed));
        hung_up.then(|| self.reply().err()).flatten().unwrap_or_else(|| fault(error))
    }

    fn reply(&mut self) -> Result<Reply, Fault> {
        loop {
            match self.peer.receive().map_err(fault)? {
                Reply::Working => {}
                Reply::Fault(fault) => return Err(fault),
                reply => return Ok(reply),
            }
        }
    }
}
