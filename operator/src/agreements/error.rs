//! The errors of taking a step in an agreement.

use std::path::PathBuf;

use successor_authority::agreements::Refusal;

use crate::examination;

/// Why nothing was recorded.
#[derive(Debug, thiserror::Error)]
pub(crate) enum Error {
    #[error(transparent)]
    Home(examination::Error),
    #[error(transparent)]
    Refused(#[from] Refusal),
    /// It never quotes the file, which holds a key.
    #[error("{} is not a role's file as `agreement setup` wrote it: {cause}", path.display())]
    InvalidRole { path: PathBuf, cause: &'static str },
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
            Self::Refused(refusal) => refusal.into(),
            Self::InvalidRole { .. } => "INVALID_ROLE",
        }
    }
}
