//! The errors of freezing, examining and reading a result.

use std::path::{Path, PathBuf};

use successor_authority::documents;
use successor_authority::result::{InvalidResult, WrongSigner};
use successor_protocol::fault::{Fault, Party, SandboxFault};
use successor_protocol::freeze::Isolation;
use successor_protocol::mission::InvalidTerms;
use successor_protocol::{Id, Name, PublicKey};
use successor_runner::missions::{Mistake, Unfreezable};
use successor_runner::{building, freezing, sandbox};

use crate::journal::{self, CheckpointMismatch, is_transient};

/// Why a request has no result, or a result cannot be used.
#[derive(Debug, thiserror::Error)]
pub(crate) enum Error {
    #[error(transparent)]
    Home(journal::Error),
    #[error("{0}")]
    Usage(String),
    #[error(transparent)]
    Terms(#[from] InvalidTerms),
    /// A journalled request ended without a verdict.
    #[error("{fault}")]
    Stopped { request_id: Id, fault: Fault },
    #[error(transparent)]
    Unfreezable(#[from] Unfreezable),
    #[error("{}, line {}: {mistake}", path.display(), mistake.line)]
    Mission { path: PathBuf, mistake: Mistake },
    #[error("the variable `{0}`, which is to be passed on, is not set")]
    VariableUnset(String),
    #[error(transparent)]
    Document(#[from] documents::Error),
    #[error("the corpus {} cannot be read: {cause}", path.display())]
    NoCorpus { path: PathBuf, cause: std::io::Error },
    #[error("isolation `{level}` does not work on this host: {fault}")]
    IsolationUnavailable { level: Isolation, fault: SandboxFault },
    #[error("this host cannot confine programs: {0}")]
    NoIsolation(String),
    #[error("isolation `none` would run the programs unconfined")]
    Unconfined,
    #[error("the {0}'s key is not the one that this home's journal pinned")]
    KeyChanged(Party),
    #[error("this home has no verifier `{0}`")]
    UnknownVerifier(Name),
    /// `said` is what the verifier's launcher printed.
    #[error("the verifier `{verifier}` did not greet us: {fault}")]
    Unreached { verifier: Name, fault: Fault, said: String },
    #[error("the key of the {party} behind `{verifier}` is not the pinned one, but {found}")]
    OtherKey { verifier: Name, party: Party, found: PublicKey },
    #[error("request {} is running in another process", .0.short())]
    Running(Id),
    #[error("request {} was journalled with other contents", .0.short())]
    RequestChanged(Id),
    #[error("this home has no mission file's terms for `{0}`")]
    NoMission(Name),
    #[error("this host has no interpreter at {0}")]
    NoInterpreter(String),
    #[error("its programs ask for {0}")]
    AccessNotAllowed(String),
}

impl<Cause: Into<journal::Error>> From<Cause> for Error {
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
            Self::Terms(_) => "INVALID_TERMS",
            Self::Stopped { fault, .. } | Self::Unreached { fault, .. } => fault.into(),
            Self::Unfreezable(Unfreezable { cause, .. }) => match cause {
                freezing::Error::Exposed(_) => "EXPOSED",
                freezing::Error::Dataset(_) => "CORPUS_UNUSABLE",
                freezing::Error::Unstored(_) => "HOST_FAILED",
                freezing::Error::Build(cause) => match cause {
                    building::Error::Failed { .. } => "BUILD_FAILED",
                    building::Error::Sandbox(cause) => cause.fault(Party::Operator).into(),
                    building::Error::NoSandbox => "ISOLATION_UNAVAILABLE",
                    building::Error::Io(_) => "HOST_FAILED",
                    _ => "SOURCE_UNAVAILABLE",
                },
                _ => "INVALID_PROGRAM",
            },
            Self::NoInterpreter(_) => "INVALID_PROGRAM",
            Self::Mission { .. } | Self::NoMission(_) => "INVALID_MISSION",
            Self::VariableUnset(_) => "VARIABLE_UNSET",
            Self::Document(error) => error.code(),
            Self::NoCorpus { .. } => "CORPUS_UNUSABLE",
            Self::IsolationUnavailable { .. } | Self::NoIsolation(_) => "ISOLATION_UNAVAILABLE",
            Self::Unconfined => "UNCONFINED",
            Self::KeyChanged(_) => "HOME_DAMAGED",
            Self::UnknownVerifier(_) => "UNKNOWN_ID",
            Self::OtherKey { .. } => "WRONG_SIGNER",
            Self::Running(_) => "RUNNING",
            Self::RequestChanged(_) => "REQUEST_CHANGED",
            Self::AccessNotAllowed(_) => "ACCESS_NOT_ALLOWED",
        }
    }

    /// The message, without the name of a part that could not be frozen.
    pub(crate) fn cause(&self) -> String {
        if let Self::Unfreezable(part) = self { part.cause.to_string() } else { self.to_string() }
    }

    /// The error for a `flaw` in the signed file at `path`.
    pub(crate) fn flawed(path: &Path, flaw: InvalidResult) -> Self {
        documents::Error::flawed(path, flaw).into()
    }

    /// The fault behind this error, if the error ended an examination.
    pub(crate) fn fault(&self) -> Option<Fault> {
        match self {
            Self::Home(journal::Error::Fault(fault)) | Self::Stopped { fault, .. } => Some(*fault),
            _ => None,
        }
    }

    /// Whether the same work might succeed on another try.
    pub(crate) fn is_transient(&self) -> bool {
        matches!(self, Self::Home(journal::Error::Store(_)))
            || self.fault().is_some_and(is_transient)
    }

    /// Whether this error left a request that resuming could finish.
    pub(crate) fn is_resumable(&self) -> bool {
        matches!(self, Self::Stopped { .. }) && self.is_transient()
    }
}

impl From<sandbox::Error> for Error {
    fn from(error: sandbox::Error) -> Self {
        match error {
            sandbox::Error::VariableUnset(name) => Self::VariableUnset(name),
            other => other.fault(Party::Operator).into(),
        }
    }
}

impl From<WrongSigner> for Error {
    fn from(error: WrongSigner) -> Self {
        Self::Document(error.into())
    }
}

impl From<CheckpointMismatch> for Error {
    fn from(error: CheckpointMismatch) -> Self {
        Self::Document(error.into())
    }
}
