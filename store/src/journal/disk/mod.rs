//! A journal in a file.

mod database;
mod file;
mod head;
mod migration;
mod paging;
#[cfg(test)]
mod power_cuts;
mod temporary_table;
mod verify;

use std::marker::PhantomData;
use std::path::Path;

use database::{ENTRIES, STATE, guarded, ours};
pub(crate) use file::JournalFile;
pub use file::on_long_wait;
use head::{HEAD_KEY, Head};
use successor_protocol::{SecretKey, Timestamp, canonical};
pub(super) use temporary_table::TemporaryTable;
pub(crate) use verify::verify_chain;

use super::cells::Failure;
use super::{Checkpoint, Machine, State};
use crate::{Error, private};

pub(crate) type Clock = dyn Fn() -> Timestamp + Send + Sync;

/// Appends events, and says whether to commit them.
type Decide<'a, M> = &'a mut dyn FnMut(&mut Transaction<'_, M>) -> bool;

/// A journal on disk. Each operation takes a lock, so processes can share it.
pub struct Journal<'a, M> {
    file: &'a JournalFile,
    key: &'a SecretKey,
    clock: &'a Clock,
    machine: PhantomData<fn(M)>,
}

/// Events that are committed together or not at all.
pub struct Transaction<'a, M> {
    state: State<'a>,
    head: Head,
    appended: Vec<Vec<u8>>,
    /// An event was refused, and may have been half applied.
    is_spoiled: bool,
    machine: PhantomData<fn(M)>,
}

impl<'a, M: Machine> Transaction<'a, M> {
    /// The state, with the events appended so far.
    pub fn state(&self) -> &State<'a> {
        &self.state
    }

    /// The time of this transaction: the clock's, but never before the last entry's.
    pub fn now(&self) -> Timestamp {
        self.head.time
    }

    /// Appends an event and applies it. If the machine refuses it, the whole commit fails.
    pub fn append(&mut self, event: M::Event) -> Result<(), Error> {
        let entry = self.head.next_entry(event);
        let encoded = canonical::to_bytes(&entry)?;
        // What cannot be read back must not be written.
        let entry = canonical::from_canonical_bytes(&encoded)?;
        M::apply(&mut self.state, &entry).inspect_err(|_| self.is_spoiled = true)?;
        self.head.advance(&encoded);
        self.head.time = self.state.now();
        self.appended.push(encoded);
        Ok(())
    }
}

/// Creates an empty journal, signed with `key`.
pub(crate) fn create(path: &Path, key: &SecretKey) -> Result<(), Error> {
    guarded(path, || {
        private::write(path, b"")?;
        let database = database::builder().create(path)?;
        let transaction = database::begin_write(&database)?;
        transaction.open_table(ENTRIES)?;
        let head = Head::genesis(&key.public(), crate::now()).seal(key)?;
        transaction.open_table(STATE)?.insert(HEAD_KEY, head.as_slice())?;
        transaction.commit()?;
        Ok(database.close()?)
    })
}

impl<'a, M: Machine> Journal<'a, M> {
    pub(crate) fn at(file: &'a JournalFile, key: &'a SecretKey, clock: &'a Clock) -> Self {
        Self { file, key, clock, machine: PhantomData }
    }

    /// Looks at the current state. No byte changes, unless the file must be repaired after a crash,
    /// or migrated from an earlier release.
    pub fn read<T, E: From<Error>>(
        &self,
        look: impl FnOnce(&State<'_>) -> Result<T, E>,
    ) -> Result<T, E> {
        self.read_checkpointed(look).map(|(seen, _)| seen)
    }

    /// Lets `decide` read the state and append events, and commits them durably unless it fails.
    ///
    /// A commit that reports failure may still have landed, so `decide` should first look whether
    /// its work is already done.
    pub fn commit<T, E: From<Error>>(
        &self,
        decide: impl FnOnce(&mut Transaction<'_, M>) -> Result<T, E>,
    ) -> Result<T, E> {
        let (mut decide, mut outcome) = (Some(decide), None);
        self.commit_if(&mut |transaction| {
            outcome = decide.take().map(|decide| decide(transaction));
            matches!(outcome, Some(Ok(_)))
        })?;
        outcome.unwrap_or_else(|| unreachable!("a commit that succeeds has asked `decide`"))
    }

    /// It takes a trait object, so that it is compiled once and not for each caller.
    fn commit_if(&self, decide: Decide<'_, M>) -> Result<(), Error> {
        self.file.write(|database| self.commit_to(database, decide))
    }

    fn commit_to(&self, database: &redb::Database, decide: Decide<'_, M>) -> Result<(), Failure> {
        let writing = database::begin_write(database)?;
        let mut table = writing.open_table(STATE)?;
        let mut head = Head::load(&table, &self.key.public())?;
        if Self::is_outdated(&head) {
            drop(table);
            self.migrate(database, writing, head)?;
            return self.commit_to(database, decide);
        }
        head.schema_version = head.schema_version.max(M::VERSION);
        head.time = head.time.max((self.clock)());
        let first_sequence = head.sequence + 1;

        let state = State::new(&table, head.state, &self.file.path, head.time);
        let mut transaction = Transaction {
            state,
            head,
            appended: Vec::new(),
            is_spoiled: false,
            machine: PhantomData,
        };
        let is_wanted = ours(|| decide(&mut transaction));
        let Transaction { state, mut head, appended, is_spoiled, .. } = transaction;
        if is_spoiled && is_wanted {
            return Err(state.inconsistent("a commit went on after a refused event").into());
        }
        if !is_wanted || appended.is_empty() {
            return Ok(());
        }

        let (root, writes) = ours(|| state.into_writes())?;
        head.state = root;
        for (key, value) in writes {
            table.insert(key.as_str(), value.as_slice())?;
        }
        table.insert(HEAD_KEY, head.seal(self.key)?.as_slice())?;
        let mut entries = writing.open_table(ENTRIES)?;
        for (sequence, encoded) in (first_sequence..).zip(&appended) {
            entries.insert(sequence, encoded.as_slice())?;
        }
        drop((table, entries));
        Ok(writing.commit()?)
    }

    /// The position of the last entry. Kept elsewhere, it shows up a later rollback.
    pub fn checkpoint(&self) -> Result<Checkpoint, Error> {
        self.read_checkpointed(|_| Ok::<_, Error>(())).map(|((), checkpoint)| checkpoint)
    }

    /// Like [`Self::read`], with the position that the state belongs to.
    pub fn read_checkpointed<T, E: From<Error>>(
        &self,
        look: impl FnOnce(&State<'_>) -> Result<T, E>,
    ) -> Result<(T, Checkpoint), E> {
        let (mut look, mut seen) = (Some(look), None);
        let position = self.show(&mut |state| seen = look.take().map(|look| look(state)))?;
        let seen = seen.unwrap_or_else(|| unreachable!("a read that succeeds has called `look`"));
        Ok((seen?, position))
    }

    /// Like [`Self::commit_if`], it is compiled once.
    fn show(&self, look: &mut dyn FnMut(&State<'_>)) -> Result<Checkpoint, Error> {
        self.read_migrated(false, |reading, head| {
            let table = reading.open_table(STATE)?;
            let now = head.time.max((self.clock)());
            ours(|| look(&State::new(&table, head.state, &self.file.path, now)));
            Ok(head.checkpoint(&self.key.public()))
        })
    }
}
