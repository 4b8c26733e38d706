//! The numbers of formats and of rules.

use std::borrow::Cow;

use schemars::{JsonSchema, Schema, SchemaGenerator, json_schema};
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};

use crate::canonical;
use crate::mission::InvalidTerms;
use crate::version::unknown;

/// Defines an enum that is written as the number 1 or 2.
macro_rules! numbered {
    ($(#[$doc:meta])* $type:ident, $noun:literal) => {
        $(#[$doc])*
        #[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
        #[serde(into = "u64", try_from = "u64")]
        #[non_exhaustive]
        pub enum $type {
            /// The only number that release 0.1.0 knows.
            One = 1,
            /// The latest.
            Two = 2,
        }

        impl $type {
            /// The highest that this release knows.
            pub const LATEST: Self = Self::Two;

            pub(super) fn first() -> Self {
                Self::One
            }

            /// Whether this is the number that release 0.1.0 knows.
            pub fn is_first(&self) -> bool {
                *self == Self::One
            }
        }

        impl From<$type> for u64 {
            fn from(known: $type) -> Self {
                known as Self
            }
        }

        impl TryFrom<u64> for $type {
            type Error = String;

            fn try_from(number: u64) -> Result<Self, String> {
                let known = [Self::One, Self::Two].into_iter().find(|known| *known as u64 == number);
                known.ok_or_else(|| unknown($noun, number, Self::LATEST.into()))
            }
        }

        impl JsonSchema for $type {
            fn schema_name() -> Cow<'static, str> {
                stringify!($type).into()
            }

            fn json_schema(_: &mut SchemaGenerator) -> Schema {
                json_schema!({"enum": [1, 2]})
            }
        }
    };
}

numbered! {
    /// The version of a record's format. A protocol has the number of the latest format that it
    /// can carry.
    Format, "version"
}

numbered! {
    /// Which decision rule gives a verdict.
    RuleNumber, "rule"
}

impl Format {
    /// The rule that a new examination in this format gets.
    pub fn latest_rule(self) -> RuleNumber {
        match self {
            Self::One => RuleNumber::One,
            Self::Two => RuleNumber::LATEST,
        }
    }

    /// Whether `record` holds nothing that came after this format. `V1` is its type in format 1.
    pub(super) fn can_express<V1: DeserializeOwned>(self, record: &impl Serialize) -> bool {
        self > Self::One || with_same_bytes::<V1>(record).is_ok()
    }
}

/// `record` as another type that is written the same way. It fails if `T` lacks one of its fields.
pub fn with_same_bytes<T: DeserializeOwned>(
    record: &impl Serialize,
) -> Result<T, canonical::Error> {
    canonical::from_file_bytes(&canonical::to_bytes(record)?)
}

/// Refuses terms that do not fit the format that they name. Rule 1 goes with format 1 alone, so
/// that nobody gets the older rule for terms that it was not made for.
pub(super) fn require_consistent<V1: DeserializeOwned>(
    terms: &impl Serialize,
    format: Format,
    rule: RuleNumber,
) -> Result<(), InvalidTerms> {
    let fits = format.is_first() == rule.is_first() && format.can_express::<V1>(terms);
    if fits { Ok(()) } else { Err(InvalidTerms::Format) }
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;
    use crate::v1;

    #[test]
    fn format_1_cannot_express_a_later_field() {
        let mut rule = json!(v1::Rule::default());
        assert!(Format::One.can_express::<v1::Rule>(&rule));
        rule["guards"] = json!([]);
        assert!(!Format::One.can_express::<v1::Rule>(&rule));
        assert!(Format::Two.can_express::<v1::Rule>(&rule));
    }
}
