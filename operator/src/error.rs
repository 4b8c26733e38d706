use std::path::PathBuf;

use successor_protocol::fault::{Fault, Party, SandboxFault, Stop};
use successor_protocol::freeze::Isolation;
use successor_protocol::mission::InvalidTerms;
use successor_protocol::{Digest, Id, Name, PublicKey, canonical, limits};
use successor_runner::missions::{Mistake, Unfreezable};
use successor_runner::{freezing, sandbox};

use crate::authority::{self, Code, Refusal};
use crate::formation::Unformed;
use crate::lifecycle::documents::Document;
use crate::lifecycle::flaw::Flaw;
use crate::lifecycle::rehearsal::Course;

/// Why the operator could not do what it was asked. `reports::remedy` gives the next step.
#[derive(Debug, thiserror::Error)]
pub(crate) enum Error {
    #[error("{0}")]
    Usage(String),
    #[error(transparent)]
    Terms(#[from] InvalidTerms),
    #[error(transparent)]
    Store(#[from] successor_store::Error),
    /// It arose before the request was journalled.
    #[error(transparent)]
    Fault(#[from] Fault),
    /// A journalled request ended without a verdict.
    #[error("{fault}")]
    Stopped { request_id: Id, fault: Fault },
    #[error(transparent)]
    Refused(Refusal),
    #[error("underwriting chose to {0}, so there is nothing to form")]
    NotUnderwritten(Course),
    #[error("no program that was tried gave Beta's answers")]
    NothingFormed,
    /// The words are those of its rounds, or of a model's server.
    #[error("{cause}")]
    Unformed { request_id: Option<Id>, cause: Unformed, said: String },
    #[error("port {port} cannot be used: {cause}")]
    PortUnavailable { port: u16, cause: std::io::Error },
    #[error("this home has no model")]
    NoModel,
    #[error(
        "a model is shown the incumbent's text files, and it has none, or more than 128 KiB of them"
    )]
    NoSources,
    #[error(transparent)]
    Unfreezable(#[from] Unfreezable),
    #[error("{}, line {}: {mistake}", path.display(), mistake.line)]
    Mission { path: PathBuf, mistake: Mistake },
    #[error("the variable `{0}`, which is to be passed on, is not set")]
    VariableUnset(String),
    /// On a development workload, so its words can be shown.
    #[error("the generator {stop} on {on}")]
    GeneratorFailed { on: String, stop: Stop, said: String },
    #[error("{fault}, on {on}")]
    CheckerFailed { on: String, fault: Fault, said: String },
    #[error("this mission's corpus is private, and it has no `samples` to stand in for it")]
    NoDevelopmentWorkloads,
    #[error("the input is larger than {} GiB", limits::WORKLOAD_BYTES >> 30)]
    InputTooLarge,
    #[error("`{0}` is in more than one institution: {1}")]
    SeveralInstitutions(String, String),
    #[error("{} is a {found}, not a {wanted}", path.display())]
    WrongDocument { path: PathBuf, found: Document, wanted: Document },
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
    /// The words are its launcher's.
    #[error("the verifier `{verifier}` did not greet us: {fault}")]
    Unreached { verifier: Name, fault: Fault, said: String },
    #[error("the key of the {party} behind `{verifier}` is not the pinned one, but {found}")]
    OtherKey { verifier: Name, party: Party, found: PublicKey },
    #[error("new attempts kept beginning while the record was being written")]
    NeverStill,
    #[error("{} does not hold: the first bad entry is {place}: {cause}", path.display())]
    BadEntry { path: PathBuf, place: String, cause: String },
    #[error("nothing in this home has an id that starts with `{0}`")]
    UnknownId(String),
    #[error("more than one id starts with `{0}`")]
    AmbiguousId(String),
    #[error("request {} has no result yet", .0.short())]
    Unfinished(Id),
    #[error("request {} is running in another process", .0.short())]
    Running(Id),
    #[error("request {} was journalled with other contents", .0.short())]
    RequestChanged(Id),
    #[error("{} does not verify: {cause}", path.display())]
    NotAuthentic { path: PathBuf, cause: Flaw },
    #[error("the {party}'s key in this file is {found}, not the one you gave")]
    WrongSigner { party: Party, found: PublicKey },
    #[error("this file has no signature by the {0} that your key could be checked against")]
    NoSigner(Party),
    #[error("this result answers another request than {}", .0.display())]
    WrongRequest(PathBuf),
    #[error("the journal does not contain the checkpoint: {0}")]
    CheckpointMismatch(&'static str),
    #[error("{} exists already, and an import or a restore never merges into a home", .0.display())]
    HomeNotNew(PathBuf),
    #[error("this request was made in the home whose key is {0}, and that is not this one")]
    OtherHome(PublicKey),
    #[error("{} comes from another home than the one whose key you gave", .0.display())]
    WrongSource(PathBuf),
    #[error("the checkpoint is not the package's: it {0}")]
    WrongCheckpoint(&'static str),
    #[error("{} is not sound: {cause}", path.display())]
    UnsoundArchive { path: PathBuf, cause: String },
    #[error("{0}")]
    TooLarge(String),
    #[error("the blob {} was erased: {reason}", digest.short())]
    Erased { digest: Digest, reason: String },
    #[error("the blob {} holds {by}, so it cannot be erased", digest.short())]
    InUse { digest: Digest, by: String },
    #[error("this home has no mission file's terms for `{0}`")]
    NoMission(Name),
    #[error("this host has no interpreter at {0}")]
    NoInterpreter(String),
    #[error("its programs ask for {0}")]
    AccessNotAllowed(String),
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
    #[error("`{given}` is not a public key: {cause}")]
    InvalidKey { given: String, cause: String },
    #[error("{} is not a secret key, which is 64 hex digits as `keygen` writes them", .0.display())]
    InvalidSecret(PathBuf),
}

impl Error {
    /// The name of this kind of error, for scripts.
    pub(crate) fn code(&self) -> &'static str {
        match self {
            Self::Usage(_) => "USAGE",
            Self::Terms(_) => "INVALID_TERMS",
            Self::Store(error) => error.code(),
            Self::Fault(fault) | Self::Stopped { fault, .. } => fault.into(),
            Self::Refused(refusal) => refusal.code.into(),
            Self::NotUnderwritten(_) => "NOT_UNDERWRITTEN",
            Self::NothingFormed => "NOTHING_FORMED",
            Self::Unformed { cause, .. } => cause.code(),
            Self::PortUnavailable { .. } => "PORT_UNAVAILABLE",
            Self::NoModel => "NO_MODEL",
            Self::NoSources => "INVALID_PROGRAM",
            Self::Unfreezable(Unfreezable { cause: freezing::Error::Exposed(_), .. }) => "EXPOSED",
            Self::Unfreezable(Unfreezable { cause: freezing::Error::Unstored(_), .. }) => {
                "HOST_FAILED"
            }
            Self::Unfreezable(_) => "INVALID_PROGRAM",
            Self::Mission { .. } | Self::NoDevelopmentWorkloads => "INVALID_MISSION",
            Self::VariableUnset(_) => "VARIABLE_UNSET",
            Self::GeneratorFailed { .. } => "GENERATOR_FAILED",
            Self::CheckerFailed { fault, .. } | Self::Unreached { fault, .. } => fault.into(),
            Self::InputTooLarge | Self::TooLarge(_) => "TOO_LARGE",
            Self::UnsoundArchive { .. } => "NOT_AUTHENTIC",
            Self::Erased { .. } => "ERASED",
            Self::InUse { .. } => "IN_USE",
            Self::NoMission(_) => "INVALID_MISSION",
            Self::NoInterpreter(_) => "INVALID_PROGRAM",
            Self::AccessNotAllowed(_) => "ACCESS_NOT_ALLOWED",
            Self::NotPaused => "NOT_PAUSED",
            Self::RecoveryKey(_) => "RECOVERY_KEY_UNAVAILABLE",
            Self::NoTarget(_) => "HOST_FAILED",
            Self::NoConsent(_) => "UNKNOWN_ID",
            Self::ConsentRefused(_) => "CONSENT_REFUSED",
            Self::WrongDocument { .. } => "MALFORMED",
            Self::NoCorpus { .. } => "CORPUS_UNUSABLE",
            Self::OtherHome(_) => "WRONG_HOME",
            Self::HomeNotNew(_) => "ALREADY_EXISTS",
            Self::IsolationUnavailable { .. } | Self::NoIsolation(_) => "ISOLATION_UNAVAILABLE",
            Self::Unconfined => "UNCONFINED",
            Self::KeyChanged(_) => "HOME_DAMAGED",
            Self::UnknownId(_) | Self::UnknownVerifier(_) => "UNKNOWN_ID",
            Self::AmbiguousId(_) | Self::SeveralInstitutions(..) => "AMBIGUOUS_ID",
            Self::Unfinished(_) => "UNFINISHED",
            Self::Running(_) | Self::NeverStill => "RUNNING",
            Self::RequestChanged(_) => "REQUEST_CHANGED",
            Self::NotAuthentic { .. } | Self::BadEntry { .. } => "NOT_AUTHENTIC",
            Self::WrongSigner { .. }
            | Self::OtherKey { .. }
            | Self::NoSigner(_)
            | Self::WrongSource(_) => "WRONG_SIGNER",
            Self::WrongRequest(_) => "WRONG_REQUEST",
            Self::CheckpointMismatch(_) | Self::WrongCheckpoint(_) => "CHECKPOINT_MISMATCH",
            Self::InvalidKey { .. } | Self::InvalidSecret(_) => "INVALID_KEY",
        }
    }

    /// The fault behind it, if it ended an examination.
    pub(crate) fn fault(&self) -> Option<Fault> {
        match self {
            Self::Fault(fault) | Self::Stopped { fault, .. } => Some(*fault),
            _ => None,
        }
    }

    /// The lines that it is about: those of a mission's file, or of a program's complaint.
    pub(crate) fn excerpt(&self) -> Option<&str> {
        match self {
            Self::Mission { mistake, .. } => Some(&mistake.excerpt),
            Self::GeneratorFailed { said, .. }
            | Self::CheckerFailed { said, .. }
            | Self::Unformed { said, .. }
            | Self::Unreached { said, .. } => Some(said),
            _ => None,
        }
    }

    /// Whether it left a request that resuming could finish.
    pub(crate) fn is_resumable(&self) -> bool {
        matches!(self, Self::Stopped { .. } | Self::Unformed { .. }) && self.may_pass()
    }

    /// Whether the same work might succeed on another try.
    pub(crate) fn may_pass(&self) -> bool {
        matches!(self, Self::Store(_) | Self::Unformed { cause: Unformed::Provider(_), .. })
            || self.fault().is_some_and(is_passing)
    }
}

/// Whether the same programs might get a verdict on another try.
pub(crate) fn is_passing(fault: Fault) -> bool {
    matches!(
        fault,
        Fault::Interrupted
            | Fault::Paused
            | Fault::PeerFailed(..)
            | Fault::HostFailed(..)
            | Fault::HomeDamaged(_)
    )
}

impl From<canonical::Error> for Error {
    fn from(error: canonical::Error) -> Self {
        Self::Store(error.into())
    }
}

impl From<std::io::Error> for Error {
    fn from(error: std::io::Error) -> Self {
        Fault::HostFailed(Party::Operator, (&error).into()).into()
    }
}

impl From<authority::Error> for Error {
    fn from(error: authority::Error) -> Self {
        match error {
            authority::Error::Refused(Refusal { code: Code::Paused, .. }) => Fault::Paused.into(),
            authority::Error::Refused(refusal) => Self::Refused(refusal),
            authority::Error::Store(error) => error.into(),
            authority::Error::Handler(cause) => cause
                .downcast()
                .map_or_else(|other| std::io::Error::other(other).into(), |own| *own),
        }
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
