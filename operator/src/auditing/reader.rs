//! Reads a record one line at a time, and follows its chains.

use std::fmt::Display;
use std::fs::File;
use std::io::{BufRead, BufReader, Read};
use std::path::Path;
use std::sync::mpsc;
use std::thread;

use serde::de::DeserializeOwned;
use successor_protocol::{Digest, PublicKey, Record, Signed, Verified, canonical, limits};
use successor_store::Error as StoreError;
use successor_store::journal::{Checkpoint, Entry};

use super::record::Header;
use crate::error::Error;
use crate::lifecycle::documents::{self, Document};
use crate::lifecycle::flaw::sealed_by;

/// Entries that may wait for their turn.
const READ_AHEAD: usize = 16;

pub(super) struct Reader<'a> {
    path: &'a Path,
    lines: BufReader<File>,
    line: u64,
}

/// An entry's place, for saying that it is the first bad one.
#[derive(Clone, Copy)]
pub(super) struct Place<'a> {
    path: &'a Path,
    line: u64,
    book: &'static str,
    pub(super) sequence: u64,
}

impl Place<'_> {
    pub(super) fn blame(self, cause: impl Display) -> Error {
        let Self { path, line, book, sequence } = self;
        Error::BadEntry {
            path: path.to_owned(),
            place: format!("{book} entry {sequence}, on line {line}"),
            cause: cause.to_string(),
        }
    }
}

impl<'a> Reader<'a> {
    pub(super) fn open(path: &'a Path) -> Result<(Self, Header), Error> {
        let lines = BufReader::new(File::open(path).map_err(StoreError::io("read", path))?);
        let mut reader = Self { path, lines, line: 0 };
        let header =
            documents::parse(path, &reader.next_line()?.unwrap_or_default(), Document::Record)?;
        Ok((reader, header))
    }

    fn next_line(&mut self) -> Result<Option<Vec<u8>>, Error> {
        loop {
            let mut line = Vec::new();
            // Room for a byte order mark and a line's end. What is longer is then refused as JSON.
            let read = self
                .lines
                .by_ref()
                .take(limits::JSON_BYTES as u64 + 5)
                .read_until(b'\n', &mut line);
            self.line += 1;
            match read.map_err(StoreError::io("read", self.path))? {
                0 => return Ok(None),
                _ if line.trim_ascii().is_empty() => {}
                _ => return Ok(Some(line)),
            }
        }
    }

    /// Gives `visit` each entry of one book, and then checks that `key` sealed exactly those.
    /// Another thread reads ahead meanwhile.
    pub(super) fn book<E: DeserializeOwned + Send, S: Record + DeserializeOwned + Send>(
        &mut self,
        book: (&'static str, PublicKey),
        sealed: fn(&S) -> (u64, Digest),
        mut visit: impl FnMut(Entry<E>, &Checkpoint, Place<'a>) -> Result<(), Error>,
    ) -> Result<Verified<S>, Error> {
        let (sender, entries) = mpsc::sync_channel(READ_AHEAD);
        // It fails once an entry has been refused, and then that is the error.
        let send = move |entry, position: &Checkpoint, place: Place<'a>| {
            sender
                .send((entry, position.clone(), place))
                .map_err(|_| place.blame("it was not read"))
        };
        thread::scope(|scope| {
            let reader =
                thread::Builder::new().spawn_scoped(scope, || self.follow(book, sealed, send))?;
            entries
                .into_iter()
                .try_for_each(|(entry, position, place)| visit(entry, &position, place))?;
            reader.join().unwrap_or_else(|cause| std::panic::resume_unwind(cause))
        })
    }

    fn follow<E: DeserializeOwned, S: Record + DeserializeOwned>(
        &mut self,
        (book, key): (&'static str, PublicKey),
        sealed: fn(&S) -> (u64, Digest),
        visit: impl Fn(Entry<E>, &Checkpoint, Place<'a>) -> Result<(), Error>,
    ) -> Result<Verified<S>, Error> {
        let (mut position, mut last, mut time) = (Checkpoint::genesis(&key), None, None);
        loop {
            let line = self.next_line()?;
            let place =
                Place { path: self.path, line: self.line, book, sequence: position.sequence + 1 };
            let line = line.ok_or_else(|| {
                place.blame("the file ends here, with no seal, so it was cut short")
            })?;
            let value = canonical::parse(&line).map_err(|cause| place.blame(cause))?;
            let changed = || {
                last.unwrap_or(place)
                    .blame("it was changed, for what follows holds another hash of it")
            };
            if value.get("domain").is_some() {
                let seal: Signed<S> =
                    canonical::from_value(&value).map_err(|cause| place.blame(cause))?;
                let seal = sealed_by(seal, key).map_err(|cause| place.blame(cause))?;
                return match sealed(&seal) {
                    (sequence, _) if sequence != position.sequence => {
                        Err(place.blame(format_args!("the seal here is for {sequence} entries")))
                    }
                    (_, head) if head != position.head => Err(changed()),
                    _ => Ok(seal),
                };
            }
            let entry: Entry<E> =
                canonical::from_value(&value).map_err(|cause| place.blame(cause))?;
            if entry.sequence != place.sequence {
                return Err(place.blame(format_args!(
                    "it is missing, and entry {} stands in its place",
                    entry.sequence
                )));
            }
            if entry.previous != position.head {
                return Err(changed());
            }
            if time.replace(entry.time) > Some(entry.time) {
                return Err(place.blame("it is dated before the entry that it follows"));
            }
            position.advance(&canonical::encode(&value)?);
            last = Some(place);
            visit(entry, &position, place)?;
        }
    }

    pub(super) fn finish(mut self) -> Result<(), Error> {
        let (path, cause) = (self.path.to_owned(), "it comes after the record's seal".to_owned());
        self.next_line()?.map_or(Ok(()), |_| {
            Err(Error::BadEntry { path, place: format!("line {}", self.line), cause })
        })
    }
}
