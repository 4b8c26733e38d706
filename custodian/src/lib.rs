//! The custodian: it holds the entropy, draws the workloads and counts the attempts.
//!
//! It never receives a candidate's code or an operator's key. This crate's interface is the
//! executable `successor-custodian`.
//!
//! Each module imports only from those before it: `error`, `duplicates`, `folder`, `groups`,
//! `latest_rule`, `approval`, `corpora`, `ledger`, `source`, `failure_files`, `draw`, `service`,
//! `listen`, `reveal`, `curation`, `approve`, `cli`.

#![forbid(unsafe_code)]
#![cfg_attr(not(test), warn(unused_crate_dependencies))]

mod approval;
mod approve;
mod cli;
mod corpora;
mod curation;
mod draw;
mod duplicates;
mod error;
mod failure_files;
mod folder;
mod groups;
mod latest_rule;
mod ledger;
mod listen;
mod reveal;
mod service;
mod source;

pub use cli::{command, main};
