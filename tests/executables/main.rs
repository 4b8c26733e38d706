//! The three executables, driven from outside.

#![allow(clippy::unwrap_used, clippy::panic, reason = "a failed step fails its test")]

mod bad_input;
mod confinement;
mod custody;
mod interruption;
mod layout;
mod limits;
mod peers;
mod programs;
mod reports;
mod support;
mod tampering;
mod verdicts;
mod workloads;
