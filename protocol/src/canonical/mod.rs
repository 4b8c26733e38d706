//! Canonical JSON: the one encoding that is hashed, signed and framed.
//!
//! It is UTF-8 without whitespace, with keys in byte order and integers as its only numbers.
//! `docs/formats.md` has the full rules.

mod read;
mod write;

use serde::Serialize;
use serde::de::DeserializeOwned;
use serde_json::Value;

pub use write::encode;

use crate::limits;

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

/// Encodes `value`.
pub fn to_bytes<T: Serialize + ?Sized>(value: &T) -> Result<Vec<u8>, Error> {
    encode(&to_value(value)?)
}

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

/// The JSON tree of such a file.
pub fn parse(bytes: &[u8]) -> Result<Value, Error> {
    if matches!(bytes, [0xff, 0xfe, ..] | [0xfe, 0xff, ..]) {
        return Err(Error::Syntax("the file is in UTF-16; save it as UTF-8".to_owned()));
    }
    read::parse(bytes.strip_prefix(b"\xef\xbb\xbf").unwrap_or(bytes))
}

/// Reads bytes that are known to come from [`to_bytes`]. It builds no tree, and holds them to no limit.
pub fn from_own_bytes<T: DeserializeOwned>(bytes: &[u8]) -> Result<T, Error> {
    serde_json::from_slice(bytes).map_err(|error| Error::Shape(error.to_string()))
}

/// Reads bytes that must be exactly what [`to_bytes`] gives for the value they hold.
pub fn from_canonical_bytes<T: Serialize + DeserializeOwned>(bytes: &[u8]) -> Result<T, Error> {
    let value = from_value(&read::parse(bytes)?)?;
    if to_bytes(&value)? == bytes { Ok(value) } else { Err(Error::NotCanonical) }
}

/// Reads a typed record from a JSON tree.
pub fn from_value<T: DeserializeOwned>(value: &Value) -> Result<T, Error> {
    serde_path_to_error::deserialize(value).map_err(|error| Error::Shape(error.to_string()))
}

/// The limits on a tree, which reading and writing count in the same way.
#[derive(Default)]
struct Census {
    values: usize,
}

impl Census {
    fn value(&mut self) -> Result<(), String> {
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

fn check_key(key: &str) -> Result<(), String> {
    if key.is_empty() || !key.bytes().all(|byte| (b' '..=b'~').contains(&byte)) {
        return Err("a key must be non-empty printable ASCII".to_owned());
    }
    Ok(())
}

const INTEGERS_ONLY: &str =
    "a number must be an integer within ±(2^53−1), with no fraction, exponent or negative zero";
