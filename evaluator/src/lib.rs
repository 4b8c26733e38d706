//! The evaluator: it conducts an examination and signs its receipt.
//!
//! It sees one final workload at a time, and never an operator's key or the custodian's entropy.
//! This crate's interface is the executable `successor-evaluator`.
//!
//! Each module imports only from those before it: `error`, `locks`, `receipts`, `log`,
//! `allowance`, `bundle`, `custodian`, `connection`, `systems`, `observer`, `commands`, `engines`, `install`,
//! `measure`, `examination`, `operator`, `startup`, `service`, `replay`, `replication`, `cli`.

#![forbid(unsafe_code)]
#![cfg_attr(not(test), warn(unused_crate_dependencies))]

mod allowance;
mod bundle;
mod cli;
mod commands;
mod connection;
mod custodian;
mod engines;
mod error;
mod examination;
mod install;
mod locks;
mod log;
mod measure;
mod observer;
mod operator;
mod receipts;
mod replay;
mod replication;
mod service;
mod startup;
mod systems;

pub use cli::{command, main};
pub use successor_runner::allocation::CountingAllocator;
