//! The request for a comparison: what was asked, in the user's own words.

use std::path::PathBuf;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use successor_protocol::freeze::Isolation;
use successor_protocol::mission::{Equality, InvalidTerms, Limits, validate_terms};
use successor_protocol::rule::Rule;
use successor_protocol::{Id, Name, PerSystem, Version};

use crate::error::Error;

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
pub(crate) enum Kind {
    #[serde(rename = "successor-comparison")]
    Comparison,
}

/// A comparison of commands. Relative paths start at the folder in which it is first run.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
#[schemars(rename = "ComparisonRequest")]
pub(crate) struct Request {
    pub(crate) schema_version: Version<1>,
    pub(crate) kind: Kind,
    pub(crate) request_id: Id,
    pub(crate) systems: PerSystem<SystemSource>,
    #[serde(default)]
    pub(crate) include: Vec<PathBuf>,
    #[serde(default)]
    pub(crate) workloads: WorkloadSource,
    #[serde(default)]
    pub(crate) check: CheckSource,
    #[serde(default)]
    pub(crate) rule: Rule,
    #[serde(default)]
    pub(crate) limits: Limits,
    /// None means the strongest level that works.
    pub(crate) isolation: Option<Isolation>,
}

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub(crate) struct SystemSource {
    pub(crate) run: String,
    pub(crate) root: Option<PathBuf>,
}

#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case", deny_unknown_fields)]
pub(crate) enum WorkloadSource {
    #[default]
    Empty,
    Generate {
        run: String,
        #[serde(default)]
        families: Vec<Name>,
    },
    Corpus(PathBuf),
}

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub(crate) enum CheckSource {
    Equal(Equality),
    Run(String),
}

impl Default for CheckSource {
    fn default() -> Self {
        Self::Equal(Equality::Bytes)
    }
}

impl Request {
    pub(crate) fn families(&self) -> &[Name] {
        match &self.workloads {
            WorkloadSource::Generate { families, .. } => families,
            _ => &[],
        }
    }

    pub(crate) fn validate(&self) -> Result<(), Error> {
        validate_terms(&self.rule, &self.limits, self.families())?;
        if self.rule.score.is_some() && matches!(self.check, CheckSource::Equal(_)) {
            return Err(InvalidTerms::NoScorer.into());
        }
        match &self.workloads {
            WorkloadSource::Generate { run, families }
                if !families.is_empty() && !run.contains("{family}") =>
            {
                Err(Error::Usage("with --family, the generator's command needs {family}".into()))
            }
            _ => Ok(()),
        }
    }

    /// Each system's command, as it was typed.
    pub(crate) fn labels(&self) -> PerSystem<String> {
        self.systems.map(|_, source| source.label())
    }
}

impl SystemSource {
    pub(crate) fn label(&self) -> String {
        match &self.root {
            Some(root) => format!("{} (in {})", self.run.trim(), root.display()),
            None => self.run.trim().to_owned(),
        }
    }
}
