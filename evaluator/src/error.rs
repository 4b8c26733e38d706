use std::io;
use std::path::PathBuf;

use successor_protocol::examination::Mismatch;
use successor_protocol::fault::{Fault, Party};
use successor_protocol::{Digest, canonical};
use successor_runner::missions::{Mistake, Unfreezable};
use successor_runner::sandbox;

/// Why the evaluator could not do what it was asked.
#[derive(Debug, thiserror::Error)]
pub(crate) enum Error {
    #[error(transparent)]
    Fault(#[from] Fault),
    #[error(transparent)]
    Store(#[from] successor_store::Error),
    #[error("--stdio speaks frames to an operator, and has nothing to say to a terminal")]
    Terminal,
    #[error("{} is larger than 1 MiB, which no freeze is", .0.display())]
    FreezeTooLarge(PathBuf),
    #[error("{} is a whole result; give its `evidence.study.generation_one.freeze`", .0.display())]
    WholeResult(PathBuf),
    #[error("the snapshot {} is not in this home; give --bundle, or the --home that examined the freeze",
            .0.short())]
    NoSnapshot(Digest),
    #[error("this freeze would run its commands unconfined, which a replication never does")]
    Unconfined,
    #[error("{0}; if you trust these programs with that, add --allow-access")]
    Opened(String),
    #[error("{}, line {}: {}", .0.display(), .1.line, .1)]
    Mission(PathBuf, Mistake),
    #[error(transparent)]
    Unfreezable(#[from] Unfreezable),
    #[error("{0}")]
    CustodianRefused(String),
    /// The launcher's words stay on this side.
    #[error("{fault}{}{said}", if said.is_empty() { "" } else { ": " })]
    CustodianUnreached { fault: Fault, said: String },
    #[error(
        "this is an operator's own evaluator; a verifier needs a home of its own, so give another --home"
    )]
    OperatorsOwn,
    #[error(
        "auditors need the ledger of the custodian that this verifier has used; give the other custodian a verifier in a new --home"
    )]
    CustodianInUse,
    #[error("{} does not verify: {}", .0.display(), .1)]
    NotAuthentic(PathBuf, Mismatch),
    #[error("the bundle's blobs/{0} is missing, or is not the one that was frozen")]
    SwappedSnapshot(Digest),
    #[error("this reveal is not the draw to which the bundle's custodian committed")]
    WrongReveal,
    #[error("{} has no draw.json; ask the custodian for `reveal --all`", .0.display())]
    PartialReveal(PathBuf),
    #[error("one of the programs needs {0}, which this host lacks; install it there")]
    NoInterpreter(String),
    #[error(
        "this host has neither user namespaces nor Landlock, and nothing is replayed unconfined"
    )]
    NoIsolation,
}

impl Error {
    /// All that may be said about it across the custody boundary.
    pub(crate) fn fault(&self) -> Fault {
        match self {
            Self::Fault(fault) | Self::CustodianUnreached { fault, .. } => *fault,
            Self::Store(error) => error.fault(Party::Evaluator),
            _ => Fault::InvalidFreeze,
        }
    }

    pub(crate) fn code(&self) -> &'static str {
        match self {
            Self::Fault(fault) | Self::CustodianUnreached { fault, .. } => fault.into(),
            Self::Store(error) => error.code(),
            Self::Terminal | Self::OperatorsOwn | Self::CustodianInUse => "USAGE",
            Self::Mission(..) => "INVALID_MISSION",
            Self::Unfreezable(_) | Self::NoInterpreter(_) => "INVALID_PROGRAM",
            Self::CustodianRefused(_) => "CORPUS_UNUSABLE",
            Self::NotAuthentic(..) | Self::SwappedSnapshot(_) | Self::WrongReveal => {
                "NOT_AUTHENTIC"
            }
            Self::NoIsolation => "ISOLATION_UNAVAILABLE",
            Self::FreezeTooLarge(_) | Self::WholeResult(_) | Self::PartialReveal(_) => "MALFORMED",
            Self::NoSnapshot(_) => "NO_SNAPSHOT",
            Self::Unconfined | Self::Opened(_) => "UNCONFINED",
        }
    }
}

/// For the channel to the operator. The one to the custodian names its own peer.
impl From<successor_ipc::Error> for Error {
    fn from(error: successor_ipc::Error) -> Self {
        error.fault(Party::Evaluator, Party::Operator).into()
    }
}

impl From<sandbox::Error> for Error {
    fn from(error: sandbox::Error) -> Self {
        error.fault(Party::Evaluator).into()
    }
}

impl From<io::Error> for Error {
    fn from(error: io::Error) -> Self {
        Fault::HostFailed(Party::Evaluator, (&error).into()).into()
    }
}

impl From<canonical::Error> for Error {
    fn from(error: canonical::Error) -> Self {
        Self::Store(error.into())
    }
}
