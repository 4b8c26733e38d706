//! The code and the advice that each error is printed with.

use std::io;
use std::process::ExitCode;

use nix::errno::Errno;
use successor_ipc::{Bug, Printer};
use successor_protocol::fault::{Fault, Party};

use crate::error::CommonError;
use crate::{approve, curation, reveal};

/// Why a command failed.
#[derive(Debug, thiserror::Error)]
pub(super) enum Error {
    #[error(transparent)]
    Common(CommonError),
    #[error(transparent)]
    Approve(#[from] approve::Error),
    #[error(transparent)]
    Curation(#[from] curation::Error),
    #[error(transparent)]
    Reveal(#[from] reveal::Error),
    #[error("there is no default home for this account")]
    NoDefaultHome,
    #[error(transparent)]
    Bug(#[from] Bug),
    #[error("--stdio speaks frames to an evaluator, and has nothing to say to a terminal")]
    Terminal,
}

impl<E: Into<CommonError>> From<E> for Error {
    fn from(error: E) -> Self {
        Self::Common(error.into())
    }
}

impl Error {
    /// Prints the error, and returns the exit code.
    pub(super) fn report(&self, printer: Printer) -> ExitCode {
        let advice = self.advice().map(|advice| format!("; {advice}")).unwrap_or_default();
        printer.fail(self.code(), &format!("{self}{advice}"))
    }

    /// The fixed code that an evaluator is told when the home does not open.
    pub(super) fn fault(&self) -> Fault {
        match self {
            Self::Common(error) => error.fault(),
            _ => Fault::HostFailed(Party::Custodian, (&io::Error::from(Errno::ENOENT)).into()),
        }
    }

    fn code(&self) -> &'static str {
        use approve::Error as Approve;
        use curation::Error as Curation;
        use reveal::Error as Reveal;
        match self {
            Self::Common(error)
            | Self::Approve(Approve::Common(error))
            | Self::Curation(Curation::Common(error))
            | Self::Reveal(Reveal::Common(error)) => match error {
                CommonError::Fault(fault) => fault.into(),
                CommonError::Store(error) => error.code(),
            },
            Self::Bug(_) => Bug::CODE,
            Self::NoDefaultHome => "NO_HOME",
            Self::Terminal => "USAGE",
            Self::Approve(Approve::Mission(..)) => "INVALID_MISSION",
            Self::Approve(Approve::Unfreezable(_)) => "INVALID_PROGRAM",
            Self::Approve(Approve::UnknownCorpus(_))
            | Self::Curation(Curation::UnknownCorpus(_) | Curation::UnknownCase(_))
            | Self::Reveal(Reveal::UnknownId(_)) => "UNKNOWN_ID",
            Self::Curation(Curation::CorpusExists(_)) => "ALREADY_EXISTS",
            Self::Curation(
                Curation::UnusableFolder(..)
                | Curation::CorpusTooLarge
                | Curation::Labels(_)
                | Curation::Dataset(_),
            ) => "CORPUS_UNUSABLE",
            Self::Reveal(Reveal::AmbiguousId(_)) => "AMBIGUOUS_ID",
            Self::Reveal(Reveal::NotClosed(_)) => "NOT_CLOSED",
            Self::Reveal(Reveal::NothingKept(..) | Reveal::NoEntropy(_) | Reveal::NoFailure(_)) => {
                "NOTHING_KEPT"
            }
        }
    }

    fn advice(&self) -> Option<String> {
        let advice = match self {
            Self::NoDefaultHome => "name one with --home",
            Self::Approve(approve::Error::UnknownCorpus(name))
            | Self::Curation(curation::Error::UnknownCorpus(name)) => {
                &format!("`successor-custodian corpus add {name} DIR` makes it")
            }
            Self::Curation(curation::Error::UnusableFolder(path, _)) if path.is_file() => {
                "for a table, name its fields with --input-field and --label-field"
            }
            Self::Curation(curation::Error::CorpusExists(_)) => "choose another name",
            Self::Curation(curation::Error::CorpusTooLarge) => "add a sample of them",
            Self::Reveal(reveal::Error::UnknownId(_)) => "`successor-custodian ledger` lists them",
            Self::Reveal(reveal::Error::AmbiguousId(_)) => "give more digits",
            Self::Reveal(reveal::Error::NoFailure(_)) => "--output DIR writes its whole draw",
            Self::Reveal(reveal::Error::NoEntropy(_)) => {
                "a backup leaves out what was never revealed"
            }
            _ => return None,
        };
        Some(advice.to_owned())
    }
}
