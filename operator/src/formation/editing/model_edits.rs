//! A model's part in a round: what it is asked, and how its edits reach the files.

use std::collections::BTreeMap;
use std::fmt::Write;
use std::path::{Component, Path};
use std::{fs, io};

use serde::{Deserialize, Serialize};
use serde_json::json;
use successor_protocol::limits;

use super::brief::{Brief, OfferedMemory};
use super::contents::{Contents, Kind};
use crate::formation::strategy::{AskModel, Model, Question, Strategy, StrategyError};

/// The system prompt. The reply's schema is sent with its keys sorted, and a server may generate
/// them in that order, so the keys are named to sort in the order in which they should be written.
const INSTRUCTIONS: &str = r#"You improve programs. Reply with one JSON object and nothing else:
{"comment": "what you changed, in a sentence", "edits": [{"file": "FILE", "find": "OLD TEXT", "replace": "NEW TEXT"}]}
`find` must occur exactly once in its file. With an empty `find`, `replace` becomes the whole file."#;

/// A brief, with the files that it is about.
#[derive(Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub(in crate::formation) struct Task {
    brief: Brief,
    /// The text files, by path.
    files: Vec<(String, String)>,
}

/// A model's answer. Keys that it adds of its own are ignored.
#[derive(Serialize, Deserialize)]
pub(in crate::formation) struct Edits {
    #[serde(default)]
    pub(super) comment: String,
    edits: Vec<Edit>,
}

#[derive(Serialize, Deserialize)]
struct Edit {
    file: String,
    find: String,
    replace: String,
}

/// The text files of a snapshot, by path. None if together they are too large to show to a model.
pub(crate) fn sources(contents: &Contents) -> io::Result<Option<Vec<(String, String)>>> {
    let (mut files, mut bytes) = (Vec::new(), 0);
    for (path, _) in contents.files.iter().filter(|(_, file)| file.kind != Kind::Link) {
        let Some((path, text)) = path.to_str().zip(contents.text(path)?) else { continue };
        bytes += path.len() + text.len() + 16;
        if bytes > limits::MODEL_SOURCE_BYTES {
            return Ok(None);
        }
        files.push((path.to_owned(), text));
    }
    Ok(Some(files))
}

impl Task {
    /// Rounds without text are left out, or a long formation would outgrow the model's context.
    pub(super) fn new(mut brief: Brief, files: Vec<(String, String)>) -> Self {
        brief.earlier_rounds.retain(|round| round.notes.is_some());
        if let Some(OfferedMemory::Rounds(rounds)) = &mut brief.memory {
            rounds.retain(|round| round.notes.is_some());
        }
        Self { brief, files }
    }
}

impl Strategy<Task> for Model {
    type Proposal = Edits;

    fn propose(
        &self,
        Task { brief, files }: &Task,
        model: AskModel<'_>,
    ) -> Result<Edits, StrategyError> {
        let mut matter = format!("{}\n", json!(brief));
        for (path, text) in files {
            let _ = write!(matter, "\n===== {path} =====\n{text}");
        }
        let text = json!({"type": "string"});
        let edit = Self::object(json!({"file": text, "find": text, "replace": text}));
        let schema =
            Self::object(json!({"comment": text, "edits": {"type": "array", "items": edit}}));
        Self::ask(Question { instructions: INSTRUCTIONS.to_owned(), matter, schema }, model)
    }
}

impl Edits {
    /// Changes `folder`, which holds `contents`. The error says which edit does not fit.
    pub(super) fn apply(&self, contents: &Contents, folder: &Path) -> Result<(), String> {
        let mut edited = BTreeMap::new();
        for Edit { file: path, find, replace } in &self.edits {
            let unfit = |why: &str| format!("the edit of `{path}` does not fit: {why}");
            let place = Path::new(path.trim_start_matches("./"));
            let is_link =
                |ancestor| contents.files.get(ancestor).is_some_and(|file| file.kind == Kind::Link);
            if !place.components().all(|step| matches!(step, Component::Normal(_)))
                || place.ancestors().any(is_link)
            {
                return Err(unfit("it must name a file within the program's folder, and no link"));
            }
            let stored = || contents.text(place).ok().flatten();
            let text = edited.remove(place).or_else(stored).ok_or_else(|| unfit("it is binary"))?;
            let text = match text.matches(find).count() {
                _ if find.is_empty() => replace.clone(),
                1 => text.replacen(find, replace, 1),
                count => return Err(unfit(&format!("the text to find is there {count} times"))),
            };
            edited.insert(place, text);
        }
        edited.into_iter().try_for_each(|(place, text)| {
            (fs::create_dir_all(folder.join(place.parent().unwrap_or(place))))
                .and_then(|()| fs::write(folder.join(place), text))
                .map_err(|cause| format!("`{}` cannot be written: {cause}", place.display()))
        })
    }
}
