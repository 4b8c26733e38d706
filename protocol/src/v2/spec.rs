//! A mission as its owner describes it, before it is frozen. A signed request holds this.

use std::path::PathBuf;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::{Extension, Mission, Options, Rule};
use crate::Name;
use crate::freeze::Isolation;
use crate::mission::{Equality, Limits};
use crate::program::Access;
use crate::proof::Scope;

/// One program, before it is frozen.
#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
#[schemars(rename = "Part")]
#[non_exhaustive]
pub struct ProgramSpec {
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
    /// For a system, the state of the git repository to take its files from: a revision, `A...B`
    /// for the commit at which those two parted, or `.` for the working tree.
    #[serde(default, skip_serializing_if = "super::is_absent")]
    pub revision: Option<String>,
    /// For a system, the shell command that builds it.
    #[serde(default, skip_serializing_if = "super::is_absent")]
    pub build: Option<String>,
    /// Whether that build may reach the network.
    #[serde(default, skip_serializing_if = "super::is_absent")]
    pub build_network: bool,
    /// For a system, a shell command to run before each run.
    #[serde(default, skip_serializing_if = "super::is_absent")]
    pub prepare: Option<String>,
}

/// Where final workloads come from.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case", deny_unknown_fields)]
#[schemars(rename = "Draw")]
#[non_exhaustive]
pub enum WorkloadSpec {
    /// The empty input, again and again.
    Empty,
    /// A generator, and its families.
    Generate(ProgramSpec, Vec<Name>),
    /// The files of the folder at this real path.
    Folder(PathBuf),
    /// A private corpus.
    Corpus(Name),
    /// The files of a folder, which are frozen with the mission.
    Files(PathBuf),
    /// The rows of a table, which are frozen with the mission.
    Dataset(DatasetSpec),
}

/// A table in a JSONL, CSV or TSV file, and the fields of it that count.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct DatasetSpec {
    /// The file.
    pub path: PathBuf,
    /// The field that a program is sent.
    pub input_field: String,
    /// The field with the right answer.
    pub label_field: Option<String>,
    /// The field that says which family a row belongs to.
    pub family_field: Option<String>,
}

/// What makes an output correct.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
#[schemars(rename = "Checking")]
#[non_exhaustive]
pub enum CheckSpec {
    /// The output equals the label, or Current's output.
    Equal(Equality),
    /// A checker accepts the output.
    Run(ProgramSpec),
    /// Any output will do.
    None,
}

/// A mission's terms, before they are frozen.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
#[schemars(rename = "Terms")]
#[non_exhaustive]
pub struct TermsSpec {
    /// Where workloads come from.
    pub workloads: WorkloadSpec,
    /// Patterns for the public inputs on which every system must be right.
    pub edge_cases: Vec<String>,
    /// Patterns for those that every system must refuse.
    pub malformed: Vec<String>,
    /// What makes an output correct.
    pub check: CheckSpec,
    /// How measurements become a verdict.
    pub rule: Rule,
    /// What a run may use.
    pub limits: Limits,
    /// How long the mission's proofs count.
    pub valid_for_ms: u64,
    /// The extension of `{input}`, for a workload that has none of its own.
    #[serde(default, skip_serializing_if = "super::is_absent")]
    pub extension: Option<Extension>,
    /// How workloads are read and systems are run.
    #[serde(default, skip_serializing_if = "super::is_absent")]
    pub options: Options,
}

/// What a mission's file says. Its paths start in the file's folder.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
#[schemars(rename = "MissionFile")]
#[non_exhaustive]
pub struct MissionSpec {
    /// The id of its institution.
    pub name: Name,
    /// What the programs are for.
    pub goal: String,
    /// The widest scope of any grant.
    pub ceiling: Scope,
    /// The isolation level that the mission demands.
    pub isolation: Option<Isolation>,
    /// Its terms.
    pub terms: TermsSpec,
    /// Patterns for public workloads, which stand in for a corpus in development.
    pub samples: Vec<String>,
    /// The program that is Current at first.
    pub current: ProgramSpec,
    /// A second comparator.
    pub beta: Option<ProgramSpec>,
    /// What every candidate is given. Each candidate brings its own command and root.
    pub candidate: ProgramSpec,
}

impl ProgramSpec {
    /// A command with no root, no further files and no access.
    pub fn new(run: String) -> Self {
        Self { run, ..Self::default() }
    }
}

impl TermsSpec {
    /// Terms with no public case, whose proofs count for the usual time.
    pub fn new(workloads: WorkloadSpec, check: CheckSpec, rule: Rule, limits: Limits) -> Self {
        let (edge_cases, malformed) = Default::default();
        let valid_for_ms = Mission::USUAL_VALIDITY_MS;
        Self {
            workloads,
            edge_cases,
            malformed,
            check,
            rule,
            limits,
            valid_for_ms,
            extension: None,
            options: Options::default(),
        }
    }
}

impl MissionSpec {
    /// A mission with no Beta and no samples, which demands no isolation level.
    pub fn new(
        name: Name,
        goal: String,
        ceiling: Scope,
        terms: TermsSpec,
        current: ProgramSpec,
    ) -> Self {
        let (isolation, samples, beta, candidate) = Default::default();
        Self { name, goal, ceiling, isolation, terms, samples, current, beta, candidate }
    }

    /// Whether any of its programs is given the network or a variable.
    pub fn asks_for_access(&self) -> bool {
        let generator = if let WorkloadSpec::Generate(program, _) = &self.terms.workloads {
            Some(program)
        } else {
            None
        };
        let checker =
            if let CheckSpec::Run(program) = &self.terms.check { Some(program) } else { None };
        let programs =
            [Some(&self.current), self.beta.as_ref(), Some(&self.candidate), generator, checker];
        programs
            .into_iter()
            .flatten()
            .any(|program| program.access.is_open() || program.build_network)
    }
}
