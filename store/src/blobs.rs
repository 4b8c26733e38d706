use std::fs::{self, File};
use std::io::{self, Read, Write};
use std::path::PathBuf;

use serde::de::DeserializeOwned;
use successor_protocol::{Digest, Hasher};

use crate::Error;
use crate::private::{self, NewFile};

/// Files named by their SHA-256. They lie outside the journal, which holds only their digests.
#[derive(Debug, Clone)]
pub struct Blobs {
    folder: PathBuf,
}

impl Blobs {
    /// The blobs in `folder`, which is made when the first is stored.
    pub fn at(folder: PathBuf) -> Self {
        Self { folder }
    }

    /// Where the blob with `digest` lies.
    pub fn path(&self, digest: &Digest) -> PathBuf {
        self.folder.join(digest.to_string())
    }

    /// Whether the blob is there and still matches its digest.
    pub fn holds(&self, digest: &Digest) -> bool {
        // A device or a pipe might never end.
        let path = self.path(digest);
        path.is_file()
            && File::open(path).and_then(Digest::of_stream).is_ok_and(|own| own == *digest)
    }

    /// Opens a blob, with its size. The caller must check the digest, which it can do as it reads.
    pub fn open(&self, digest: &Digest) -> Result<(File, u64), Error> {
        let path = self.path(digest);
        let sized = |file: File| file.metadata().map(|metadata| (file, metadata.len()));
        File::open(&path).and_then(sized).map_err(Error::io("read", &path))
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
        let path = self.path(digest);
        match fs::remove_file(&path) {
            Err(error) if error.kind() == io::ErrorKind::NotFound => Ok(()),
            removed => removed
                .map_err(Error::io("remove", &path))
                .and_then(|()| private::flush_parent(&path)),
        }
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
