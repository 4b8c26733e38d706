//! The operator's side of the conversation with the evaluator.

use std::io::Write;
use std::process::Command;
use std::time::Duration;

use successor_ipc::{Interrupt, Peer};
use successor_protocol::custody::Nonce;
use successor_protocol::fault::{ChannelFault, Fault, Party};
use successor_protocol::v2::evaluation::{
    Evaluation, Hello, PROTOCOL_QUESTION, Progress, Reply, Request,
};
use successor_protocol::v2::{Commitment, Format, Freeze, Receipt};
use successor_protocol::{Digest, Id, Signed, canonical, limits};
use successor_store::{Blobs, Home};

use super::{Error, Watcher};
use crate::authority::{self, Authority};
use crate::journal::{Configuration, Endpoint, Launcher, RemoteVerifier};

/// How long to wait for a verifier's hello by default, in peer timeouts.
const USUAL_WAIT: u32 = 15;

const OUT_OF_TURN: Fault = Fault::PeerFailed(Party::Evaluator, ChannelFault::OutOfTurn);

/// The channel to an evaluator, which serves one examination after another.
pub(super) struct Channel<'a> {
    peer: Peer<Evaluation>,
    authority: Authority<'a>,
    watcher: &'a dyn Watcher,
    /// The latest protocol that the evaluator and its custodian both speak, and the party that must
    /// be upgraded to allow a later protocol.
    pub(super) protocol: (Format, Party),
}

fn home_fault(error: authority::Error) -> Fault {
    match error {
        authority::Error::Store(error) => error.fault(Party::Operator),
        _ => Fault::InternalError(Party::Operator),
    }
}

fn fault(error: successor_ipc::Error) -> Fault {
    error.fault(Party::Operator, Party::Evaluator)
}

impl<'a> Channel<'a> {
    /// Starts the home's own evaluator.
    pub(super) fn start(
        home: &'a Home,
        interrupt: &Interrupt,
        watcher: &'a dyn Watcher,
    ) -> Result<(Self, Hello), Error> {
        let mut command = Command::new(successor_ipc::sibling("successor-evaluator")?);
        command.arg("--home").arg(home.path()).args(["--stdio", successor_ipc::FOR_OWNER]);
        let missing = Fault::PeerFailed(Party::Evaluator, ChannelFault::Missing);
        let peer = Peer::spawn(command, interrupt).map_err(|_| missing)?;
        Ok(Self::new(peer, home, watcher).greet()?)
    }

    /// Reaches a verifier through its launcher.
    pub(super) fn launch(
        home: &'a Home,
        remote: &RemoteVerifier,
        interrupt: &Interrupt,
        watcher: &'a dyn Watcher,
    ) -> Result<(Self, Hello), Error> {
        let Launcher { via, wait_ms, .. } = home.blobs().read_json(&remote.launcher)?;
        // The model's API key is unset, because `srun` would copy it to the verifier's node.
        let model = Endpoint::of(&Configuration::of(home)?).ok().flatten();
        let unset =
            model.map(|model| format!("unset {}; ", model.key_variable)).unwrap_or_default();
        let (mut peer, stderr) = Peer::launch(&(unset + &via), interrupt)?;
        watcher.progress(Progress::Waiting);
        peer.set_patience(
            wait_ms.map_or(USUAL_WAIT * successor_ipc::patience(), Duration::from_millis),
        );
        Self::new(peer, home, watcher).greet().map_err(|fault| match fault {
            Fault::Interrupted => fault.into(),
            _ => Error::Unreached { verifier: remote.name.clone(), fault, said: stderr.text() },
        })
    }

    fn new(peer: Peer<Evaluation>, home: &'a Home, watcher: &'a dyn Watcher) -> Self {
        let protocol = (Format::One, Party::Evaluator);
        Self { peer, authority: Authority::new(home), watcher, protocol }
    }

    fn greet(mut self) -> Result<(Self, Hello), Fault> {
        let Reply::Hello(hello) = self.reply()? else { return Err(OUT_OF_TURN) };
        self.peer.set_patience(successor_ipc::patience());
        self.agree_on_protocol().map(|()| (self, *hello))
    }

