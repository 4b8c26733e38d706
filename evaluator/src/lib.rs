//! The evaluator: it conducts an examination and signs its receipt.
//!
//! It sees one final workload at a time, and never an operator's key or the custodian's entropy.
//! This crate's interface is the executable `successor-evaluator`.

#![forbid(unsafe_code)]
#![cfg_attr(not(test), warn(unused_crate_dependencies))]

mod bench;
mod bundle;
mod cli;
mod commands;
mod custodian;
mod engines;
mod error;
mod link;
mod locks;
mod measure;
mod receipts;
mod replay;
mod replication;
mod service;
mod sitting;
mod verifier;

pub use cli::{command, main};
pub use successor_runner::allocation::CountingAllocator;
