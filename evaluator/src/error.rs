use std::io;
use std::path::PathBuf;

use successor_protocol::fault::{Fault, Party};
use successor_protocol::{Digest, canonical};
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
    #[error("the snapshot {} is not in this home; give --home the one that examined the freeze",
            .0.short())]
    NoSnapshot(Digest),
    #[error("this freeze would run its commands unconfined, which a replication never does")]
    Unconfined,
}

impl Error {
    /// All that may be said about it across the custody boundary.
    pub(crate) fn fault(&self) -> Fault {
        match self {
            Self::Fault(fault) => *fault,
            Self::Store(error) => error.fault(Party::Evaluator),
            _ => Fault::InvalidFreeze,
        }
    }

    pub(crate) fn code(&self) -> &'static str {
        match self {
            Self::Fault(fault) => fault.into(),
            Self::Store(error) => error.code(),
            Self::Terminal => "USAGE",
            Self::FreezeTooLarge(_) | Self::WholeResult(_) => "MALFORMED",
            Self::NoSnapshot(_) => "NO_SNAPSHOT",
            Self::Unconfined => "UNCONFINED",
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
