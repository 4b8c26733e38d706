//! Tasks: one job each, which is solved, checked, reviewed by a person and signed.
//!
//! The engines and their checkers are in the `engines` crate, and the rules of a task's life in
//! `authority`. This module stores tasks in a home, and solves them with an engine, a sandbox, a model
//! or a serving release.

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
