//! The files in a snapshot, read without unpacking it.

use std::collections::{BTreeMap, BTreeSet};
use std::fs::File;
use std::io::{self, BufReader};
use std::os::unix::ffi::OsStrExt;
use std::os::unix::fs::FileExt;
use std::path::{Path, PathBuf};

use successor_protocol::Digest;
use tar::{Archive, EntryType};

use crate::formation::secrets::is_unwritable;

/// A larger file is never read, and counts as binary.
const READ_BYTES: u64 = 16 << 20;

pub(crate) struct Contents {
    archive: File,
    pub(super) files: BTreeMap<PathBuf, Stored>,
}

pub(super) struct Stored {
    pub(super) kind: Kind,
    pub(super) digest: Digest,
    place: Place,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Kind {
    Plain,
    Executable,
    Link,
}

enum Place {
    Within { at: u64, size: u64 },
    Target(Vec<u8>),
}

impl Contents {
    /// `archive` must be at its start.
    pub(crate) fn of(archive: File) -> io::Result<Self> {
        let mut files = BTreeMap::new();
        for entry in Archive::new(BufReader::new(&archive)).entries()? {
            let entry = entry?;
            let (path, header) = (entry.path()?.into_owned(), entry.header());
            let stored = match (header.entry_type(), entry.link_name()?) {
                (EntryType::Regular, _) => Stored {
                    kind: if header.mode()? & 0o111 == 0 { Kind::Plain } else { Kind::Executable },
                    place: Place::Within { at: entry.raw_file_position(), size: entry.size() },
                    digest: Digest::of_stream(entry)?,
                },
                (EntryType::Symlink, Some(target)) => {
                    let target = target.as_os_str().as_bytes();
                    let (digest, place) =
                        (Digest::of_stream(target)?, Place::Target(target.into()));
                    Stored { kind: Kind::Link, digest, place }
                }
                _ => continue,
            };
            files.insert(path, stored);
        }
        Ok(Self { archive, files })
    }

    pub(crate) fn paths(&self) -> Vec<PathBuf> {
        self.files.keys().cloned().collect()
    }

    /// The file's bytes, or None if it is too large. A missing file reads as empty.
    pub(super) fn bytes(&self, path: &Path) -> io::Result<Option<Vec<u8>>> {
        Ok(match self.files.get(path).map(|file| &file.place) {
            None => Some(Vec::new()),
            Some(Place::Target(target)) => Some(target.clone()),
            Some(&Place::Within { size, .. }) if size > READ_BYTES => None,
            Some(&Place::Within { at, size }) => {
                let mut bytes = vec![0; usize::try_from(size).unwrap_or_default()];
                self.archive.read_exact_at(&mut bytes, at).map(|()| Some(bytes))?
            }
        })
    }

    /// The file's text, or None if it is binary.
    pub(super) fn text(&self, path: &Path) -> io::Result<Option<String>> {
        let text = self.bytes(path)?.and_then(|bytes| String::from_utf8(bytes).ok());
        Ok(text.filter(|text| !text.contains(is_unwritable)))
    }

    /// Whether the file is an executable that is no script, or a jar.
    pub(super) fn is_binary_program(&self, path: &Path) -> io::Result<bool> {
        let is_executable = self.files.get(path).is_some_and(|file| file.kind == Kind::Executable);
        Ok((is_executable || path.extension().is_some_and(|end| end == "jar"))
            && self.text(path)?.is_none())
    }

    /// The paths at which `other` differs.
    pub(super) fn changes<'a>(&'a self, other: &'a Self) -> BTreeSet<&'a Path> {
        let identity =
            |contents: &Self, path| contents.files.get(path).map(|file| (file.kind, file.digest));
        let all = self.files.keys().chain(other.files.keys()).map(PathBuf::as_path);
        all.filter(|path| identity(self, *path) != identity(other, *path)).collect()
    }
}
