//! Reading the files that users pass around, and saying so when they pass the wrong one.

use std::path::Path;

use serde::de::DeserializeOwned;
use serde_json::Value;
use successor_protocol::trust::Trust;
use successor_protocol::{canonical, limits};
use successor_store::private;

use super::Error;

#[derive(Debug, Clone, Copy, PartialEq, Eq, strum::Display)]
#[strum(serialize_all = "lowercase")]
pub(crate) enum Document {
    Request,
    Result,
    Checkpoint,
    #[strum(to_string = "portable package")]
    Package,
    #[strum(to_string = "trust file")]
    Trust,
    #[strum(to_string = "signed decision")]
    Decision,
    #[strum(to_string = "payload that has not been through `sign`")]
    Payload,
    Replication,
    #[strum(to_string = "custody record")]
    Record,
    #[strum(to_string = "private backup")]
    Backup,
    #[strum(to_string = "file of settings")]
    Configuration,
    Folder,
}

impl Document {
    /// The kind of document that `bytes` look like.
    pub(crate) fn recognise(bytes: &[u8]) -> Option<Self> {
        if bytes.starts_with(b"PK\x03\x04") {
            return Some(Self::Backup);
        }
        // A package is recognised by its start, because it can be far longer than the bytes that
        // were read.
        if bytes.starts_with(br#"{"digest":"#) {
            return Some(Self::Package);
        }
        Self::of(&canonical::parse(bytes).ok()?)
    }

    fn of(value: &Value) -> Option<Self> {
        let marks = [
            ("evidence_hash", Self::Result),
            ("head", Self::Checkpoint),
            ("digest", Self::Package),
            ("principals", Self::Trust),
            ("domain", Self::Decision),
            ("decision_id", Self::Payload),
            ("measurement_id", Self::Replication),
            ("request_id", Self::Request),
        ];
        marks.into_iter().find_map(|(key, kind)| value.get(key).map(|_| kind))
    }

    /// The document's file name in an evidence folder.
    pub(crate) const fn file_name(self) -> Option<&'static str> {
        match self {
            Self::Request => Some("request.json"),
            Self::Result => Some("result.json"),
            Self::Checkpoint => Some("checkpoint.json"),
            Self::Package => Some("portable.json"),
            _ => None,
        }
    }
}

pub(crate) fn read<T: DeserializeOwned>(path: &Path, wanted: Document) -> Result<T, Error> {
    parse(path, &read_bytes(path, wanted)?, wanted)
}

/// Reads a trust file. People write those by hand, so the public keys may be in either case.
pub(crate) fn read_trust(path: &Path) -> Result<Trust, Error> {
    let mut value: Value = read(path, Document::Trust)?;
    let anchors = value.get_mut("principals").and_then(Value::as_object_mut);
    for anchor in anchors.into_iter().flat_map(|anchors| anchors.values_mut()) {
        if let Some(Value::String(key)) = anchor.get_mut("public_key") {
            *key = key.trim().to_ascii_lowercase();
        }
    }
    parse(path, &canonical::to_bytes(&value)?, Document::Trust)
}

pub(crate) fn read_bytes(path: &Path, wanted: Document) -> Result<Vec<u8>, Error> {
    if path.is_dir() {
        return Err(Error::WrongDocument {
            path: path.to_owned(),
            found: Document::Folder,
            wanted,
        });
    }
    // Three more bytes leave room for a byte order mark.
    Ok(private::read_up_to(path, limits::JSON_BYTES + 3)?)
}

/// `path` is where the `bytes` came from.
pub(crate) fn parse<T: DeserializeOwned>(
    path: &Path,
    bytes: &[u8],
    wanted: Document,
) -> Result<T, Error> {
    canonical::parse(bytes).and_then(|value| canonical::from_value(&value)).map_err(|cause| {
        let malformed = successor_store::Error::Malformed { path: path.to_owned(), cause };
        mistaken(path, bytes, wanted).unwrap_or_else(|| malformed.into())
    })
}

fn mistaken(path: &Path, bytes: &[u8], wanted: Document) -> Option<Error> {
    let found = Document::recognise(bytes).filter(|found| *found != wanted)?;
    Some(Error::WrongDocument { path: path.to_owned(), found, wanted })
}

/// Refuses a folder or another kind of document, for a reader that will stream the file.
pub(crate) fn require_kind(path: &Path, wanted: Document) -> Result<(), Error> {
    mistaken(path, &read_bytes(path, wanted)?, wanted).map_or(Ok(()), Err)
}
