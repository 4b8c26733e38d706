//! The errors of reading, solving and reviewing a task.

use successor_authority::formation::model::ProviderFault;
use successor_engines::files;
use successor_engines::input::Mistake;
use successor_engines::record::Failure;
use successor_protocol::Id;
use successor_protocol::fault::Stop;
use successor_runner::sandbox::Run;

use super::watch::WORK_TIME;
use crate::development::failure::last_lines;
use crate::journal::tasks::Conflict;
use crate::{examination, formation, promotion};

/// Why a task was refused, did not move, or has no result.
#[derive(Debug, thiserror::Error)]
pub(crate) enum Error {
    #[error(transparent)]
    Home(examination::Error),
    #[error(transparent)]
    Formation(#[from] formation::Error),
    #[error(transparent)]
    Promotion(#[from] promotion::Error),
    #[error(transparent)]
    File(#[from] files::Error),
    #[error("the request id {0} was used for other input")]
    IdTaken(Id),
    #[error("task {} cannot be {verb}: {conflict}", id.short())]
    Conflict { id: Id, verb: &'static str, conflict: Conflict },
    #[error("task {} failed: {}", id.short(), failure.message)]
    Failed { id: Id, failure: Failure },
    #[error("the result did not pass its check: {0}")]
    WrongResult(Mistake),
    #[error(
        "it runs code, which this home's settings allow only with `\"allow_code_execution\": true`"
    )]
    CodeNotAllowed,
    #[error("it has no `candidate`, and this home has no model to write one")]
    NoCode,
    #[error("{fault}{}", quoted(said))]
    Model { fault: ProviderFault, said: String },
    #[error("{program} {stop}{}", quoted(said))]
    Program { program: &'static str, stop: Stop, said: String },
    #[error("it was stopped, because {0}")]
    Halted(Conflict),
    #[error("it took more than {} seconds", WORK_TIME.as_secs())]
    OutOfTime,
}

/// Refuses a `run` of `program` that did not end well, with the last lines of its stderr.
pub(super) fn require_success(program: &'static str, run: &Run) -> Result<(), Error> {
    let Some(stop) = run.stop else { return Ok(()) };
    Err(Error::Program { program, stop, said: last_lines(&run.stderr)? })
}

fn quoted(said: &str) -> String {
    if said.trim().is_empty() { String::new() } else { format!(":\n{}", said.trim_end()) }
}

impl<Cause: Into<examination::Error>> From<Cause> for Error {
    fn from(cause: Cause) -> Self {
        Self::Home(cause.into())
    }
}

impl Error {
    pub(crate) fn invalid(place: impl ToString, problem: impl ToString) -> Self {
        files::Error::invalid(place, problem).into()
    }

    /// The name of this kind of error, for scripts.
    pub(crate) fn code(&self) -> &'static str {
        match self {
            Self::Home(error) => error.code(),
            Self::Formation(error) => error.code(),
            Self::Promotion(error) => error.code(),
            Self::File(error) => error.code(),
            Self::WrongResult(_) => "WRONG_RESULT",
            Self::IdTaken(_) => "REQUEST_CHANGED",
            Self::Conflict { conflict: Conflict::Paused, .. } | Self::Halted(Conflict::Paused) => {
                "PAUSED"
            }
            Self::Conflict { conflict: Conflict::SettingsChanged, .. }
            | Self::Halted(Conflict::SettingsChanged) => "SETTINGS_CHANGED",
            Self::Conflict { .. } | Self::Halted(_) => "TASK_CONFLICT",
            Self::Failed { .. } => "TASK_FAILED",
            Self::CodeNotAllowed => "CODE_NOT_ALLOWED",
            Self::NoCode => "NO_MODEL",
            Self::Model { fault, .. } => fault.into(),
            Self::Program { .. } => "PROGRAM_FAILED",
            Self::OutOfTime => "OUT_OF_TIME",
        }
    }
}
