//! The evaluator's side of the conversation with the custodian.

use std::collections::BTreeMap;
use std::io::{Read, Write};
use std::process::Command;
use std::time::Duration;

use successor_ipc::{Complaint, Interrupt, Peer};
use successor_protocol::custody::{Closing, Commitment, DrawTerms, Nonce, commit_to_workload};
use successor_protocol::fault::{Breach, Fault, Party};
use successor_protocol::messages::custody::{Custody, Exhibit, Reply, Request};
use successor_protocol::mission::Workloads;
use successor_protocol::receipt::{Failure, Unit, Usage};
use successor_protocol::rule::Verdict;
use successor_protocol::separation::Seat;
use successor_protocol::{Digest, Name, PerSystem, PublicKey, Signed, System, Verified, limits};
use successor_runner::{Spool, Workspace};
use successor_store::{Blobs, Home};

use crate::error::Error;
use crate::verifier::log::{Elsewhere, Log, Route, SOLE};

pub(crate) const FOREIGN: Fault = Fault::PeerFailed(Party::Custodian, Breach::Foreign);
const MISSING: Fault = Fault::PeerFailed(Party::Custodian, Breach::Missing);
const OUT_OF_TURN: Fault = Fault::PeerFailed(Party::Custodian, Breach::OutOfTurn);
/// The custodian says nothing while it flushes an exhibit, which can run to gigabytes.
const EXHIBIT_PATIENCE: Duration = Duration::from_secs(600);

pub(crate) struct Custodian {
    peer: Peer<Custody>,
    pub(crate) seat: Seat,
}

/// What the custodian says about a workload that has arrived whole, before any clock starts.
pub(crate) struct Workload {
    commitment: Digest,
    family: Option<Name>,
    order: Vec<System>,
    /// The length of the label that follows it.
    label: Option<u64>,
}

impl Workload {
    /// Runs each of `systems` once, in the order that the custodian drew.
    pub(crate) fn in_drawn_order<S, T>(
        &self,
        systems: &PerSystem<S>,
        mut run: impl FnMut(&S) -> Result<T, Error>,
    ) -> Result<PerSystem<T>, Error> {
        let mut drawn = self.order.clone();
        drawn.sort_unstable();
        if !systems.iter().map(|(system, _)| system).eq(drawn) {
            return Err(FOREIGN.into());
        }
        let mut runs = BTreeMap::new();
        for &system in &self.order {
            runs.insert(system, run(systems.get(system).ok_or(FOREIGN)?)?);
        }
        Ok(systems.try_map(|system, _| runs.remove(&system).ok_or(FOREIGN))?)
    }

    pub(crate) fn into_unit(self, runs: PerSystem<Usage>) -> Unit {
        Unit { workload: self.commitment, family: self.family, runs, scores: None }
    }
}

fn fault(error: successor_ipc::Error) -> Fault {
    error.fault(Party::Evaluator, Party::Custodian)
}

impl Custodian {
    /// The custodian of this evaluator, and its key: the one that was set, or else its own child.
    pub(crate) fn of(home: &Home, interrupt: &Interrupt) -> Result<(Self, PublicKey), Error> {
        if !home.is_nested()
            && let Some(elsewhere) =
                home.journal::<Log>().read(|state| state.get::<Elsewhere>(SOLE))?
        {
            return Ok((Self::reach(&elsewhere, interrupt)?, elsewhere.public_key));
        }
        let mut command = Self::own_command(home)?;
        command.args(["--stdio", successor_ipc::FOR_OWNER]);
        Ok(Self::greet(Peer::spawn(command, interrupt).map_err(|_| MISSING)?)?)
    }

    /// The start of any command for the custodian that has this evaluator's owner.
    pub(crate) fn own_command(home: &Home) -> std::io::Result<Command> {
        let mut command = Command::new(successor_ipc::sibling("successor-custodian")?);
        // Under one account, the operator's home holds the two side by side.
        let holder = home.path().parent().filter(|_| home.is_nested()).unwrap_or(home.path());
        command.arg("--home").arg(holder);
        Ok(command)
    }

    pub(crate) fn reach(elsewhere: &Elsewhere, interrupt: &Interrupt) -> Result<Self, Error> {
        let unreached = |fault, said| Error::CustodianUnreached { fault, said };
        let (peer, complaint) = match &elsewhere.route {
            Route::Socket(path) => {
                let explain = |error| {
                    let advice = "ask its owner to run `successor-custodian listen`";
                    unreached(MISSING, format!("{}: {error}; {advice}", path.display()))
                };
                (Peer::connect(path, interrupt).map_err(explain)?, None)
            }
            Route::Via(via) => Peer::launch(via, interrupt)
                .map(|(peer, complaint)| (peer, Some(complaint)))
                .map_err(|error| unreached(MISSING, error.to_string()))?,
        };
        match Self::greet(peer) {
            Ok((custodian, key)) if key == elsewhere.public_key => Ok(custodian),
            Ok(_) => Err(Fault::PeerFailed(Party::Custodian, Breach::Stranger).into()),
            Err(fault) => Err(unreached(fault, complaint.map(Complaint::text).unwrap_or_default())),
        }
    }

