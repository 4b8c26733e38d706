//! Reading the files that users pass around, and saying so when they pass the wrong one.

use std::io;
use std::os::unix::fs::FileTypeExt;
use std::path::Path;

use serde::de::DeserializeOwned;
use serde_json::Value;
use successor_authority::documents::{self, mistaken};
pub(crate) use successor_authority::documents::{Document, parse};
use successor_protocol::canonical;
use successor_protocol::trust::Trust;
use successor_store::{Error as StoreError, private};

use super::Error;

pub(crate) fn read<T: DeserializeOwned>(path: &Path, wanted: Document) -> Result<T, Error> {
    Ok(parse(path, &read_bytes(path, wanted)?, wanted)?)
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
    Ok(parse(path, &canonical::to_bytes(&value)?, Document::Trust)?)
}

pub(crate) fn read_bytes(path: &Path, wanted: Document) -> Result<Vec<u8>, Error> {
    if path.is_dir() {
        return Err(documents::Error::WrongDocument {
            path: path.to_owned(),
            found: Document::Folder,
            wanted,
        }
        .into());
    }
    Ok(private::read_up_to(path, documents::MOST_BYTES)?)
}

/// Refuses a folder, a pipe or another kind of document, for a reader that will open the file again.
pub(crate) fn require_kind(path: &Path, wanted: Document) -> Result<(), Error> {
    if path.metadata().is_ok_and(|found| found.file_type().is_fifo()) {
        let cause =
            format!("it is a pipe, which can be read only once; save the {wanted} as a file");
        return Err(StoreError::io("read", path)(io::Error::other(cause)).into());
    }
    mistaken(path, &read_bytes(path, wanted)?, wanted).map_or(Ok(()), |error| Err(error.into()))
}
