//! A lock for each unfinished request. The lock tells a running request from a killed one, and
//! keeps two processes from resuming the same request. The lock's file holds the request's
//! progress, for the console.

use std::fs::{self, File, TryLockError};
use std::os::unix::fs::FileExt;
use std::path::PathBuf;
use std::time::Duration;

use nix::fcntl::{FcntlArg, fcntl};
use nix::libc;
use successor_authority::formation::rounds::RoundReport;
use successor_protocol::Id;
use successor_protocol::v2::evaluation::Progress;
use successor_protocol::{Digest, Name};
use successor_runner::building::Notice;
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
        // Try for a while, because `is_running` in another process holds the lock for an instant.
        for _ in 0..20 {
            match lock.try_lock() {
                Ok(()) => return Ok(Self { file: lock, path }),
                Err(TryLockError::WouldBlock) => std::thread::sleep(Duration::from_millis(10)),
                Err(TryLockError::Error(error)) => return Err(error.into()),
            }
        }
        Err(Error::Running(request))
    }

    /// Deletes the lock's file. Call it only for a request that is finished or was never
    /// journalled: otherwise two resuming processes could each lock a different file of this name.
    pub(super) fn remove(self) {
        // A leftover lock file is harmless.
        let _ = fs::remove_file(&self.path);
    }
}

/// Waits until no other process works on the action `id`, and keeps others out while the file is
/// open. Each action locks one byte of the same file, so no files pile up.
pub(crate) fn lock_action(home: &Home, institution: &Name, id: &Name) -> Result<File, Error> {
    private::ensure_folder(&home.path().join(FOLDER))?;
    let file = private::lock_file(&home.path().join(FOLDER).join("actions.lock"))?;
    let digest = Digest::of("action-lock", &(institution, id))?;
    let place = digest.as_bytes()[..7].iter().fold(0, |place, byte| place << 8 | i64::from(*byte));
    #[expect(clippy::cast_possible_truncation, reason = "a small constant")]
    let byte =
        libc::flock { l_type: libc::F_WRLCK as _, l_whence: 0, l_start: place, l_len: 1, l_pid: 0 };
    fcntl(&file, FcntlArg::F_OFD_SETLKW(&byte)).map_err(std::io::Error::from)?;
    Ok(file)
}

pub(crate) fn is_running(home: &Home, request: Id) -> bool {
    File::open(lock_path(home, request))
        .is_ok_and(|lock| matches!(lock.try_lock_shared(), Err(TryLockError::WouldBlock)))
}

/// A request that some process is working on, if there is one.
pub(crate) fn any_running(home: &Home) -> Option<Id> {
    let locks = fs::read_dir(home.path().join(FOLDER)).into_iter().flatten().flatten();
    let mut ids = locks.filter_map(|lock| lock.path().file_stem()?.to_str()?.parse().ok());
    ids.find(|id| is_running(home, *id))
}

/// The progress that the lock's holder last wrote. None while the file is being written.
pub(crate) fn progress_of(home: &Home, request: Id) -> Option<Progress> {
    private::read_json(&lock_path(home, request)).ok()
}

/// Passes progress on to `watcher`, and writes it to the lock's file.
pub(super) struct ProgressFile<'a> {
    pub(super) lock: &'a RequestLock,
    pub(super) watcher: &'a dyn Watcher,
}

impl ProgressFile<'_> {
    fn announce(&self, progress: Progress) {
        // Padded to a fixed length, so that it overwrites the previous text. Progress is only for
        // display, so a failed write is ignored.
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

    fn notice(&self, notice: Notice<'_>) {
        self.watcher.notice(notice);
    }

    fn model_is_busy(&self, wait: std::time::Duration, said: &str) {
        self.watcher.model_is_busy(wait, said);
    }

    fn round_ends(&self, report: &RoundReport) {
        self.watcher.round_ends(report);
    }
}
