//! Agreements between a buyer and a seller, with synthetic balances. The rules are in `authority`.

mod error;
mod host;
pub(crate) mod requests;
pub(crate) mod setup;

pub(crate) use error::Error;
pub(crate) use host::{Host, View};
