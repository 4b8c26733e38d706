//! The errors that any work on a home can meet.

use std::io;

use successor_authority::institution::{self, Code, Refusal};
use successor_protocol::fault::{Fault, Party};
use successor_protocol::{Digest, Id, canonical};

/// Why a home could not be read or changed.
#[derive(Debug, thiserror::Error)]
pub(crate) enum Error {
    #[error(transparent)]
    Store(#[from] successor_store::Error),
    #[error(transparent)]
    Fault(#[from] Fault),
    #[error(transparent)]
    Refused(#[from] Refusal),
    #[error("nothing in this home has an id that starts with `{0}`")]
    UnknownId(String),
    #[error("more than one id starts with `{0}`")]
    AmbiguousId(String),
    #[error("`{0}` is in more than one institution: {1}")]
    SeveralInstitutions(String, String),
    #[error("request {} has no result yet", .0.short())]
    Unfinished(Id),
    #[error("the blob {} was erased: {reason}", digest.short())]
    Erased { digest: Digest, reason: String },
}

impl Error {
    /// The name of this kind of error, for scripts.
    pub(crate) fn code(&self) -> &'static str {
        match self {
            Self::Store(error) => error.code(),
            Self::Fault(fault) => fault.into(),
            Self::Refused(refusal) => refusal.code.into(),
            Self::UnknownId(_) => "UNKNOWN_ID",
            Self::AmbiguousId(_) | Self::SeveralInstitutions(..) => "AMBIGUOUS_ID",
            Self::Unfinished(_) => "UNFINISHED",
            Self::Erased { .. } => "ERASED",
        }
    }
}

/// Whether the same programs might get a verdict on another try.
pub(crate) fn is_transient(fault: Fault) -> bool {
    matches!(
        fault,
        Fault::Interrupted
            | Fault::Paused
            | Fault::PeerFailed(..)
            | Fault::HostFailed(..)
            | Fault::HomeDamaged(_)
            | Fault::HomeLocked(_)
            | Fault::NewerVersion(_)
            | Fault::PeerOutdated(_)
            | Fault::InternalError(_)
    )
}

impl From<canonical::Error> for Error {
    fn from(error: canonical::Error) -> Self {
        Self::Store(error.into())
    }
}

impl From<io::Error> for Error {
    fn from(error: io::Error) -> Self {
        Fault::HostFailed(Party::Operator, (&error).into()).into()
    }
}

impl From<institution::Error> for Error {
    fn from(error: institution::Error) -> Self {
        match error {
            institution::Error::Refused(Refusal { code: Code::Paused, .. }) => Fault::Paused.into(),
            institution::Error::Refused(refusal) => refusal.into(),
            institution::Error::Store(error) => error.into(),
            other => io::Error::other(other).into(),
        }
    }
}

/// Recovers the error `E` that our own handler or tool returned, from the gateway's or the
/// dispatcher's error.
pub(crate) fn from_handler<E>(error: institution::Error) -> E
where
    E: std::error::Error + From<Error> + 'static,
{
    match error {
        institution::Error::Handler(cause) => cause
            .downcast()
            .map_or_else(|other| Error::from(io::Error::other(other)).into(), |own| *own),
        other => Error::from(other).into(),
    }
}
