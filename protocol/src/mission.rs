//! The terms of an examination: where workloads come from, what is correct, and the limits.

use std::fmt;
use std::ops::RangeInclusive;
use std::str::FromStr;
use std::sync::LazyLock;
use std::time::Duration;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::builtin::Family;
use crate::program::Program;
use crate::text::{InvalidText, text_form};
use crate::{Digest, Name, limits};

pub use crate::compat::validate_terms;
pub use crate::v1::{Check, Mission};

/// A public input.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Case {
    /// Its file's path in the mission's folder.
    pub name: String,
    /// The SHA-256 of its content.
    pub content: Digest,
    /// Whether every system must refuse it, with a status other than zero.
    pub malformed: bool,
}

/// Where the custodian gets workloads.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case", deny_unknown_fields)]
#[non_exhaustive]
pub enum Workloads {
    /// The empty input, again and again.
    Empty,
    /// A program that prints one workload for a seed.
    Generator {
        /// The generator.
        program: Program,
        /// The values of `{family}`, drawn in turn.
        families: Vec<Name>,
    },
    /// The files of a folder, which only the custodian opens.
    Folder {
        /// Its absolute path on the custodian's host.
        path: String,
    },
    /// A private corpus, which the custodian holds under this name.
    Corpus(Name),
    /// The built-in mission's generator.
    StreamingMetrics {
        /// The events in its largest workloads.
        max_events: u32,
    },
    /// The files of a folder that the operator can read, as an archive with this SHA-256. Format 1
    /// has no such source.
    #[doc(hidden)]
    Files(Digest),
    /// The rows of a table that the operator can read. Format 1 has no such source.
    #[doc(hidden)]
    Dataset {
        /// The SHA-256 of the rows, each a line of JSON.
        content: Digest,
        /// How many there are.
        rows: u32,
        /// Whether they have labels.
        has_labels: bool,
    },
}

impl Workloads {
    /// The families, or none.
    pub fn families(&self) -> &[Name] {
        static BUILT_IN: LazyLock<[Name; 4]> = LazyLock::new(|| Family::ALL.map(Family::name));
        match self {
            Self::Generator { families, .. } => families,
            Self::StreamingMetrics { .. } => &*BUILT_IN,
            _ => &[],
        }
    }

    /// The digest of the workloads themselves, where the operator has read and frozen them.
    #[doc(hidden)]
    pub fn frozen(&self) -> Option<Digest> {
        match self {
            Self::Files(content) | Self::Dataset { content, .. } => Some(*content),
            _ => None,
        }
    }

    /// The one blob that a custodian is sent: the generator, or the frozen workloads.
    #[doc(hidden)]
    pub fn custodians_blob(&self) -> Option<Digest> {
        if let Self::Generator { program, .. } = self {
            Some(program.snapshot)
        } else {
            self.frozen()
        }
    }

    /// `checker` and the generator, each with its name: `checker` or `generator`.
    pub(crate) fn tools_with<'a>(
        &'a self,
        checker: Option<&'a Program>,
    ) -> impl Iterator<Item = (&'static str, &'a Program)> {
        let generator =
            if let Self::Generator { program, .. } = self { Some(program) } else { None };
        let tools = [("checker", checker), ("generator", generator)];
        tools.into_iter().filter_map(|(name, program)| Some((name, program?)))
    }

    pub(crate) fn generator_mut(&mut self) -> Option<&mut Program> {
        if let Self::Generator { program, .. } = self { Some(program) } else { None }
    }
}

/// When two outputs count as the same.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case", deny_unknown_fields)]
pub enum Equality {
    /// Byte for byte.
    Bytes,
    /// The same lines, as often, in any order.
    Lines,
    /// The same words in the same order, whatever the spacing.
    Tokens {
        /// How far two numbers may differ, unless both are integers.
        tolerance: Tolerance,
    },
    /// The same JSON values, whatever the spacing and the order of keys.
    Json,
}

/// A relative or absolute difference, whichever is more lenient. It is written as a decimal string.
#[derive(Clone, Copy, PartialEq)]
pub struct Tolerance(f64);

// A tolerance is never NaN.
impl Eq for Tolerance {}

impl Tolerance {
    /// Whether `actual` is close enough to `expected`. A non-finite number never is.
    pub fn allows(self, expected: f64, actual: f64) -> bool {
        // Floats are a little off their decimals, and 0.13 − 0.12 would come out above 0.01.
        let allowed = self.0 + self.0.min(4.0 * f64::EPSILON);
        expected.is_finite() && (expected - actual).abs() <= allowed * expected.abs().max(1.0)
    }
}

impl Default for Tolerance {
    fn default() -> Self {
        Self(1e-9)
    }
}

impl fmt::Display for Tolerance {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(formatter, "{:e}", self.0)
    }
}

