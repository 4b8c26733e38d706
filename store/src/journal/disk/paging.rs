//! Reads a few entries without the rest, from the newest back.

use redb::ReadableTable;
use successor_protocol::{Digest, canonical};

use super::Journal;
use super::database::{ENTRIES, STATE};
use super::head::Head;
use crate::Error;
use crate::journal::cells::Failure;
use crate::journal::entry::entry_hash;
use crate::journal::{Entry, Machine};

impl<M: Machine> Journal<'_, M> {
    /// Up to `most` entries, the newest first, each vouched for by the one after it.
    ///
    /// They start at the signed head, or at the entry whose number and hash are in `from`. The last
    /// entry of a page holds the hash for the next page.
    pub fn back_from(
        &self,
        from: Option<(u64, Digest)>,
        most: usize,
    ) -> Result<Vec<Entry<M::Event>>, Error> {
        self.file.read(false, |reading| {
            let head = Head::load(&reading.open_table(STATE)?, &self.key.public())?;
            let (first, mut expected) = from.unwrap_or((head.sequence, head.entry));
            let stored = reading.open_table(ENTRIES)?;
            let read = |sequence| {
                let cell =
                    stored.get(sequence)?.filter(|cell| entry_hash(cell.value()) == expected);
                let unlinked = || {
                    Failure::damage(format_args!(
                        "entry {sequence} is not the one that was asked for"
                    ))
                };
                let entry: Entry<_> =
                    canonical::from_file_bytes(cell.ok_or_else(unlinked)?.value())?;
                expected = entry.previous;
                Ok(entry)
            };
            (1..=first).rev().take(most).map(read).collect()
        })
    }
}
