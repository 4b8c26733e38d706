//! The errors of writing and of auditing a custody record.

use crate::examination;

/// Why an auditor gets no file, or cannot rely on one.
#[derive(Debug, thiserror::Error)]
pub(crate) enum Error {
    #[error(transparent)]
    Source(examination::Error),
    #[error("new attempts kept beginning while the record was being written")]
    AttemptsKeptBeginning,
}

impl<Cause: Into<examination::Error>> From<Cause> for Error {
    fn from(cause: Cause) -> Self {
        Self::Source(cause.into())
    }
}

impl Error {
    /// The name of this kind of error, for scripts.
    pub(crate) fn code(&self) -> &'static str {
        match self {
            Self::Source(error) => error.code(),
            Self::AttemptsKeptBeginning => "RUNNING",
        }
    }
}
