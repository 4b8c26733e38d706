//! The five kinds of task, each with an engine and a checker, the transfer lab, and Ascension's plans.
//!
//! Everything here is pure: it has no file, clock, randomness or process of its own, and builds for
//! WebAssembly. Effort is counted in steps, so a task gives the same result on every machine.
//!
//! Only successor's own crates use this one. Its items are no part of the API.

#![forbid(unsafe_code)]
#![doc(hidden)]
#![cfg_attr(not(test), warn(unused_crate_dependencies))]

pub mod allocation;
pub mod ascension;
pub mod checking;
pub mod code;
pub mod export;
pub mod files;
pub mod forecast;
pub mod input;
pub mod json;
pub mod keccak;
pub mod record;
pub mod research;
pub mod schedule;
pub mod search;
pub mod task;
pub mod transfer;
