//! Reaching the custodian, in the latest protocol that it speaks.

use std::io;
use std::path::PathBuf;
use std::process::Command;

use successor_ipc::{Interrupt, LauncherStderr, Peer};
use successor_protocol::PublicKey;
use successor_protocol::fault::{ChannelFault, Fault, Party};
use successor_store::Home;

use crate::custodian::Custodian;
use crate::error::CommonError;
use crate::log::{Log, ONLY_ROW, RemoteCustodian, Route};

const MISSING: Fault = Fault::PeerFailed(Party::Custodian, ChannelFault::Missing);
const STRANGER: Fault = Fault::PeerFailed(Party::Custodian, ChannelFault::Stranger);
/// What a custodian that speaks only protocol 1 answers to `upgrade`.
const UPGRADE_UNKNOWN: Fault = Fault::PeerFailed(Party::Evaluator, ChannelFault::Malformed);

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
    /// The custodian with this `key` greeted, and then failed.
    #[error("{fault}")]
    Unusable { fault: Fault, key: PublicKey },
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
            Self::NoGreeting { fault, .. } | Self::Unusable { fault, .. } => *fault,
        }
    }
}

/// Connects to the custodian that the verifier has set, or else starts one as a child.
pub(crate) fn connect(home: &Home, interrupt: &Interrupt) -> Result<Custodian, ConnectError> {
    if !home.is_nested()
        && let Some(remote) =
            home.journal::<Log>().read(|state| state.get::<RemoteCustodian>(ONLY_ROW))?
    {
        return connect_remote(&remote, interrupt);
    }
    agree_on_protocol(None, || {
        let mut command = own_command(home)?;
        command.args(["--stdio", successor_ipc::FOR_OWNER]);
        Ok(Custodian::greet(Peer::spawn(command, interrupt).map_err(|_| MISSING)?)?)
    })
}

/// The command, up to `--home`, for the custodian that belongs to this evaluator's owner.
pub(crate) fn own_command(home: &Home) -> io::Result<Command> {
    let mut command = Command::new(successor_ipc::sibling("successor-custodian")?);
    // Under one account, the operator's home holds the evaluator's and the custodian's.
    let holder = home.path().parent().filter(|_| home.is_nested()).unwrap_or(home.path());
    command.arg("--home").arg(holder);
    Ok(command)
}

pub(crate) fn connect_remote(
    remote: &RemoteCustodian,
    interrupt: &Interrupt,
) -> Result<Custodian, ConnectError> {
    let unreached = |fault, detail| ConnectError::NoGreeting { fault, detail };
    agree_on_protocol(Some(remote.public_key), || {
        let (peer, stderr) = match &remote.route {
            Route::Socket(path) => {
                let explain = |cause| ConnectError::NotListening { socket: path.clone(), cause };
                (Peer::connect(path, interrupt).map_err(explain)?, None)
            }
            Route::Via(via) => Peer::launch(via, interrupt)
                .map(|(peer, stderr)| (peer, Some(stderr)))
                .map_err(|error| unreached(MISSING, error.to_string()))?,
        };
        Custodian::greet(peer)
            .map_err(|fault| unreached(fault, stderr.map(LauncherStderr::text).unwrap_or_default()))
    })
}

/// Opens a channel with `greet`, and upgrades it. A custodian of protocol 1 ends the channel at
/// that, and gets a second one. No other failure leads to protocol 1.
fn agree_on_protocol(
    pinned: Option<PublicKey>,
    greet: impl Fn() -> Result<Custodian, ConnectError>,
) -> Result<Custodian, ConnectError> {
    let greet_expecting = |expected: Option<PublicKey>| match greet()? {
        custodian if expected.is_none_or(|key| key == custodian.key) => Ok(custodian),
        _ => Err(ConnectError::from(STRANGER)),
    };
    let mut custodian = greet_expecting(pinned)?;
    let key = custodian.key;
    match custodian.upgrade() {
        Ok(()) => Ok(custodian),
        Err(UPGRADE_UNKNOWN) => {
            drop(custodian);
            greet_expecting(Some(key))
        }
        Err(fault) => Err(ConnectError::Unusable { fault, key }),
    }
}
