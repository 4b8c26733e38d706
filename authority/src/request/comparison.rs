//! The request for a comparison: what was asked, in the user's own words.

use std::path::PathBuf;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use successor_protocol::freeze::Isolation;
use successor_protocol::mission::{Equality, Limits};
use successor_protocol::program::Access;
use successor_protocol::v2::spec::DatasetSpec;
use successor_protocol::v2::{Extension, Options, Rule, is_absent};
use successor_protocol::{Id, Name, PerSystem, Version};

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[schemars(rename = "Kind")]
pub enum ComparisonKind {
    #[serde(rename = "successor-comparison")]
    Comparison,
}

/// A comparison of commands. Relative paths start at the folder in which it is first run.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct ComparisonRequest {
    pub schema_version: Version<1>,
    pub kind: ComparisonKind,
    pub request_id: Id,
    pub systems: PerSystem<SystemSource>,
    #[serde(default)]
    pub include: Vec<PathBuf>,
    #[serde(default)]
    pub workloads: WorkloadSource,
    /// The extension of `{input}`, for a workload that has none of its own.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub extension: Option<Extension>,
    #[serde(default)]
    pub check: CheckSource,
    #[serde(default)]
    pub rule: Rule,
    #[serde(default)]
    pub limits: Limits,
    /// None means the strongest level that works.
    pub isolation: Option<Isolation>,
    /// The shell command that builds Current and the candidate.
    #[serde(default, skip_serializing_if = "is_absent")]
    pub build: Option<String>,
    #[serde(default, skip_serializing_if = "is_absent")]
    pub build_network: bool,
    /// What every system is given beyond its files.
    #[serde(default, skip_serializing_if = "is_absent")]
    pub access: Access,
    #[serde(default, skip_serializing_if = "is_absent")]
    pub options: Options,
}

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct SystemSource {
    pub run: String,
    pub root: Option<PathBuf>,
    /// The state of the git repository that its files come from. `.` is the working tree.
    #[serde(default, skip_serializing_if = "is_absent")]
    pub revision: Option<String>,
}

#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case", deny_unknown_fields)]
pub enum WorkloadSource {
    #[default]
    Empty,
    Generate {
        run: String,
        #[serde(default)]
        families: Vec<Name>,
    },
    Corpus(PathBuf),
    Dataset(DatasetSpec),
}

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum CheckSource {
    Equal(Equality),
    Run(String),
    None,
}

impl Default for CheckSource {
    fn default() -> Self {
        Self::Equal(Equality::Bytes)
    }
}

impl ComparisonRequest {
    pub fn families(&self) -> &[Name] {
        match &self.workloads {
            WorkloadSource::Generate { families, .. } => families,
            _ => &[],
        }
    }

    /// Each system's command, as it was typed.
    pub fn labels(&self) -> PerSystem<String> {
        self.systems.map(|_, source| source.label())
    }
}

impl SystemSource {
    /// A command that has only the files that it names.
    pub fn plain(run: String) -> Self {
        Self { run, root: None, revision: None }
    }

    pub fn label(&self) -> String {
        let run = self.run.trim();
        match (self.revision.as_deref(), &self.root) {
            (Some("."), _) => format!("{run} (in the working tree)"),
            (Some(revision), _) => format!("{run} (at {revision})"),
            (_, Some(root)) => format!("{run} (in {})", root.display()),
            _ => run.to_owned(),
        }
    }
}
