//! The private temporary folder in which workloads, outputs and unpacked snapshots lie.

use std::fs::{self, File, FileTimes, Permissions};
use std::io::{self, Read, Seek};
use std::os::unix::fs::{MetadataExt, PermissionsExt};
use std::path::{Path, PathBuf};
use std::time::{Duration, SystemTime};

use successor_protocol::v2::Extension;
use tempfile::NamedTempFile;
use tempfile::TempPath;
use walkdir::WalkDir;

const PREFIX: &str = "successor-work-";
/// This file is made once the folder is locked, so that [`sweep`] never removes a folder that
/// another process is still creating.
const IN_USE: &str = "in-use";

/// A 0700 folder under `TMPDIR`. It is removed when dropped or, if its process was killed, when the
/// same user next creates a workspace.
#[derive(Debug)]
pub struct Workspace {
    path: PathBuf,
    _lock: File,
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
        let workspace = Self { _lock: File::open(&path)?, path };
        workspace._lock.lock()?;
        File::create(workspace.path.join(IN_USE))?;
        Ok(workspace)
    }

    pub(crate) fn path(&self) -> &Path {
        &self.path
    }

    /// A new, empty file. Its name is random, so it says nothing about what it is for.
    pub fn spool(&self) -> io::Result<Spool> {
        tempfile::Builder::new().prefix("").rand_bytes(16).tempfile_in(&self.path).map(Spool)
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

/// Removes what it can. A program may have made folders that even their owner cannot enter.
pub(crate) fn remove_tree(path: &Path) {
    if fs::remove_dir_all(path).is_ok() {
        return;
    }
    for entry in WalkDir::new(path).into_iter().flatten().filter(|entry| entry.file_type().is_dir())
    {
        let children = fs::read_dir(entry.path()).into_iter().flatten().flatten();
        for child in children.filter(|child| child.file_type().is_ok_and(|kind| kind.is_dir())) {
            let _ = fs::set_permissions(child.path(), private());
        }
    }
    let _ = fs::remove_dir_all(path);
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

/// A workload or an output on disk. It is removed when dropped.
#[derive(Debug)]
pub struct Spool(NamedTempFile);

impl Spool {
    /// The same file, under a name that ends in `extension`. A program sees it so too.
    #[doc(hidden)]
    pub fn with_extension(self, extension: Option<&Extension>) -> io::Result<Self> {
        let Some(extension) = extension else { return Ok(self) };
        let mut name = self.path().as_os_str().to_owned();
        name.push(extension.to_string());
        let file = self.0.persist(&name)?;
        Ok(Self(NamedTempFile::from_parts(file, TempPath::try_from_path(name)?)))
    }

    /// The file, positioned at its start. All callers share that position.
    pub fn rewound(&self) -> io::Result<&File> {
        let mut file = self.0.as_file();
        file.rewind()?;
        Ok(file)
    }

    /// The file opened anew for reading, with a position of its own.
    pub fn reopened(&self) -> io::Result<File> {
        File::open(self.path())
    }

    /// The file's first `most` bytes, as text.
    pub fn excerpt(&self, most: u64) -> io::Result<String> {
        let mut bytes = Vec::new();
        self.reopened()?.take(most).read_to_end(&mut bytes)?;
        Ok(String::from_utf8_lossy(&bytes).into_owned())
    }

    /// The file's length.
    pub fn size(&self) -> io::Result<u64> {
        Ok(self.0.as_file().metadata()?.len())
    }

    pub(crate) fn path(&self) -> &Path {
        self.0.path()
    }

    pub(crate) fn file(&self) -> &File {
        self.0.as_file()
    }
}
