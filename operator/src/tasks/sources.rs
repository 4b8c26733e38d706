//! A folder of text files, as the sources of a research task.

use std::collections::HashSet;
use std::path::Path;

use successor_engines::input::Id;
use successor_engines::research::{Input, MOST_SOURCES, MOST_TEXT_BYTES, Source};
use successor_engines::task::{Task, Work};
use successor_protocol::Digest;
use successor_runner::datasets::text_of;
use successor_store::{Home, private};
use walkdir::{DirEntry, WalkDir};

use super::Error;
use super::files::{Brought, Settings, decode};

/// A file with one of these endings is meant to be read, so it is refused if it cannot be.
const TEXT_ENDINGS: [&str; 6] = ["txt", "text", "md", "markdown", "rst", "csv"];
/// How much of any other file is looked at, to tell whether it is text.
const START_BYTES: usize = 1024;
const MOST_ENTRIES: usize = 20_000;

pub(super) fn read(folder: &Path, settings: &Settings) -> Result<Brought, Error> {
    let invalid = |problem: &dyn std::fmt::Display| Error::invalid(folder.display(), problem);
    let goal = settings.goal.clone().ok_or_else(|| {
        invalid(&"a folder holds sources, so give the question with `task run --goal`")
    })?;
    // A home holds keys, and a source ends up in an export.
    let is_wanted = |entry: &DirEntry| {
        let is_hidden = entry.depth() > 0 && entry.file_name().as_encoded_bytes().starts_with(b".");
        !is_hidden && !Home::exists_at(entry.path())
    };
    let (mut sources, mut left_out, mut ids, mut room) =
        (Vec::new(), Vec::new(), HashSet::new(), MOST_TEXT_BYTES);
    let entries = WalkDir::new(folder).sort_by_file_name().into_iter().filter_entry(is_wanted);
    for (number, entry) in entries.enumerate() {
        let entry = entry.map_err(|error| invalid(&error))?;
        let path = entry.path();
        let title = path.strip_prefix(folder).unwrap_or(path).display().to_string();
        if number > MOST_ENTRIES {
            return Err(invalid(&"it has more than 20,000 files and folders"));
        } else if entry.file_type().is_dir() || entry.depth() == 0 {
            continue;
        } else if !entry.file_type().is_file() || !is_text(path)? {
            left_out.push(title);
            continue;
        }
        let bytes = private::read_up_to(path, room)?;
        if bytes.len() > room || sources.len() == MOST_SOURCES {
            return Err(invalid(&"it has more than 1,000 text files, or more than 20 MiB of text"));
        }
        room -= bytes.len();
        let text = decode(path, &bytes, MOST_TEXT_BYTES)?.replace("\r\n", "\n").replace('\r', "\n");
        if !text.trim().is_empty() {
            let id = id_for(&title, &mut ids).map_err(|mistake| invalid(&mistake))?;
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
    let origin = format!("the folder {}", whole.file_name().unwrap_or_default().display());
    let (count, names) = (left_out.len(), left_out.join(", "));
    let unread =
        format!("Links and files that are not text were not read ({count}): {names:.300}.");
    Ok(Brought { task, origin, unread: (count > 0).then_some(unread) })
}

fn is_text(path: &Path) -> Result<bool, Error> {
    let ending = path.extension().unwrap_or_default().to_ascii_lowercase();
    let start = private::read_up_to(path, START_BYTES)?;
    // The start may end within a character.
    let is_utf8 = |cut: usize| text_of(&start[..start.len().saturating_sub(cut)]).is_ok();
    let is_document = start.starts_with(b"%PDF") || start.starts_with(b"{\\rtf");
    Ok(TEXT_ENDINGS.iter().any(|known| ending == *known) || (!is_document && (0..4).any(is_utf8)))
}

/// The file's name without its ending, as far as an id may hold it, and never one that is `taken`.
fn id_for(
    title: &str,
    taken: &mut HashSet<String>,
) -> Result<Id, successor_engines::input::Mistake> {
    let stem = Path::new(title).with_extension("").display().to_string();
    let words =
        stem.split(|character: char| !character.is_ascii_alphanumeric() && character != '_');
    let mut id =
        format!("{:.50}", words.filter(|word| !word.is_empty()).collect::<Vec<_>>().join("-"));
    if id.is_empty() || !taken.insert(id.clone()) {
        id = format!("{id}-{}", Digest::of_bytes(title.as_bytes()).short());
    }
    id.trim_start_matches('-').parse()
}
