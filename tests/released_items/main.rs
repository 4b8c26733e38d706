//! Compiles only while every public Rust item of each release can be used as it was: at its path, and
//! with its fields, variants, signatures and traits. Unlike `cargo semver-checks`, the compiler follows
//! re-exports from other crates, and compares types.

#![allow(warnings, clippy::all, clippy::pedantic, reason = "the modules are generated")]

#[rustfmt::skip]
mod v0_1_0;
