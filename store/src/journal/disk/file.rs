//! A journal's file, which processes take turns at.

use std::fs::File;
use std::path::{Path, PathBuf};
use std::sync::{Mutex, MutexGuard, OnceLock, PoisonError, mpsc};
use std::thread;
use std::time::Duration;

use redb::{Database, ReadableDatabase};

use super::database::{builder, guarded};
use crate::journal::cells::Failure;
use crate::{Error, private};

/// A commit holds the lock for milliseconds, so a longer wait than this is reported to the user.
const LONG_WAIT: Duration = Duration::from_secs(3);

static LONG_WAIT_NOTICE: OnceLock<fn(&Path)> = OnceLock::new();

/// Has `notice` called with a home's lock file whenever another process keeps this one waiting.
#[doc(hidden)]
pub fn on_long_wait(notice: fn(&Path)) {
    LONG_WAIT_NOTICE.get_or_init(|| notice);
}

pub(crate) struct JournalFile {
    pub(crate) path: PathBuf,
    lock: PathBuf,
    /// Whether a commit leaves the database open. Opening and closing it takes five flushes, and
    /// the commit itself two.
    pub(crate) stays_open: bool,
    /// Whether a read may make the lock file, and repair or migrate the journal.
    pub(crate) reads_may_write: bool,
    open: Mutex<Option<Database>>,
}

#[derive(Clone, Copy, PartialEq)]
enum Lock {
    Shared,
    Exclusive,
}

impl JournalFile {
    pub(crate) fn at(path: PathBuf, lock: PathBuf) -> Self {
        Self { path, lock, stays_open: false, reads_may_write: true, open: Mutex::new(None) }
    }

    fn wait_for(&self, kind: Lock) -> Result<File, Error> {
        let is_shared = kind == Lock::Shared;
        // A home that cannot be written can still be read, and a shared lock needs no more.
        let file = private::lock_file(&self.lock)
            .or_else(|error| File::open(&self.lock).ok().filter(|_| is_shared).ok_or(error))?;
        let at_once = if is_shared { file.try_lock_shared() } else { file.try_lock() };
        if at_once.is_ok() {
            return Ok(file);
        }
        // Dropping the sender, once the lock is ours, ends the thread before it gives notice.
        let (_waiting, ended) = mpsc::channel::<()>();
        if let Some(notice) = LONG_WAIT_NOTICE.get() {
            let path = self.lock.clone();
            let _ = thread::Builder::new().spawn(move || {
                if ended.recv_timeout(LONG_WAIT) == Err(mpsc::RecvTimeoutError::Timeout) {
                    notice(&path);
                }
            });
        }
        let locked = if is_shared { file.lock_shared() } else { file.lock() };
        locked.map_err(Error::io("lock", &self.lock)).map(|()| file)
    }

    /// Takes the shared lock, which keeps writers out until the returned file is dropped.
    pub(crate) fn hold(&self) -> Result<Option<File>, Error> {
        (self.reads_may_write || self.lock.exists())
            .then(|| self.wait_for(Lock::Shared))
            .transpose()
    }

    fn open(&self) -> MutexGuard<'_, Option<Database>> {
        self.open.lock().unwrap_or_else(PoisonError::into_inner)
    }

    /// Lets `work` write, while nobody else reads or writes.
    pub(super) fn write<T>(
        &self,
        work: impl FnOnce(&Database) -> Result<T, Failure>,
    ) -> Result<T, Error> {
        guarded(&self.path, || {
            let _turn = self.wait_for(Lock::Exclusive)?;
            let kept = self.open().take();
            let database = kept.map_or_else(|| builder().open(&self.path), Ok)?;
            let outcome = work(&database)?;
            if self.stays_open {
                *self.open() = Some(database);
            } else {
                // The commit is durable already; a failed close only means a repair at the next open.
                let _ = database.close();
            }
            Ok(outcome)
        })
    }

    /// Lets `work` read, while nobody writes. With `check_pages`, the whole file is checked first.
    pub(super) fn read<T>(
        &self,
        check_pages: bool,
        work: impl FnOnce(&redb::ReadTransaction) -> Result<T, Failure>,
    ) -> Result<T, Error> {
        guarded(&self.path, || {
            let turn = self.hold()?;
            let kept = self.open().as_ref().filter(|_| !check_pages).map(Database::begin_read);
            if let Some(reading) = kept {
                return work(&reading?);
            }
            let mut builder = builder();
            builder.set_check_integrity_on_open(check_pages);
            let database = match builder.open_read_only(&self.path) {
                // A writer was killed. Only a writable open can recover, and that needs the whole lock.
                Err(redb::DatabaseError::RepairAborted) => {
                    let turn = turn.as_ref().filter(|_| self.reads_may_write);
                    let turn = turn.ok_or_else(|| Error::NeedsRepair(self.path.clone()))?;
                    turn.lock().map_err(Error::io("lock", &self.lock))?;
                    builder.open(&self.path)?.close()?;
                    builder.open_read_only(&self.path)?
                }
                opened => opened?,
            };
            work(&database.begin_read()?)
        })
    }
}

impl Drop for JournalFile {
    /// Closing the database writes to its file, so it needs the lock too.
    fn drop(&mut self) {
        if self.open().is_some() {
            self.stays_open = false;
            let _ = self.write(|_| Ok(()));
        }
    }
}