impl FromStr for Tolerance {
    type Err = InvalidText;

    fn from_str(text: &str) -> Result<Self, InvalidText> {
        let tolerance = text.trim().parse().ok().filter(|value| (0.0..1.0).contains(value));
        tolerance.map(Self).ok_or(InvalidText("a number from 0 to below 1, such as 1e-6"))
    }
}

text_form!(Tolerance, "^[0-9.eE+-]+$");

/// What one run of a system may use, and how long the examination may take.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Limits {
    /// Wall time of a run.
    pub time_ms: u64,
    /// Resident memory of a run's processes, and also the size of its scratch folder.
    pub memory_bytes: u64,
    /// Bytes on stdout, on stderr or in any one file. None means 256 MiB plus twice the workload.
    pub output_bytes: Option<u64>,
    /// Processes and threads at one time.
    pub processes: u32,
    /// Wall time after which no further unit starts.
    pub examination_ms: u64,
}

impl Default for Limits {
    fn default() -> Self {
        Self {
            time_ms: 10_000,
            memory_bytes: 1 << 30,
            output_bytes: None,
            processes: 512,
            examination_ms: 3_600_000,
        }
    }
}

impl Limits {
    /// The output limit for a workload of this size.
    pub fn output_for(&self, workload_bytes: u64) -> u64 {
        self.output_bytes.unwrap_or((256 << 20) + 2 * workload_bytes)
    }

    /// The limits of the generator and the checker. They are not being measured, so they get more
    /// room.
    pub fn for_tools(&self) -> Self {
        let default = Self::default();
        Self {
            time_ms: (3 * self.time_ms).max(default.time_ms),
            memory_bytes: 2 * self.memory_bytes.max(default.memory_bytes),
            output_bytes: Some(limits::WORKLOAD_BYTES),
            processes: self.processes.max(default.processes),
            examination_ms: self.examination_ms,
        }
    }

    /// The longest that the evaluator can be busy with one workload: a few runs and checks of each
    /// system, and ten minutes to compare outputs and look at the figures.
    pub fn longest_unit(&self) -> Duration {
        Duration::from_millis(12 * self.time_ms + 4 * self.for_tools().time_ms + 600_000)
    }

    /// Refuses limits outside what [`limits`] allows.
    pub fn validate(&self) -> Result<(), InvalidTerms> {
        let memory = limits::LEAST_MEMORY_BYTES..=limits::MEMORY_BYTES;
        within("the time limit, in milliseconds,", self.time_ms, 1..=limits::RUN_MS)?;
        within("the memory limit, in bytes,", self.memory_bytes, memory)?;
        within("the output limit, in bytes,", self.output_for(0), 1..=limits::OUTPUT_BYTES)?;
        within("the process limit", self.processes.into(), 1..=limits::PROCESSES.into())?;
        within("the time budget, in milliseconds,", self.examination_ms, 1..=limits::EXAMINATION_MS)
    }
}

/// Why terms cannot be examined.
#[derive(Debug, Clone, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum InvalidTerms {
    /// A number is too small or too large.
    #[error("{what} must be from {} to {}, not {value}", allowed.start(), allowed.end())]
    OutOfRange {
        /// Which number.
        what: &'static str,
        /// What it is.
        value: u64,
        /// What it may be.
        allowed: RangeInclusive<u64>,
    },
    /// A score's margin is negative or huge.
    #[error("a score's margin must be from 0 to 10^15")]
    ScoreMargin,
    /// There is nothing that could give a score.
    #[error("a score needs a checker that prints it, or a corpus with labels")]
    NoScorer,
    /// A family is listed twice.
    #[error("the family `{0}` is named twice")]
    RepeatedFamily(Name),
    /// The built-in mission's terms or comparators were changed, or its engines used elsewhere.
    #[error("the rules or the comparators are not those of the built-in mission")]
    NotBuiltIn,
    /// A group does not have its candidate once, or its rule is not shared among its members.
    #[error("the candidate, its group and the rule's shares do not fit together")]
    Group,
    /// A record holds something that its format cannot express, or names a rule of another format.
    #[error("the terms or the rule do not belong to the record's format")]
    Format,
    /// The candidate has a command run before it that the mission does not name.
    #[error("the candidate's `prepare` is not the one that the mission gives candidates")]
    Prepare,
    /// Two settings contradict each other, as this sentence says.
    #[error("{0}")]
    Conflict(&'static str),
}

/// Refuses a `value` that is not `allowed`. `what` names it in the error.
#[doc(hidden)]
pub fn within(
    what: &'static str,
    value: u64,
    allowed: RangeInclusive<u64>,
) -> Result<(), InvalidTerms> {
    if !allowed.contains(&value) {
        return Err(InvalidTerms::OutOfRange { what, value, allowed });
    }
    Ok(())
}
