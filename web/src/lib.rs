//! The static workspace: answers the forms of `site/index.html` with the code of the executables.
//!
//! The page starts a new instance for each form that is submitted, and ends it to cancel.

mod answer;
mod checking;
mod error;
mod form;
mod host;
mod rehearsal;
mod tasks;
mod transfer;

use std::collections::BTreeMap;
use std::io::BufReader;

use serde::Deserialize;
use successor_reports::{Language, catalogue};

use answer::Answer;
use error::Error;
use form::{Form, Work};

/// What the page wants.
#[derive(Deserialize)]
#[serde(rename_all = "lowercase")]
enum Question {
    /// The page's own text, by the ids of its messages.
    Words {
        language: Language,
        ids: Vec<String>,
    },
    Check(Form),
    /// As `Check`, for a result that must answer a request.
    Import(Form),
    Request(Form),
    Task(Form),
    Transfer(Form),
    Review(Form),
}

/// Reads the question from the host, and gives it the reply as JSON.
fn reply() -> serde_json::Result<Vec<u8>> {
    let (form, work): (_, Work) =
        match serde_json::from_reader(BufReader::new(host::Source::QUESTION))? {
            Question::Words { language, ids } => {
                let words = ids.iter().map(|id| (id, catalogue::format(language, id, Vec::new())));
                return serde_json::to_vec(&words.collect::<BTreeMap<_, _>>());
            }
            Question::Check(form) => (form, checking::check),
            Question::Import(form) => (form, checking::import),
            Question::Request(form) => (form, rehearsal::request),
            Question::Task(form) => (form, tasks::solve),
            Question::Transfer(form) => (form, transfer::run),
            Question::Review(form) => (form, transfer::review),
        };
    let answer = form.answer_with(work);
    answer.files.iter().for_each(|file| host::give(&file.bytes));
    serde_json::to_vec(&answer)
}
