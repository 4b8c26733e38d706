//! Reads what users bring: a task as JSON, as a table or as a folder, and the files that they verify.

use std::path::Path;

pub(crate) use successor_engines::files::{
    Brought, Received, Settings, decode, from_bytes, verify_export, verify_run,
};
use successor_engines::files::{looks_like_task, may_be_source, parse_json};
use successor_engines::{export, task};
use successor_store::private;

use super::{Error, sources};

/// Whether `path` is meant as a task, and not as a request. A pipe is neither read nor a task.
pub(crate) fn is_task(path: &Path) -> bool {
    path.is_file()
        && private::read_up_to(path, task::MOST_BYTES)
            .is_ok_and(|bytes| looks_like_task(path, &bytes))
}

/// Reads the task in the file or folder at `path`.
pub(crate) fn read(path: &Path, settings: &Settings) -> Result<Brought, Error> {
    if path.is_dir() || (path.is_file() && may_be_source(path, settings) && !is_task(path)) {
        return sources::read(path, settings);
    }
    Ok(from_bytes(path, &private::read_up_to(path, task::MOST_BYTES)?, settings)?)
}

/// What the file at `path` looks like.
pub(crate) fn recognise(path: &Path) -> Option<Received> {
    path.metadata()
        .ok()
        .filter(|file| file.is_file() && file.len() <= export::MOST_BYTES as u64)?;
    Received::of(private::read_up_to(path, export::MOST_BYTES).ok()?)
}

/// Reads JSON that a user wrote, of at most `most` bytes.
pub(crate) fn read_json<T: serde::de::DeserializeOwned>(
    path: &Path,
    most: usize,
) -> Result<T, Error> {
    Ok(parse_json(path, &private::read_up_to(path, most)?, most)?)
}
