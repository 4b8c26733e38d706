//! The custodian: it holds the entropy, draws the workloads and counts the attempts.
//!
//! It never receives a candidate's code or an operator's key. This crate's interface is the
//! executable `successor-custodian`.
//!
//! Each module imports only from those before it: `error`, `channel`, `duplicates`, `groups`,
//! `latest_rule`, `kept`, `approval`, `corpora`, `ledger`, `source`, `fingerprints`, `earlier`,
//! `failure_files`, `survey`, `open_draw`, `draw`, `service`, `listen`, `reveal`, `labels`, `curation`,
//! `approve`, `cli`.

#![forbid(unsafe_code)]
#![cfg_attr(not(test), warn(unused_crate_dependencies))]

mod approval;
mod approve;
mod channel;
mod cli;
mod corpora;
mod curation;
mod draw;
mod duplicates;
mod earlier;
mod error;
mod failure_files;
mod fingerprints;
mod groups;
mod kept;
mod labels;
mod latest_rule;
mod ledger;
mod listen;
mod open_draw;
mod reveal;
mod service;
mod source;
mod survey;

pub use cli::{command, main};
