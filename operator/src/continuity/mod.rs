//! Keeping a home, or moving it, with nothing lost and no authority copied.
//!
//! One [`snapshot`] walks a home and its references, and one [`manifest`] accounts for each.

mod arrival;
pub(crate) mod backup;
pub(crate) mod configuration;
pub(crate) mod consent;
pub(crate) mod doctor;
pub(crate) mod inspection;
mod keyset;
mod layout;
pub(crate) mod manifest;
mod original;
pub(crate) mod pack;
mod package;
mod snapshot;
mod unpacking;

pub(crate) use arrival::{Arrival, Restored};
pub(crate) use package::{Package, Payload, export};
