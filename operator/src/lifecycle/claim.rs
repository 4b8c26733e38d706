//! A lock for each unfinished request. It tells a running request from one whose process was
//! killed, and keeps two processes from resuming the same one.

use std::fs::{self, File, TryLockError};
use std::path::PathBuf;

use successor_protocol::Id;
use successor_store::{Home, private};

use crate::error::Error;

const FOLDER: &str = "running";

fn lock_path(home: &Home, request: Id) -> PathBuf {
    home.path().join(FOLDER).join(format!("{request}.lock"))
}

pub(super) struct Claim {
    _lock: File,
    path: PathBuf,
}

impl Claim {
    pub(super) fn take(home: &Home, request: Id) -> Result<Self, Error> {
        private::ensure_folder(&home.path().join(FOLDER))?;
        let path = lock_path(home, request);
        let lock = private::lock_file(&path)?;
        match lock.try_lock() {
            Ok(()) => Ok(Self { _lock: lock, path }),
            Err(TryLockError::WouldBlock) => Err(Error::Running(request)),
            Err(TryLockError::Error(error)) => Err(error.into()),
        }
    }

    /// For a request that is finished, or was never journalled. While one can be resumed, two
    /// processes could each lock a file of this name.
    pub(super) fn retire(self) {
        // A leftover lock file is empty and harmless.
        let _ = fs::remove_file(&self.path);
    }
}

pub(crate) fn is_running(home: &Home, request: Id) -> bool {
    File::open(lock_path(home, request))
        .is_ok_and(|lock| matches!(lock.try_lock_shared(), Err(TryLockError::WouldBlock)))
}
