//! The files that users pass around: which kind one is, and why one is not believed.

use std::path::{Path, PathBuf};

use serde::de::DeserializeOwned;
use serde_json::Value;
use successor_protocol::envelope::{Envelope, request_hash};
use successor_protocol::{canonical, limits};

use crate::journal::CheckpointMismatch;
use crate::record;
use crate::request::Request;
use crate::result::{self, CheckedFile, InvalidResult, WrongSigner};

/// The largest document, with room for a byte order mark.
pub const MOST_BYTES: usize = limits::JSON_BYTES + 3;

#[derive(Debug, Clone, Copy, PartialEq, Eq, strum::Display)]
#[strum(serialize_all = "lowercase")]
pub enum Document {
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
    pub fn recognise(bytes: &[u8]) -> Option<Self> {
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
    pub const fn file_name(self) -> Option<&'static str> {
        match self {
            Self::Request => Some("request.json"),
            Self::Result => Some("result.json"),
            Self::Checkpoint => Some("checkpoint.json"),
            Self::Package => Some("portable.json"),
            _ => None,
        }
    }
}

/// Why a file cannot be used. Each `path` is only the file's name for its reader.
#[derive(Debug, thiserror::Error)]
pub enum Error {
    #[error("{} is a {found}, not a {wanted}", path.display())]
    WrongDocument { path: PathBuf, found: Document, wanted: Document },
    #[error("{}: {cause}", path.display())]
    Malformed { path: PathBuf, cause: canonical::Error },
    #[error("{} does not verify: {cause}", path.display())]
    NotAuthentic { path: PathBuf, cause: InvalidResult },
    #[error("{} does not hold: the first bad entry is {place}: {cause}", path.display())]
    BadEntry { path: PathBuf, place: String, cause: String },
    #[error("{} cannot be read by this release: {cause}", path.display())]
    Newer { path: PathBuf, cause: String },
    #[error(transparent)]
    Signer(#[from] WrongSigner),
    #[error("this result answers another request than {}", .0.display())]
    WrongRequest(PathBuf),
    #[error(transparent)]
    Checkpoint(#[from] CheckpointMismatch),
}

impl Error {
    /// The name of this kind of error, for scripts.
    pub fn code(&self) -> &'static str {
        match self {
            Self::WrongDocument { .. } | Self::Malformed { .. } => "MALFORMED",
            Self::NotAuthentic { .. } | Self::BadEntry { .. } => "NOT_AUTHENTIC",
            Self::Newer { .. } => "NEWER_VERSION",
            Self::Signer(_) => "WRONG_SIGNER",
            Self::WrongRequest(_) => "WRONG_REQUEST",
            Self::Checkpoint(_) => "CHECKPOINT_MISMATCH",
        }
    }

    /// The error for a `flaw` in the signed file at `path`.
    pub fn flawed(path: &Path, flaw: InvalidResult) -> Self {
        let path = path.to_owned();
        if flaw.is_newer() {
            Self::Newer { path, cause: flaw.to_string() }
        } else {
            Self::NotAuthentic { path, cause: flaw }
        }
    }

    /// The error for the custody record at `path`, unless it only could not be read.
    pub fn of_record(path: &Path, error: record::Error) -> std::io::Result<Self> {
        let path = path.to_owned();
        Ok(match error {
            record::Error::Unreadable(cause) => return Err(cause),
            record::Error::BadEntry { place, cause } => Self::BadEntry { path, place, cause },
            record::Error::Newer { .. } => Self::Newer { path, cause: error.to_string() },
            record::Error::Signer(error) => error.into(),
            record::Error::Checkpoint(error) => error.into(),
        })
    }
}

/// `path` is where the `bytes` came from.
pub fn parse<T: DeserializeOwned>(path: &Path, bytes: &[u8], wanted: Document) -> Result<T, Error> {
    canonical::from_file_bytes(bytes).map_err(|cause| unreadable(path, bytes, wanted, cause))
}

fn unreadable(path: &Path, bytes: &[u8], wanted: Document, cause: canonical::Error) -> Error {
    mistaken(path, bytes, wanted).unwrap_or(Error::Malformed { path: path.to_owned(), cause })
}

/// The error for `bytes` that look like another kind of document than the `wanted` one.
pub fn mistaken(path: &Path, bytes: &[u8], wanted: Document) -> Option<Error> {
    let found = Document::recognise(bytes).filter(|found| *found != wanted)?;
    Some(Error::WrongDocument { path: path.to_owned(), found, wanted })
}

/// Checks the `bytes` of a result. Who signed it is for the caller to judge.
pub fn check_result(path: &Path, bytes: &[u8]) -> Result<CheckedFile, Error> {
    let envelope = Envelope::from_file_bytes(bytes)
        .map_err(|cause| unreadable(path, bytes, Document::Result, cause))?;
    result::check(envelope).map_err(|flaw| Error::flawed(path, flaw))
}

/// Refuses unless `checked` answers the `request`, which came from `path`.
pub fn require_request(checked: &CheckedFile, path: &Path, request: &Request) -> Result<(), Error> {
    let is_same = request_hash(request).is_ok_and(|hash| hash == checked.opened.request_hash);
    if is_same { Ok(()) } else { Err(Error::WrongRequest(path.into())) }
}
