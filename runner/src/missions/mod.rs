//! A mission as its owner describes it: read from a file, then frozen.
//!
//! The operator freezes a mission to examine candidates, and a custodian to approve it by digest.
//! `docs/missions.md` gives the file's keys.

mod file;
mod form;
mod freezer;
mod keys;
mod reader;
mod review;
pub mod values;

use std::path::{Path, PathBuf};

#[doc(hidden)]
pub use file::{parse, parse_with_form};
#[doc(hidden)]
pub use form::FormTable;
pub use freezer::{BlobSink, BlobWriter, Discard, MissionFreezer, Unfreezable};
pub use reader::Mistake;
#[doc(hidden)]
pub use review::MissionReview;

pub use crate::compat::{Checking, Draw, MissionFile, Part, Review, Terms};

/// `path`, or the `mission.toml` in it if it is a folder.
#[doc(hidden)]
pub fn locate(path: &Path) -> PathBuf {
    if path.is_dir() { path.join("mission.toml") } else { path.to_owned() }
}

// Names from earlier releases.
pub use freezer::{BlobSink as Shelf, BlobWriter as Filling, MissionFreezer as Packer};
