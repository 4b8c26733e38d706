//! A folder of text files, or one such file, as the sources of a research task.

use std::path::Path;

use successor_engines::files::{Brought, START_BYTES, Settings, Sources, is_text};
use successor_store::{Home, private};
use walkdir::{DirEntry, WalkDir};

use super::Error;

const MOST_ENTRIES: usize = 20_000;

pub(super) fn read(folder: &Path, settings: &Settings) -> Result<Brought, Error> {
    let mut sources = Sources::new(folder, settings)?;
    // A home holds keys, and a source ends up in an export.
    let is_wanted = |entry: &DirEntry| {
        let is_hidden = entry.depth() > 0 && entry.file_name().as_encoded_bytes().starts_with(b".");
        !is_hidden && !Home::exists_at(entry.path())
    };
    let entries = WalkDir::new(folder).sort_by_file_name().into_iter().filter_entry(is_wanted);
    for (number, entry) in entries.enumerate() {
        let entry = entry.map_err(|error| sources.invalid(error))?;
        let path = entry.path();
        let inner = path.strip_prefix(folder).ok().filter(|_| entry.depth() > 0);
        let title = inner.unwrap_or(entry.file_name().as_ref()).display().to_string();
        if number > MOST_ENTRIES {
            return Err(sources.invalid("it has more than 20,000 files and folders").into());
        } else if entry.file_type().is_dir() || (entry.depth() == 0 && path.is_dir()) {
            continue;
        } else if (entry.depth() > 0 && !entry.file_type().is_file())
            || !is_text(path, &private::read_up_to(path, START_BYTES)?)
        {
            sources.left_out.push(title);
        } else {
            sources.add(path, title, &private::read_up_to(path, sources.room)?)?;
        }
    }
    let whole = std::path::absolute(folder)?;
    let what = if folder.is_dir() { "folder" } else { "file" };
    Ok(sources.finish(format!("the {what} {}", whole.file_name().unwrap_or_default().display()))?)
}
