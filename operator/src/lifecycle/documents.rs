//! Reading the files that users pass around, and saying so when they pass the wrong one.

use std::path::Path;

use serde::de::DeserializeOwned;
use serde_json::Value;
use successor_protocol::canonical;
use successor_store::private;

use crate::error::Error;

#[derive(Debug, Clone, Copy, PartialEq, Eq, strum::Display)]
#[strum(serialize_all = "lowercase")]
pub(crate) enum Document {
    Request,
    Result,
    Checkpoint,
    Folder,
}

impl Document {
    fn of(value: &Value) -> Option<Self> {
        let marks = [
            ("evidence_hash", Self::Result),
            ("head", Self::Checkpoint),
            ("request_id", Self::Request),
        ];
        marks.into_iter().find_map(|(key, kind)| value.get(key).map(|_| kind))
    }
}

pub(crate) fn read<T: DeserializeOwned>(path: &Path, wanted: Document) -> Result<T, Error> {
    let other = |found| Error::WrongDocument { path: path.to_owned(), found, wanted };
    if path.is_dir() {
        return Err(other(Document::Folder));
    }
    let value: Value = private::read_json(path)?;
    canonical::from_value(&value).map_err(|cause| match Document::of(&value) {
        Some(found) if found != wanted => other(found),
        _ => successor_store::Error::Malformed { path: path.to_owned(), cause }.into(),
    })
}
