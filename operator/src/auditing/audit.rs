//! `audit`: reads a custody record from a file, for the pure checks.

use std::fs::File;
use std::io::BufReader;
use std::path::Path;
use std::sync::mpsc;
use std::thread;

use successor_authority::documents::Error as DocumentError;
use successor_authority::record::{self, Audited, Pins, Reader};
use successor_store::Error as StoreError;
use successor_store::journal::Entry;

use super::Error;
use crate::examination::documents::{self, Document};
use crate::journal::Event;

/// Lines that may wait to be checked.
const READ_AHEAD: usize = 16;

/// Audits the record at `path`. `watch` is called with each journal entry that passes.
pub(crate) fn audit(
    path: &Path,
    pins: &Pins,
    watch: impl FnMut(&Entry<Event>),
) -> Result<Audited, Error> {
    let unreadable = StoreError::io("read", path);
    let mut source = BufReader::new(File::open(path).map_err(&unreadable)?);
    let (header, line) = record::first_line(&mut source).map_err(&unreadable)?;
    let header = documents::parse(path, &header, Document::Record)?;

    // Another thread parses and hashes the lines, while this one applies the rules.
    let (mut reader, (sender, lines)) =
        (Reader::new(source, &header, line), mpsc::sync_channel(READ_AHEAD));
    let audited = thread::scope(|scope| {
        // Sending fails once a line has been refused, which ends the reading.
        let read = move || reader.all(|line| sender.send(line).is_ok());
        thread::Builder::new().spawn_scoped(scope, read)?;
        record::audit(&header, lines, pins, watch)
    });
    audited.map_err(|error| match DocumentError::of_record(path, error) {
        Ok(refusal) => refusal.into(),
        Err(cause) => unreadable(cause).into(),
    })
}
