//! The operator: it freezes programs, keeps the journal, and reports.
//!
//! It never receives a final workload, its entropy, or what a program made of it. This crate's
//! interface is the executable `successor`.

#![forbid(unsafe_code)]

mod cli;
mod error;
mod journal;
mod lifecycle;
mod reports;

pub use cli::main;
