use std::borrow::Cow;

use schemars::{JsonSchema, Schema, SchemaGenerator, json_schema};
use serde::{Deserialize, Deserializer, Serialize, Serializer, de::Error};

/// The `schema_version` of a stored or exchanged format. Only `N` is accepted.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord)]
pub struct Version<const N: u64>;

impl<const N: u64> Serialize for Version<N> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.serialize_u64(N)
    }
}

impl<'de, const N: u64> Deserialize<'de> for Version<N> {
    fn deserialize<D: Deserializer<'de>>(source: D) -> Result<Self, D::Error> {
        match u64::deserialize(source)? {
            version if version == N => Ok(Self),
            version => Err(D::Error::custom(unknown("version", version, N))),
        }
    }
}

impl<const N: u64> JsonSchema for Version<N> {
    fn schema_name() -> Cow<'static, str> {
        format!("Version{N}").into()
    }

    fn json_schema(_: &mut SchemaGenerator) -> Schema {
        json_schema!({"const": N})
    }
}

/// The words by which every reader says that a later release wrote a file.
pub(crate) const NEWER: &str = "it was written by a newer successor";

/// Says why the version or the rule with this `number` cannot be read.
pub(crate) fn unknown(noun: &str, number: u64, latest: u64) -> String {
    let cause = if number > latest { format!(": {NEWER}") } else { String::new() };
    format!("unknown {noun} {number}{cause}; this release reads up to {noun} {latest}")
}
