//! A writable copy of a program's folder, where there is no layer to write to. Copying can take
//! longer than a run, so a copy serves again for as long as no run has changed it.

use std::fs::{self, File};
use std::io;
use std::os::unix::fs::{MetadataExt, symlink};
use std::path::Path;
use std::time::Duration;

use nix::sys::statfs::{TMPFS_MAGIC, statfs};
use successor_protocol::{Digest, Hasher};
use walkdir::WalkDir;

use super::privileges::Account;
use super::tree::Size;
use crate::Workspace;
use crate::snapshot::plain_mode;
use crate::workspace::{Temporary, fix_metadata};

/// A file's change time moves on at least this often.
const CLOCK_TICK: Duration = Duration::from_millis(10);

pub(super) struct FolderCopy {
    folder: Temporary,
    pub(super) size: Size,
    /// None if it serves only once.
    stamps: Option<Digest>,
}

/// The size of `folder`, and a digest of its change times, which no program can set back.
pub(super) fn survey(folder: &Path) -> io::Result<(Size, Digest)> {
    let (mut size, mut stamps) = (Size::default(), Hasher::default());
    for entry in WalkDir::new(folder) {
        let found = entry?.path().symlink_metadata()?;
        size.add(&found);
        stamps.update(
            format!("{} {} {};", found.ino(), found.ctime(), found.ctime_nsec()).as_bytes(),
        );
    }
    Ok((size, stamps.finish()))
}

impl FolderCopy {
    pub(super) fn of(original: &Path, workspace: &Workspace) -> io::Result<Self> {
        let folder = Temporary(workspace.folder()?);
        for entry in WalkDir::new(original).contents_first(true) {
            let entry = entry?;
            let copy =
                folder.0.join(entry.path().strip_prefix(original).map_err(io::Error::other)?);
            let kind = entry.file_type();
            fs::create_dir_all(if kind.is_dir() { &copy } else { copy.parent().unwrap_or(&copy) })?;
            if kind.is_symlink() {
                symlink(fs::read_link(entry.path())?, copy)?;
            } else if kind.is_dir() {
                fix_metadata(&File::open(copy)?, 0o755)?;
            } else if kind.is_file() {
                let mut file = File::create_new(copy)?;
                io::copy(&mut File::open(entry.path())?, &mut file)?;
                fix_metadata(&file, plain_mode(entry.path().metadata()?.mode()))?;
            }
        }
        Account::current()?.give_to_program(&folder.0)?;
        let (size, stamps) = survey(&folder.0)?;
        // On tmpfs, writing through a mapping leaves a file's change time as it is. An empty folder
        // is made again sooner than the clock ticks.
        let can_serve_again = size.entries > 1
            && statfs(&folder.0).is_ok_and(|disk| disk.filesystem_type() != TMPFS_MAGIC);
        if can_serve_again {
            std::thread::sleep(CLOCK_TICK);
        }
        Ok(Self { folder, size, stamps: can_serve_again.then_some(stamps) })
    }

    pub(super) fn path(&self) -> &Path {
        &self.folder.0
    }

    pub(super) fn is_unchanged(&self) -> bool {
        self.stamps.is_some_and(|before| survey(self.path()).is_ok_and(|(_, now)| now == before))
    }
}
