//! The errors of a run on development workloads.

use successor_protocol::fault::{Fault, Stop};

use crate::examination;

/// Why a mission's programs could not be tried. The workloads are public, so what a program said can be shown.
#[derive(Debug, thiserror::Error)]
pub(crate) enum Error {
    #[error(transparent)]
    Setup(examination::Error),
    #[error("the generator {stop} on {on}")]
    GeneratorFailed { on: String, stop: Stop, said: String },
    #[error("{fault}, on {on}")]
    CheckerFailed { on: String, fault: Fault, said: String },
    #[error("this mission's corpus is private, and it has no `samples` to stand in for it")]
    NoDevelopmentWorkloads,
    #[error("this mission is scored by labels, so there is no noise to measure")]
    NothingToCalibrate,
}

impl<Cause: Into<examination::Error>> From<Cause> for Error {
    fn from(cause: Cause) -> Self {
        Self::Setup(cause.into())
    }
}

impl Error {
    /// The name of this kind of error, for scripts.
    pub(crate) fn code(&self) -> &'static str {
        match self {
            Self::Setup(error) => error.code(),
            Self::GeneratorFailed { .. } => "GENERATOR_FAILED",
            Self::CheckerFailed { fault, .. } => fault.into(),
            Self::NoDevelopmentWorkloads => "INVALID_MISSION",
            Self::NothingToCalibrate => "USAGE",
        }
    }
}
