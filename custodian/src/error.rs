use std::io;
use std::path::PathBuf;

use successor_protocol::fault::{Fault, Party};
use successor_protocol::{Id, Name, canonical, limits};
use successor_runner::missions::{Mistake, Unfreezable};
use successor_runner::sandbox;

/// Why the custodian could not do what it was asked.
#[derive(Debug, thiserror::Error)]
pub(crate) enum Error {
    #[error(transparent)]
    Fault(#[from] Fault),
    #[error(transparent)]
    Store(#[from] successor_store::Error),
    #[error("there is no default home for this account; name one with --home")]
    NoDefaultHome,
    #[error("the entropy of examination {} is not here; a backup leaves out what was never revealed", .0.short())]
    NoEntropy(Id),
    #[error("--stdio speaks frames to an evaluator, and has nothing to say to a terminal")]
    Terminal,
    #[error("no examination's id starts with `{0}`; `successor-custodian ledger` lists them")]
    Unknown(String),
    #[error("several examinations' ids start with `{0}`; give more digits")]
    Ambiguous(String),
    #[error("examination {0} was never closed, and nothing is revealed before the close")]
    NotClosed(Id),
    #[error("examination {0} ended without a verdict ({1}), and left nothing to reveal")]
    NothingKept(Id, Fault),
    #[error("{}: {}", .0.display(), .1)]
    Unlisted(PathBuf, Fault),
    #[error("there is a corpus `{0}` already; choose another name")]
    CorpusExists(Name),
    #[error(
        "a private corpus can have {} cases at most; add a sample of them",
        limits::PRIVATE_CASES
    )]
    CorpusTooLarge,
    #[error("there is no corpus `{0}`; `successor-custodian corpus add {0} DIR` makes it")]
    UnknownCorpus(Name),
    #[error("`{0}` is no case of this corpus, or is retired already")]
    UnknownCase(String),
    #[error("the case {} has no label in {}, or several that could be its own", .0.display(), .1.display())]
    NoLabel(PathBuf, PathBuf),
    #[error("{}, line {}: {}", .0.display(), .1.line, .1)]
    Mission(PathBuf, Mistake),
    #[error(transparent)]
    Unfreezable(#[from] Unfreezable),
}

impl Error {
    /// All that may be said about it across the custody boundary.
    pub(crate) fn fault(&self) -> Fault {
        match self {
            Self::Fault(fault) => *fault,
            Self::Store(error) => error.fault(Party::Custodian),
            _ => Fault::HomeDamaged(Party::Custodian),
        }
    }

    pub(crate) fn code(&self) -> &'static str {
        match self {
            Self::Fault(fault) => fault.into(),
            Self::Store(error) => error.code(),
            Self::NoDefaultHome => "NO_HOME",
            Self::Terminal => "USAGE",
            Self::Unknown(_) => "UNKNOWN_ID",
            Self::Ambiguous(_) => "AMBIGUOUS_ID",
            Self::NotClosed(_) => "NOT_CLOSED",
            Self::NothingKept(..) | Self::NoEntropy(_) => "NOTHING_KEPT",
            Self::Unlisted(..) | Self::CorpusTooLarge | Self::NoLabel(..) => "CORPUS_UNUSABLE",
            Self::CorpusExists(_) => "ALREADY_EXISTS",
            Self::UnknownCorpus(_) | Self::UnknownCase(_) => "UNKNOWN_ID",
            Self::Mission(..) => "INVALID_MISSION",
            Self::Unfreezable(_) => "INVALID_PROGRAM",
        }
    }
}

impl From<successor_ipc::Error> for Error {
    fn from(error: successor_ipc::Error) -> Self {
        error.fault(Party::Custodian, Party::Evaluator).into()
    }
}

impl From<sandbox::Error> for Error {
    fn from(error: sandbox::Error) -> Self {
        error.fault(Party::Custodian).into()
    }
}

impl From<io::Error> for Error {
    fn from(error: io::Error) -> Self {
        Fault::HostFailed(Party::Custodian, (&error).into()).into()
    }
}

impl From<canonical::Error> for Error {
    fn from(error: canonical::Error) -> Self {
        Self::Store(error.into())
    }
}
