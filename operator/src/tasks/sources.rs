//! A folder of text files, or one such file, as the sources of a research task.

use std::path::Path;

use successor_engines::research::{Input, MOST_SOURCES, MOST_TEXT_BYTES, Source};
use successor_engines::task::{Task, Work};
use successor_runner::datasets::text_of;
use successor_store::{Home, private};
use walkdir::{DirEntry, WalkDir};

use super::Error;
use super::files::{Brought, Settings, decode};
use super::names::Names;

/// A file with one of these endings is meant to be read, so it is refused if it cannot be.
const TEXT_ENDINGS: [&str; 6] = ["txt", "text", "md", "markdown", "rst", "csv"];
/// How much of any other file is looked at, to tell whether it is text.
const START_BYTES: usize = 1024;
const MOST_ENTRIES: usize = 20_000;

pub(super) fn read(folder: &Path, settings: &Settings) -> Result<Brought, Error> {
    let invalid = |problem: &dyn std::fmt::Display| Error::invalid(folder.display(), problem);
    let goal = settings
        .goal
        .clone()
        .ok_or_else(|| invalid(&"it holds sources, so give the question with `task run --goal`"))?;
    // A home holds keys, and a source ends up in an export.
    let is_wanted = |entry: &DirEntry| {
        let is_hidden = entry.depth() > 0 && entry.file_name().as_encoded_bytes().starts_with(b".");
        !is_hidden && !Home::exists_at(entry.path())
    };
    let (mut sources, mut left_out, mut ids, mut room) =
        (Vec::new(), Vec::new(), Names::default(), MOST_TEXT_BYTES);
    let entries = WalkDir::new(folder).sort_by_file_name().into_iter().filter_entry(is_wanted);
    for (number, entry) in entries.enumerate() {
        let entry = entry.map_err(|error| invalid(&error))?;
        let path = entry.path();
        let inner = path.strip_prefix(folder).ok().filter(|_| entry.depth() > 0);
        let title = inner.unwrap_or(entry.file_name().as_ref()).display().to_string();
        if number > MOST_ENTRIES {
            return Err(invalid(&"it has more than 20,000 files and folders"));
        } else if entry.file_type().is_dir() || (entry.depth() == 0 && path.is_dir()) {
            continue;
        } else if (entry.depth() > 0 && !entry.file_type().is_file()) || !is_text(path)? {
            left_out.push(title);
            continue;
        }
        let bytes = private::read_up_to(path, room)?;
        if bytes.len() > room || sources.len() == MOST_SOURCES {
            let most = if bytes.len() > room { "20 MiB of text" } else { "1,000 text files" };
            return Err(invalid(&format_args!("it has more than {most}; give a part of it")));
        }
        room -= bytes.len();
        let text = decode(path, &bytes, MOST_TEXT_BYTES)?.replace("\r\n", "\n").replace('\r', "\n");
        if !text.trim().is_empty() {
            let stem = title.rsplit_once('.').filter(|(_, ending)| is_text_ending(ending));
            let id = ids.id(title.clone(), stem.map_or(&title, |(stem, _)| stem));
            let id = id.map_err(|mistake| invalid(&mistake))?;
            sources.push(Source { id, title, text, url: String::new() });
        }
    }
    if sources.is_empty() {
        return Err(invalid(&"it has no text file; save documents such as PDFs as text first"));
    }
    let mut task = Task::new(goal, Work::Research(Input { sources }));
    settings.apply(&mut task).map_err(|problem| invalid(&problem))?;
    task.validate().map_err(|mistake| invalid(&mistake))?;
    let whole = std::path::absolute(folder)?;
    let what = if folder.is_dir() { "folder" } else { "file" };
    let origin = format!("the {what} {}", whole.file_name().unwrap_or_default().display());
    let (count, names) = (left_out.len(), left_out.join(", "));
    let unread =
        format!("Links and files that are not text were not read ({count}): {names:.300}.");
    Ok(Brought { task, origin, unread: (count > 0).then_some(unread) })
}

fn is_text_ending(ending: &str) -> bool {
    TEXT_ENDINGS.iter().any(|known| ending.eq_ignore_ascii_case(known))
}

fn is_text(path: &Path) -> Result<bool, Error> {
    let ending = path.extension().unwrap_or_default().to_string_lossy();
    let start = private::read_up_to(path, START_BYTES)?;
    // The start may end within a character.
    let is_utf8 = |cut: usize| text_of(&start[..start.len().saturating_sub(cut)]).is_ok();
    let is_document = start.starts_with(b"%PDF") || start.starts_with(b"{\\rtf");
    Ok(is_text_ending(&ending) || (!is_document && (0..4).any(is_utf8)))
}
