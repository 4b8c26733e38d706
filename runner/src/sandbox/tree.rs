//! The program's processes and files, as the supervisor samples them.

use std::collections::HashMap;
use std::fs;
use std::io::{self, ErrorKind};
use std::os::unix::fs::MetadataExt;
use std::path::{Path, PathBuf};

use nix::time::ClockId;
use nix::unistd::{Pid, getpid};
use serde::{Deserialize, Serialize};
use walkdir::WalkDir;

use super::sys;

const DEEPEST_FOLDER: usize = 256;

/// The supervisor's descendants at one moment. Orphans come to the supervisor, so none is missed.
pub(super) struct ProcessTree {
    /// Each process, with its parent.
    pub(super) processes: Vec<(Pid, Pid)>,
    pub(super) threads: u64,
}

/// A process that has just ended has none.
fn threads_of(process: Pid) -> impl Iterator<Item = PathBuf> {
    let threads = fs::read_dir(format!("/proc/{process}/task")).into_iter().flatten();
    threads.flatten().map(|thread| thread.path())
}

/// The processor time that all threads of `process` have used, without its children's.
pub(super) fn cpu_ns(process: Pid) -> u64 {
    let time = ClockId::pid_cpu_clock_id(process).and_then(ClockId::now);
    time.map_or(0, |time| super::supervisor::nanoseconds(time.into()))
}

impl ProcessTree {
    pub(super) fn sample() -> Self {
        let mut tree = Self { processes: Vec::new(), threads: 0 };
        let supervisor = getpid();
        let mut unvisited = vec![supervisor];
        while let Some(process) = unvisited.pop() {
            for thread in threads_of(process) {
                let children = fs::read_to_string(thread.join("children")).unwrap_or_default();
                for child in children.split(' ').flat_map(str::parse).map(Pid::from_raw) {
                    tree.processes.push((child, process));
                    unvisited.push(child);
                }
                tree.threads += u64::from(process != supervisor);
            }
        }
        tree
    }

    /// The memory that the processes hold together, if that is `more_than` some bytes.
    ///
    /// Mapped files are mostly the same libraries in each process, so only the process that has
    /// the most of them counts.
    pub(super) fn memory(&self, more_than: u64) -> Option<u64> {
        // Between `vfork` and `exec`, a child shows its parent's memory as its own.
        let separate =
            self.processes.iter().filter(|(own, parent)| !sys::shares_memory(*own, *parent));
        let status = |(process, _): &(Pid, Pid)| {
            let [anonymous, shared, files] =
                bytes(*process, "status", ["RssAnon:", "RssShmem:", "RssFile:"])?;
            Some((*process, anonymous + shared, files))
        };
        let resident: Vec<_> = separate.filter_map(status).collect();
        let files = resident.iter().map(|(.., files)| *files).max().unwrap_or(0);
        // Resident sizes count a page once for each process that shares it. Proportional sizes do
        // not, but are slow to take, so they only confirm.
        let proportional = |&(process, own, _): &(Pid, u64, u64)| match bytes(
            process,
            "smaps_rollup",
            ["Pss_Anon:", "Pss_Shmem:"],
        ) {
            Some([anonymous, shared]) => anonymous + shared,
            None => bytes(process, "status", ["RssAnon:"]).map_or(0, |_| own),
        };
        let mut total = files + resident.iter().map(|(_, own, _)| own).sum::<u64>();
        // A process that ends during one pass hands its share to the others, who count it again.
        for _ in 0..2 {
            if total > more_than && resident.len() > 1 {
                total = total.min(files + resident.iter().map(proportional).sum::<u64>());
            }
        }
        (total > more_than).then_some(total)
    }

    /// The bytes of the files that the processes hold open and that have no name, less those on
    /// the device that is `counted` already.
    pub(super) fn unlinked_bytes(&self, counted: Option<u64>) -> u64 {
        let threads = self.processes.iter().flat_map(|(process, _)| threads_of(*process));
        let descriptors = threads.flat_map(|thread| fs::read_dir(thread.join("fd"))).flatten();
        let files = descriptors.flatten().flat_map(|descriptor| descriptor.path().metadata());
        let unlinked =
            files.filter(|file| file.is_file() && file.nlink() == 0 && Some(file.dev()) != counted);
        let sizes: HashMap<_, _> =
            unlinked.map(|file| ((file.dev(), file.ino()), file.blocks() * 512)).collect();
        sizes.values().sum()
    }
}

/// Asks each thread in turn, because a first thread that has exited reports no memory at all.
fn bytes<const N: usize>(process: Pid, file: &str, labels: [&str; N]) -> Option<[u64; N]> {
    threads_of(process).find_map(|thread| {
        // A process chooses its own name, which need not be UTF-8.
        let text = fs::read(thread.join(file)).ok()?;
        let text = String::from_utf8_lossy(&text);
        let figure = |label| {
            let figure = text.lines().find_map(|line| line.strip_prefix(label))?;
            Some(figure.split_whitespace().next()?.parse::<u64>().ok()? * 1024)
        };
        labels.into_iter().map(figure).collect::<Option<Vec<_>>>()?.try_into().ok()
    })
}

/// How much a folder holds on its disk.
#[derive(Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize)]
pub(super) struct Size {
    pub(super) bytes: u64,
    pub(super) entries: u64,
}

impl Size {
    pub(super) fn add(&mut self, entry: &fs::Metadata) {
        self.bytes += entry.blocks() * 512;
        self.entries += 1;
    }

    pub(super) fn plus(self, other: Self) -> Self {
        Self { bytes: self.bytes + other.bytes, entries: self.entries + other.entries }
    }

    /// The size of `folder`. None if it is past `limit`, or hides its contents.
    pub(super) fn within(folder: &Path, limit: Self) -> Option<Self> {
        let mut size = Self::default();
        for entry in WalkDir::new(folder).min_depth(1) {
            let found = entry
                .map_err(io::Error::from)
                .and_then(|entry| Ok((entry.depth(), entry.path().symlink_metadata()?)));
            match found {
                Ok((..=DEEPEST_FOLDER, found)) => size.add(&found),
                // The program may be removing files meanwhile.
                Err(error)
                    if matches!(error.kind(), ErrorKind::NotFound | ErrorKind::NotADirectory) => {}
                _ => return None,
            }
            if size.bytes > limit.bytes || size.entries > limit.entries {
                return None;
            }
        }
        Some(size)
    }
}
