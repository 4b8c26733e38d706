//! Names from earlier releases, and the released items that name a type of format 1. Each of those
//! converts, and calls its like in format 2. `missions` and `sandbox` hold a few more names.

use std::path::{Path, PathBuf};

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use successor_protocol::freeze::Isolation;
use successor_protocol::ledger::Approval;
use successor_protocol::mission::{Equality, Limits, Mission};
use successor_protocol::program::{Access, Program, Release};
use successor_protocol::proof::Scope;
use successor_protocol::rule::Rule;
use successor_protocol::v2::spec::{CheckSpec, MissionSpec, ProgramSpec, TermsSpec, WorkloadSpec};
use successor_protocol::{Name, PerSystem, System, canonical, v2};

use crate::judging::{Archives, InstalledMission};
use crate::missions::{self, BlobSink, MissionFreezer, MissionReview, Mistake, Unfreezable};
use crate::sandbox::{self, Sandbox};

/// The earlier name of [`builtin`](crate::builtin).
pub mod metrics {
    pub use crate::builtin::*;
}

/// The earlier names of [`judging`](crate::judging) and its items.
pub mod contest {
    pub use crate::judging::{
        Archives, CheckOutcome as Opinion, Generator, InstalledMission as Contest, Judgement,
    };
}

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

impl From<&Part> for ProgramSpec {
    fn from(part: &Part) -> Self {
        let mut spec = Self::default();
        Part {
            run: spec.run,
            root: spec.root,
            include: spec.include,
            exclude: spec.exclude,
            access: spec.access,
        } = part.clone();
        spec
    }
}

impl From<&Terms> for TermsSpec {
    fn from(terms: &Terms) -> Self {
        let workloads = match &terms.workloads {
            Draw::Empty => WorkloadSpec::Empty,
            Draw::Generate(part, families) => WorkloadSpec::Generate(part.into(), families.clone()),
            Draw::Folder(path) => WorkloadSpec::Folder(path.clone()),
            Draw::Corpus(name) => WorkloadSpec::Corpus(name.clone()),
        };
        let check = match &terms.check {
            Checking::Equal(equality) => CheckSpec::Equal(equality.clone()),
            Checking::Run(part) => CheckSpec::Run(part.into()),
        };
        let mut spec = Self::new(workloads, check, terms.rule.into(), terms.limits);
        spec.edge_cases = terms.edge_cases.clone();
        spec.malformed = terms.malformed.clone();
        spec.valid_for_ms = terms.valid_for_ms;
        spec
    }
}

impl From<&MissionFile> for MissionSpec {
    fn from(file: &MissionFile) -> Self {
        let (terms, current) = ((&file.terms).into(), (&file.current).into());
        let mut spec =
            Self::new(file.name.clone(), file.goal.clone(), file.ceiling, terms, current);
        spec.isolation = file.isolation;
        spec.samples = file.samples.clone();
        spec.beta = file.beta.as_ref().map(Into::into);
        spec.candidate = (&file.candidate).into();
        spec
    }
}

/// A mission that was frozen from terms of format 1, in that format's type.
fn released(mission: &v2::Mission) -> Mission {
    v2::with_same_bytes(mission)
        .unwrap_or_else(|cause| unreachable!("freezing added to the terms: {cause}"))
}

impl MissionFile {
    /// Reads the bytes of a file, which may have a byte order mark and CRLF line ends.
    pub fn parse(bytes: &[u8]) -> Result<Self, Mistake> {
        let mut spec = missions::parse(bytes)?;
        spec.terms.rule.min_units_fixed = false;
        v2::with_same_bytes(&spec).map_err(|cause| Mistake {
            line: 1,
            excerpt: String::new(),
            problem: format!("format 1 cannot express this mission: {cause}"),
        })
    }

    /// `path`, or the `mission.toml` in it if it is a folder.
    pub fn locate(path: &Path) -> PathBuf {
        missions::locate(path)
    }

    /// Whether any of its programs is given the network or a variable.
    pub fn asks_for_access(&self) -> bool {
        MissionSpec::from(self).asks_for_access()
    }
}

impl MissionFreezer<'_> {
    /// Freezes a system. With a `start`, its command's paths and its root start there.
    pub fn system(
        &self,
        system: System,
        part: &Part,
        start: Option<&Path>,
        sink: &dyn BlobSink,
    ) -> Result<Release, Unfreezable> {
        self.freeze_system(system, &part.into(), start, sink)
    }

    /// Freezes the command that is to edit a candidate whose files are `editable`.
    pub fn supplier(
        &self,
        part: &Part,
        editable: &[PathBuf],
        sink: &dyn BlobSink,
    ) -> Result<Program, Unfreezable> {
        self.freeze_supplier(&part.into(), editable, sink)
    }

    /// Freezes everything but the systems.
    pub fn mission(&self, terms: &Terms, sink: &dyn BlobSink) -> Result<Mission, Unfreezable> {
        self.freeze_mission(&terms.into(), sink).map(|mission| released(&mission))
    }
}

/// A mission's file, frozen with no candidate.
#[derive(Debug)]
#[non_exhaustive]
pub struct Review {
    /// What the file said.
    pub file: MissionFile,
    /// Its terms.
    pub mission: Mission,
    frozen: MissionReview,
}

impl Review {
    /// Freezes all that `file` names. Nothing is run.
    pub fn new(
        file: MissionFile,
        freezer: &MissionFreezer<'_>,
        sink: &dyn BlobSink,
    ) -> Result<Self, Unfreezable> {
        let frozen = MissionReview::new((&file).into(), freezer, sink)?;
        Ok(Self { file, mission: released(&frozen.mission), frozen })
    }

    /// The digests that an examination under it will have.
    pub fn approval(&self) -> Result<Approval, canonical::Error> {
        // The caller may have changed the public fields.
        let mut frozen = self.frozen.clone();
        (frozen.spec, frozen.mission) = ((&self.file).into(), self.mission.clone().into());
        frozen.approval()
    }

    /// Each program that it runs, by the part that it plays.
    pub fn programs(&self) -> impl Iterator<Item = (&'static str, &Program)> {
        self.frozen.comparators().chain(self.mission.tools())
    }

    /// What any candidate is given.
    pub fn candidates(&self) -> &Access {
        &self.file.candidate.access
    }
}

impl<'a> InstalledMission<'a> {
    /// Unpacks the programs.
    pub fn install(
        mission: &'a Mission,
        systems: &PerSystem<Release>,
        archives: Archives<'_>,
        sandbox: Sandbox<'a>,
    ) -> Result<Self, sandbox::Error> {
        Self::new(&mission.clone().into(), systems, archives, sandbox)
    }
}
