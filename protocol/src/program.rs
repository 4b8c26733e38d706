//! Programs as they are frozen: by content, with the interpreters they resolve to.

use std::collections::BTreeSet;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::builtin::Engine;
use crate::{Digest, Name, PerSystem, Version, canonical};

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
    /// What it is given beyond its files.
    pub access: Access,
}

impl PerSystem<Release> {
    /// The programs of the systems that are commands, to be changed.
    pub(crate) fn programs_mut(&mut self) -> impl Iterator<Item = &mut Program> {
        let releases = [Some(&mut self.current), self.beta.as_mut(), Some(&mut self.candidate)];
        releases.into_iter().flatten().filter_map(|release| match &mut release.implementation {
            Implementation::Command(program) | Implementation::Extended { program, .. } => {
                Some(program)
            }
            Implementation::Engine(_) => None,
        })
    }
}

/// Openings in a program's sandbox. It has none unless its mission asks.
#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Access {
    /// Whether it can reach the host's network.
    pub network: bool,
    /// The names of the variables that it gets from the process that runs it. No value is recorded.
    pub pass_env: BTreeSet<String>,
}

impl Access {
    /// Whether it has any opening.
    pub fn is_open(&self) -> bool {
        self.network || !self.pass_env.is_empty()
    }
}

impl std::fmt::Display for Access {
    fn fmt(&self, formatter: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        let variables = self.pass_env.iter().map(|name| format!("${name}"));
        let network = self.network.then(|| "the network".to_owned());
        let parts: Vec<_> = network.into_iter().chain(variables).collect();
        formatter.write_str(&parts.join(", "))
    }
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
    /// As a command that has a build, a revision or a preparation. Format 1 has no such release.
    #[doc(hidden)]
    Extended {
        /// The command and its files.
        program: Program,
        /// How the files were made, and how a run starts.
        setup: Box<crate::v2::Setup>,
    },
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
    /// The language model that was asked, if one was.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub model: Option<ModelUse>,
}

/// What is known of the language model behind a formation. All but `requested` is its server's word.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct ModelUse {
    /// The model's name in the requests.
    pub requested: String,
    /// The names that its replies gave.
    pub reported: BTreeSet<String>,
    /// The `system_fingerprint`s that its replies gave.
    pub fingerprints: BTreeSet<String>,
    /// How often it was asked.
    pub requests: usize,
    /// Tokens sent. None if any reply left its count out.
    pub prompt_tokens: Option<u64>,
    /// Tokens received. None if any reply left its count out.
    pub completion_tokens: Option<u64>,
    /// How far these names fix the model.
    pub pinning: String,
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
            Implementation::Command(program) | Implementation::Extended { program, .. } => {
                Some(program)
            }
            Implementation::Engine(_) => None,
        }
    }

    /// What it is given beyond its files.
    pub fn access(&self) -> Access {
        self.program().map(|program| program.access.clone()).unwrap_or_default()
    }

    /// Its engine, if it is one.
    pub fn engine(&self) -> Option<Engine> {
        match self.implementation {
            Implementation::Engine(engine) => Some(engine),
            _ => None,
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
