//! Writes an archive's members into a folder that gets its name only once all of them are checked.

use std::collections::BTreeMap;
use std::fs::{DirBuilder, File, OpenOptions};
use std::io::{self, BufReader, Read};
use std::os::unix::fs::{DirBuilderExt, OpenOptionsExt};
use std::path::Path;

use successor_ipc::Interrupt;
use successor_protocol::Hasher;
use successor_protocol::fault::Fault;
use successor_store::Error as StoreError;
use successor_store::private::NewFolder;

use super::Error;
use super::archive_writer::HashingReader;
use super::manifest::{self, Content, Manifest, Operation};
use crate::examination;

pub(super) struct ArchiveExtractor<'a> {
    archive: &'a Path,
    destination: &'a Path,
    pub(super) folder: NewFolder,
    found: BTreeMap<String, Content>,
    interrupt: &'a Interrupt,
}

pub(super) fn unsound(archive: &Path, cause: impl ToString) -> Error {
    Error::UnsoundArchive { path: archive.to_owned(), cause: cause.to_string() }
}

/// Converts an error of unpacking `archive` into `on`. One with an OS error number is the host's
/// fault, and any other is the archive's.
pub(super) fn unpack_error<'a>(
    archive: &'a Path,
    on: &'a Path,
) -> impl Fn(io::Error) -> Error + 'a {
    move |error| match error.raw_os_error() {
        Some(_) => StoreError::io("unpack into", on)(error).into(),
        None => unsound(archive, error),
    }
}

impl<'a> ArchiveExtractor<'a> {
    pub(super) fn new(
        archive: &'a Path,
        destination: &'a Path,
        interrupt: &'a Interrupt,
    ) -> Result<Self, Error> {
        let folder = NewFolder::at(destination)?;
        Ok(Self { archive, destination, folder, found: BTreeMap::new(), interrupt })
    }

    /// Writes one member. The caller must have checked that `name` is a known path, and so stays
    /// inside the folder.
    pub(super) fn add(&mut self, name: &str, size: u64, content: impl Read) -> Result<(), Error> {
        if self.found.contains_key(name) || self.found.len() >= manifest::MOST_ITEMS {
            return Err(unsound(self.archive, format_args!("`{name}` is one member too many")));
        }
        let (path, interrupt) = (self.folder.path().join(name), self.interrupt);
        // One more byte, so that a member which is longer than it says does not pass.
        let mut reader = HashingReader {
            file: content.take(size.saturating_add(1)),
            hasher: Hasher::default(),
            interrupt,
        };
        let mut write = || {
            DirBuilder::new().recursive(true).mode(0o700).create(path.with_file_name(""))?;
            let mut file =
                OpenOptions::new().write(true).create_new(true).mode(0o600).open(&path)?;
            io::copy(&mut BufReader::with_capacity(1 << 18, &mut reader), &mut file)
        };
        let written = write();
        if interrupt.is_raised() {
            return Err(Fault::Interrupted.into());
        }
        let size = written.map_err(unpack_error(self.archive, self.destination))?;
        self.found.insert(name.to_owned(), Content { size, sha256: reader.hasher.finish() });
        Ok(())
    }

    /// Requires exactly the members that the manifest lists.
    pub(super) fn check(&mut self, operation: Operation) -> Result<Manifest, Error> {
        let Content { sha256, .. } = self
            .found
            .remove(manifest::NAME)
            .ok_or_else(|| unsound(self.archive, "it has no manifest"))?;
        let file = File::open(self.folder.path().join(manifest::NAME))?;
        let manifest =
            Manifest::read(BufReader::new(file), sha256).map_err(|flaw| match flaw.is_newer() {
                true => examination::Error::flawed(self.archive, flaw).into(),
                false => unsound(self.archive, flaw),
            })?;
        let mut names = manifest.included.keys().chain(self.found.keys());
        if let Some(name) = names.find(|name| manifest.included.get(*name) != self.found.get(*name))
        {
            let cause = match (manifest.included.contains_key(name), self.found.contains_key(name))
            {
                (false, _) => "is not in its manifest",
                (_, false) => "is missing",
                _ => "does not match its checksum",
            };
            return Err(unsound(self.archive, format_args!("`{name}` {cause}")));
        }
        if manifest.header.operation != operation {
            return Err(unsound(self.archive, "its manifest is for another kind of archive"));
        }
        Ok(manifest)
    }

    /// Syncs the file system once and not file by file, since a corpus can have very many files.
    pub(super) fn flush(&self) -> Result<(), Error> {
        nix::unistd::syncfs(File::open(self.folder.path())?)
            .map_err(|errno| unpack_error(self.archive, self.destination)(errno.into()))
    }
}
