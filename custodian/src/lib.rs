//! The custodian: it holds the entropy, draws the workloads and counts the attempts.
//!
//! It never receives a candidate's code or an operator's key. This crate's interface is the
//! executable `successor-custodian`.

#![forbid(unsafe_code)]
#![cfg_attr(not(test), warn(unused_crate_dependencies))]

mod approval;
mod cli;
mod corpora;
mod dealer;
mod error;
mod exhibits;
mod folder;
mod groups;
mod ledger;
mod listen;
mod listing;
mod reveal;
mod service;
mod source;

pub use cli::{command, main};
