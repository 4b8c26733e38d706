//! The three executables, driven from outside.

#![allow(clippy::unwrap_used, clippy::panic, reason = "a failed step fails its test")]

mod bad_input;
mod confinement;
mod custody;
mod formation;
mod interruption;
mod layout;
mod limits;
mod peers;
mod portable;
mod programs;
mod rehearsal;
mod rehearsal_forgery;
mod replication;
mod reports;
mod resumption;
mod schemas;
mod support;
mod tampering;
mod verdicts;
mod workloads;
