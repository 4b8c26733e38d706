//! The private temporary folder in which workloads, outputs and unpacked snapshots lie.

use std::fs::{self, File, FileTimes, Permissions};
use std::io::{self, Read};
use std::os::unix::fs::{MetadataExt, PermissionsExt};
use std::path::{Path, PathBuf};
use std::time::{Duration, SystemTime};

use successor_protocol::v2::Extension;

use crate::sandbox::Launchers;
use crate::{Spool, folders};

const PREFIX: &str = "successor-work-";
/// This empty folder is made once the folder is locked, so that [`sweep`] never removes a folder that
/// another process is still creating.
const IN_USE: &str = "in-use";

/// A 0700 folder under `TMPDIR`. It is removed when dropped or, if its process was killed, when the
/// same user next creates a workspace.
#[derive(Debug)]
pub struct Workspace {
    path: PathBuf,
    _lock: File,
    pub(crate) launchers: Launchers,
}

impl Workspace {
    /// Creates a workspace.
    pub fn new() -> io::Result<Self> {
        // Paths in the workspace replace placeholders in shell commands, so they must need no quotes.
        let is_plain = |path: &PathBuf| {
            let plain = |byte: &u8| byte.is_ascii_alphanumeric() || b"/._-".contains(byte);
            path.as_os_str().as_encoded_bytes().iter().all(plain)
        };
        let chosen = std::env::temp_dir().canonicalize().ok().filter(is_plain);
        let parent = chosen.unwrap_or_else(|| "/tmp".into());
        sweep(&parent);

        let mut builder = tempfile::Builder::new();
        let path = builder.prefix(PREFIX).permissions(private()).tempdir_in(parent)?.keep();
        let workspace = Self { _lock: File::open(&path)?, path, launchers: Launchers::default() };
        workspace._lock.lock()?;
        fs::create_dir(workspace.mount_point())?;
        Ok(workspace)
    }

    pub(crate) fn path(&self) -> &Path {
        &self.path
    }

    /// An empty folder, on which each sandbox mounts a root that only it sees.
    pub(crate) fn mount_point(&self) -> PathBuf {
        self.path.join(IN_USE)
    }

    /// A new, empty file. Its name is random, so it says nothing about what it is for.
    pub fn spool(&self) -> io::Result<Spool> {
        tempfile::Builder::new().prefix("").rand_bytes(16).tempfile_in(&self.path).map(Spool::new)
    }

    /// A new file with this `content`.
    pub(crate) fn spool_with(&self, content: &[u8]) -> io::Result<Spool> {
        let spool = self.spool()?;
        io::Write::write_all(&mut spool.file(), content).map(|()| spool)
    }

    /// A copy of the file or the folder at `path`. Past `most_bytes`, the error is
    /// [`io::ErrorKind::FileTooLarge`].
    #[doc(hidden)]
    pub fn spool_of(&self, path: &Path, most_bytes: u64) -> io::Result<Spool> {
        let spool = self.spool()?;
        if path.is_dir() {
            folders::pack(path, spool.file(), most_bytes)?;
            return spool.with_extension(Some(&Extension::folder()));
        }
        let copied = io::copy(&mut File::open(path)?.take(most_bytes + 1), &mut spool.file())?;
        if copied > most_bytes { Err(io::ErrorKind::FileTooLarge.into()) } else { Ok(spool) }
    }

    /// A new, empty folder with a random name.
    pub fn folder(&self) -> io::Result<PathBuf> {
        let mut builder = tempfile::Builder::new();
        Ok(builder.prefix("").rand_bytes(16).tempdir_in(&self.path)?.keep())
    }
}

impl Drop for Workspace {
    fn drop(&mut self) {
        remove_tree(&self.path);
    }
}

fn private() -> Permissions {
    Permissions::from_mode(0o700)
}

fn sweep(parent: &Path) {
    let user = nix::unistd::geteuid().as_raw();
    for entry in fs::read_dir(parent).into_iter().flatten().flatten() {
        let abandoned = entry.file_name().as_encoded_bytes().starts_with(PREFIX.as_bytes())
            && entry.metadata().is_ok_and(|found| found.is_dir() && found.uid() == user)
            && entry.path().join(IN_USE).exists()
            && File::open(entry.path()).is_ok_and(|folder| folder.try_lock().is_ok());
        if abandoned {
            remove_tree(&entry.path());
        }
    }
}

/// Removes what it can.
pub(crate) fn remove_tree(path: &Path) {
    if fs::remove_dir_all(path).is_err() {
        open_up(path);
        let _ = fs::remove_dir_all(path);
    }
}

/// Lets us read and remove all that is in `folder`. A program may have made files and folders that
/// even their owner cannot open.
pub(crate) fn open_up(folder: &Path) {
    let mut unvisited = vec![folder.to_owned()];
    while let Some(path) = unvisited.pop() {
        let Ok(found) = path.symlink_metadata() else { continue };
        let needed = if found.is_dir() { 0o700 } else { 0o400 };
        if !found.is_symlink() && found.mode() & needed != needed {
            let _ = fs::set_permissions(&path, Permissions::from_mode(found.mode() | needed));
        }
        if found.is_dir() {
            unvisited.extend(
                fs::read_dir(path).into_iter().flatten().flatten().map(|child| child.path()),
            );
        }
    }
}

/// A folder that is removed when this is dropped.
#[derive(Debug)]
pub(crate) struct Temporary(pub(crate) PathBuf);

impl Drop for Temporary {
    fn drop(&mut self) {
        remove_tree(&self.0);
    }
}

/// Gives a file the mode and the dates that every run sees.
///
/// The access time lies in the future because the kernel then leaves it alone: otherwise one run
/// could leave a mark for the next just by reading.
pub(crate) fn fix_metadata(file: &File, mode: u32) -> io::Result<()> {
    let date = |seconds| SystemTime::UNIX_EPOCH + Duration::from_secs(seconds);
    let (year_2000, year_2100) = (date(946_684_800), date(4_102_444_800));
    file.set_permissions(Permissions::from_mode(mode))?;
    file.set_times(FileTimes::new().set_modified(year_2000).set_accessed(year_2100))
}
