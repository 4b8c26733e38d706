//! The product as it is deployed: three Unix accounts, OpenSSH, Slurm, a container, and other people's tools.
//!
//! These need root and what `.ci/run` installs. Every server is their own, and listens on loopback.

#![allow(clippy::unwrap_used, clippy::panic, reason = "a failed step fails its test")]

mod accounts;
mod attestation;
mod container;
mod slurm;
mod ssh;
#[allow(dead_code, unused_imports, reason = "the other tests use the rest")]
#[path = "../executables/support/mod.rs"]
mod support;
