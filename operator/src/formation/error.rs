//! The errors of forming a candidate.

use successor_authority::formation::NoCandidate;
use successor_authority::formation::rounds::RoundReport;
use successor_authority::result::rehearsal::Choice;
use successor_protocol::Id;

use crate::development;
use crate::examination::{self, RequestError};
use crate::journal::StopReason;

/// Why a formation did not come to a result.
#[derive(Debug, thiserror::Error)]
pub(crate) enum Error {
    #[error(transparent)]
    Run(development::Error),
    #[error("underwriting chose to {0}, so there is nothing to form")]
    NotUnderwritten(Choice),
    #[error("no program that was tried gave Beta's answers")]
    NothingFormed,
    /// `request_id` is set once the request is journalled as stopped.
    #[error("{cause}")]
    NoCandidate { request_id: Option<Id>, cause: NoCandidate, details: Details },
    #[error("this home has no model")]
    NoModel,
    #[error("{0}")]
    InvalidModel(String),
    #[error(
        "a model is shown the incumbent's text files, and it has none, or more than 128 KiB of them"
    )]
    NoSources,
    #[error("so many examinations do not fit in one result; lower --trials or `max_units`")]
    TooManyUnits,
    /// A rehearsal's own package could not be imported.
    #[error("{0}")]
    NotRestored(String),
}

impl<Cause: Into<development::Error>> From<Cause> for Error {
    fn from(cause: Cause) -> Self {
        Self::Run(cause.into())
    }
}

impl Error {
    /// The name of this kind of error, for scripts.
    pub(crate) fn code(&self) -> &'static str {
        match self {
            Self::Run(error) => error.code(),
            Self::NotUnderwritten(_) => "NOT_UNDERWRITTEN",
            Self::NothingFormed => "NOTHING_FORMED",
            Self::NoCandidate { cause, .. } => cause.code(),
            Self::NoModel => "NO_MODEL",
            Self::InvalidModel(_) | Self::TooManyUnits => "USAGE",
            Self::NoSources => "INVALID_PROGRAM",
            Self::NotRestored(_) => "NOT_AUTHENTIC",
        }
    }

    /// `said` is what a program printed, or what a model's server replied.
    pub(super) fn no_candidate(cause: NoCandidate, said: impl Into<String>) -> Self {
        Self::NoCandidate { request_id: None, cause, details: Details::Text(said.into()) }
    }

    /// Whether the same work might succeed on another try.
    pub(super) fn is_transient(&self) -> bool {
        matches!(self, Self::NoCandidate { cause: NoCandidate::Provider(_), .. })
            || self.of_examination().is_some_and(examination::Error::is_transient)
    }

    /// Whether this error left a request that resuming could finish.
    pub(crate) fn is_resumable(&self) -> bool {
        matches!(self, Self::NoCandidate { cause: NoCandidate::Provider(_), .. })
            || self.of_examination().is_some_and(examination::Error::is_resumable)
    }
}

/// What shows why a formation gave no candidate.
#[derive(Debug)]
pub(crate) enum Details {
    Text(String),
    Rounds(Vec<RoundReport>),
}

impl RequestError for Error {
    fn of_examination(&self) -> Option<&examination::Error> {
        if let Self::Run(development::Error::Setup(error)) = self { Some(error) } else { None }
    }

    fn stop_reason(&self) -> Option<StopReason> {
        match self {
            Self::Run(development::Error::Setup(error)) => error.stop_reason(),
            Self::Run(_) => Some(StopReason::NoCandidate(NoCandidate::Unsound)),
            Self::NoCandidate { cause, .. } => Some(StopReason::NoCandidate(*cause)),
            _ => None,
        }
    }

    fn stopping(self, request_id: Id) -> Self {
        match self {
            Self::Run(development::Error::Setup(error)) => error.stopping(request_id).into(),
            Self::NoCandidate { cause, details, .. } => {
                Self::NoCandidate { request_id: Some(request_id), cause, details }
            }
            other => other,
        }
    }
}
