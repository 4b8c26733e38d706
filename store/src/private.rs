//! Private files and folders, which appear whole or not at all.

use std::fs::{self, DirBuilder, File, OpenOptions, Permissions};
use std::io::{self, Read};
use std::os::unix::fs::{DirBuilderExt, OpenOptionsExt, PermissionsExt};
use std::path::{Path, PathBuf};

use serde::Serialize;
use serde::de::DeserializeOwned;
use successor_protocol::{canonical, limits};
use tempfile::{NamedTempFile, TempDir};
use zeroize::Zeroizing;

use crate::Error;
use crate::keys::SECRET_MARK;

/// How the name of a file or folder starts until it is whole.
pub const UNFINISHED: &str = ".unfinished-";

fn parent(path: &Path) -> &Path {
    path.parent().filter(|parent| !parent.as_os_str().is_empty()).unwrap_or(Path::new("."))
}

/// Makes the names in the folder that holds `path` durable.
pub(crate) fn flush_parent(path: &Path) -> Result<(), Error> {
    let folder = parent(path);
    File::open(folder).and_then(|folder| folder.sync_all()).map_err(Error::io("flush", folder))
}

/// Refuses a path that is taken, even by a dangling link.
pub fn require_new(path: &Path) -> Result<(), Error> {
    match path.symlink_metadata() {
        Ok(_) => Err(Error::Exists(path.to_owned())),
        Err(_) => Ok(()),
    }
}

/// Creates a folder and its parents, unless they exist.
pub fn ensure_folder(path: &Path) -> Result<(), Error> {
    if !path.is_dir() {
        let mut builder = DirBuilder::new();
        builder.recursive(true).mode(0o700).create(path).map_err(Error::io("create", path))?;
        flush_parent(path)?;
    }
    Ok(())
}

/// Creates a folder that must be new.
pub fn create_folder(path: &Path) -> Result<(), Error> {
    ensure_folder(parent(path))?;
    DirBuilder::new().mode(0o700).create(path).map_err(Error::io("create", path))?;
    flush_parent(path)
}

/// A file under a temporary name. Dropping it unfinished removes it.
#[derive(Debug)]
pub struct NewFile(NamedTempFile);

impl NewFile {
    /// Starts a file in the folder that holds `path`.
    pub fn beside(path: &Path) -> Result<Self, Error> {
        let file = tempfile::Builder::new().prefix(UNFINISHED).tempfile_in(parent(path));
        // tempfile's error names the temporary file, which means nothing to the user.
        file.map(Self).map_err(|error| {
            let about_folder = fs::read_dir(parent(path)).err();
            Error::io("create", path)(about_folder.unwrap_or_else(|| error.kind().into()))
        })
    }

    /// The file to write to.
    pub fn file(&self) -> &File {
        self.0.as_file()
    }

    /// Flushes the file and gives it the name `path`, which must be free.
    pub fn finish(self, path: &Path) -> Result<(), Error> {
        self.file().sync_all().map_err(Error::io("write", path))?;
        self.0.persist_noclobber(path).map_err(|failed| Error::io("create", path)(failed.error))?;
        flush_parent(path)
    }
}

/// A folder under a temporary name. Dropping it unfinished removes it.
#[derive(Debug)]
pub struct NewFolder {
    staging: TempDir,
    destination: PathBuf,
}

impl NewFolder {
    /// Starts the folder that will become `destination`.
    pub fn at(destination: &Path) -> Result<Self, Error> {
        require_new(destination)?;
        ensure_folder(parent(destination))?;
        let staging = tempfile::Builder::new()
            .prefix(UNFINISHED)
            .permissions(Permissions::from_mode(0o700))
            .tempdir_in(parent(destination))
            .map_err(|error| Error::io("create", destination)(error.kind().into()))?;
        Ok(Self { staging, destination: destination.to_owned() })
    }

    /// The folder's temporary path, where its contents are written.
    pub fn path(&self) -> &Path {
        self.staging.path()
    }

    /// Renames the folder to its destination.
    pub fn finish(self) -> Result<(), Error> {
        let destination = self.destination.clone();
        self.finish_as(&destination)
    }

    /// Renames the folder to another `destination` than was planned, in the same parent.
    pub fn finish_as(mut self, destination: &Path) -> Result<(), Error> {
        // A rename can replace nothing but an empty folder, so no data is lost if another process
        // takes the name after this check.
        require_new(destination)?;
        fs::rename(self.path(), destination).map_err(Error::io("create", destination))?;
        self.staging.disable_cleanup(true);
        flush_parent(destination)
    }
}

/// Writes everything in `source` to a new file.
pub fn copy(mut source: impl Read, path: &Path) -> Result<(), Error> {
    let new = NewFile::beside(path)?;
    io::copy(&mut source, &mut new.file()).map_err(Error::io("write", path))?;
    new.finish(path)
}

/// Writes a new file.
pub fn write(path: &Path, bytes: &[u8]) -> Result<(), Error> {
    copy(bytes, path)
}

/// Writes a new file of canonical JSON.
pub fn write_json(path: &Path, value: &impl Serialize) -> Result<(), Error> {
    write(path, &canonical::to_bytes(value)?)
}

/// Reads at most one byte more than `limit`, so that the caller can tell a file that is too long.
pub fn read_up_to(path: &Path, limit: usize) -> Result<Vec<u8>, Error> {
    let mut bytes = Vec::new();
    File::open(path)
        .and_then(|file| file.take(limit as u64 + 1).read_to_end(&mut bytes))
        .map_err(Error::io("read", path))?;
    Ok(bytes)
}

/// Reads a JSON document, within the limits of canonical JSON.
pub fn read_json<T: DeserializeOwned>(path: &Path) -> Result<T, Error> {
    // Three more bytes leave room for a byte order mark.
    canonical::from_file_bytes(&read_up_to(path, limits::JSON_BYTES + 3)?)
        .map_err(|cause| Error::Malformed { path: path.to_owned(), cause })
}

/// Draws 256 bits from the operating system and stores them in a new file.
pub fn create_secret(path: &Path) -> Result<Zeroizing<[u8; 32]>, Error> {
    let secret = Zeroizing::new(crate::random()?);
    let digits = Zeroizing::new(hex::encode(secret.as_slice()));
    write(path, &Zeroizing::new([SECRET_MARK, digits.as_bytes(), b"\n"].concat()))?;
    Ok(secret)
}

/// Reads what [`create_secret`] stored, or 64 hex digits from elsewhere.
pub fn read_secret(path: &Path) -> Result<Zeroizing<[u8; 32]>, Error> {
    let text = Zeroizing::new(read_up_to(path, 4096)?);
    let mut secret = Zeroizing::new([0; 32]);
    let line = text.strip_prefix(b"\xef\xbb\xbf").unwrap_or(&text).trim_ascii();
    let mark = line.split_at_checked(SECRET_MARK.len());
    let digits = mark.filter(|(mark, _)| mark.eq_ignore_ascii_case(SECRET_MARK));
    let digits = digits.map_or(line, |(_, digits)| digits.trim_ascii());
    hex::decode_to_slice(digits, secret.as_mut_slice())
        .map_err(|_| Error::damaged(path, "it does not hold 64 hex digits"))?;
    Ok(secret)
}

/// Opens, and creates if need be, an empty file that processes lock to take turns.
pub fn lock_file(path: &Path) -> Result<File, Error> {
    let mut options = OpenOptions::new();
    options.read(true).write(true).create(true).truncate(false).mode(0o600);
    options.open(path).map_err(Error::io("open", path))
}
