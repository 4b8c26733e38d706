//! Takes a system's source from git or from a folder, and builds it in a sandbox, before it is
//! frozen. `docs/guides/builds.md` says what a build can reach.

mod environment;
mod error;
mod git;
mod run;
mod source;

use std::fs::File;
use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};
use successor_ipc::Interrupt;
use successor_protocol::freeze::Isolation;
use successor_protocol::{Digest, System, Version};

use crate::missions::BlobSink;
pub(crate) use environment::base_python;
pub use error::Error;
pub use git::{Commit, commits, ignored, split_range};

/// Something that the user should hear of while a system is made.
#[derive(Debug, Clone, Copy)]
pub enum Notice<'a> {
    /// A build starts, with this command.
    Building(System, &'a str),
    /// An earlier build serves again.
    Reused(System),
    /// These paths are in the working tree, and are left out because git does not track them.
    Untracked(&'a [PathBuf]),
    /// This revision is the one checked out, and the working tree's changes to it are left out.
    Uncommitted(&'a str),
}

/// A finished build, as a cache records it.
#[derive(Debug, Clone, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Built {
    schema_version: Version<1>,
    /// The SHA-256 of the snapshot of all that was there afterwards.
    pub snapshot: Digest,
    /// The executable binaries of the source that the build did not write.
    kept: Vec<String>,
}

/// Whoever asks for builds. By default it keeps none, and is told nothing.
pub trait BuildHost {
    /// The build that was kept under `key`, with its snapshot.
    fn find(&self, _key: &Digest) -> Option<(Built, File)> {
        None
    }

    /// Where the snapshots of builds are kept, if they are. No build can write there.
    fn kept_snapshots(&self) -> Option<&dyn BlobSink> {
        None
    }

    /// Keeps `built`, whose snapshot is stored already.
    fn remember(&self, _key: &Digest, _built: &Built) {}

    /// Tells the user.
    fn tell(&self, _: Notice<'_>) {}
}

impl BuildHost for () {}

/// How systems are built.
#[derive(Clone, Copy)]
pub struct Builder<'a> {
    /// The level to build at. None is the strongest that works here.
    pub isolation: Option<Isolation>,
    /// Raising this kills the build.
    pub interrupt: &'a Interrupt,
    /// Whoever asks.
    pub host: &'a dyn BuildHost,
}

/// Where a system's source came from.
#[derive(Debug, Clone, Copy)]
pub(crate) struct Project<'a> {
    /// The real path of the user's own folder or working tree.
    pub(crate) top: &'a Path,
    /// The folder within it in which the build and the command start.
    pub(crate) start: &'a Path,
}

impl<'a> Builder<'a> {
    /// A builder that keeps no build, and says nothing.
    pub fn plain(interrupt: &'a Interrupt) -> Self {
        Self { isolation: None, interrupt, host: &() }
    }
}