    /// This comes first on every channel, since the evaluator words its faults for protocol 1 until then.
    fn agree_on_protocol(&mut self) -> Result<(), Fault> {
        self.send(&Request::Fetch(PROTOCOL_QUESTION))?;
        match self.reply()? {
            Reply::Protocols { evaluator, custodian } if custodian < evaluator => {
                self.protocol = (custodian, Party::Custodian);
            }
            Reply::Protocols { evaluator, .. } => self.protocol = (evaluator, Party::Evaluator),
            Reply::NoReceipt => {}
            // A released evaluator lets any operator store a receipt under the reserved id.
            receipt => drop(self.receipt(&receipt)?),
        }
        Ok(())
    }

    pub(super) fn ledger(&mut self, sink: impl Write) -> Result<(), Fault> {
        self.send(&Request::Export)?;
        let Reply::Ledger { size } = self.reply()? else { return Err(OUT_OF_TURN) };
        self.peer.receive_blob(sink, size, limits::LEDGER_BYTES).map(drop).map_err(fault)
    }

    /// The receipt that the evaluator stored for an earlier examination, if that examination
    /// finished.
    pub(super) fn fetch(&mut self, examination: Id) -> Result<Option<Signed<Receipt>>, Fault> {
        self.send(&Request::Fetch(examination))?;
        match self.reply()? {
            Reply::NoReceipt => Ok(None),
            reply => self.receipt(&reply).map(Some),
        }
    }

    /// Sends the freeze and the snapshots that the evaluator lacks, and waits for the custodian's
    /// commitment.
    pub(super) fn submit(
        &mut self,
        freeze: &Freeze,
        blobs: &Blobs,
    ) -> Result<Signed<Commitment>, Error> {
        // The evaluator may ask only for this freeze's blobs: the others belong to other
        // examinations.
        let is_frozen = |wanted: Digest| freeze.blobs().any(|each| each == wanted);
        self.send(&Request::Examine(Box::new(freeze.clone())))?;
        loop {
            match self.reply()? {
                Reply::Committed(commitment) => return Ok(*commitment),
                Reply::Want(wanted) if is_frozen(wanted) => {
                    let (archive, size) = blobs.stream(&wanted)?;
                    self.send(&Request::Snapshot { size })?;
                    self.peer.send_blob(archive, size).map_err(|error| self.explain(error))?;
                }
                _ => return Err(OUT_OF_TURN.into()),
            }
        }
    }

    /// Sends the nonce, which starts the measuring, and waits for the receipt.
    pub(super) fn answer(&mut self, nonce: Signed<Nonce>) -> Result<Signed<Receipt>, Fault> {
        self.send(&Request::Nonce(Box::new(nonce)))?;
        let reply = self.reply()?;
        self.receipt(&reply)
    }

    fn receipt(&mut self, announcement: &Reply) -> Result<Signed<Receipt>, Fault> {
        let Reply::Receipt { size } = announcement else { return Err(OUT_OF_TURN) };
        let mut bytes = Vec::new();
        self.peer.receive_blob(&mut bytes, *size, limits::JSON_BYTES as u64).map_err(fault)?;
        canonical::from_canonical_bytes(&bytes)
            .map_err(|_| Fault::PeerFailed(Party::Evaluator, ChannelFault::Malformed))
    }

    fn send(&mut self, request: &Request) -> Result<(), Fault> {
        self.peer.send(request).map_err(|error| self.explain(error))
    }

    /// The fault behind a failed send. An evaluator that hung up may have sent its reason first.
    fn explain(&mut self, error: successor_ipc::Error) -> Fault {
        let hung_up = matches!(error, successor_ipc::Error::Peer(ChannelFault::Closed));
        hung_up.then(|| self.reply().err()).flatten().unwrap_or_else(|| fault(error))
    }

    fn reply(&mut self) -> Result<Reply, Fault> {
        loop {
            match self.peer.receive().map_err(fault)? {
                Reply::Progress(progress) => self.watcher.progress(progress),
                Reply::Ready(progress) => {
                    self.watcher.progress(progress);
                    let is_paused = self.authority.is_paused().map_err(home_fault)?;
                    let order = if is_paused { Request::Halt } else { Request::Proceed };
                    self.peer.send(&order).map_err(fault)?;
                }
                Reply::Fault(fault) => return Err(fault),
                reply => return Ok(reply),
            }
        }
    }
}
