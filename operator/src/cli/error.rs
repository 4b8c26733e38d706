//! Every error that a command can end with.

use std::path::PathBuf;

use successor_ipc::Bug;
use successor_protocol::PublicKey;

use crate::{
    agreements, auditing, console, continuity, development, examination, formation, payments,
    promotion, tasks,
};

/// The command line's own errors, and those of each module that it calls.
#[derive(Debug, thiserror::Error)]
pub(super) enum Error {
    #[error("{0}")]
    Usage(String),
    #[error("{} exists already, and an import or a restore never merges into a home", .0.display())]
    HomeNotNew(PathBuf),
    #[error("this request was made in the home whose key is {0}, and that is not this one")]
    OtherHome(PublicKey),
    #[error("`{given}` is not a public key: {cause}")]
    InvalidKey { given: String, cause: String },
    #[error("{} is not a secret key, which is 64 hex digits as `keygen` writes them", .0.display())]
    InvalidSecret(PathBuf),
    #[error("the journal's time is not ahead of the clock, so there is nothing to recover")]
    ClockIsSound,
    #[error(transparent)]
    Bug(#[from] Bug),
    #[error(transparent)]
    Examination(examination::Error),
    #[error(transparent)]
    Development(#[from] development::Error),
    #[error(transparent)]
    Formation(#[from] formation::Error),
    /// `improve` stopped, and can go on.
    #[error("{0}")]
    CutShort(Box<formation::Error>),
    #[error("{0}")]
    InvalidPlan(String),
    #[error(transparent)]
    Payment(#[from] payments::Error),
    #[error(transparent)]
    Agreement(#[from] agreements::Error),
    #[error(transparent)]
    Task(#[from] tasks::Error),
    #[error(transparent)]
    Promotion(#[from] promotion::Error),
    #[error(transparent)]
    Auditing(#[from] auditing::Error),
    #[error(transparent)]
    Continuity(#[from] continuity::Error),
    #[error(transparent)]
    Console(#[from] console::Error),
}

impl<Cause: Into<examination::Error>> From<Cause> for Error {
    fn from(cause: Cause) -> Self {
        Self::Examination(cause.into())
    }
}

impl Error {
    /// The name of this kind of error, for scripts.
    pub(super) fn code(&self) -> &'static str {
        match self {
            Self::Usage(_) => "USAGE",
            Self::HomeNotNew(_) => "ALREADY_EXISTS",
            Self::OtherHome(_) => "WRONG_HOME",
            Self::InvalidKey { .. } | Self::InvalidSecret(_) => "INVALID_KEY",
            Self::ClockIsSound => "NOTHING_TO_RECOVER",
            Self::Bug(_) => Bug::CODE,
            Self::Examination(error) => error.code(),
            Self::Development(error) => error.code(),
            Self::Formation(error) => error.code(),
            Self::CutShort(error) => error.code(),
            Self::InvalidPlan(_) => "INVALID_PLAN",
            Self::Payment(error) => error.code(),
            Self::Agreement(error) => error.code(),
            Self::Task(error) => error.code(),
            Self::Promotion(error) => error.code(),
            Self::Auditing(error) => error.code(),
            Self::Continuity(error) => error.code(),
            Self::Console(error) => error.code(),
        }
    }
}

impl From<successor_engines::files::Error> for Error {
    fn from(error: successor_engines::files::Error) -> Self {
        Self::Task(error.into())
    }
}
