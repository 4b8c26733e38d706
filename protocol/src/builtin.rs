//! The built-in mission, `streaming-metrics-v1`: its terms and its closed grammar of programs.

use std::fmt;
use std::ops::RangeInclusive;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::mission::{Check, Equality, Limits, Mission, Workloads};
use crate::program::Release;
use crate::rule::{Expectation, Rule};
use crate::{Name, PerSystem, Version};

/// How many events the largest workload of an examination may be given.
pub const MAX_EVENTS: RangeInclusive<u32> = 64..=20_000;
/// The units of an examination: each family at a quarter, a half and all of `max_events`.
const UNITS: u32 = 12;

/// How events are spread over groups.
#[derive(
    Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize, JsonSchema, strum::IntoStaticStr,
)]
#[serde(rename_all = "lowercase")]
#[strum(serialize_all = "lowercase")]
pub enum Family {
    /// A few groups.
    Few,
    /// Every event is its own group.
    Distinct,
    /// Nine in ten events are in one group.
    Skewed,
    /// Long ordered runs.
    Runs,
}

impl Family {
    /// The families, in the order in which they are drawn.
    pub const ALL: [Self; 4] = [Self::Few, Self::Distinct, Self::Skewed, Self::Runs];

    /// Its name in receipts.
    pub fn name(self) -> Name {
        Name::fixed(self.into())
    }
}

/// How a program keeps its groups.
#[derive(
    Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize, JsonSchema,
)]
#[serde(rename_all = "lowercase")]
pub enum Layout {
    /// In one map, by day and service together.
    Tuple,
    /// In a map of days, each with a map of services.
    Nested,
}

/// How a program adds an event to its group.
#[derive(
    Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize, JsonSchema,
)]
#[serde(rename_all = "lowercase")]
pub enum Update {
    /// With `if`.
    Branch,
    /// With `max` and arithmetic.
    Builtin,
}

/// A program of the closed grammar. It is a choice among engines, and holds no code.
#[derive(
    Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize, JsonSchema,
)]
#[serde(deny_unknown_fields)]
pub struct Grammar {
    /// The grammar's version.
    pub version: Version<1>,
    /// How it keeps its groups.
    pub layout: Layout,
    /// Whether it skips the look-up for an event in the same group as the last.
    pub cache_last: bool,
    /// How it adds an event.
    pub update: Update,
}

impl Grammar {
    /// All eight programs.
    pub fn all() -> [Self; 8] {
        std::array::from_fn(|bits| Self {
            version: Version,
            layout: if bits & 4 == 0 { Layout::Tuple } else { Layout::Nested },
            cache_last: bits & 2 != 0,
            update: if bits & 1 == 0 { Update::Branch } else { Update::Builtin },
        })
    }
}

impl fmt::Display for Grammar {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        let layout = if self.layout == Layout::Tuple { "tuple" } else { "nested" };
        let cache = if self.cache_last { "cache" } else { "no-cache" };
        let update = if self.update == Update::Branch { "branch" } else { "builtin" };
        formatter.pad(&format!("{layout}/{cache}/{update}"))
    }
}

/// A system of this mission, compiled into our executables.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum Engine {
    /// One pass over a hash map.
    Current,
    /// Sorts, then reduces.
    Beta,
    /// A candidate.
    Grammar(Grammar),
}

impl fmt::Display for Engine {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Current => formatter.pad("hash-map"),
            Self::Beta => formatter.pad("sort-and-reduce"),
            Self::Grammar(program) => program.fmt(formatter),
        }
    }
}

/// The mission's terms. Nothing else about them can be chosen.
pub fn mission(max_events: u32, expect: Expectation) -> Mission {
    Mission {
        workloads: Workloads::StreamingMetrics { max_events },
        check: Check::Equal(Equality::Bytes),
        cases: Vec::new(),
        rule: Rule { expect, min_units: UNITS, max_units: UNITS, ..Rule::default() },
        limits: Limits { time_ms: 2000, memory_bytes: 64_000_000, ..Limits::default() },
        valid_for_ms: Mission::USUAL_VALIDITY_MS,
    }
}

/// `candidate` beside the mission's two comparators.
pub fn systems(candidate: Release) -> PerSystem<Release> {
    PerSystem { current: Engine::Current.into(), beta: Some(Engine::Beta.into()), candidate }
}
