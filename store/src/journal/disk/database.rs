//! redb, and the ways in which it fails.

use std::cell::Cell;
use std::panic::{self, AssertUnwindSafe};
use std::path::Path;
use std::sync::Once;

use redb::{ReadableTable, TableDefinition};
use successor_protocol::canonical;

use crate::Error;

/// Each entry's canonical JSON, by sequence number.
pub(super) const ENTRIES: TableDefinition<'_, u64, &[u8]> = TableDefinition::new("entries");
/// The signed head, the rows and the nodes of their hash tree.
pub(super) const STATE: TableDefinition<'_, &str, &[u8]> = TableDefinition::new("state");
pub(super) const HEAD_KEY: &str = "head";

pub(super) fn builder() -> redb::Builder {
    let mut builder = redb::Builder::new();
    builder.set_cache_size(16 << 20);
    // Others must get their turn while one process keeps the file open.
    builder.set_concurrency_mode(redb::ConcurrencyMode::MultiWriter);
    builder
}

pub(super) fn begin_write(database: &redb::Database) -> Result<redb::WriteTransaction, Failure> {
    let mut transaction = database.begin_write()?;
    // Without it, reopening after a kill takes time in proportion to the file.
    transaction.set_quick_repair(true);
    Ok(transaction)
}

/// What went wrong inside the journal, before it is given the file's name.
pub(super) enum Failure {
    Database(redb::Error),
    Damage(String),
    Store(Error),
}

impl Failure {
    pub(super) fn damage(cause: impl ToString) -> Self {
        Self::Damage(cause.to_string())
    }

    pub(super) fn at(self, path: &Path) -> Error {
        match self {
            // Errors without a number are redb's own findings, such as a file that is cut short.
            Self::Database(redb::Error::Io(cause)) if cause.raw_os_error().is_some() => {
                Error::io("use", path)(cause)
            }
            Self::Database(cause) => Error::damaged(path, cause),
            Self::Damage(cause) => Error::damaged(path, cause),
            Self::Store(error) => error,
        }
    }
}

macro_rules! failure_from {
    ($variant:ident: $($source:ty),+) => {$(
        impl From<$source> for Failure {
            fn from(error: $source) -> Self {
                Self::$variant(error.into())
            }
        }
    )+};
}
failure_from!(Store: Error, canonical::Error);
failure_from!(Database: redb::DatabaseError, redb::TransactionError, redb::TableError);
failure_from!(Database: redb::StorageError, redb::CommitError);

/// Unauthenticated bytes by key.
pub(super) trait Cells {
    fn cell(&self, key: &str) -> Result<Option<Vec<u8>>, Failure>;
    fn keys_with_prefix(&self, prefix: &str, most: usize) -> Result<Vec<String>, Failure>;
}

impl<T: ReadableTable<&'static str, &'static [u8]>> Cells for T {
    fn cell(&self, key: &str) -> Result<Option<Vec<u8>>, Failure> {
        Ok(self.get(key)?.map(|cell| cell.value().to_vec()))
    }

    fn keys_with_prefix(&self, prefix: &str, most: usize) -> Result<Vec<String>, Failure> {
        let mut keys = Vec::new();
        for cell in self.range(prefix..)?.take(most) {
            let key = cell?.0.value().to_owned();
            if !key.starts_with(prefix) {
                break;
            }
            keys.push(key);
        }
        Ok(keys)
    }
}

thread_local! {
    static GUARDED: Cell<bool> = const { Cell::new(false) };
}

/// Runs `work`, turning a panic into a refusal: redb panics on many damaged pages.
pub(super) fn guarded<T>(
    path: &Path,
    work: impl FnOnce() -> Result<T, Failure>,
) -> Result<T, Error> {
    static QUIET_HOOK: Once = Once::new();
    QUIET_HOOK.call_once(|| {
        let report = panic::take_hook();
        panic::set_hook(Box::new(move |info| {
            if !GUARDED.get() {
                report(info);
            }
        }));
    });
    let outer = GUARDED.replace(true);
    let outcome = panic::catch_unwind(AssertUnwindSafe(work));
    GUARDED.set(outer);
    outcome
        .unwrap_or_else(|panic| {
            // With its words, since the fault could also be ours.
            let text = panic.downcast_ref::<String>().map(String::as_str);
            let said = text.or(panic.downcast_ref::<&str>().copied()).unwrap_or_default();
            Err(Failure::damage(format_args!("one of its pages cannot be read: {said}")))
        })
        .map_err(|failure| failure.at(path))
}
