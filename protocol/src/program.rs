//! Programs as they are frozen: by content, with the interpreters they resolve to.

use std::collections::BTreeSet;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::metrics::Engine;
use crate::{Digest, Name, Version, canonical};

/// A command and everything it runs on.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Program {
    /// The arguments to execute, with placeholders such as `{input}` still in them. A command
    /// with shell operators is `["sh", "-c", SCRIPT]`.
    pub arguments: Vec<String>,
    /// The SHA-256 of the tar archive that holds the program's files.
    pub snapshot: Digest,
    /// The installed executables that it resolves to, in the order of the search path.
    pub interpreters: Vec<Interpreter>,
}

/// An executable that is installed on the host, not carried in a snapshot.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Interpreter {
    /// Where it is started from, with version managers' shims resolved.
    pub path: String,
    /// The SHA-256 of the executable.
    pub digest: Digest,
    /// The installations outside the system folders that it needs to see.
    pub prefixes: Vec<String>,
    /// For a virtual environment, a digest of the names, sizes and dates of its packages' files.
    pub packages: Option<Digest>,
}

/// How a release is run.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum Implementation {
    /// As a command in the sandbox.
    Command(Program),
    /// As an engine of the built-in mission, in the evaluator's own process.
    Engine(Engine),
}

/// How a release was formed.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Origin {
    /// What proposed it.
    pub supplier: Name,
    /// The digest of the formation's record, with its predictions and attempts.
    pub formation: Digest,
    /// The release that it descends from. It inherits no proof and no grant.
    pub parent: Option<Digest>,
    /// The admitted memory that its formation drew on.
    pub memory: BTreeSet<Digest>,
}

/// The complete manifest of a system. Its digest is the system's identity.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Release {
    /// The format's version.
    pub schema_version: Version<1>,
    /// What runs.
    pub implementation: Implementation,
    /// How it was formed, unless it was brought in as it is.
    pub origin: Option<Origin>,
}

impl Release {
    /// H(`release`, manifest).
    pub fn digest(&self) -> Result<Digest, canonical::Error> {
        Digest::of("release", self)
    }

    /// Its command, if it is one.
    pub fn program(&self) -> Option<&Program> {
        match &self.implementation {
            Implementation::Command(program) => Some(program),
            Implementation::Engine(_) => None,
        }
    }

    /// Its engine, if it is one.
    pub fn engine(&self) -> Option<Engine> {
        match self.implementation {
            Implementation::Engine(engine) => Some(engine),
            Implementation::Command(_) => None,
        }
    }
}

impl From<Program> for Release {
    fn from(program: Program) -> Self {
        Self {
            schema_version: Version,
            implementation: Implementation::Command(program),
            origin: None,
        }
    }
}

impl From<Engine> for Release {
    fn from(engine: Engine) -> Self {
        Self {
            schema_version: Version,
            implementation: Implementation::Engine(engine),
            origin: None,
        }
    }
}
