//! The code and the advice that each error is printed with.

use std::path::PathBuf;
use std::process::ExitCode;

use successor_ipc::{Bug, Printer};
use successor_protocol::fault::Fault;
use successor_runner::missions::{Mistake, Unfreezable};
use successor_store::Error as StoreError;

use crate::connection::ConnectError;
use crate::error::CommonError;
use crate::{bundle, replay, replication};

const NEWER_VERSION: &str = "NEWER_VERSION";

/// Why a command failed.
#[derive(Debug, thiserror::Error)]
pub(super) enum Error {
    #[error(transparent)]
    Common(CommonError),
    #[error(transparent)]
    Connect(#[from] ConnectError),
    #[error(transparent)]
    Replay(#[from] replay::Error),
    #[error(transparent)]
    Replication(#[from] replication::Error),
    #[error("{}, line {}: {}", .0.display(), .1.line, .1)]
    Mission(PathBuf, Mistake),
    #[error(transparent)]
    Unfreezable(#[from] Unfreezable),
    #[error(transparent)]
    CustodianRefused(#[from] CustodianRefusal),
    #[error(transparent)]
    Bug(#[from] Bug),
    #[error("--stdio speaks frames to an operator, and has nothing to say to a terminal")]
    Terminal,
    #[error("this is an operator's own evaluator")]
    OperatorsOwn,
    #[error("auditors need the ledger of the custodian that this verifier has used")]
    CustodianInUse,
}

/// The error that `successor-custodian --json approve` printed.
#[derive(Debug, serde::Deserialize, thiserror::Error)]
#[error("{message}")]
pub(super) struct CustodianRefusal {
    pub(super) error: String,
    pub(super) message: String,
}

impl CustodianRefusal {
    /// The custodian's own code where the corpus is not to blame.
    fn code(&self) -> &'static str {
        let blameless = ["HOME_LOCKED", NEWER_VERSION, Bug::CODE];
        blameless.into_iter().find(|code| *code == self.error).unwrap_or("CORPUS_UNUSABLE")
    }
}

impl<E: Into<CommonError>> From<E> for Error {
    fn from(error: E) -> Self {
        Self::Common(error.into())
    }
}

/// An error's code, and the advice that follows its message.
type Presentation = (&'static str, &'static str);

impl Error {
    /// Prints the error, and returns the exit code.
    pub(super) fn report(&self, printer: Printer) -> ExitCode {
        let (code, advice) = match self {
            Self::Common(error) => present_common(error),
            Self::Connect(error) => present_connect(error),
            Self::Replay(error) => present_replay(error),
            Self::Replication(error) => present_replication(error),
            Self::Mission(..) => ("INVALID_MISSION", ""),
            Self::Unfreezable(_) => ("INVALID_PROGRAM", ""),
            Self::CustodianRefused(refusal) => (refusal.code(), ""),
            Self::Bug(_) => (Bug::CODE, ""),
            Self::Terminal => ("USAGE", ""),
            Self::OperatorsOwn => {
                ("USAGE", "; a verifier needs a home of its own, so give another --home")
            }
            Self::CustodianInUse => {
                ("USAGE", "; give the other custodian a verifier in a new --home")
            }
        };
        printer.fail(code, &format!("{self}{advice}"))
    }
}

fn present_common(error: &CommonError) -> Presentation {
    match error {
        CommonError::Fault(fault @ Fault::FreezeOutdated(_)) => (
            fault.into(),
            ". Keep this freeze as history, and make a new one here; never edit one.",
        ),
        CommonError::Fault(fault) => (fault.into(), ""),
        CommonError::Store(StoreError::Malformed { cause, .. }) if cause.is_newer() => {
            (NEWER_VERSION, "")
        }
        CommonError::Store(error) => (error.code(), ""),
    }
}

fn present_connect(error: &ConnectError) -> Presentation {
    match error {
        ConnectError::Common(error) => present_common(error),
        ConnectError::NotListening { .. } => {
            (error.fault().into(), "; ask its owner to run `successor-custodian listen`")
        }
        ConnectError::NoGreeting { fault, .. } | ConnectError::Unusable { fault, .. } => {
            (fault.into(), "")
        }
    }
}

fn present_bundle(error: &bundle::Error) -> Presentation {
    use bundle::Error::{AsksForAccess, Common, NotAuthentic, SwappedSnapshot};
    match error {
        Common(error) => present_common(error),
        NotAuthentic(..) | SwappedSnapshot(_) => ("NOT_AUTHENTIC", ""),
        AsksForAccess(_) => {
            ("UNCONFINED", "; if you trust these programs with that, add --allow-access")
        }
    }
}

fn present_replay(error: &replay::Error) -> Presentation {
    use replay::Error::{Bundle, Common, NoInterpreter, NoIsolation, PartialReveal, WrongReveal};
    match error {
        Common(error) => present_common(error),
        Bundle(error) => present_bundle(error),
        WrongReveal => ("NOT_AUTHENTIC", ""),
        PartialReveal(_) => ("MALFORMED", "; ask the custodian for `reveal --all`"),
        NoInterpreter(_) => ("INVALID_PROGRAM", "; install it there"),
        NoIsolation => ("ISOLATION_UNAVAILABLE", ""),
    }
}

fn present_replication(error: &replication::Error) -> Presentation {
    use replication::Error::{
        Bundle, Common, Connect, FreezeTooLarge, NoSnapshot, Unconfined, WholeResult,
    };
    match error {
        Common(error) => present_common(error),
        Bundle(error) => present_bundle(error),
        Connect(error) => present_connect(error),
        FreezeTooLarge(_) => ("MALFORMED", ""),
        WholeResult(_) => ("MALFORMED", "; give its `evidence.study.generation_one.freeze`"),
        NoSnapshot(_) => ("NO_SNAPSHOT", "; give --bundle, or the --home that examined the freeze"),
        Unconfined => ("UNCONFINED", ""),
    }
}
