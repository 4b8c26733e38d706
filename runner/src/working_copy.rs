//! A snapshot's files where they can be edited, and the way back to a snapshot.

use std::collections::BTreeSet;
use std::fs::{self, Permissions};
use std::io::{self, Read, Write};
use std::os::unix::fs::{MetadataExt, PermissionsExt};
use std::path::{Path, PathBuf};

use walkdir::WalkDir;

use crate::freezing::{self, SnapshotFiles};
use crate::snapshot;

/// A writable copy of a snapshot.
#[derive(Debug)]
pub struct WorkingCopy {
    folder: PathBuf,
    executables: Vec<PathBuf>,
}

impl WorkingCopy {
    /// Unpacks `archive` into `folder`, which must be empty.
    pub fn unpack(archive: impl Read, folder: &Path) -> io::Result<Self> {
        snapshot::unpack(archive, folder)?;
        let mut copy = Self { folder: folder.canonicalize()?, executables: Vec::new() };
        let executables = copy.files().into_iter().filter(|(_, mode)| mode & 0o100 != 0);
        copy.executables = executables.map(|(path, _)| path).collect();
        copy.executables.sort_unstable();
        Ok(copy)
    }

    /// The copy's folder.
    pub fn path(&self) -> &Path {
        &self.folder
    }

    /// Writes a snapshot of what the folder holds now, less what no snapshot takes.
    pub fn pack(&self, sink: impl Write) -> Result<(), freezing::Error> {
        self.pack_without(BTreeSet::new(), sink)
    }

    /// Like [`Self::pack`], less the paths that are `left_out`.
    #[doc(hidden)]
    pub fn pack_without(
        &self,
        left_out: BTreeSet<PathBuf>,
        sink: impl Write,
    ) -> Result<(), freezing::Error> {
        let mut files = SnapshotFiles::new(&|_| false, Vec::new());
        files.left_out = left_out;
        files.add(&self.folder, Path::new(""))?;
        files.pack(sink)
    }

    /// Makes the snapshot's executables executable again. In a sandbox that ignores `chmod`, an
    /// editor that replaces a file cannot do that itself.
    pub(crate) fn restore_executables(&self) -> io::Result<()> {
        let files = self.files().into_iter();
        (files.filter(|(path, _)| self.executables.binary_search(path).is_ok()))
            .try_for_each(|(path, _)| fs::set_permissions(path, Permissions::from_mode(0o755)))
    }

    /// Each file with its mode. No link is followed, so none lies outside.
    fn files(&self) -> Vec<(PathBuf, u32)> {
        let entries = WalkDir::new(&self.folder).into_iter().flatten();
        let files = entries.filter(|entry| entry.file_type().is_file());
        files
            .filter_map(|entry| {
                Some((entry.path().to_owned(), fs::symlink_metadata(entry.path()).ok()?.mode()))
            })
            .collect()
    }
}
