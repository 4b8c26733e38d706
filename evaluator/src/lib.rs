//! The evaluator: it conducts an examination and signs its receipt.
//!
//! It sees one final workload at a time, and never an operator's key or the custodian's entropy.
//! This crate's interface is the executable `successor-evaluator`.

#![forbid(unsafe_code)]

mod bench;
mod cli;
mod commands;
mod custodian;
mod engines;
mod error;
mod measure;
mod receipts;
mod replication;
mod service;
mod sitting;

pub use cli::main;
pub use successor_runner::allocation::CountingAllocator;
