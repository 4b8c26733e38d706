//! The bytes that users bring: a task as JSON, as a table or as sources, and the files that they verify.
//!
//! A `path` here is only a file's name, for its ending and for messages.

mod names;
mod received;
mod settings;
mod sources;
mod tables;

use std::path::Path;

use serde::de::DeserializeOwned;
use successor_protocol::tables::{Problem, text_of};

use crate::export::Refusal;
use crate::input::Mistake;
use crate::json;
use crate::task::{self, Kind, Task};

pub use received::{Received, run_spec, verify_delivery, verify_export, verify_run};
pub use settings::Settings;
pub use sources::{START_BYTES, Sources, is_text};

/// Why a file was refused.
#[derive(Debug, thiserror::Error)]
#[expect(missing_docs, reason = "each message says what its variant means")]
pub enum Error {
    /// `place` is the input's name, with its row if it has one.
    #[error("{place}: {problem}")]
    Invalid { place: String, problem: String },
    #[error("{name}: {refusal}")]
    Export { name: String, refusal: Refusal },
    #[error("{name} does not verify: {mistake}")]
    Transfer { name: String, mistake: Mistake },
}

impl Error {
    /// A `problem` with the input at `place`.
    pub fn invalid(place: impl ToString, problem: impl ToString) -> Self {
        Self::Invalid { place: place.to_string(), problem: problem.to_string() }
    }

    /// The `refusal` of the export or the delivery at `path`.
    pub fn refused(path: &Path, refusal: Refusal) -> Self {
        Self::Export { name: path.display().to_string(), refusal }
    }

    /// The name of this kind of error, for scripts.
    pub fn code(&self) -> &'static str {
        match self {
            Self::Invalid { .. } => "INVALID_TASK",
            Self::Export { refusal: Refusal::Malformed(_), .. } => "MALFORMED",
            Self::Export { refusal: Refusal::Newer, .. } => "NEWER_VERSION",
            Self::Export { refusal: Refusal::OtherKey(_), .. } => "WRONG_SIGNER",
            Self::Export { refusal: Refusal::OtherPlan(_), .. } => "WRONG_PLAN",
            Self::Export { refusal: Refusal::Altered(_), .. } => "NOT_AUTHENTIC",
            Self::Export { refusal: Refusal::Wrong(_), .. } | Self::Transfer { .. } => {
                "WRONG_RESULT"
            }
        }
    }
}

/// A valid task, and where it came from.
pub struct Brought {
    /// The task.
    pub task: Task,
    /// Its file, in words.
    pub origin: String,
    /// The columns or the files that are not part of the task, in words.
    pub unread: Option<String>,
}

/// Whether the file is meant as a task, and not as a request or a source.
pub fn looks_like_task(path: &Path, bytes: &[u8]) -> bool {
    let ending = path.extension().unwrap_or_default().to_ascii_lowercase();
    let text = String::from_utf8_lossy(bytes);
    let is_table = ending == "csv" || ending == "tsv";
    let is_json =
        is_named_json(path) || text.trim_start_matches('\u{feff}').trim_start().starts_with('{');
    let has_work = is_table || (is_json && text.contains("\"work\""));
    Task::is_meant(&text) || (has_work && !text.contains("\"request_id\""))
}

/// Whether the `settings` ask a question, of a file that is not named as JSON.
pub fn may_be_source(path: &Path, settings: &Settings) -> bool {
    let is_question = match settings.implied_kind() {
        Some(kind) => kind == Kind::Research,
        None => settings.goal.is_some(),
    };
    is_question && !is_named_json(path)
}

fn is_named_json(path: &Path) -> bool {
    path.extension().is_some_and(|ending| ending.eq_ignore_ascii_case("json"))
}

/// Reads a task from the `bytes` of the file at `path`, which are JSON or a table.
pub fn from_bytes(path: &Path, bytes: &[u8], settings: &Settings) -> Result<Brought, Error> {
    let text = decode(path, bytes, task::MOST_BYTES)?;
    let name = path.file_name().unwrap_or(path.as_os_str()).to_string_lossy();
    if !is_named_json(path) && !text.trim_start().starts_with('{') {
        return tables::read(&name, text, settings).map_err(|mistake| mistake.at(path));
    }
    let invalid = |problem: String| Error::invalid(path.display(), problem);
    let mut task = Task::read(text).map_err(|mistake| invalid(mistake.to_string()))?;
    settings.apply(&mut task).map_err(invalid)?;
    task.validate().map_err(|mistake| invalid(mistake.to_string()))?;
    Ok(Brought { task, origin: format!("the file {name}"), unread: None })
}

/// The text in `bytes`, of which there may be `most`.
pub fn decode<'a>(path: &Path, bytes: &'a [u8], most: usize) -> Result<&'a str, Error> {
    if bytes.len() > most {
        return Err(Error::invalid(
            path.display(),
            format_args!("it is larger than {} MiB", most >> 20),
        ));
    }
    text_of(bytes).map_err(|(row, problem)| match (row, problem) {
        (_, Problem::NotText) => {
            Error::invalid(path.display(), "it is not text; save it as CSV or JSON")
        }
        (Some(row), problem) => {
            Error::invalid(format_args!("{}, row {row}", path.display()), problem)
        }
        (None, problem) => Error::invalid(path.display(), problem),
    })
}

/// Reads JSON that a user wrote, of at most `most` bytes.
pub fn parse_json<T: DeserializeOwned>(path: &Path, bytes: &[u8], most: usize) -> Result<T, Error> {
    json::parse(decode(path, bytes, most)?)
        .map_err(|mistake| Error::invalid(path.display(), mistake))
}
