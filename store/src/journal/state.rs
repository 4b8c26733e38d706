use std::any::Any;
use std::borrow::Cow;
use std::cell::RefCell;
use std::collections::BTreeMap;
use std::fmt::Display;
use std::path::Path;
use std::time::SystemTime;

use serde::Serialize;
use serde::de::DeserializeOwned;
use successor_protocol::{Digest, Timestamp, canonical};

use super::cells::{Cells, Failure};
#[cfg(unix)]
use super::disk::TemporaryTable;
use super::tree::{self, Branches, Leaves, Writes};
use crate::Error;

/// A replay moves its rows to disk when it holds this many.
const HELD_ROWS: usize = 20_000;
/// A replay also moves its rows to disk when they have this many bytes.
const HELD_BYTES: usize = 16 << 20;
/// The rows of a replay are looked up in the hash tree this many at a time, which takes 16 MiB.
const SOUGHT_ROWS: usize = 1 << 18;
/// How many decoded rows are kept, and how large one may be in bytes.
const DECODED: (usize, usize) = (256, 8 << 10);

/// A kind of row in a machine's state.
pub trait Row: Serialize + DeserializeOwned {
    /// The name of its table. It has no slash, and no other kind of row shares it.
    const TABLE: &'static str;
    /// What identifies a row in the table.
    type Key: Display + ?Sized;
}

/// The current state of a journal's machine. Every row read from it is authenticated.
pub struct State<'a> {
    cells: &'a dyn Cells,
    root: Digest,
    branches: RefCell<Branches>,
    changed: BTreeMap<String, Vec<u8>>,
    /// What [`Self::get_often`] has read, and no `put` has changed since.
    decoded: RefCell<BTreeMap<String, Box<dyn Any>>>,
    /// The bytes in the rows of `changed`.
    held_bytes: usize,
    /// Whether this is the state of a replay, which may outgrow memory.
    is_detached: bool,
    #[cfg(unix)]
    on_disk: Option<TemporaryTable>,
    journal: &'a Path,
    now: Timestamp,
}

struct NoCells;

impl Cells for NoCells {
    fn cell(&self, _: &str) -> Result<Option<Vec<u8>>, Failure> {
        Ok(None)
    }

    fn keys_with_prefix(&self, _: &str, _: usize) -> Result<Vec<String>, Failure> {
        Ok(Vec::new())
    }
}

fn cell_key<R: Row>(key: impl Display) -> String {
    format!("row/{}/{key}", R::TABLE)
}

pub(super) fn key_hash(cell_key: &str) -> Digest {
    Digest::of_encoded("state-key", cell_key.as_bytes())
}

pub(super) fn value_hash(value: &[u8]) -> Digest {
    Digest::of_encoded("state-value", value)
}

impl<'a> State<'a> {
    pub(super) fn new(
        cells: &'a dyn Cells,
        root: Digest,
        journal: &'a Path,
        now: Timestamp,
    ) -> Self {
        Self {
            cells,
            root,
            branches: RefCell::default(),
            changed: BTreeMap::new(),
            decoded: RefCell::default(),
            held_bytes: 0,
            is_detached: false,
            #[cfg(unix)]
            on_disk: None,
            journal,
            now,
        }
    }

    /// An empty state on which a history can be replayed. `name` stands for it in errors. What
    /// does not fit in a few megabytes goes to a temporary file.
    pub fn detached(name: &'a Path) -> Self {
        Self {
            is_detached: true,
            ..Self::new(&NoCells, tree::EMPTY, name, SystemTime::UNIX_EPOCH.into())
        }
    }

    /// The time: the clock's, but never before the last entry's. In a replay, the entry's own.
    pub fn now(&self) -> Timestamp {
        self.now
    }

    /// Moves a replay on to `time`, unless that lies in its past.
    pub fn advance_to(&mut self, time: Timestamp) {
        self.now = self.now.max(time);
    }

    /// Makes `time` the present, though it lies in the past. The journal goes on from there.
    #[doc(hidden)]
    pub fn set_back_to(&mut self, time: Timestamp) {
        self.now = self.now.min(time);
    }

    /// The row with `key`, if there is one.
    pub fn get<R: Row>(&self, key: &R::Key) -> Result<Option<R>, Error> {
        self.decode(&cell_key::<R>(key))
    }

