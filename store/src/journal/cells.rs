//! What a journal's state is read from, and how that can fail.

use std::path::Path;

use successor_protocol::canonical;

use crate::Error;

/// Unauthenticated bytes by key.
pub(super) trait Cells {
    fn cell(&self, key: &str) -> Result<Option<Vec<u8>>, Failure>;

    fn keys_with_prefix(&self, prefix: &str, most: usize) -> Result<Vec<String>, Failure>;
}

/// What went wrong inside the journal, before [`Failure::at`] adds the file's name.
pub(super) enum Failure {
    /// The operating system refused.
    Io(std::io::Error),
    Locked,
    Newer,
    Damage(String),
    Store(Error),
}

impl Failure {
    pub(super) fn damage(cause: impl ToString) -> Self {
        Self::Damage(cause.to_string())
    }

    pub(super) fn at(self, path: &Path) -> Error {
        match self {
            Self::Io(cause) => Error::io("use", path)(cause),
            Self::Locked => Error::Locked(path.to_owned()),
            Self::Newer => Error::Newer(path.to_owned()),
            Self::Damage(cause) => Error::damaged(path, cause),
            Self::Store(error) => error,
        }
    }
}

impl From<Error> for Failure {
    fn from(error: Error) -> Self {
        Self::Store(error)
    }
}

impl From<canonical::Error> for Failure {
    fn from(error: canonical::Error) -> Self {
        Self::Store(error.into())
    }
}
