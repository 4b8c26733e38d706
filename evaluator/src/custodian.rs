//! The evaluator's side of the conversation with the custodian.

use std::collections::BTreeMap;
use std::io::{self, Read, Write};
use std::path::PathBuf;
use std::process::Command;
use std::time::Duration;

use successor_ipc::{Interrupt, LauncherStderr, Peer};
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

use crate::error::CommonError;
use crate::log::{Log, ONLY_ROW, RemoteCustodian, Route};

pub(crate) const FOREIGN: Fault = Fault::PeerFailed(Party::Custodian, Breach::Foreign);
const MISSING: Fault = Fault::PeerFailed(Party::Custodian, Breach::Missing);
const OUT_OF_TURN: Fault = Fault::PeerFailed(Party::Custodian, Breach::OutOfTurn);
/// The custodian says nothing while it flushes a failure file, which can run to gigabytes.
const FAILURE_FILE_TIMEOUT: Duration = Duration::from_secs(600);

/// Why the custodian was not reached.
#[derive(Debug, thiserror::Error)]
pub(crate) enum ConnectError {
    #[error(transparent)]
    Common(CommonError),
    #[error("{fault}: {}: {cause}", socket.display(), fault = MISSING)]
    NotListening { socket: PathBuf, cause: io::Error },
    /// `detail` is what the launcher said, if anything.
    #[error("{fault}{}{detail}", if detail.is_empty() { "" } else { ": " })]
    NoGreeting { fault: Fault, detail: String },
}

impl<E: Into<CommonError>> From<E> for ConnectError {
    fn from(error: E) -> Self {
        Self::Common(error.into())
    }
}

impl ConnectError {
    /// The fixed code that the operator is told. Paths and the launcher's words are left out.
    pub(crate) fn fault(&self) -> Fault {
        match self {
            Self::Common(error) => error.fault(),
            Self::NotListening { .. } => MISSING,
            Self::NoGreeting { fault, .. } => *fault,
        }
    }
}

pub(crate) struct Custodian {
    peer: Peer<Custody>,
    pub(crate) seat: Seat,
}

/// What the custodian says about a workload that has arrived whole, before any clock starts.
pub(crate) struct Workload {
    commitment: Digest,
    family: Option<Name>,
    order: Vec<System>,
    /// The size of the label that the custodian sends next.
    label: Option<u64>,
}

impl Workload {
    /// Runs each of `systems` once, in the order that the custodian drew.
    pub(crate) fn in_drawn_order<S, T>(
        &self,
        systems: &PerSystem<S>,
        mut run: impl FnMut(&S) -> Result<T, CommonError>,
    ) -> Result<PerSystem<T>, CommonError> {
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
    /// Connects to the custodian that the verifier has set, or else starts one as a child. Returns
    /// the custodian and its key.
    pub(crate) fn of(
        home: &Home,
        interrupt: &Interrupt,
    ) -> Result<(Self, PublicKey), ConnectError> {
        if !home.is_nested()
            && let Some(remote) =
                home.journal::<Log>().read(|state| state.get::<RemoteCustodian>(ONLY_ROW))?
        {
            return Ok((Self::reach(&remote, interrupt)?, remote.public_key));
        }
        let mut command = Self::own_command(home)?;
        command.args(["--stdio", successor_ipc::FOR_OWNER]);
        Ok(Self::greet(Peer::spawn(command, interrupt).map_err(|_| MISSING)?)?)
    }

    /// The command, up to `--home`, for the custodian that belongs to this evaluator's owner.
    pub(crate) fn own_command(home: &Home) -> io::Result<Command> {
        let mut command = Command::new(successor_ipc::sibling("successor-custodian")?);
        // Under one account, the operator's home holds the evaluator's and the custodian's.
        let holder = home.path().parent().filter(|_| home.is_nested()).unwrap_or(home.path());
        command.arg("--home").arg(holder);
        Ok(command)
    }

    pub(crate) fn reach(
        remote: &RemoteCustodian,
        interrupt: &Interrupt,
    ) -> Result<Self, ConnectError> {
        let unreached = |fault, detail| ConnectError::NoGreeting { fault, detail };
        let (peer, stderr) = match &remote.route {
            Route::Socket(path) => {
                let explain = |cause| ConnectError::NotListening { socket: path.clone(), cause };
                (Peer::connect(path, interrupt).map_err(explain)?, None)
            }
            Route::Via(via) => Peer::launch(via, interrupt)
                .map(|(peer, stderr)| (peer, Some(stderr)))
                .map_err(|error| unreached(MISSING, error.to_string()))?,
        };
        match Self::greet(peer) {
            Ok((custodian, key)) if key == remote.public_key => Ok(custodian),
            Ok(_) => Err(Fault::PeerFailed(Party::Custodian, Breach::Stranger).into()),
            Err(fault) => {
                Err(unreached(fault, stderr.map(LauncherStderr::text).unwrap_or_default()))
            }
        }
    }

    fn greet(mut peer: Peer<Custody>) -> Result<(Self, PublicKey), Fault> {
        match peer.receive().map_err(fault)? {
            Reply::Hello { public_key, seat, .. } => Ok((Self { peer, seat }, public_key)),
            Reply::Fault(fault) => Err(fault),
            _ => Err(OUT_OF_TURN),
        }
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
    ) -> Result<Verified<Commitment>, CommonError> {
        self.peer.set_patience(successor_ipc::patience());
        self.send(&Request::Open(Box::new(terms.clone())))?;
        loop {
            match (self.reply()?, &terms.mission.workloads) {
                (Reply::Committed(commitment), _) => {
                    return Ok(terms.accept_commitment(*commitment).map_err(|_| FOREIGN)?);
                }
                // The custodian gets only the generator, never a candidate's code.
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
            order: served.order,
            label: served.label,
        }))
    }

    /// Receives the label of the workload that was just drawn, if it has one.
    pub(crate) fn label(
        &mut self,
        workload: &Workload,
        workspace: &Workspace,
    ) -> Result<Option<Spool>, CommonError> {
        let Some(size) = workload.label else { return Ok(None) };
        let label = workspace.spool()?;
        self.peer.receive_blob(label.rewound()?, size, limits::WORKLOAD_BYTES).map_err(fault)?;
        Ok(Some(label))
    }

    /// Sends a file of `size` bytes for the custodian to keep until a reveal.
    pub(crate) fn send_failure_file(
        &mut self,
        kind: Exhibit,
        content: impl Read,
        size: u64,
    ) -> Result<(), Fault> {
        self.peer.set_patience(FAILURE_FILE_TIMEOUT);
        self.send(&Request::Exhibit { exhibit: kind, size })?;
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

    /// The fault behind a failed send. A custodian that has hung up may have sent its reason first.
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
