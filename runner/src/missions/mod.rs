//! A mission as its owner describes it: read from a file, then frozen.
//!
//! The operator freezes a mission to examine candidates, and a custodian to approve it by digest.
//! `docs/missions.md` gives the file's keys.

mod file;
mod freezer;
mod keys;
mod reader;
mod review;
pub mod values;

use std::path::{Path, PathBuf};

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use successor_protocol::Name;
use successor_protocol::freeze::Isolation;
use successor_protocol::mission::{Equality, Limits};
use successor_protocol::program::Access;
use successor_protocol::proof::Scope;
use successor_protocol::rule::Rule;

pub use freezer::{BlobSink, BlobWriter, Discard, MissionFreezer, Unfreezable};
pub use reader::Mistake;
pub use review::Review;

// Names from earlier releases.
pub use freezer::{BlobSink as Shelf, BlobWriter as Filling, MissionFreezer as Packer};

/// One program, before it is frozen.
#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Part {
    /// Its command.
    pub run: String,
    /// A folder to snapshot whole and to run the command in.
    pub root: Option<PathBuf>,
    /// More files and folders to snapshot.
    pub include: Vec<PathBuf>,
    /// Patterns for what to leave out of those folders.
    pub exclude: Vec<String>,
    /// What it is given beyond its files.
    pub access: Access,
}

/// Where final workloads come from.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case", deny_unknown_fields)]
#[non_exhaustive]
pub enum Draw {
    /// The empty input, again and again.
    Empty,
    /// A generator, and its families.
    Generate(Part, Vec<Name>),
    /// The files of the folder at this real path.
    Folder(PathBuf),
    /// A private corpus.
    Corpus(Name),
}

/// What makes an output correct.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum Checking {
    /// It equals the label, or the incumbent's output.
    Equal(Equality),
    /// A checker accepts it.
    Run(Part),
}

/// A mission's terms, before they are frozen.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Terms {
    /// Where workloads come from.
    pub workloads: Draw,
    /// Patterns for the public inputs on which every system must be right.
    pub edge_cases: Vec<String>,
    /// Patterns for those that every system must refuse.
    pub malformed: Vec<String>,
    /// What makes an output correct.
    pub check: Checking,
    /// How measurements become a verdict.
    pub rule: Rule,
    /// What a run may use.
    pub limits: Limits,
    /// How long its proofs count.
    pub valid_for_ms: u64,
}

/// What a mission's file says. Its paths start in the file's folder.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
#[non_exhaustive]
pub struct MissionFile {
    /// The id of its institution.
    pub name: Name,
    /// What the programs are for.
    pub goal: String,
    /// The widest scope of any grant.
    pub ceiling: Scope,
    /// The level that it demands.
    pub isolation: Option<Isolation>,
    /// Its terms.
    pub terms: Terms,
    /// Patterns for public workloads, which stand in for a corpus in development.
    pub samples: Vec<String>,
    /// The first incumbent.
    pub current: Part,
    /// A second comparator.
    pub beta: Option<Part>,
    /// What every candidate is given. Its command and its root come with each one.
    pub candidate: Part,
}

impl MissionFile {
    /// `path`, or the `mission.toml` in it if it is a folder.
    pub fn locate(path: &Path) -> PathBuf {
        if path.is_dir() { path.join("mission.toml") } else { path.to_owned() }
    }

    /// Whether any of the mission's programs is given the network or a variable.
    pub fn asks_for_access(&self) -> bool {
        let generator =
            if let Draw::Generate(part, _) = &self.terms.workloads { Some(part) } else { None };
        let checker = if let Checking::Run(part) = &self.terms.check { Some(part) } else { None };
        let parts =
            [Some(&self.current), self.beta.as_ref(), Some(&self.candidate), generator, checker];
        parts.into_iter().flatten().any(|part| part.access.is_open())
    }
}
