//! Text files as the sources of a research task.

use std::borrow::Cow;
use std::fmt::Display;
use std::path::Path;

use successor_protocol::tables::text_of;

use super::names::Names;
use super::{Brought, Error, Settings, decode};
use crate::research::{Input, MOST_SOURCES, MOST_TEXT_BYTES, Source};
use crate::task::{Task, Work};

/// A file with one of these endings is meant to be read, so it is refused if it cannot be.
const TEXT_ENDINGS: [&str; 6] = ["txt", "text", "md", "markdown", "rst", "csv"];
/// How much of any other file is looked at, to tell whether it is text.
pub const START_BYTES: usize = 1024;

/// The sources of a folder, as its files are met.
pub struct Sources<'a> {
    folder: &'a Path,
    settings: &'a Settings,
    goal: String,
    sources: Vec<Source>,
    ids: Names,
    /// How many more bytes may be added.
    pub room: usize,
    /// The titles of the files that were passed over.
    pub left_out: Vec<String>,
}

impl<'a> Sources<'a> {
    /// None so far. The `settings` must have the question.
    pub fn new(folder: &'a Path, settings: &'a Settings) -> Result<Self, Error> {
        let no_goal = "it holds sources, so give the question with `task run --goal`";
        let goal =
            settings.goal.clone().ok_or_else(|| Error::invalid(folder.display(), no_goal))?;
        let (sources, ids, left_out) = Default::default();
        Ok(Self { folder, settings, goal, sources, ids, room: MOST_TEXT_BYTES, left_out })
    }

    /// A `problem` with the folder as a whole.
    pub fn invalid(&self, problem: impl Display) -> Error {
        Error::invalid(self.folder.display(), problem)
    }

    /// Adds the text file at `path`, unless it is blank, holds a secret key, or is text only at its start.
    pub fn add(&mut self, path: &Path, title: String, bytes: &[u8]) -> Result<(), Error> {
        if bytes.len() > self.room || self.sources.len() == MOST_SOURCES {
            let most = if bytes.len() > self.room { "20 MiB of text" } else { "1,000 text files" };
            return Err(self.invalid(format_args!("it has more than {most}; give a part of it")));
        }
        let text = match decode(path, bytes, MOST_TEXT_BYTES) {
            Ok(text) if !holds_key(path, text) => text.replace("\r\n", "\n").replace('\r', "\n"),
            Err(error) if is_text_ending(&ending(path)) => return Err(error),
            _ => {
                self.left_out.push(title);
                return Ok(());
            }
        };
        self.room -= bytes.len();
        if !text.trim().is_empty() {
            let stem = title.rsplit_once('.').filter(|(_, ending)| is_text_ending(ending));
            let id = self.ids.id(title.clone(), stem.map_or(&title, |(stem, _)| stem));
            let id = id.map_err(|mistake| self.invalid(mistake))?;
            self.sources.push(Source { id, title, text, url: String::new() });
        }
        Ok(())
    }

    /// The task. `origin` says where the sources came from.
    pub fn finish(mut self, origin: String) -> Result<Brought, Error> {
        if self.sources.is_empty() {
            return Err(
                self.invalid("it has no text file; save documents such as PDFs as text first")
            );
        }
        let sources = std::mem::take(&mut self.sources);
        let mut task = Task::new(self.goal.clone(), Work::Research(Input { sources }));
        self.settings.apply(&mut task).map_err(|problem| self.invalid(problem))?;
        task.validate().map_err(|mistake| self.invalid(mistake))?;
        let (count, names) = (self.left_out.len(), self.left_out.join(", "));
        let unread = format!(
            "Links, keys and files that are not text were not read ({count}): {names:.300}."
        );
        Ok(Brought { task, origin, unread: (count > 0).then_some(unread) })
    }
}

/// Whether this is one of the files in which successor keeps a secret key. A source ends up in an
/// export, and may be sent to a model.
fn holds_key(path: &Path, text: &str) -> bool {
    let text = text.trim_start();
    ending(path) == "key"
        || text.starts_with("SECRET:")
        || (text.starts_with('{') && text.contains("\"secret_key\""))
}

fn ending(path: &Path) -> Cow<'_, str> {
    path.extension().unwrap_or_default().to_string_lossy()
}

fn is_text_ending(ending: &str) -> bool {
    TEXT_ENDINGS.iter().any(|known| ending.eq_ignore_ascii_case(known))
}

/// Whether a file with this `start` is to be read as a source.
pub fn is_text(path: &Path, start: &[u8]) -> bool {
    let start = start.get(..START_BYTES).unwrap_or(start);
    // The start may end within a character.
    let is_utf8 = |cut: usize| text_of(&start[..start.len().saturating_sub(cut)]).is_ok();
    let is_document = start.starts_with(b"%PDF") || start.starts_with(b"{\\rtf");
    is_text_ending(&ending(path)) || (!is_document && (0..4).any(is_utf8))
}
