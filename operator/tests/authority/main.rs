//! Authority and jobs, through the library's public interface.

#![allow(clippy::unwrap_used, clippy::panic, reason = "a failed step fails its test")]

mod actions;
mod bounds;
mod decisions;
mod graphs;
mod jobs;
mod model;
mod proofs;
mod qualification;
mod rights;
mod serving;
mod support;
