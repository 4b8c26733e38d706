//! Freezes programs by content, runs them in a sandbox, times them and compares their outputs.
//!
//! This crate holds no key and knows no home. The operator uses [`freezing`]; the evaluator and
//! the custodian use [`sandbox`]; all three use [`metrics`], the built-in mission.

pub mod allocation;
pub mod equality;
pub mod freezing;
pub mod host;
pub mod metrics;
pub mod sandbox;

mod installation;
mod snapshot;
mod view;
mod workspace;

pub use workspace::{Spool, Workspace};
