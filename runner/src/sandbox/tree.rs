//! The program's processes and scratch files, as the supervisor samples them.

use std::fs;
use std::os::unix::fs::MetadataExt;
use std::path::Path;

use nix::unistd::{Pid, getpid};
use walkdir::WalkDir;

/// The most files and folders in a scratch folder.
pub(super) const SCRATCH_ENTRIES: usize = 100_000;
const SCRATCH_DEPTH: usize = 256;

/// The supervisor's descendants at one moment. Orphans come to the supervisor, so none is missed.
pub(super) struct ProcessTree {
    pub(super) processes: Vec<Pid>,
    pub(super) threads: u64,
}

impl ProcessTree {
    pub(super) fn sample() -> Self {
        let mut tree = Self { processes: Vec::new(), threads: 0 };
        let supervisor = getpid();
        let mut unvisited = vec![supervisor];
        while let Some(process) = unvisited.pop() {
            // A process that has just ended has nothing to add.
            let threads = fs::read_dir(format!("/proc/{process}/task")).into_iter().flatten();
            for thread in threads.flatten() {
                let children =
                    fs::read_to_string(thread.path().join("children")).unwrap_or_default();
                unvisited.extend(children.split(' ').flat_map(str::parse).map(Pid::from_raw));
                tree.threads += u64::from(process != supervisor);
            }
            if process != supervisor {
                tree.processes.push(process);
            }
        }
        tree
    }

    /// Whether the processes together hold more than `limit` bytes.
    ///
    /// Resident sizes count a shared page once for each process. Proportional sizes do not, but are
    /// slow to take, so they only confirm.
    pub(super) fn holds_more_than(&self, limit: u64) -> bool {
        let resident = |process| kibibytes(process, "status", "VmRSS:");
        let proportional =
            |process| kibibytes(process, "smaps_rollup", "Pss:").or_else(|| resident(process));
        let exceeds = |size: &dyn Fn(Pid) -> Option<u64>| {
            self.processes.iter().filter_map(|process| size(*process)).sum::<u64>() * 1024 > limit
        };
        exceeds(&resident) && exceeds(&proportional)
    }
}

/// Asks each thread in turn, because a first thread that has exited reports no memory at all.
fn kibibytes(process: Pid, file: &str, label: &str) -> Option<u64> {
    fs::read_dir(format!("/proc/{process}/task")).ok()?.flatten().find_map(|thread| {
        // A process chooses its own name, which need not be UTF-8.
        let text = fs::read(thread.path().join(file)).ok()?;
        let text = String::from_utf8_lossy(&text);
        let figure = text.lines().find_map(|line| line.strip_prefix(label))?;
        figure.split_whitespace().next()?.parse().ok()
    })
}

/// Whether a scratch folder on the host's disk is past its limits, or hides its contents.
pub(super) fn scratch_overflows(folder: &Path, limit: u64) -> bool {
    let mut bytes = 0;
    WalkDir::new(folder).into_iter().enumerate().any(|(count, entry)| match entry {
        Ok(entry) => {
            bytes += entry.path().symlink_metadata().map_or(0, |file| file.blocks() * 512);
            bytes > limit || count > SCRATCH_ENTRIES || entry.depth() > SCRATCH_DEPTH
        }
        Err(error) => error
            .io_error()
            .is_some_and(|cause| cause.kind() == std::io::ErrorKind::PermissionDenied),
    })
}
