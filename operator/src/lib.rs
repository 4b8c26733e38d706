//! The operator: it freezes programs, keeps the journal, and reports.
//!
//! It never receives a final workload, its entropy, or what a program made of it. Besides the
//! executable `successor`, this crate offers [`authority`] and [`jobs`] to programs that install
//! handlers of their own.

#![forbid(unsafe_code)]
#![cfg_attr(not(test), warn(unused_crate_dependencies))]

pub mod authority;
#[cfg(any(test, feature = "fuzzing"))]
#[doc(hidden)]
pub mod fuzzing;
pub mod jobs;

mod agreements;
mod auditing;
mod cli;
mod compat;
mod console;
mod continuity;
mod development;
mod examination;
#[cfg(any(test, feature = "fuzzing"))]
mod fixture;
mod formation;
mod journal;
mod payments;
mod promotion;
mod reports;
mod tasks;

pub use cli::main;
