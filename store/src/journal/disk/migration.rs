//! Migrates a journal that an earlier release wrote: its rows are rebuilt from its entries.
//!
//! The entries stay as they are, and so does every checkpoint. The rows and the head that signs
//! them are replaced in one transaction, so a kill leaves the old journal or the new one.

use redb::{Database, ReadTransaction, ReadableDatabase, WriteTransaction};

use super::Journal;
use super::database::{STATE, begin_write, ours};
use super::head::{HEAD_KEY, Head};
use crate::Error;
use crate::journal::cells::Failure;
use crate::journal::state::{key_hash, value_hash};
use crate::journal::{Machine, tree};

/// Rows enter the hash tree this many at a time, which bounds the memory that they take.
const BATCH_ROWS: usize = 1 << 16;

impl<M: Machine> Journal<'_, M> {
    /// Whether a migration is due. An empty journal has no rows, so it just takes its version with
    /// its first commit.
    pub(super) fn is_outdated(head: &Head) -> bool {
        head.schema_version < M::VERSION && head.sequence > 0
    }

    /// Lets `work` read the journal under its signed head, after a migration if one is due. A
    /// reader that may change no byte gets the rows as they are.
    pub(super) fn read_migrated<T>(
        &self,
        check_pages: bool,
        work: impl FnOnce(&ReadTransaction, Head) -> Result<T, Failure>,
    ) -> Result<T, Error> {
        let (key, mut work) = (self.key.public(), Some(work));
        loop {
            let outcome = self.file.read(check_pages, |reading| {
                let head = Head::load(&reading.open_table(STATE)?, &key)?;
                let is_ready = !(Self::is_outdated(&head) && self.file.reads_may_write);
                work.take_if(|_| is_ready).map(|work| work(reading, head)).transpose()
            })?;
            if let Some(outcome) = outcome {
                return Ok(outcome);
            }
            self.file.write(|database| {
                let writing = begin_write(database)?;
                let head = Head::load(&writing.open_table(STATE)?, &key)?;
                // Another process may have migrated the journal while this one waited for the lock.
                if Self::is_outdated(&head) {
                    self.migrate(database, writing, head)
                } else {
                    Ok(())
                }
            })?;
        }
    }

    pub(super) fn migrate(
        &self,
        database: &Database,
        writing: WriteTransaction,
        mut head: Head,
    ) -> Result<(), Failure> {
        let state = self.replay(&database.begin_read()?, &head, |_, _| ())?;
        writing.delete_table(STATE)?;
        let mut table = writing.open_table(STATE)?;
        (head.schema_version, head.state) = (M::VERSION, tree::EMPTY);

        let mut leaves = tree::Leaves::new();
        let mut add_to_tree = |table: &mut redb::Table<'_, &str, &[u8]>, leaves| {
            let mut nodes = tree::Writes::new();
            head.state = ours(|| tree::update(table, "", head.state, leaves, &mut nodes))?;
            for (key, node) in nodes {
                table.insert(key.as_str(), node.as_slice())?;
            }
            Ok::<_, Failure>(())
        };
        state.each_row(|key, value| {
            table.insert(key, value)?;
            leaves.insert(key_hash(key), value_hash(value));
            if leaves.len() == BATCH_ROWS {
                add_to_tree(&mut table, std::mem::take(&mut leaves))?;
            }
            Ok(())
        })?;
        add_to_tree(&mut table, leaves)?;

        table.insert(HEAD_KEY, head.seal(self.key)?.as_slice())?;
        drop(table);
        Ok(writing.commit()?)
    }
}
