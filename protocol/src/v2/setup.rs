//! What a release has beyond its program: where its source came from, how it was built, and how
//! a run of it starts.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::program::{Implementation, Program, Release};
use crate::{Digest, canonical};

/// How a command's files were made, and how a run of it starts.
#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
#[non_exhaustive]
pub struct Setup {
    /// A shell command that runs before each run, in its sandbox, and is not measured.
    #[serde(default, skip_serializing_if = "super::is_absent")]
    pub prepare: Option<String>,
    /// The folder of the snapshot in which the build and the command start, if not its top.
    #[serde(default, skip_serializing_if = "super::is_absent")]
    pub folder: Option<String>,
    /// Where in git the source came from. This is the operator's word.
    #[serde(default, skip_serializing_if = "super::is_absent")]
    pub revision: Option<Revision>,
    /// How the snapshot was made from the source.
    #[serde(default, skip_serializing_if = "super::is_absent")]
    pub build: Option<Build>,
}

/// A state of a git repository.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
#[non_exhaustive]
pub struct Revision {
    /// The commit's full id.
    pub commit: String,
    /// Whether the source is a working tree that differs from that commit.
    #[serde(default, skip_serializing_if = "super::is_absent")]
    pub changed: bool,
}

/// A finished build.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
#[non_exhaustive]
pub struct Build {
    /// The shell command.
    pub command: String,
    /// The SHA-256 of the snapshot that it started from.
    pub source: Digest,
    /// Whether it could reach the network.
    #[serde(default, skip_serializing_if = "super::is_absent")]
    pub network: bool,
    /// Whether the command runs a binary that came with the source, which the build did not write.
    #[serde(default, skip_serializing_if = "super::is_absent")]
    pub kept_executable: bool,
}

impl Revision {
    /// `commit`, or a working tree that has `changed` from it.
    pub fn new(commit: String, changed: bool) -> Self {
        Self { commit, changed }
    }
}

impl Build {
    /// A build of `source` by `command`.
    pub fn new(command: String, source: Digest, network: bool) -> Self {
        Self { command, source, network, kept_executable: false }
    }
}

/// What stands for `{work}` in a frozen command. Freezing writes it only where the placeholder
/// counts, so a release from before it existed, or an f-string, keeps its text.
pub const WORK: &str = "{@work}";
/// What stands for `{output}` in a frozen system or generator, as [`WORK`] does for `{work}`.
pub const OUTPUT: &str = "{@output}";

impl Program {
    /// Whether the command has `placeholder`, which is [`WORK`] or [`OUTPUT`].
    #[doc(hidden)]
    pub fn uses(&self, placeholder: &str) -> bool {
        self.arguments.iter().any(|argument| argument.contains(placeholder))
    }

    /// The arguments, with each placeholder as the user typed it.
    #[doc(hidden)]
    pub fn typed_arguments(&self) -> Vec<String> {
        let typed = |word: &String| word.replace(WORK, "{work}").replace(OUTPUT, "{output}");
        self.arguments.iter().map(typed).collect()
    }
}

impl Implementation {
    /// A command. Without any set-up it has the bytes that it has in format 1.
    #[doc(hidden)]
    pub fn new(program: Program, setup: Setup) -> Self {
        if setup == Setup::default() {
            Self::Command(program)
        } else {
            Self::Extended { program, setup: Box::new(setup) }
        }
    }
}

impl Release {
    /// A release that was brought in as it is.
    #[doc(hidden)]
    pub fn with_setup(program: Program, setup: Setup) -> Self {
        let implementation = Implementation::new(program, setup);
        Self { schema_version: crate::Version, implementation, origin: None }
    }

    /// How its files were made, and how a run of it starts.
    #[doc(hidden)]
    pub fn setup(&self) -> &Setup {
        static NONE: Setup = Setup { prepare: None, folder: None, revision: None, build: None };
        match &self.implementation {
            Implementation::Extended { setup, .. } => setup,
            _ => &NONE,
        }
    }

    /// The snapshot that a person edits: the source of its build, or else its only one.
    #[doc(hidden)]
    pub fn source(&self) -> Option<Digest> {
        let built_from = self.setup().build.as_ref().map(|build| build.source);
        built_from.or(self.program().map(|program| program.snapshot))
    }

    /// The digest by which attempts and bars know it. The commit and the built files are left out,
    /// or an empty commit, or a build with a timestamp in it, would make it another program.
    #[doc(hidden)]
    pub fn identity(&self) -> Result<Digest, canonical::Error> {
        let Implementation::Extended { program, setup } = &self.implementation else {
            return self.digest();
        };
        let (mut program, mut setup) = (program.clone(), Setup::clone(setup));
        setup.revision = None;
        if let Some(build) = &mut setup.build {
            program.snapshot = build.source;
            program.interpreters.clear();
            (build.network, build.kept_executable) = (false, false);
        }
        Self { implementation: Implementation::new(program, setup), ..self.clone() }.digest()
    }
}
