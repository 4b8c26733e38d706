//! The failures that any module can meet. A module with further ones has its own type.

use std::io;

use successor_protocol::canonical;
use successor_protocol::fault::{Fault, Party};
use successor_runner::sandbox;
use successor_store::Error as StoreError;

/// A fault with a fixed code, or a failure of the evaluator's storage.
#[derive(Debug, thiserror::Error)]
pub(crate) enum CommonError {
    #[error(transparent)]
    Fault(#[from] Fault),
    #[error(transparent)]
    Store(#[from] StoreError),
}

impl CommonError {
    /// The fixed code that a peer is told. Free text could carry hidden data.
    pub(crate) fn fault(&self) -> Fault {
        match self {
            Self::Fault(fault) => *fault,
            // Every value that is encoded was checked first, so this failure is no fault of the home.
            Self::Store(StoreError::Encoding(_)) => Fault::InternalError(Party::Evaluator),
            Self::Store(StoreError::Malformed { cause, .. }) if cause.is_newer() => {
                Fault::NewerVersion(Party::Evaluator)
            }
            Self::Store(error) => error.fault(Party::Evaluator),
        }
    }
}

/// Blames the operator. Errors on the custodian's channel are converted in `custodian`.
impl From<successor_ipc::Error> for CommonError {
    fn from(error: successor_ipc::Error) -> Self {
        error.fault(Party::Evaluator, Party::Operator).into()
    }
}

impl From<sandbox::Error> for CommonError {
    fn from(error: sandbox::Error) -> Self {
        error.fault(Party::Evaluator).into()
    }
}

impl From<io::Error> for CommonError {
    fn from(error: io::Error) -> Self {
        Fault::HostFailed(Party::Evaluator, (&error).into()).into()
    }
}

impl From<canonical::Error> for CommonError {
    fn from(error: canonical::Error) -> Self {
        Self::Store(error.into())
    }
}
