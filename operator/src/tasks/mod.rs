//! Tasks: one job each, which is solved, checked, reviewed by a person and signed.
//!
//! The engines and their checkers are in the `engines` crate, and the rules of a task's life in
//! `authority`. This module keeps both in a home, and lends them a sandbox, a model and the gateway.

mod code;
mod error;
pub(crate) mod files;
mod life;
mod model;
mod records;
mod solving;
mod sources;
mod watch;

pub(crate) use error::Error;
pub(crate) use life::{Review, Worker, submit};
pub(crate) use records::{
    blobs_of, export, find, find_in, holding, record, record_unless_failed, require, unreadable,
};
