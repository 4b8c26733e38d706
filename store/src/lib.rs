//! What successor keeps on disk: homes, the signed journal, blobs and private files.
//!
//! Folders are 0700 and files 0600. Only a blob is ever replaced, by its own bytes, and nothing appears under its final
//! name before it is whole and flushed.

#![forbid(unsafe_code)]
#![cfg_attr(not(test), warn(unused_crate_dependencies))]

pub mod journal;
pub mod private;

mod blobs;
mod error;
mod home;
mod keys;

pub use blobs::{Blobs, Incoming};
pub use error::Error;
pub use home::Home;
pub use keys::public_key;

use successor_protocol::{Id, Timestamp};

/// The clock's time.
pub fn now() -> Timestamp {
    std::time::SystemTime::now().into()
}

/// Random bytes from the operating system.
pub fn random<const N: usize>() -> Result<[u8; N], Error> {
    let mut bytes = [0; N];
    getrandom::fill(&mut bytes).map_err(|error| Error::Randomness(error.into()))?;
    Ok(bytes)
}

/// A new, random id.
pub fn new_id() -> Result<Id, Error> {
    random().map(Id::from_random)
}
