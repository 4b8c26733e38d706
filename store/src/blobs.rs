use std::collections::BTreeSet;
use std::fs::{self, File};
use std::io::{self, Read, Seek, Write};
use std::path::{Path, PathBuf};

use serde::de::DeserializeOwned;
use successor_protocol::{Digest, Hasher};

use crate::Error;
use crate::pieces::{self, Cutter};
use crate::private::{self, NewFile};

/// Files named by their SHA-256. They lie outside the journal, which holds only their digests.
#[derive(Debug, Clone)]
pub struct Blobs {
    folder: PathBuf,
    /// The blobs of the home that holds this one. Those in pieces are read from there.
    holder: Option<PathBuf>,
}

impl Blobs {
    /// The blobs in `folder`, which is made when the first is stored.
    pub fn at(folder: PathBuf) -> Self {
        Self { folder, holder: None }
    }

    pub(crate) fn within(folder: PathBuf, holder: PathBuf) -> Self {
        Self { folder, holder: Some(holder) }
    }

    fn own_list(&self, digest: &Digest) -> PathBuf {
        self.path(digest).with_extension(pieces::LIST)
    }

    /// The list of a blob that is stored in pieces, and not whole.
    fn list(&self, digest: &Digest) -> Option<PathBuf> {
        let holders = self.holder.clone().map(|folder| Self::at(folder).own_list(digest));
        let mut lists = [self.own_list(digest)].into_iter().chain(holders);
        lists.find(|list| list.is_file()).filter(|_| !self.path(digest).exists())
    }

    /// Whether the blob is there, whole or in pieces. It is not read.
    #[doc(hidden)]
    pub fn has(&self, digest: &Digest) -> bool {
        self.path(digest).exists() || self.list(digest).is_some()
    }

    /// When the blob was stored.
    #[doc(hidden)]
    pub fn stored_at(&self, digest: &Digest) -> Option<std::time::SystemTime> {
        self.list(digest).unwrap_or_else(|| self.path(digest)).metadata().ok()?.modified().ok()
    }

    /// The digests of the blobs in its own folder.
    #[doc(hidden)]
    pub fn digests(&self) -> BTreeSet<Digest> {
        let entries = fs::read_dir(&self.folder).into_iter().flatten().flatten();
        entries.filter_map(|entry| entry.path().file_stem()?.to_str()?.parse().ok()).collect()
    }

    /// Like [`Self::open`], for a caller that only reads on. That spares a blob in pieces a copy.
    #[doc(hidden)]
    pub fn stream(&self, digest: &Digest) -> Result<(Box<dyn Read + Send>, u64), Error> {
        Ok(match self.list(digest) {
            Some(list) => {
                pieces::Reader::open(&list).map(|(reader, size)| (Box::new(reader) as _, size))?
            }
            None => self.open(digest).map(|(file, size)| (Box::new(file) as _, size))?,
        })
    }

    /// Like [`Self::open`], with the error that readers and writers have.
    #[doc(hidden)]
    pub fn file(&self, digest: &Digest) -> io::Result<File> {
        let Some(list) = self.list(digest) else { return File::open(self.path(digest)) };
        let (pieces, _) = pieces::Reader::open(&list).map_err(io::Error::other)?;
        let mut whole = tempfile::tempfile()?;
        io::copy(&mut io::BufReader::with_capacity(1 << 18, pieces), &mut whole)?;
        whole.rewind().map(|()| whole)
    }

    fn lists_without(&self, left_out: &BTreeSet<Digest>) -> Vec<PathBuf> {
        let lists = self.digests().into_iter().filter(|digest| !left_out.contains(digest));
        lists.map(|digest| self.own_list(&digest)).filter(|list| list.exists()).collect()
    }

    /// The bytes that removing `digests`, and then [`Self::sweep`], would free.
    #[doc(hidden)]
    pub fn bytes_of(&self, digests: &BTreeSet<Digest>) -> Result<u64, Error> {
        let own = digests.iter().flat_map(|digest| [self.path(digest), self.own_list(digest)]);
        let files = own.chain(pieces::unlisted(&self.folder, &self.lists_without(digests))?);
        Ok(files.flat_map(fs::metadata).map(|file| file.len()).sum())
    }

    /// Removes the pieces that no blob has any more.
    #[doc(hidden)]
    pub fn sweep(&self) -> Result<(), Error> {
        pieces::sweep(&self.folder, || self.lists_without(&BTreeSet::new()))
    }

    /// Where the blob with `digest` lies, unless it is a large snapshot, which is stored in pieces.
    pub fn path(&self, digest: &Digest) -> PathBuf {
        self.folder.join(digest.to_string())
    }

    /// Whether the blob is there and still matches its digest.
    pub fn holds(&self, digest: &Digest) -> bool {
        // A device or a pipe might never end.
        let is_plain = self.path(digest).is_file() || self.list(digest).is_some();
        let matches = |(blob, _)| Digest::of_stream(blob).is_ok_and(|own| own == *digest);
        is_plain && self.stream(digest).is_ok_and(matches)
    }

    /// Opens a blob, with its size. The caller must check the digest, which it can do as it reads.
    pub fn open(&self, digest: &Digest) -> Result<(File, u64), Error> {
        let path = self.path(digest);
        let sized = |file: File| file.metadata().map(|metadata| (file, metadata.len()));
        self.file(digest).and_then(sized).map_err(Error::io("read", &path))
    }

