//! Names from earlier releases.

/// The earlier name of [`LauncherStderr`](crate::LauncherStderr).
pub use crate::launcher::LauncherStderr as Complaint;
