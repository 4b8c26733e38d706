//! Programs as they are frozen: by content, with the interpreters they resolve to.

use serde::{Deserialize, Serialize};

use crate::{Digest, Version, canonical};

/// A command and everything it runs on.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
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
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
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
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Implementation {
    /// As a command in the sandbox.
    Command(Program),
}

/// The complete manifest of a system. Its digest is the system's identity.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Release {
    /// The format's version.
    pub schema_version: Version<1>,
    /// What runs.
    pub implementation: Implementation,
}

impl Release {
    /// H(`release`, manifest).
    pub fn digest(&self) -> Result<Digest, canonical::Error> {
        Digest::of("release", self)
    }
}

impl From<Program> for Release {
    fn from(program: Program) -> Self {
        Self { schema_version: Version, implementation: Implementation::Command(program) }
    }
}
