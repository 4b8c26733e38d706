//! A lock for each unfinished request. It tells a running request from one whose process was
//! killed, and keeps two processes from resuming the same one. Its file says how far the
//! measuring has come, for the console.

use std::fs::{self, File, TryLockError};
use std::os::unix::fs::FileExt;
use std::path::PathBuf;
use std::time::Duration;

use successor_authority::formation::rounds::RoundReport;
use successor_protocol::Id;
use successor_protocol::v2::evaluation::Progress;
use successor_store::{Home, private};

use super::{Error, Watcher};
use crate::jobs::Family;

const FOLDER: &str = "running";

fn lock_path(home: &Home, request: Id) -> PathBuf {
    home.path().join(FOLDER).join(format!("{request}.lock"))
}

pub(super) struct RequestLock {
    file: File,
    path: PathBuf,
}

impl RequestLock {
    pub(super) fn take(home: &Home, request: Id) -> Result<Self, Error> {
        private::ensure_folder(&home.path().join(FOLDER))?;
        let path = lock_path(home, request);
        let lock = private::lock_file(&path)?;
        // Whoever asks whether it runs holds the lock for an instant.
        for _ in 0..20 {
            match lock.try_lock() {
                Ok(()) => return Ok(Self { file: lock, path }),
                Err(TryLockError::WouldBlock) => std::thread::sleep(Duration::from_millis(10)),
                Err(TryLockError::Error(error)) => return Err(error.into()),
            }
        }
        Err(Error::Running(request))
    }

    /// For a request that is finished, or was never journalled. While one can be resumed, two
    /// processes could each lock a file of this name.
    pub(super) fn remove(self) {
        // A leftover lock file is harmless.
        let _ = fs::remove_file(&self.path);
    }
}

pub(crate) fn is_running(home: &Home, request: Id) -> bool {
    File::open(lock_path(home, request))
        .is_ok_and(|lock| matches!(lock.try_lock_shared(), Err(TryLockError::WouldBlock)))
}

/// What its holder last said. None while it is being written.
pub(crate) fn progress_of(home: &Home, request: Id) -> Option<Progress> {
    private::read_json(&lock_path(home, request)).ok()
}

/// Tells `watcher`, and whoever reads the lock's file.
pub(super) struct ProgressFile<'a> {
    pub(super) lock: &'a RequestLock,
    pub(super) watcher: &'a dyn Watcher,
}

impl ProgressFile<'_> {
    fn announce(&self, progress: Progress) {
        // Always as long, so that it covers the last. Nothing rests on it, so it may fail.
        let text = format!("{:<80}", serde_json::json!(progress).to_string());
        let _ = self.lock.file.write_all_at(text.as_bytes(), 0);
    }
}

impl Watcher for ProgressFile<'_> {
    fn phase(&self, family: Family) {
        self.announce(Progress::Preparing);
        self.watcher.phase(family);
    }

    fn progress(&self, progress: Progress) {
        self.announce(progress);
        self.watcher.progress(progress);
    }

    fn round_begins(&self, number: usize, of: u32) {
        self.announce(Progress::Preparing);
        self.watcher.round_begins(number, of);
    }

    fn round_ends(&self, report: &RoundReport) {
        self.watcher.round_ends(report);
    }
}
