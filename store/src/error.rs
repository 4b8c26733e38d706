use std::io;
use std::path::{Path, PathBuf};

use successor_protocol::canonical;
use successor_protocol::fault::{Fault, Party};

/// Why something could not be stored or read back.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// The operating system refused.
    #[error("cannot {operation} {}: {cause}", path.display())]
    Io {
        /// What was tried.
        operation: &'static str,
        /// The file or folder that it was tried on.
        path: PathBuf,
        /// Why it failed.
        cause: io::Error,
    },
    /// The path is taken.
    #[error("{} already exists, and nothing is ever overwritten", .0.display())]
    Exists(PathBuf),
    /// There is no home at the path.
    #[error("there is no home at {}", .0.display())]
    NoHome(PathBuf),
    /// The folder holds other things than a home.
    #[error("{} is not empty, and has no `home.json` that would make it a home", .0.display())]
    NotAHome(PathBuf),
    /// The home belongs to another kind of process.
    #[error("{} is the home of the {found}, not of the {wanted}", path.display())]
    WrongHome {
        /// The home.
        path: PathBuf,
        /// The party that the home belongs to.
        found: Party,
        /// The party that tried to open it.
        wanted: Party,
    },
    /// A stored file is not what was written.
    #[error("{}{}: {cause}", path.display(), if self.is_newer() { "" } else { " is damaged" })]
    Damaged {
        /// The file.
        path: PathBuf,
        /// What is wrong with it.
        cause: String,
    },
    /// A later release of successor wrote the journal.
    #[error("{} was written by a newer successor, and this release cannot read it", .0.display())]
    Newer(PathBuf),
    /// Another process holds a lock on the journal's file that successor never takes.
    #[error("{} is locked by another process", .0.display())]
    Locked(PathBuf),
    /// A writer was killed, and this reader may not repair the journal.
    #[error("{} needs a repair, which any command that may write makes", .0.display())]
    NeedsRepair(PathBuf),
    /// The home takes no more entries, for this reason.
    #[error("this home was retired, and is read-only: {0}")]
    Retired(String),
    /// A JSON file is not the expected document.
    #[error("{}: {cause}", path.display())]
    Malformed {
        /// The file.
        path: PathBuf,
        /// What is wrong, and where.
        cause: canonical::Error,
    },
    /// A value has no canonical form.
    #[error(transparent)]
    Encoding(#[from] canonical::Error),
    /// The operating system gave no random bytes.
    #[error("the operating system gave no random bytes: {0}")]
    Randomness(io::Error),
}

impl Error {
    /// For `map_err`: names the operation and the path of an I/O error.
    pub fn io(operation: &'static str, path: &Path) -> impl Fn(io::Error) -> Self {
        move |cause| match cause.kind() {
            io::ErrorKind::AlreadyExists => Self::Exists(path.to_owned()),
            _ => Self::Io { operation, path: path.to_owned(), cause },
        }
    }

    /// A file that is not what was written.
    pub fn damaged(path: &Path, cause: impl ToString) -> Self {
        Self::Damaged { path: path.to_owned(), cause: cause.to_string() }
    }

    /// Whether a later release of successor wrote the home.
    pub fn is_newer(&self) -> bool {
        match self {
            // Programs written against 0.1.0 expect a later `home.json` under this variant.
            Self::Damaged { path, cause } => {
                path.ends_with(crate::MARKER) && canonical::Error::Shape(cause.clone()).is_newer()
            }
            other => matches!(other, Self::Newer(_)),
        }
    }

    /// The name of this kind of error, for scripts.
    pub fn code(&self) -> &'static str {
        match self {
            Self::Damaged { .. } if self.is_newer() => "NEWER_VERSION",
            Self::Newer(_) => "NEWER_VERSION",
            Self::Locked(_) => "HOME_LOCKED",
            Self::Io { .. } | Self::Randomness(_) => "HOST_FAILED",
            Self::Exists(_) => "ALREADY_EXISTS",
            Self::NoHome(_) => "NO_HOME",
            Self::NotAHome(_) | Self::WrongHome { .. } => "NOT_A_HOME",
            Self::Damaged { .. } | Self::NeedsRepair(_) => "HOME_DAMAGED",
            Self::Retired(_) => "RETIRED",
            Self::Malformed { .. } | Self::Encoding(_) => "MALFORMED",
        }
    }

    /// The fixed code for this error in the home of `party`.
    pub fn fault(&self, party: Party) -> Fault {
        match self {
            Self::Io { cause, .. } | Self::Randomness(cause) => {
                Fault::HostFailed(party, cause.into())
            }
            Self::Locked(_) => Fault::HomeLocked(party),
            _ if self.is_newer() => Fault::NewerVersion(party),
            _ => Fault::HomeDamaged(party),
        }
    }
}
