//! Keeping a home, or moving it, with nothing lost and no authority copied.
//!
//! One walk finds all [`references`], and one [`manifest`] accounts for each, in a backup, a pack
//! and a package alike.

mod artifacts;
pub(crate) mod backup;
pub(crate) mod configuration;
pub(crate) mod consent;

pub(crate) mod erasure;
mod error;
pub(crate) mod inspection;
pub(crate) mod keyset;
mod layout;
pub(crate) mod manifest;
pub(crate) mod pack;
mod packing;
pub(crate) mod portable;
pub(crate) mod problems;
mod references;
mod snapshot;
mod unpacking;

pub(crate) use error::Error;
pub(crate) use layout::TOKEN_FILE;
