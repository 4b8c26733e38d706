//! The portable package: institutions with their history and their programs, and no authority.

mod arrival;
mod container;
mod dossier;
mod export;
#[cfg(any(test, feature = "fuzzing"))]
pub(crate) mod fuzzing;
mod original;
mod package;

pub(crate) use arrival::{Imported, Restored, Shipment};
pub(crate) use container::Document as PackageFile;
pub(crate) use dossier::Line as DossierLine;
pub(crate) use export::{Exported, Selection, export};
