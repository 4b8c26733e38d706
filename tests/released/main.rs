//! Today's executables beside the released ones, whose folder `SUCCESSOR_RELEASED` names.
//!
//! `.ci/released/run` builds the released executables, and then runs these tests.

#![allow(
    clippy::unwrap_used,
    clippy::expect_used,
    clippy::panic,
    reason = "a failed step fails its test"
)]

mod flags;
mod keys;
mod likeness;
mod peers;
mod stored;
#[allow(dead_code, unused_imports, reason = "the other tests use the rest")]
#[path = "../executables/support/mod.rs"]
mod support;
mod unfinished;
mod versions;