    /// Like [`Self::get`], for rows that one check after another reads. It authenticates and decodes
    /// a row once.
    #[doc(hidden)]
    pub fn get_often<R: Row + Clone + 'static>(&self, key: &R::Key) -> Result<Option<R>, Error> {
        let key = cell_key::<R>(key);
        if let Some(row) = self.decoded.borrow().get(&key).and_then(|row| row.downcast_ref()) {
            return Ok(Option::clone(row));
        }
        let bytes = self.bytes(&key)?;
        let row: Option<R> = bytes.as_ref().map(|bytes| self.parse(&key, bytes)).transpose()?;
        if bytes.is_none_or(|bytes| bytes.len() <= DECODED.1) {
            let mut decoded = self.decoded.borrow_mut();
            if decoded.len() == DECODED.0 {
                decoded.clear();
            }
            decoded.insert(key, Box::new(row.clone()));
        }
        Ok(row)
    }

    /// The row with `key`, which the machine's own rules say is there.
    pub fn require<R: Row>(&self, key: &R::Key) -> Result<R, Error> {
        self.get(key)?.ok_or_else(|| self.inconsistent(format_args!("it lacks {} {key}", R::TABLE)))
    }

    /// Up to `most` committed rows whose keys start with `prefix`, for ids that a user shortened.
    ///
    /// Each row is authentic, but damage could hide one, so decide nothing on a row's absence here.
    /// Only a row whose whole key is `prefix` cannot be hidden.
    pub fn with_prefix<R: Row>(&self, prefix: &str, most: usize) -> Result<Vec<R>, Error> {
        let whole = cell_key::<R>(prefix);
        let keys = self.cells.keys_with_prefix(&whole, most).and_then(|mut keys| {
            if keys.first() != Some(&whole) && self.stored(&whole)?.is_some() {
                keys.insert(0, whole);
                keys.truncate(most);
            }
            Ok(keys)
        });
        let keys = keys.map_err(|failure| failure.at(self.journal))?;
        keys.iter().filter_map(|key| self.decode(key).transpose()).collect()
    }

    /// The keys of up to `most` committed rows that start with `prefix`. They are not
    /// authenticated.
    pub fn keys_with_prefix<R: Row>(
        &self,
        prefix: &str,
        most: usize,
    ) -> Result<Vec<String>, Error> {
        let (table, keys) =
            (cell_key::<R>(""), self.cells.keys_with_prefix(&cell_key::<R>(prefix), most));
        let keys = keys.map_err(|failure| failure.at(self.journal))?;
        Ok(keys.iter().filter_map(|key| key.strip_prefix(&table).map(str::to_owned)).collect())
    }

    /// Sets the row with `key`.
    pub fn put<R: Row>(&mut self, key: &R::Key, row: &R) -> Result<(), Error> {
        let (key, value) = (cell_key::<R>(key), canonical::to_bytes(row)?);
        self.decoded.get_mut().remove(&key);
        self.held_bytes += value.len();
        self.held_bytes -= self.changed.insert(key, value).map_or(0, |replaced| replaced.len());
        #[cfg(unix)]
        if self.is_detached && (self.changed.len() >= HELD_ROWS || self.held_bytes >= HELD_BYTES) {
            self.move_to_disk().map_err(|failure| failure.at(&std::env::temp_dir()))?;
        }
        Ok(())
    }

    #[cfg(unix)]
    fn move_to_disk(&mut self) -> Result<(), Failure> {
        let on_disk = self.on_disk.take().map_or_else(TemporaryTable::new, Ok)?;
        self.held_bytes = 0;
        self.on_disk.insert(on_disk).insert_all(std::mem::take(&mut self.changed))
    }

    /// Gives `visit` the key and the bytes of each row of a replay, once.
    pub(super) fn each_row(
        &self,
        mut visit: impl FnMut(&str, &[u8]) -> Result<(), Failure>,
    ) -> Result<(), Failure> {
        #[cfg(unix)]
        if let Some(on_disk) = &self.on_disk {
            on_disk.each(|key, value| {
                if self.changed.contains_key(key) { Ok(()) } else { visit(key, value) }
            })?;
        }
        self.changed.iter().try_for_each(|(key, value)| visit(key, value))
    }

    /// The number of a replay's rows, if `cells` hold every one of them under `root`.
    pub(super) fn matches(&self, cells: &dyn Cells, root: Digest) -> Result<Option<u64>, Failure> {
        let (mut rows, mut is_same, mut sought) = (0, true, Vec::new());
        self.each_row(|key, value| {
            rows += 1;
            is_same = is_same && cells.cell(key)?.as_deref() == Some(value);
            sought.push([key_hash(key), value_hash(value)]);
            if sought.len() == SOUGHT_ROWS {
                is_same = is_same && tree::holds(cells, root, &mut sought)?;
                sought.clear();
            }
            Ok(())
        })?;
        Ok((is_same && tree::holds(cells, root, &mut sought)?).then_some(rows))
    }

    /// The error for events or rows that contradict one another.
    pub fn inconsistent(&self, cause: impl Display) -> Error {
        Error::damaged(self.journal, cause)
    }

    fn decode<R: Row>(&self, key: &str) -> Result<Option<R>, Error> {
        self.bytes(key)?.map(|bytes| self.parse(key, &bytes)).transpose()
    }

    fn parse<R: Row>(&self, key: &str, bytes: &[u8]) -> Result<R, Error> {
        canonical::from_own_bytes(bytes).map_err(|cause| self.unreadable(key, &cause))
    }

    fn unreadable(&self, key: &str, cause: &canonical::Error) -> Error {
        // The row is authentic, so an unknown field in it comes from a newer release, not from
        // damage.
        if cause.names_something_unknown() {
            return Error::Newer(self.journal.to_owned());
        }
        self.inconsistent(format_args!("{key} is unreadable: {cause}"))
    }

    fn bytes(&self, key: &str) -> Result<Option<Cow<'_, [u8]>>, Error> {
        if let Some(bytes) = self.changed.get(key) {
            return Ok(Some(bytes.into()));
        }
        Ok(self.stored(key).map_err(|failure| failure.at(self.journal))?.map(Cow::from))
    }

    fn stored(&self, key: &str) -> Result<Option<Vec<u8>>, Failure> {
        #[cfg(unix)]
        if let Some(on_disk) = &self.on_disk {
            return on_disk.get(key);
        }
        let known = &mut self.branches.borrow_mut();
        let Some(expected) = tree::find(self.cells, self.root, &key_hash(key), known)? else {
            return Ok(None);
        };
        match self.cells.cell(key)? {
            Some(value) if value_hash(&value) == expected => Ok(Some(value)),
            _ => Err(Failure::damage(format_args!("{key} does not match its signed head"))),
        }
    }

    /// The new root, and every cell that has to be stored for it.
    pub(super) fn into_writes(self) -> Result<(Digest, Writes), Failure> {
        let leaves: Leaves =
            self.changed.iter().map(|(key, value)| (key_hash(key), value_hash(value))).collect();
        let mut writes: Writes = self.changed.into_iter().collect();
        let root = tree::update(self.cells, "", self.root, leaves, &mut writes)?;
        Ok((root, writes))
    }
}
