//! The errors of keeping, moving and checking a home.

use std::path::PathBuf;

use successor_protocol::Digest;

use crate::{examination, journal};

/// Why an archive was not made or opened, or a home not changed.
#[derive(Debug, thiserror::Error)]
pub(crate) enum Error {
    #[error(transparent)]
    Home(examination::Error),
    #[error("{0}")]
    Usage(String),
    #[error("{} comes from another home than the one whose key you gave", .0.display())]
    WrongSource(PathBuf),
    #[error("the checkpoint is not the package's: it {0}")]
    WrongCheckpoint(&'static str),
    #[error("{} is not sound: {cause}", path.display())]
    UnsoundArchive { path: PathBuf, cause: String },
    #[error("{0}")]
    TooLarge(String),
    #[error("the blob {} holds {by}, so it cannot be erased", digest.short())]
    InUse { digest: Digest, by: String },
    #[error("settings change only while the home is paused")]
    NotPaused,
    #[error("the recovery key {0}")]
    RecoveryKey(&'static str),
    #[error("no target took the pack: {0}")]
    NoTarget(String),
    #[error("no manifest {0}")]
    NoConsent(String),
    #[error("this manifest cannot be ruled on: {0}")]
    ConsentRefused(String),
}

impl<Cause: Into<examination::Error>> From<Cause> for Error {
    fn from(cause: Cause) -> Self {
        Self::Home(cause.into())
    }
}

impl Error {
    /// The name of this kind of error, for scripts.
    pub(crate) fn code(&self) -> &'static str {
        match self {
            Self::Home(error) => error.code(),
            Self::Usage(_) => "USAGE",
            Self::WrongSource(_) => "WRONG_SIGNER",
            Self::WrongCheckpoint(_) => "CHECKPOINT_MISMATCH",
            Self::UnsoundArchive { .. } => "NOT_AUTHENTIC",
            Self::TooLarge(_) => "TOO_LARGE",
            Self::InUse { .. } => "IN_USE",
            Self::NotPaused => "NOT_PAUSED",
            Self::RecoveryKey(_) => "RECOVERY_KEY_UNAVAILABLE",
            Self::NoTarget(_) => "HOST_FAILED",
            Self::NoConsent(_) => "UNKNOWN_ID",
            Self::ConsentRefused(_) => "CONSENT_REFUSED",
        }
    }

    /// The journal error that this error wraps, if any.
    pub(super) fn of_journal(&self) -> Option<&journal::Error> {
        if let Self::Home(examination::Error::Home(error)) = self { Some(error) } else { None }
    }

    /// The store error that this error wraps, if any.
    pub(super) fn of_store(&self) -> Option<&successor_store::Error> {
        if let journal::Error::Store(error) = self.of_journal()? { Some(error) } else { None }
    }
}
