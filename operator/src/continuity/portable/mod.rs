//! The portable package: institutions with their history and their programs, and no authority.

mod container;
mod export;
#[cfg(any(test, feature = "fuzzing"))]
pub(crate) mod fuzzing;
mod import;
mod institution;
mod original;
mod package;
mod trial;

pub(crate) use container::Document as PackageFile;
pub(crate) use export::{Exported, Selection, export};
pub(crate) use import::{Imported, IncomingPackage};
pub(crate) use institution::Line as InstitutionLine;
pub(crate) use trial::restore_on_trial;