    fn greet(mut peer: Peer<Custody>) -> Result<(Self, PublicKey), Fault> {
        match peer.receive().map_err(fault)? {
            Reply::Hello { public_key, seat, .. } => Ok((Self { peer, seat }, public_key)),
            Reply::Fault(fault) => Err(fault),
            _ => Err(OUT_OF_TURN),
        }
    }

    pub(crate) fn ledger(&mut self, sink: impl Write) -> Result<(), Error> {
        self.send(&Request::Export)?;
        let Reply::Ledger { size } = self.reply()? else { return Err(OUT_OF_TURN.into()) };
        Ok(self.peer.receive_blob(sink, size, limits::LEDGER_BYTES).map(drop).map_err(fault)?)
    }

    /// Asks for the commitment. `blobs` holds the generator, should the custodian lack it.
    pub(crate) fn open(
        &mut self,
        terms: &DrawTerms,
        blobs: &Blobs,
    ) -> Result<Verified<Commitment>, Error> {
        self.peer.set_patience(successor_ipc::patience());
        self.send(&Request::Open(Box::new(terms.clone())))?;
        loop {
            match (self.reply()?, &terms.mission.workloads) {
                (Reply::Committed(commitment), _) => {
                    return Ok(terms.accept_commitment(*commitment).map_err(|_| FOREIGN)?);
                }
                // It may ask for nothing else: a candidate's code is not its business.
                (Reply::Want(wanted), Workloads::Generator { program, .. })
                    if wanted == program.snapshot =>
                {
                    let (archive, size) = blobs.open(&wanted)?;
                    self.send(&Request::Snapshot { size })?;
                    self.send_blob(archive, size)?;
                }
                _ => return Err(OUT_OF_TURN.into()),
            }
        }
    }

    pub(crate) fn answer(&mut self, nonce: &Verified<Nonce>) -> Result<(), Fault> {
        self.send(&Request::Nonce(Box::new(nonce.signed().clone())))
    }

    /// Writes the next workload to `sink`, unless no distinct one is left.
    pub(crate) fn draw(&mut self, sink: impl Write, limit: u64) -> Result<Option<Workload>, Error> {
        self.send(&Request::Draw)?;
        let Reply::Workload { size } = self.reply()? else { return Ok(None) };
        let digest = self.peer.receive_blob(sink, size, limit).map_err(fault)?;
        let Reply::Served(served) = self.reply()? else { return Err(OUT_OF_TURN.into()) };
        let commitment = commit_to_workload(&served.salt, &digest);
        Ok(Some(Workload {
            commitment,
            family: served.family,
            order: served.order,
            label: served.label,
        }))
    }

    /// Receives the label of the workload that was just drawn, if it has one.
    pub(crate) fn label(
        &mut self,
        workload: &Workload,
        workspace: &Workspace,
    ) -> Result<Option<Spool>, Error> {
        let Some(size) = workload.label else { return Ok(None) };
        let label = workspace.spool()?;
        self.peer.receive_blob(label.rewound()?, size, limits::WORKLOAD_BYTES).map_err(fault)?;
        Ok(Some(label))
    }

    /// Hands over `size` bytes for the custodian to keep until a reveal.
    pub(crate) fn exhibit(
        &mut self,
        exhibit: Exhibit,
        content: impl Read,
        size: u64,
    ) -> Result<(), Fault> {
        self.peer.set_patience(EXHIBIT_PATIENCE);
        self.send(&Request::Exhibit { exhibit, size })?;
        self.send_blob(content, size)
    }

    pub(crate) fn close(
        &mut self,
        verdict: Verdict,
        failures: &[Failure],
    ) -> Result<Signed<Closing>, Fault> {
        self.send(&Request::Close { verdict, failures: failures.to_vec() })?;
        match self.reply()? {
            Reply::Closed(closing) => Ok(*closing),
            _ => Err(OUT_OF_TURN),
        }
    }

    /// Tells the custodian why there is no verdict, and waits until it has logged that.
    pub(crate) fn abort(&mut self, cause: Fault) {
        let is_listening = !matches!(cause, Fault::PeerFailed(Party::Custodian, _));
        if is_listening && self.peer.send(&Request::Abort(cause)).is_ok() {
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

    /// A custodian that has hung up may have said why first.
    fn explain(&mut self, error: successor_ipc::Error) -> Fault {
        let hung_up = matches!(error, successor_ipc::Error::Peer(Breach::Closed));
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
