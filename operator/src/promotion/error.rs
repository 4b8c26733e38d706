//! The errors of promoting a release, and of letting it serve.

use successor_protocol::limits;

use crate::examination;

/// Why a step was not taken, or a release did not run.
#[derive(Debug, thiserror::Error)]
pub(crate) enum Error {
    #[error(transparent)]
    Home(examination::Error),
    #[error("the input is larger than {} GiB", limits::WORKLOAD_BYTES >> 30)]
    InputTooLarge,
    #[error("give a release's digest or one file, not a folder")]
    GateOnFolder,
    #[error("the release ran and was charged, but its output could not be written: {0}")]
    OutputLost(std::io::Error),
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
            Self::InputTooLarge => "TOO_LARGE",
            Self::GateOnFolder => "USAGE",
            Self::OutputLost(_) => "HOST_FAILED",
        }
    }
}
