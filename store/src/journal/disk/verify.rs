//! The full check: every page, every link of the chain, and the state rebuilt from the events.

use std::io::{self, BufWriter, Write};
use std::thread;

use redb::{ReadableTable, ReadableTableMetadata};
use serde::de::{DeserializeOwned, IgnoredAny};
use successor_protocol::{PublicKey, canonical};

use super::database::{ENTRIES, STATE, ours};
use super::head::Head;
use super::{Journal, JournalFile};
use crate::Error;
use crate::journal::cells::Failure;
use crate::journal::{Checkpoint, Entry, Machine, State, tree};

/// Entries are parsed about this many bytes at a time.
const BATCH_BYTES: usize = 1 << 20;

impl<M: Machine> Journal<'_, M> {
    /// Checks the whole journal, and writes each entry to `sink` as a line of canonical JSON.
    pub fn export(
        &self,
        sink: impl Write,
        mut visit: impl FnMut(&Entry<M::Event>),
    ) -> Result<Checkpoint, Error> {
        let (mut sink, mut written) = (BufWriter::new(sink), Ok(()));
        let position = self.verify(|entry, _| {
            visit(&entry);
            if written.is_ok() {
                written = canonical::to_line(&entry)
                    .map_err(io::Error::other)
                    .and_then(|line| sink.write_all(&line));
            }
        })?;
        written
            .and_then(|()| sink.flush())
            .map_err(Error::io("copy", &self.file.path))
            .map(|()| position)
    }

    /// Checks the whole journal and returns its last position.
    ///
    /// `visit` sees each entry with the position it leads to, in order. What `visit` saw is only
    /// authentic if this returns without an error.
    pub fn verify(
        &self,
        visit: impl FnMut(Entry<M::Event>, Checkpoint),
    ) -> Result<Checkpoint, Error> {
        self.read_migrated(true, |reading, signed| {
            let stored = reading.open_table(STATE)?;
            let state = self.replay(reading, &signed, visit)?;

            let [rows, nodes] = tree::count_rows_and_nodes(&stored, "", signed.state)?;
            // The one cell beyond the rows and the nodes is the head.
            if state.matches(&stored, signed.state)? != Some(rows)
                || stored.len()? != rows + nodes + 1
            {
                return Err(Failure::damage("its state is not the one that its entries lead to"));
            }
            Ok(signed.checkpoint(&self.key.public()))
        })
    }

    /// The rows that the entries lead to, if they lead to the `signed` head.
    pub(super) fn replay(
        &self,
        reading: &redb::ReadTransaction,
        signed: &Head,
        mut visit: impl FnMut(Entry<M::Event>, Checkpoint),
    ) -> Result<State<'_>, Failure> {
        let (key, mut state) = (self.key.public(), State::detached(&self.file.path));
        let followed = follow(reading, &key, signed, |entry, position| {
            state.advance_to(entry.time);
            M::apply(&mut state, &entry).map(|()| visit(entry, position))
        });
        if matches!(followed, Err(Failure::Newer)) {
            // An entry that we cannot read comes from a newer release only if the signed head
            // vouches for it.
            follow::<IgnoredAny>(reading, &key, signed, |_, _| Ok(())).map_err(|failure| {
                match failure {
                    Failure::Newer => Failure::damage("one of its entries is unreadable"),
                    other => other,
                }
            })?;
        }
        followed.map(|()| state)
    }
}

pub(crate) fn verify_chain<E: DeserializeOwned + Send>(
    file: &JournalFile,
    key: &PublicKey,
    mut visit: impl FnMut(E, Checkpoint),
) -> Result<Checkpoint, Error> {
    file.read(true, |reading| {
        let signed = Head::load(&reading.open_table(STATE)?, key)?;
        follow(reading, key, &signed, |entry, position| {
            visit(entry.event, position);
            Ok(())
        })?;
        Ok(signed.checkpoint(key))
    })
}

/// Gives each entry to `step`, and requires that they lead to the `signed` head. Another thread
/// parses and hashes the next batch meanwhile.
fn follow<E: DeserializeOwned + Send>(
    reading: &redb::ReadTransaction,
    key: &PublicKey,
    signed: &Head,
    mut step: impl FnMut(Entry<E>, Checkpoint) -> Result<(), Error>,
) -> Result<(), Failure> {
    let (table, mut replayed) = (reading.open_table(ENTRIES)?, Head::genesis(key, signed.time));
    let mut cells = table.iter()?;
    let mut batch = || {
        let (mut batch, mut bytes) = (Vec::new(), 0);
        while bytes < BATCH_BYTES
            && let Some(cell) = cells.next()
        {
            let (sequence, encoded) = cell?;
            bytes += encoded.value().len() + 1;
            batch.push((sequence.value(), encoded.value().to_vec()));
        }
        Ok::<_, Failure>(batch)
    };
    let mut parsed = Vec::new();
    loop {
        let (encoded, earlier) = (batch()?, std::mem::take(&mut parsed));
        if encoded.is_empty() && earlier.is_empty() {
            break;
        }
        let link = |(sequence, encoded): &(u64, Vec<u8>)| {
            let entry = next_link(&replayed, *sequence, encoded)?;
            replayed.advance(encoded);
            Ok::<_, Failure>((entry, replayed.checkpoint(key)))
        };
        parsed = ours(|| {
            thread::scope(|scope| {
                let parser = thread::Builder::new().spawn_scoped(scope, || {
                    encoded.iter().map(link).collect::<Result<Vec<_>, _>>()
                });
                earlier.into_iter().try_for_each(|(entry, position)| step(entry, position))?;
                let parser = parser.map_err(redb::StorageError::from)?;
                parser.join().unwrap_or_else(|cause| std::panic::resume_unwind(cause))
            })
        })?;
    }
    if (replayed.sequence, replayed.entry) != (signed.sequence, signed.entry) {
        return Err(Failure::damage(format_args!(
            "its entries, up to number {}, do not lead to its signed head, entry {}",
            replayed.sequence, signed.sequence
        )));
    }
    Ok(())
}

fn next_link<E>(head: &Head, sequence: u64, encoded: &[u8]) -> Result<Entry<E>, Failure>
where
    E: DeserializeOwned,
{
    let expected = head.sequence + 1;
    let entry: Entry<E> = canonical::from_file_bytes(encoded).map_err(|cause| {
        if cause.names_something_unknown() {
            return Failure::Newer;
        }
        Failure::damage(format_args!("entry {expected} is unreadable: {cause}"))
    })?;
    if (sequence, entry.sequence, entry.previous) != (expected, expected, head.entry) {
        return Err(Failure::damage(format_args!(
            "entry {expected} does not follow the one before"
        )));
    }
    Ok(entry)
}
