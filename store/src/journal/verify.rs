//! The full check: every page, every link of the chain, and the state rebuilt from the events.

use std::io::{self, BufWriter, Write};

use redb::{ReadableTable, ReadableTableMetadata};
use successor_protocol::canonical;

use super::JournalFile;
use super::database::{Cells, ENTRIES, Failure, STATE};
use super::entry::Head;
use super::{Checkpoint, Entry, Journal, Machine, State};
use crate::Error;
use successor_protocol::PublicKey;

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
    /// `visit` sees each entry with the position it leads to, in order. What it saw is only
    /// authentic if this returns without an error.
    pub fn verify(
        &self,
        mut visit: impl FnMut(Entry<M::Event>, Checkpoint),
    ) -> Result<Checkpoint, Error> {
        let key = self.key.public();
        self.file.read(true, |reading| {
            let stored = reading.open_table(STATE)?;
            let signed = Head::load(&stored, &key)?;

            let mut state = State::detached(&self.file.path);
            follow(reading, &key, &signed, |entry, position| {
                state.advance_to(entry.time);
                M::apply(&mut state, &entry).map(|()| visit(entry, position))
            })?;

            let (root, cells) = state.into_writes()?;
            // The one cell beyond the rebuilt ones is the head.
            let mut matches = root == signed.state && stored.len()? == cells.len() as u64 + 1;
            for (key, value) in cells {
                matches = matches && stored.cell(&key)? == Some(value);
            }
            if !matches {
                return Err(Failure::damage("its state is not the one that its entries lead to"));
            }
            Ok(signed.checkpoint(&key))
        })
    }
}

pub(crate) fn verify_chain<E: serde::de::DeserializeOwned>(
    file: &JournalFile,
    key: &PublicKey,
    mut visit: impl FnMut(E),
) -> Result<(), Error> {
    file.read(true, |reading| {
        let signed = Head::load(&reading.open_table(STATE)?, key)?;
        follow(reading, key, &signed, |entry, _| {
            visit(entry.event);
            Ok(())
        })
    })
}

/// Gives each entry to `step`, and requires that they lead to the `signed` head.
fn follow<E: serde::de::DeserializeOwned>(
    reading: &redb::ReadTransaction,
    key: &PublicKey,
    signed: &Head,
    mut step: impl FnMut(Entry<E>, Checkpoint) -> Result<(), Error>,
) -> Result<(), Failure> {
    let mut replayed = Head::genesis(key, signed.time);
    for cell in reading.open_table(ENTRIES)?.iter()? {
        let (sequence, encoded) = cell?;
        let entry = next_link(&replayed, sequence.value(), encoded.value())?;
        replayed.advance(encoded.value());
        step(entry, replayed.checkpoint(key))?;
    }
    if (replayed.sequence, replayed.entry) != (signed.sequence, signed.entry) {
        return Err(Failure::damage(format_args!(
            "its {} entries do not lead to its signed head, entry {}",
            replayed.sequence, signed.sequence
        )));
    }
    Ok(())
}

fn next_link<E>(head: &Head, sequence: u64, encoded: &[u8]) -> Result<Entry<E>, Failure>
where
    E: serde::de::DeserializeOwned,
{
    let expected = head.sequence + 1;
    let entry: Entry<E> = canonical::from_file_bytes(encoded).map_err(|cause| {
        Failure::damage(format_args!("entry {expected} is unreadable: {cause}"))
    })?;
    if (sequence, entry.sequence, entry.previous) != (expected, expected, head.entry) {
        return Err(Failure::damage(format_args!(
            "entry {expected} does not follow the one before"
        )));
    }
    Ok(entry)
}