    /// Stores `bytes`.
    pub fn put(&self, bytes: &[u8]) -> Result<Digest, Error> {
        self.copy(bytes)
    }

    /// Stores everything in `source`.
    pub fn copy(&self, mut source: impl Read) -> Result<Digest, Error> {
        let mut blob = self.incoming()?;
        io::copy(&mut source, &mut blob).map_err(Error::io("write", &self.folder))?;
        blob.finish()
    }

    /// Opens a blob, having checked its digest.
    pub fn open_checked(&self, digest: &Digest) -> Result<File, Error> {
        if !self.holds(digest) {
            return Err(Error::damaged(
                &self.path(digest),
                "it is missing, or is not what the journal names",
            ));
        }
        self.open(digest).map(|(file, _)| file)
    }

    /// Reads a blob that is a JSON document, and checks its digest.
    pub fn read_json<T: DeserializeOwned>(&self, digest: &Digest) -> Result<T, Error> {
        self.open_checked(digest)?;
        private::read_json(&self.path(digest))
    }

    /// Moves in files of the same file system, whose digests the caller has checked.
    pub fn adopt(&self, files: impl IntoIterator<Item = (PathBuf, Digest)>) -> Result<(), Error> {
        private::ensure_folder(&self.folder)?;
        for (file, digest) in files {
            let flushed = File::open(&file).and_then(|opened| opened.sync_all());
            let moved = flushed.and_then(|()| fs::rename(&file, self.path(&digest)));
            moved.map_err(Error::io("write in", &self.folder))?;
        }
        private::flush_parent(&self.folder.join("blob"))
    }

    /// Removes a blob durably, if it is there.
    pub fn remove(&self, digest: &Digest) -> Result<(), Error> {
        if self.forget(digest)? { self.sweep() } else { Ok(()) }
    }

    /// Like [`Self::remove`], but leaves its pieces to [`Self::sweep`]. Says whether it had any.
    #[doc(hidden)]
    pub fn forget(&self, digest: &Digest) -> Result<bool, Error> {
        remove_durably(&self.path(digest))?;
        remove_durably(&self.own_list(digest))
    }

    /// Starts a snapshot. A large one is stored in pieces, which it shares with others.
    #[doc(hidden)]
    pub fn incoming_snapshot(&self) -> Result<IncomingSnapshot<'_>, Error> {
        private::ensure_folder(&self.folder)?;
        Ok(IncomingSnapshot {
            blobs: self,
            cutter: Cutter::new(&self.folder),
            hasher: Hasher::default(),
        })
    }

    /// Like [`Self::copy`], for a snapshot.
    #[doc(hidden)]
    pub fn copy_snapshot(&self, source: impl Read) -> Result<Digest, Error> {
        let (mut source, mut blob) =
            (io::BufReader::with_capacity(1 << 16, source), self.incoming_snapshot()?);
        io::copy(&mut source, &mut blob).map_err(Error::io("write", &self.folder))?;
        blob.finish()
    }

    /// Starts a blob.
    pub fn incoming(&self) -> Result<Incoming<'_>, Error> {
        private::ensure_folder(&self.folder)?;
        let new = NewFile::beside(&self.folder.join("blob"))?;
        Ok(Incoming { blobs: self, new, hasher: Hasher::default() })
    }
}

/// A blob that is being written. Dropping it unfinished leaves nothing.
pub struct Incoming<'a> {
    blobs: &'a Blobs,
    new: NewFile,
    hasher: Hasher,
}

impl Incoming<'_> {
    /// Stores what was written under its digest. A damaged copy of the same blob is mended.
    pub fn finish(self) -> Result<Digest, Error> {
        let digest = self.hasher.finish();
        let path = self.blobs.path(&digest);
        if path.exists() {
            if self.blobs.holds(&digest) {
                return Ok(digest);
            }
            fs::remove_file(&path).map_err(Error::io("remove", &path))?;
        }
        match self.new.finish(&path) {
            // Another process has just stored the same bytes.
            Ok(()) | Err(Error::Exists(_)) => Ok(digest),
            Err(error) => Err(error),
        }
    }
}

impl Write for Incoming<'_> {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        let count = self.new.file().write(bytes)?;
        self.hasher.update(&bytes[..count]);
        Ok(count)
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}

/// Says whether there was a file to remove.
fn remove_durably(path: &Path) -> Result<bool, Error> {
    match fs::remove_file(path) {
        Err(error) if error.kind() == io::ErrorKind::NotFound => Ok(false),
        removed => removed
            .map_err(Error::io("remove", path))
            .and_then(|()| private::flush_parent(path))
            .map(|()| true),
    }
}

/// A snapshot that is being written. Dropping it unfinished leaves only pieces for a sweep.
#[doc(hidden)]
pub struct IncomingSnapshot<'a> {
    blobs: &'a Blobs,
    cutter: Cutter,
    hasher: Hasher,
}

impl IncomingSnapshot<'_> {
    /// Stores what was written under its digest. A whole copy of a large one is removed.
    pub fn finish(self) -> Result<Digest, Error> {
        if self.cutter.is_small() {
            return self.blobs.put(&self.cutter.uncut);
        }
        let digest = self.hasher.finish();
        self.cutter.finish(&self.blobs.own_list(&digest))?;
        remove_durably(&self.blobs.path(&digest)).map(|_| digest)
    }
}

impl Write for IncomingSnapshot<'_> {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        self.cutter.take(bytes)?;
        self.hasher.update(bytes);
        Ok(bytes.len())
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}
