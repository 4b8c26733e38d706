//! Keeping a home, or moving it, with nothing lost and no authority copied.
//!
//! [`references`] finds everything that the journal refers to, and a [`manifest`] accounts for each
//! such thing, in a backup, a pack and a package alike.

mod artifacts;
pub(crate) mod backup;
pub(crate) mod checkpoints;
pub(crate) mod configuration;
pub(crate) mod consent;

pub(crate) mod agreement_inspection;
mod archive_writer;
pub(crate) mod erasure;
mod error;
mod extractor;
pub(crate) mod home_view;
pub(crate) mod inspection;
pub(crate) mod keyset;
mod layout;
pub(crate) mod manifest;
pub(crate) mod pack;
pub(crate) mod portable;
pub(crate) mod problems;
pub(crate) mod pruning;
mod references;

pub(crate) use error::Error;
pub(crate) use layout::TOKEN_FILE;
