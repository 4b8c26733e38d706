//! What people and scripts are told of a home. Nothing here reads or writes a file.
//!
//! The reports that need no home are in the `reports` crate, and can be named through this module.

pub(crate) mod agreements;
pub(crate) mod continuity;
pub(crate) mod development;
pub(crate) mod group;
mod guide;
pub(crate) mod history;
pub(crate) mod improvement;
pub(crate) mod listing;
pub(crate) mod moving;
pub(crate) mod payments;
pub(crate) mod principals;
pub(crate) mod promotion;
pub(crate) mod remedy;
pub(crate) mod samples;
pub(crate) mod soundness;

pub(crate) use guide::Guide;
pub(crate) use remedy::to_enable;
pub(crate) use successor_reports::*;
