//! The request for a rehearsal. Its hash covers all nine keys, with the defaults filled in.

use serde::{Deserialize, Serialize};
use successor_protocol::{Id, Version};

#[derive(Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct Rehearsal {
    #[serde(default)]
    schema_version: Version<1>,
    #[serde(default)]
    kind: Kind,
    request_id: Id,
    #[serde(default)]
    mission: BuiltIn,
    #[serde(default = "number::<42>")]
    seed: u64,
    #[serde(default = "number::<4>")]
    max_candidates: u64,
    #[serde(default = "number::<2>")]
    formation_trials: u64,
    #[serde(default = "number::<1000>")]
    max_events: u64,
    #[serde(default)]
    language: Language,
}

fn number<const N: u64>() -> u64 {
    N
}

#[derive(Default, Serialize, Deserialize)]
enum Kind {
    #[default]
    #[serde(rename = "successor-rehearsal")]
    Rehearsal,
}

#[derive(Default, Serialize, Deserialize)]
enum BuiltIn {
    #[default]
    #[serde(rename = "streaming-metrics-v1")]
    StreamingMetrics,
}

#[derive(Default, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
enum Language {
    #[default]
    En,
    Fr,
}
