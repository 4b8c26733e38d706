//! Large blobs, cut where their content says. A small edit then changes few pieces, and every
//! other piece is shared with the blobs that have it already.
//!
//! `pieces/` holds each piece under its SHA-256. A blob's list has a line with the format's
//! version, and then the SHA-256 of one piece on each line.

use std::collections::BTreeSet;
use std::fs::{self, File};
use std::io::{self, Read, Write};
use std::path::{Path, PathBuf};

use fastcdc::v2020::FastCDC;
use successor_protocol::Digest;

use crate::Error;
use crate::private::{self, UNFINISHED};

pub(crate) const FOLDER: &str = "pieces";
/// The extension of a blob's list.
pub(crate) const LIST: &str = "pieces";
const HEADING: &str = "successor-pieces 1";
const SMALLEST: usize = 32 << 10;
const USUAL: usize = 128 << 10;
const LARGEST: usize = 512 << 10;
/// Room for the list of the largest snapshot, in the smallest pieces.
const LIST_BYTES: usize = 16 << 20;

/// The files that the `list` names, in order.
pub(crate) fn listed(list: &Path) -> Result<Vec<PathBuf>, Error> {
    let bytes = private::read_up_to(list, LIST_BYTES)?;
    let text = String::from_utf8_lossy(&bytes);
    let mut lines = text.lines();
    if lines.next() != Some(HEADING) {
        return Err(Error::damaged(list, "it is no list of pieces that this release can read"));
    }
    let piece = |line: &str| line.parse::<Digest>().map(|_| list.with_file_name(FOLDER).join(line));
    lines.map(piece).collect::<Result<_, _>>().map_err(|cause| Error::damaged(list, cause))
}

/// Reads pieces one after another.
pub(crate) struct Reader {
    rest: std::vec::IntoIter<PathBuf>,
    current: Option<io::Take<File>>,
}

impl Reader {
    /// The blob of `list`, with its size.
    pub(crate) fn open(list: &Path) -> Result<(Self, u64), Error> {
        let (pieces, mut size) = (listed(list)?, 0);
        for piece in &pieces {
            // Opening a pipe could block for ever.
            let found = piece.metadata().ok().filter(fs::Metadata::is_file);
            size += found
                .ok_or_else(|| Error::damaged(piece, "this piece of a snapshot is missing"))?
                .len();
        }
        Ok((Self { rest: pieces.into_iter(), current: None }, size))
    }
}

impl Read for Reader {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        loop {
            let count = self.current.as_mut().map_or(Ok(0), |piece| piece.read(buffer))?;
            if count > 0 || buffer.is_empty() {
                return Ok(count);
            }
            let Some(next) = self.rest.next() else { return Ok(0) };
            self.current = Some(File::open(next)?.take(LARGEST as u64));
        }
    }
}

/// Cuts what it is given into pieces, and stores those that are new.
pub(crate) struct Cutter {
    folder: PathBuf,
    /// Keeps [`sweep`] from taking pieces whose list is not written yet.
    lock: Option<File>,
    pub(crate) uncut: Vec<u8>,
    list: String,
    unflushed: Vec<PathBuf>,
}

impl Cutter {
    pub(crate) fn new(blobs: &Path) -> Self {
        let list = format!("{HEADING}\n");
        Self {
            folder: blobs.join(FOLDER),
            lock: None,
            uncut: Vec::new(),
            list,
            unflushed: Vec::new(),
        }
    }

    /// Whether so little has come that it is best stored whole.
    pub(crate) fn is_small(&self) -> bool {
        self.lock.is_none()
    }

    pub(crate) fn take(&mut self, bytes: &[u8]) -> io::Result<()> {
        self.uncut.extend_from_slice(bytes);
        self.cut_while_over(LARGEST)
    }

    fn cut_while_over(&mut self, most: usize) -> io::Result<()> {
        while self.uncut.len() > most {
            if self.lock.is_none() {
                private::ensure_folder(&self.folder).map_err(io::Error::other)?;
                self.lock.insert(File::open(&self.folder)?).lock_shared()?;
            }
            let (_, end) =
                FastCDC::new(&self.uncut, SMALLEST, USUAL, LARGEST).cut(0, self.uncut.len());
            let piece = &self.uncut[..end];
            let name = Digest::of_bytes(piece).to_string();
            let path = self.folder.join(&name);
            // Comparing mends a piece that a power cut or a failing disk has damaged.
            if !private::read_up_to(&path, LARGEST).is_ok_and(|stored| stored == piece) {
                let mut new =
                    tempfile::Builder::new().prefix(UNFINISHED).tempfile_in(&self.folder)?;
                new.write_all(piece)?;
                new.persist(&path)?;
                self.unflushed.push(path);
            }
            self.list.extend([&name, "\n"]);
            self.uncut.drain(..end);
        }
        Ok(())
    }

    /// Makes the pieces durable, and then writes their `list`.
    pub(crate) fn finish(mut self, list: &Path) -> Result<(), Error> {
        self.cut_while_over(0).map_err(Error::io("write in", &self.folder))?;
        for path in self.unflushed.iter().chain([&self.folder]) {
            File::open(path).and_then(|file| file.sync_all()).map_err(Error::io("flush", path))?;
        }
        if private::read_up_to(list, LIST_BYTES).is_ok_and(|stored| stored != self.list.as_bytes())
        {
            fs::remove_file(list).map_err(Error::io("remove", list))?;
        }
        match private::write(list, self.list.as_bytes()) {
            Err(Error::Exists(_)) => Ok(()),
            outcome => outcome,
        }
    }
}

/// The pieces of `blobs` that none of the `lists` names.
pub(crate) fn unlisted(blobs: &Path, lists: &[PathBuf]) -> Result<BTreeSet<PathBuf>, Error> {
    let stored = fs::read_dir(blobs.join(FOLDER)).into_iter().flatten().flatten();
    let mut pieces: BTreeSet<_> = stored.map(|piece| piece.path()).collect();
    for list in lists {
        listed(list)?.iter().for_each(|piece| _ = pieces.remove(piece));
    }
    Ok(pieces)
}

/// Removes the pieces that no blob has. `lists` gives every list that is there.
pub(crate) fn sweep(blobs: &Path, lists: impl FnOnce() -> Vec<PathBuf>) -> Result<(), Error> {
    let folder = blobs.join(FOLDER);
    let Ok(lock) = File::open(&folder) else { return Ok(()) };
    lock.lock().map_err(Error::io("lock", &folder))?;
    for piece in unlisted(blobs, &lists())? {
        fs::remove_file(&piece).map_err(Error::io("remove", &piece))?;
    }
    lock.sync_all().map_err(Error::io("flush", &folder))
}
