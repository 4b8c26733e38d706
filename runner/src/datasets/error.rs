//! Why a dataset cannot be read.

use std::io;
use std::path::PathBuf;

use successor_protocol::count;
use successor_protocol::fault::ServeFault;
use successor_protocol::{limits, tables};

/// A problem, and where it is.
#[derive(Debug, thiserror::Error)]
#[error("{}{}: {problem}", path.display(), row.map(|row| format!(", row {row}")).unwrap_or_default())]
pub struct Error {
    /// The file.
    pub path: PathBuf,
    /// The row's number as a spreadsheet shows it, or its line in a JSONL file.
    pub row: Option<u32>,
    /// What is wrong.
    pub problem: Problem,
}

/// What is wrong with a dataset or a row.
#[derive(Debug, thiserror::Error)]
#[expect(missing_docs, reason = "each message says what its variant means")]
pub enum Problem {
    #[error(transparent)]
    Io(#[from] io::Error),
    #[error(transparent)]
    Text(#[from] tables::Problem),
    #[error("it is not a file; a folder is a corpus, and a pipe must be saved first")]
    NotAFile,
    #[error("it has no rows")]
    NoRows,
    #[error("it is one JSON array; save it with one object on each line, as `jq -c '.[]'` does")]
    JsonArray,
    #[error("this line is not one JSON object: {0}")]
    NotJson(String),
    #[error("there is no field `{field}`, only {found}")]
    NoField { field: String, found: String },
    #[error("two fields are named `{0}`; rename one")]
    RepeatedField(String),
    #[error("the label's field is the input's, so `cat` would be right every time")]
    LabelIsInput,
    #[error("its label, in `{0}`, is empty")]
    NoLabel(String),
    #[error(
        "it has {}, and the header {expected}; a cell with a separator or a line break \
         in it needs double quotes around it", count(*found, "cell")
    )]
    CellCount { found: usize, expected: usize },
    #[error("a dataset can have {} rows and {} GiB at most", limits::DATASET_ROWS, limits::SNAPSHOT_BYTES >> 30)]
    TooLarge,
    #[error(
        "a dataset can have {} families at most, with names of up to {} bytes",
        limits::ROW_FAMILIES,
        super::FAMILY_BYTES
    )]
    TooManyFamilies,
    #[error(
        "it has a line break, and a long-lived program's request and answer are one line each; \
         replace the line breaks, make the input a JSON object in a JSONL file, or start a process for each row"
    )]
    LineBreak,
    #[error(
        "its input is neither like `GET /path`, nor a JSON object with `method`, `path`, `headers` and `body`"
    )]
    NotHttp,
}

impl From<ServeFault> for Problem {
    fn from(fault: ServeFault) -> Self {
        if let ServeFault::BrokenRow(_) = fault { Self::LineBreak } else { Self::NotHttp }
    }
}

impl Problem {
    pub(super) fn no_field<'a>(field: &str, names: impl Iterator<Item = &'a str>) -> Self {
        let shown = |name: &str| format!("`{}`", name.chars().take(40).collect::<String>());
        let found = names.take(20).map(shown).reduce(|list, next| format!("{list}, {next}"));
        Self::NoField {
            field: field.to_owned(),
            found: found.unwrap_or_else(|| "an empty row".into()),
        }
    }
}

/// A problem, with the number of its row if it has one.
pub type Located = (Option<u32>, Problem);
