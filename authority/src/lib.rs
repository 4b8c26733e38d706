//! The rules of an institution, and the checks of a result and of a custody record.
//!
//! Everything here is pure: it has no file, clock, randomness or process of its own, and builds for
//! WebAssembly. Programs use the [`institution`] types through `successor_operator::authority` and
//! `successor_operator::jobs`, which add the journal on disk.
//!
//! Each module imports only from those before it: `institution`, `agreements`, `formation`, `request`, `journal`,
//! `result`, `record`, `documents`.

#![forbid(unsafe_code)]
#![cfg_attr(not(test), warn(unused_crate_dependencies))]

pub mod institution;

#[doc(hidden)]
pub mod agreements;
#[doc(hidden)]
pub mod documents;
#[doc(hidden)]
pub mod formation;
#[doc(hidden)]
pub mod journal;
#[doc(hidden)]
pub mod record;
#[doc(hidden)]
pub mod request;
#[doc(hidden)]
pub mod result;
