//! The decision rule's shared types, and its released functions. `docs/verdicts.md` explains the
//! rule.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::Score;
pub use crate::compat::assess;
pub use crate::v1::{Assessment, Comparison, Difference, Rule};
pub use crate::v2::rule::ErrorRate;

/// A speed-up of exactly 1, in basis points.
pub const EQUAL_BPS: u64 = 10_000;

/// The question that an examination answers.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "kebab-case")]
pub enum Expectation {
    /// Is the candidate better than every comparator by the margin? This spends an attempt.
    #[default]
    Advantage,
    /// Is the candidate no worse than Current by the margin? This spends no attempt.
    NoRegression,
}

/// Which scores are better.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub enum Direction {
    /// Lower scores are better.
    Min,
    /// Higher scores are better.
    Max,
}

/// How scores are compared.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Scoring {
    /// Which scores are better.
    pub direction: Direction,
    /// The margin as a score. Without one, it is `margin_bps` of the comparator's mean.
    pub margin: Option<Score>,
}

/// The outcome of an examination.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize, JsonSchema, strum::Display)]
#[serde(rename_all = "SCREAMING_SNAKE_CASE")]
#[strum(serialize_all = "SCREAMING_SNAKE_CASE")]
pub enum Verdict {
    /// The candidate broke a gate.
    Fail,
    /// The candidate beat every comparator by the margin.
    LocalAdvantage,
    /// The candidate is within the margin of the best comparator.
    Tie,
    /// Current is the best comparator, and was shown better.
    RetainIncumbent,
    /// Beta is the best comparator, and was shown better.
    RetainAlternative,
    /// Looks or time ran out, or a comparator failed.
    InsufficientEvidence,
}

/// The earlier name of [`ScheduleViolation`].
pub use ScheduleViolation as Irregularity;

/// A way in which measurements depart from the rule's schedule of looks.
#[derive(Debug, Clone, Copy, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum ScheduleViolation {
    /// Measuring went on after a look had decided, or past the last look.
    #[error("measuring went on after it should have ended at {0} units")]
    Continued(usize),
    /// Measuring stopped where the rule has no reason to.
    #[error("measuring stopped at {0} units, where the rule does not stop")]
    Stopped(usize),
}

/// The earlier name of [`SignTest`].
pub use SignTest as Shown;

/// What the sign test makes of the units on which two systems differ.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
#[schemars(rename = "Shown")]
pub enum SignTest {
    /// The candidate is more often the better.
    Better,
    /// The comparator is more often the better.
    Worse,
    /// The difference could be luck.
    Neither,
}
