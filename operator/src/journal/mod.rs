//! The operator's journal as plain data: its events and rows, and the blobs that they name.

pub(crate) mod endpoint;
mod error;
mod lookup;
mod settings;

use successor_protocol::limits;

pub(crate) use endpoint::Endpoint;
pub(crate) use error::{Error, from_handler, is_transient};
pub(crate) use lookup::{find_run, open_blob};
pub(crate) use settings::Configuration;
pub(crate) use successor_authority::journal::*;

/// Trims a text for the journal, such as a reason, and checks its length.
pub(crate) fn sentence(text: &str) -> Result<String, &'static str> {
    let is_sound = (1..=limits::ANSWER_BYTES).contains(&text.trim().len());
    is_sound.then(|| text.trim().to_owned()).ok_or("expected a text of up to 1,000 bytes")
}
