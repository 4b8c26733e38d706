//! Freezes programs by content, runs them in a sandbox, times them and compares their outputs.
//!
//! This crate holds no key and knows no home. It reads and freezes [`missions`], runs their
//! programs in the [`sandbox`], does the [`judging`] of outputs, and has the [`builtin`] mission.

#![cfg_attr(not(test), warn(unused_crate_dependencies))]

pub mod allocation;
#[doc(hidden)]
pub mod building;
pub mod builtin;
#[doc(hidden)]
pub mod datasets;
#[doc(hidden)]
pub mod diff;
pub mod equality;
#[doc(hidden)]
pub mod folders;
pub mod freezing;
#[doc(hidden)]
pub mod fuzzing;
pub mod host;
pub mod judging;
pub mod missions;
#[doc(hidden)]
pub mod random;
pub mod redaction;
pub mod sandbox;
pub mod seeds;
#[doc(hidden)]
pub mod serving;
#[doc(hidden)]
pub mod workload_folder;

mod compat;
mod installation;
mod snapshot;
mod spool;
mod toolchain;
mod view;
mod working_copy;
mod workspace;

pub use compat::{contest, metrics};
#[doc(hidden)]
pub use snapshot::named_files;
pub use snapshot::snapshot_files;
pub use spool::Spool;
pub use working_copy::WorkingCopy;
pub use workspace::Workspace;
