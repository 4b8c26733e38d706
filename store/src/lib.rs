//! What successor keeps on disk: homes, the signed journal, blobs and private files.
//!
//! Folders are 0700 and files 0600. Only a blob is ever replaced, by its own bytes, and nothing
//! appears under its final name before it is whole and flushed.
//!
//! On a target without Unix files, such as WebAssembly, only a journal's replay in memory is built.

#![forbid(unsafe_code)]
#![cfg_attr(not(test), warn(unused_crate_dependencies))]
// The hash tree is written only to a file.
#![cfg_attr(not(unix), allow(dead_code))]

pub mod journal;
#[cfg(unix)]
pub mod private;

#[cfg(unix)]
mod blobs;
mod error;
#[cfg(unix)]
mod home;
mod keys;
#[cfg(unix)]
mod pieces;

#[cfg(unix)]
pub use blobs::{Blobs, Incoming};
pub use error::Error;
#[cfg(unix)]
pub use home::Home;
#[cfg(unix)]
pub use journal::disk::on_long_wait;
#[cfg(unix)]
pub use keys::public_key;
#[doc(hidden)]
pub use keys::{BadKey, MOST_KEY_BYTES, public_key_in};

#[cfg(unix)]
use successor_protocol::{Id, Timestamp};

/// The file that makes a folder a home.
const MARKER: &str = "home.json";

/// The clock's time.
#[cfg(unix)]
pub fn now() -> Timestamp {
    std::time::SystemTime::now().into()
}

/// Random bytes from the operating system.
#[cfg(unix)]
pub fn random<const N: usize>() -> Result<[u8; N], Error> {
    let mut bytes = [0; N];
    getrandom::fill(&mut bytes).map_err(|error| Error::Randomness(error.into()))?;
    Ok(bytes)
}

/// A new, random id.
#[cfg(unix)]
pub fn new_id() -> Result<Id, Error> {
    random().map(Id::from_random)
}
