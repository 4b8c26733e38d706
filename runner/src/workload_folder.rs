//! A folder whose files, or whose folders, are the workloads.

use std::fs::File;
use std::io;
use std::path::{Path, PathBuf};

use successor_protocol::fault::{CorpusFault, Fault};
use successor_protocol::limits;
use walkdir::WalkDir;

use crate::folders;

/// The fault for an `error` in reading such a folder.
pub fn unreadable(error: impl Into<io::Error>) -> Fault {
    Fault::CorpusUnusable(CorpusFault::Unreadable((&error.into()).into()))
}

/// Writes the archive of the folder at `path`, which is one workload.
pub fn pack(path: &Path, sink: &File) -> Result<(), Fault> {
    let packed = folders::pack(path, sink, limits::WORKLOAD_BYTES).and_then(|()| sink.metadata());
    match packed {
        Ok(archive) if archive.len() <= limits::WORKLOAD_BYTES => Ok(()),
        Err(error) if error.kind() != io::ErrorKind::FileTooLarge => Err(unreadable(error)),
        _ => Err(Fault::CorpusUnusable(CorpusFault::FileTooLarge)),
    }
}

/// The files in and under `folder`, or else the `folders` right in it, sorted. Hidden ones, such as
/// `.git` and `.DS_Store`, are not cases.
pub fn workloads(folder: &Path, folders: bool) -> Result<Vec<PathBuf>, Fault> {
    folder.read_dir().map_err(unreadable)?;
    let walk = WalkDir::new(folder).min_depth(1).follow_links(true).sort_by_file_name();
    let walk = if folders { walk.max_depth(1) } else { walk };
    let is_visible =
        |entry: &walkdir::DirEntry| !entry.file_name().as_encoded_bytes().starts_with(b".");
    let mut files = Vec::new();
    for entry in walk.into_iter().filter_entry(is_visible) {
        let entry = entry.map_err(|error| unreadable(cause(error)))?;
        let kind = entry.file_type();
        if !(if folders { kind.is_dir() } else { kind.is_file() }) {
            continue;
        }
        if entry.path().metadata().map_err(unreadable)?.len() > limits::WORKLOAD_BYTES {
            return Err(Fault::CorpusUnusable(CorpusFault::FileTooLarge));
        }
        if files.len() == limits::CORPUS_FILES {
            return Err(Fault::CorpusUnusable(CorpusFault::TooManyFiles));
        }
        files.push(entry.into_path());
    }
    if files.is_empty() { Err(Fault::CorpusUnusable(CorpusFault::Empty)) } else { Ok(files) }
}

/// The only error of `walkdir` that is not an I/O error is a loop of symbolic links.
fn cause(error: walkdir::Error) -> io::Error {
    error.into_io_error().unwrap_or_else(|| nix::errno::Errno::ELOOP.into())
}
