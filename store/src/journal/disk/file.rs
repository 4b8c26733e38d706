//! A journal's file, which processes take turns at.

use std::fs::File;
use std::path::PathBuf;
use std::sync::{Mutex, MutexGuard, PoisonError};

use redb::{Database, ReadableDatabase};

use super::database::{Failure, builder, guarded};
use crate::{Error, private};

pub(crate) struct JournalFile {
    pub(crate) path: PathBuf,
    lock: PathBuf,
    /// Whether a commit leaves the database open. Opening and closing it takes five flushes, and
    /// the commit itself two.
    pub(crate) stays_open: bool,
    /// Whether a read may make the lock file, and repair the journal.
    pub(crate) may_mend: bool,
    open: Mutex<Option<Database>>,
}

impl JournalFile {
    pub(crate) fn at(path: PathBuf, lock: PathBuf) -> Self {
        Self { path, lock, stays_open: false, may_mend: true, open: Mutex::new(None) }
    }

    fn wait_for(&self, turn: fn(&File) -> std::io::Result<()>) -> Result<File, Error> {
        let lock = private::lock_file(&self.lock)?;
        turn(&lock).map_err(Error::io("lock", &self.lock)).map(|()| lock)
    }

    /// Keeps writers out while it is held.
    pub(crate) fn hold(&self) -> Result<Option<File>, Error> {
        (self.may_mend || self.lock.exists()).then(|| self.wait_for(File::lock_shared)).transpose()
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
            let _turn = self.wait_for(File::lock)?;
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
                    let turn = turn.as_ref().filter(|_| self.may_mend);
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
    /// Closing writes, so it takes a turn too.
    fn drop(&mut self) {
        if self.open().is_some() {
            self.stays_open = false;
            let _ = self.write(|_| Ok(()));
        }
    }
}
