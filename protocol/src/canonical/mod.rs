//! Canonical JSON: the one encoding that is hashed, signed and framed.
//!
//! It is UTF-8 without whitespace, with keys in byte order and integers as its only numbers.
//! `docs/formats.md` has the full rules.

mod read;
mod write;

use std::fmt::Display;

use serde::Serialize;
use serde::de::DeserializeOwned;
use serde_json::Value;
use serde_path_to_error::{Path, Segment};

pub use write::{encode, to_bytes};

use crate::limits;
use crate::v2::Format;
use crate::version::NEWER;

/// Why bytes or a value are not acceptable JSON. The text names the place.
#[derive(Debug, Clone, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// Past [`limits::JSON_BYTES`].
    #[error("the document is larger than {} bytes", limits::JSON_BYTES)]
    TooLarge,
    /// Not JSON, or outside the subset that has a canonical form.
    #[error("{0}")]
    Syntax(String),
    /// JSON, but not the expected record.
    #[error("{0}")]
    Shape(String),
    /// Acceptable as a file, but not in canonical form.
    #[error("the JSON is not in canonical form")]
    NotCanonical,
}

impl Error {
    /// Whether a later release of successor wrote the document.
    pub fn is_newer(&self) -> bool {
        // serde carries a nested reader's error only as text.
        matches!(self, Self::Shape(text) if text.contains(NEWER))
    }

    /// Whether the document has a field or a kind of record that this release does not know.
    #[doc(hidden)]
    pub fn names_something_unknown(&self) -> bool {
        let marks = ["unknown field", "unknown variant", UNKNOWN_KIND, NEWER];
        matches!(self, Self::Shape(text) if marks.iter().any(|mark| text.contains(mark)))
    }
}

/// The words by which a hand-written `Deserialize` refuses a `domain` that it does not know.
#[doc(hidden)]
pub const UNKNOWN_KIND: &str = "names no kind of";

/// Encodes `value` as one line of a file that has a document on each.
pub fn to_line<T: Serialize + ?Sized>(value: &T) -> Result<Vec<u8>, Error> {
    let mut line = to_bytes(value)?;
    line.push(b'\n');
    Ok(line)
}

/// The JSON tree of `value`.
pub fn to_value<T: Serialize + ?Sized>(value: &T) -> Result<Value, Error> {
    serde_json::to_value(value).map_err(|error| Error::Shape(error.to_string()))
}

/// Reads a file, which may have any whitespace and key order, and a leading byte order mark.
pub fn from_file_bytes<T: DeserializeOwned>(bytes: &[u8]) -> Result<T, Error> {
    from_value(&parse(bytes)?)
}

/// The JSON tree of a file, in any form that [`from_file_bytes`] accepts.
pub fn parse(bytes: &[u8]) -> Result<Value, Error> {
    if matches!(bytes, [0xff, 0xfe, ..] | [0xfe, 0xff, ..]) {
        return Err(Error::Syntax("the file is in UTF-16; save it as UTF-8".to_owned()));
    }
    read::parse(bytes.strip_prefix(b"\xef\xbb\xbf").unwrap_or(bytes))
}

/// Reads bytes that are known to come from [`to_bytes`]. It builds no tree, and holds them to no limit.
pub fn from_own_bytes<T: DeserializeOwned>(bytes: &[u8]) -> Result<T, Error> {
    let shape = |error: serde_json::Error| Error::Shape(error.to_string());
    // A browser must download the code, so there each type has one reader, which is that of trees.
    if cfg!(target_family = "wasm") {
        return from_value(&serde_json::from_slice(bytes).map_err(shape)?);
    }
    serde_json::from_slice(bytes).map_err(shape)
}

/// Reads bytes that must be exactly what [`to_bytes`] gives for the value they hold.
pub fn from_canonical_bytes<T: Serialize + DeserializeOwned>(bytes: &[u8]) -> Result<T, Error> {
    let value = from_value(&read::parse(bytes)?)?;
    if to_bytes(&value)? == bytes { Ok(value) } else { Err(Error::NotCanonical) }
}

/// Reads a typed record from a JSON tree.
pub fn from_value<T: DeserializeOwned>(value: &Value) -> Result<T, Error> {
    serde_path_to_error::deserialize(value)
        .map_err(|error| shape_error(value, error.path(), &error))
}

/// Tells a record of a later release from a malformed one, by the versions of the records that
/// lie around the `place` of the error.
fn shape_error(root: &Value, place: &Path, error: &dyn Display) -> Error {
    let (mut around, mut version) = (Some(root), 0);
    let mut segments = place.iter();
    while let Some(value) = around {
        version = version.max(value["schema_version"].as_u64().unwrap_or(0));
        around = match segments.next() {
            Some(Segment::Seq { index }) => value.get(index),
            Some(Segment::Map { key } | Segment::Enum { variant: key }) => value.get(key),
            _ => None,
        };
    }
    let plain = Error::Shape(error.to_string());
    // Format 2 gains fields and keeps its number, and a later format may differ in any way.
    let is_newer =
        version > Format::LATEST.into() || (version > 1 && plain.names_something_unknown());
    if is_newer && !plain.is_newer() { Error::Shape(format!("{NEWER}: {plain}")) } else { plain }
}

/// Counts a tree's values against their limit, in the same way for reading and for writing.
#[derive(Default)]
struct ValueCounter {
    values: usize,
}

impl ValueCounter {
    fn count(&mut self) -> Result<(), String> {
        self.values += 1;
        if self.values > limits::JSON_VALUES {
            return Err(format!("more than {} values", limits::JSON_VALUES));
        }
        Ok(())
    }
}

/// The depth of the members of a container that lies at `depth`.
fn deeper(depth: usize) -> Result<usize, String> {
    if depth >= limits::JSON_DEPTH {
        return Err(format!("nested more than {} deep", limits::JSON_DEPTH));
    }
    Ok(depth + 1)
}

fn check_key(key: &[u8]) -> Result<(), String> {
    if key.is_empty() || !key.iter().all(|byte| (b' '..=b'~').contains(byte)) {
        return Err("a key must be non-empty printable ASCII".to_owned());
    }
    Ok(())
}

const INTEGERS_ONLY: &str =
    "a number must be an integer within ±(2^53−1), with no fraction, exponent or negative zero";
