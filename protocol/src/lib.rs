//! What the three processes of successor agree on: canonical JSON, digests, signatures, trust,
//! records, messages, limits and the decision rule.
//!
//! Everything here is pure. Time and randomness are passed in, so that anyone can recompute a
//! verdict from a receipt and get the same bytes.

#![forbid(unsafe_code)]
#![cfg_attr(not(test), warn(unused_crate_dependencies))]

pub mod builtin;
pub mod canonical;
pub mod custody;
pub mod decision;
pub mod dsse;
pub mod envelope;
pub mod examination;
pub mod fault;
pub mod freeze;
pub mod ledger;
pub mod limits;
pub mod messages;

pub mod mission;
pub mod program;
pub mod proof;
pub mod receipt;
pub mod replication;
pub mod rule;
pub mod separation;
#[doc(hidden)]
pub mod tables;
pub mod trust;
#[doc(hidden)]
pub mod v2;

mod compat;
mod digest;
mod keys;
mod name;
mod score;
mod signed;
mod system;
mod text;
mod time;
mod v1;
mod version;

pub use builtin as metrics;
pub use digest::{Digest, Hasher};
pub use keys::{PublicKey, SecretKey, Signature};
pub use name::{Id, Name};
pub use score::{Score, Unscored};
pub use signed::{Record, Signed, Verified};
pub use system::{PerSystem, System};
pub use text::{InvalidText, count, printable};
pub use time::Timestamp;
pub use version::Version;
