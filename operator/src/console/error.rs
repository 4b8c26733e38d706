//! The errors of serving, and of the work behind a route.

use successor_ipc::Bug;

use crate::{continuity, examination, formation, promotion, tasks};

/// Why the console did not start, or a request to it failed.
#[derive(Debug, thiserror::Error)]
pub(crate) enum Error {
    #[error("{address} cannot be used: {cause}")]
    PortUnavailable { address: std::net::SocketAddr, cause: std::io::Error },
    #[error("{0}")]
    Usage(String),
    #[error("`{0}` is not a public key: expected 64 hex digits")]
    InvalidKey(String),
    #[error(transparent)]
    Bug(#[from] Bug),
    #[error(transparent)]
    Examination(examination::Error),
    #[error(transparent)]
    Formation(#[from] formation::Error),
    #[error(transparent)]
    Task(#[from] tasks::Error),
    #[error(transparent)]
    Promotion(#[from] promotion::Error),
    #[error(transparent)]
    Continuity(#[from] continuity::Error),
}

impl<Cause: Into<examination::Error>> From<Cause> for Error {
    fn from(cause: Cause) -> Self {
        Self::Examination(cause.into())
    }
}

impl Error {
    /// The name of this kind of error, for scripts.
    pub(crate) fn code(&self) -> &'static str {
        match self {
            Self::PortUnavailable { .. } => "PORT_UNAVAILABLE",
            Self::Usage(_) => "USAGE",
            Self::InvalidKey(_) => "INVALID_KEY",
            Self::Bug(_) => Bug::CODE,
            Self::Examination(error) => error.code(),
            Self::Formation(error) => error.code(),
            Self::Task(error) => error.code(),
            Self::Promotion(error) => error.code(),
            Self::Continuity(error) => error.code(),
        }
    }
}

impl From<successor_engines::files::Error> for Error {
    fn from(error: successor_engines::files::Error) -> Self {
        Self::Task(error.into())
    }
}
