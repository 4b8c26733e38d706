//! redb, and the ways in which it fails.

use std::cell::Cell;
use std::panic::{self, AssertUnwindSafe};
use std::path::Path;
use std::sync::Once;

use redb::{ReadableTable, TableDefinition};

use crate::Error;
use crate::journal::cells::{Cells, Failure};

/// Each entry's canonical JSON, by sequence number.
pub(super) const ENTRIES: TableDefinition<'_, u64, &[u8]> = TableDefinition::new("entries");
/// The signed head, the rows and the nodes of their hash tree.
pub(super) const STATE: TableDefinition<'_, &str, &[u8]> = TableDefinition::new("state");

pub(super) fn builder() -> redb::Builder {
    let mut builder = redb::Builder::new();
    builder.set_cache_size(16 << 20);
    // Other processes must be able to write while this one keeps the file open.
    builder.set_concurrency_mode(redb::ConcurrencyMode::MultiWriter);
    builder
}

pub(super) fn begin_write(database: &redb::Database) -> Result<redb::WriteTransaction, Failure> {
    let mut transaction = database.begin_write()?;
    // Without quick repair, reopening after a kill takes time in proportion to the file.
    transaction.set_quick_repair(true);
    Ok(transaction)
}

impl From<redb::Error> for Failure {
    fn from(error: redb::Error) -> Self {
        match error {
            // Errors without a number are redb's own findings, such as a file that is cut short.
            redb::Error::Io(cause) if cause.raw_os_error().is_some() => Self::Io(cause),
            redb::Error::DatabaseAlreadyOpen | redb::Error::LockProtocolMismatch => Self::Locked,
            other => Self::damage(other),
        }
    }
}

macro_rules! failure_from {
    ($($source:ident),+) => {$(
        impl From<redb::$source> for Failure {
            fn from(error: redb::$source) -> Self {
                redb::Error::from(error).into()
            }
        }
    )+};
}
failure_from!(DatabaseError, TransactionError, TableError, StorageError, CommitError);

impl<T: ReadableTable<&'static str, &'static [u8]>> Cells for T {
    fn cell(&self, key: &str) -> Result<Option<Vec<u8>>, Failure> {
        running(Code::Database, || Ok(self.get(key)?.map(|cell| cell.value().to_vec())))
    }

    fn keys_with_prefix(&self, prefix: &str, most: usize) -> Result<Vec<String>, Failure> {
        running(Code::Database, || {
            let mut keys = Vec::new();
            for cell in self.range(prefix..)?.take(most) {
                let key = cell?.0.value().to_owned();
                if !key.starts_with(prefix) {
                    break;
                }
                keys.push(key);
            }
            Ok(keys)
        })
    }
}

/// Whose code a thread is running, which decides what a panic means.
#[derive(Clone, Copy, PartialEq)]
enum Code {
    /// redb panics on many damaged pages, so its panic is a finding about the file.
    Database,
    /// A panic of ours is a bug, and says nothing about the user's data.
    Ours,
}

thread_local! {
    static RUNNING: Cell<Code> = const { Cell::new(Code::Ours) };
}

/// Runs `work` as `code`. A panic skips the reset, so that [`guarded`] sees whose code panicked.
fn running<T>(code: Code, work: impl FnOnce() -> T) -> T {
    let outer = RUNNING.replace(code);
    let outcome = work();
    RUNNING.set(outer);
    outcome
}

/// Marks `work`, inside [`guarded`], as our own code, whose panic stays a panic.
pub(super) fn ours<T>(work: impl FnOnce() -> T) -> T {
    running(Code::Ours, work)
}

/// Runs `work` on the database at `path`, and turns a panic of redb's into an error that reports
/// damage.
pub(super) fn guarded<T>(
    path: &Path,
    work: impl FnOnce() -> Result<T, Failure>,
) -> Result<T, Error> {
    static QUIET_HOOK: Once = Once::new();
    QUIET_HOOK.call_once(|| {
        let report = panic::take_hook();
        panic::set_hook(Box::new(move |info| {
            if RUNNING.get() == Code::Ours {
                report(info);
            }
        }));
    });
    let outer = RUNNING.replace(Code::Database);
    let outcome = panic::catch_unwind(AssertUnwindSafe(work));
    let outcome = match (outcome, RUNNING.get()) {
        (Ok(outcome), _) => outcome,
        (Err(panic), Code::Ours) => panic::resume_unwind(panic),
        (Err(panic), Code::Database) => {
            let text = panic.downcast_ref::<String>().map(String::as_str);
            let said = text.or(panic.downcast_ref::<&str>().copied()).unwrap_or_default();
            Err(Failure::damage(format_args!("one of its pages cannot be read: {said}")))
        }
    };
    RUNNING.set(outer);
    outcome.map_err(|failure| failure.at(path))
}
