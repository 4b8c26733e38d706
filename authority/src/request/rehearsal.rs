//! The request for a rehearsal. Its hash covers all nine keys, with the defaults filled in.

use std::str::FromStr;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use successor_protocol::builtin::MAX_EVENTS;
use successor_protocol::{Id, Version};

pub type Seed = Bounded<0, { u32::MAX }, 42>;
pub type MaxCandidates = Bounded<2, 12, 4>;
pub type FormationTrials = Bounded<1, 6, 2>;
pub type MaxEvents = Bounded<{ *MAX_EVENTS.start() }, { *MAX_EVENTS.end() }, 1000>;

/// A rehearsal of the whole lifecycle on the built-in mission.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct RehearsalRequest {
    #[serde(default)]
    pub schema_version: Version<1>,
    #[serde(default)]
    pub kind: Kind,
    pub request_id: Id,
    #[serde(default)]
    pub mission: BuiltIn,
    /// Chooses the development workloads. It has no say in the final workloads.
    #[serde(default)]
    pub seed: Seed,
    /// The most programs that one formation may have measured.
    #[serde(default)]
    pub max_candidates: MaxCandidates,
    /// Pairs of formations in renewal.
    #[serde(default)]
    pub formation_trials: FormationTrials,
    /// Events in the largest final workload.
    #[serde(default)]
    pub max_events: MaxEvents,
    #[serde(default)]
    pub language: Language,
    /// What proposes programs, if not the built-in searches. The request's hash covers this key
    /// only if it is given.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub supplier: Option<OtherSupplier>,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub enum OtherSupplier {
    /// The model that the home is configured with
    Model,
}

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
pub enum Kind {
    #[default]
    #[serde(rename = "successor-rehearsal")]
    Rehearsal,
}

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
pub enum BuiltIn {
    #[default]
    #[serde(rename = "streaming-metrics-v1")]
    StreamingMetrics,
}

/// The language of a report.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub enum Language {
    #[default]
    En,
    Fr,
}

/// A number from `LEAST` to `MOST`, which is `USUAL` unless given.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(try_from = "i64")]
pub struct Bounded<const LEAST: u32, const MOST: u32, const USUAL: u32>(u32);

impl<const LEAST: u32, const MOST: u32, const USUAL: u32> Bounded<LEAST, MOST, USUAL> {
    pub fn get(self) -> u32 {
        self.0
    }

    fn within(number: Option<u32>) -> Result<Self, String> {
        let number = number.filter(|number| (LEAST..=MOST).contains(number));
        number.map(Self).ok_or_else(|| format!("expected a whole number from {LEAST} to {MOST}"))
    }
}

impl<const LEAST: u32, const MOST: u32, const USUAL: u32> Default for Bounded<LEAST, MOST, USUAL> {
    fn default() -> Self {
        Self(USUAL)
    }
}

impl<const LEAST: u32, const MOST: u32, const USUAL: u32> TryFrom<i64>
    for Bounded<LEAST, MOST, USUAL>
{
    type Error = String;

    fn try_from(number: i64) -> Result<Self, String> {
        Self::within(number.try_into().ok())
    }
}

impl<const LEAST: u32, const MOST: u32, const USUAL: u32> FromStr for Bounded<LEAST, MOST, USUAL> {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        Self::within(text.trim().parse().ok())
    }
}

impl<const LEAST: u32, const MOST: u32, const USUAL: u32> JsonSchema
    for Bounded<LEAST, MOST, USUAL>
{
    fn schema_name() -> std::borrow::Cow<'static, str> {
        format!("From{LEAST}To{MOST}").into()
    }

    fn json_schema(_: &mut schemars::SchemaGenerator) -> schemars::Schema {
        schemars::json_schema!({"type": "integer", "minimum": LEAST, "maximum": MOST})
    }
}
