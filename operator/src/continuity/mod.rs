//! Keeping a home, or moving it, with nothing lost and no authority copied.
//!
//! One walk finds all [`references`], and one [`manifest`] accounts for each, in a backup, a pack
//! and a package alike.

mod artifacts;
pub(crate) mod backup;
pub(crate) mod configuration;
pub(crate) mod consent;
pub(crate) mod doctor;
pub(crate) mod erasure;
pub(crate) mod friction;
pub(crate) mod inspection;
mod keyset;
mod layout;
pub(crate) mod manifest;
pub(crate) mod pack;
mod packing;
pub(crate) mod portable;
mod references;
mod snapshot;
mod unpacking;
