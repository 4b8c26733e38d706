//! The operator's journal as plain data: its events and rows, and the blobs that they name.

pub(crate) mod chain;
pub(crate) mod endpoint;
mod error;
mod lookup;
mod settings;

use std::time::Duration;

use successor_protocol::Timestamp;
use successor_protocol::limits;
use successor_store::journal::State;

pub(crate) use chain::Chain;
pub(crate) use endpoint::Endpoint;
pub(crate) use error::{Error, from_handler, is_transient};
pub(crate) use lookup::{find_run, open_blob};
pub(crate) use settings::Configuration;
pub(crate) use successor_authority::journal::*;

/// The journal's time, if it lies well ahead of the clock. All expiry is judged by that time.
pub(crate) fn time_ahead(state: &State<'_>) -> Option<Timestamp> {
    (state.now().since(successor_store::now()) > Duration::from_mins(1)).then(|| state.now())
}

/// Trims a text for the journal, such as a reason, and checks its length.
pub(crate) fn sentence(text: &str) -> Result<String, &'static str> {
    let is_sound = (1..=limits::ANSWER_BYTES).contains(&text.trim().len());
    is_sound.then(|| text.trim().to_owned()).ok_or("expected a text of up to 1,000 bytes")
}
