//! English and French.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use successor_protocol::System;
use successor_protocol::receipt::Custody;
use successor_protocol::separation::Distance;

use super::figures::count;
use super::report::title;

/// The language of a report.
#[derive(
    Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema, clap::ValueEnum,
)]
#[serde(rename_all = "lowercase")]
pub(crate) enum Language {
    #[default]
    En,
    Fr,
}

/// The English or the French text, formatted.
macro_rules! say {
    ($language:expr, $english:literal, $french:literal) => {
        match $language {
            $crate::reports::Language::En => format!($english),
            $crate::reports::Language::Fr => format!($french),
        }
    };
}
pub(crate) use say;

impl Language {
    pub(super) fn pick<T>(self, english: T, french: T) -> T {
        if self == Self::Fr { french } else { english }
    }

    /// A figure with its unit, as this language writes it.
    pub(super) fn figure(self, english: String) -> String {
        match self {
            Self::En => english,
            Self::Fr => english.replace('.', ",").replace('B', "o").replace('%', " %"),
        }
    }

    /// A number of things. Each word of the French noun takes an `s`.
    pub(super) fn count(self, number: impl TryInto<u64>, english: &str, french: &str) -> String {
        match (self, number.try_into().unwrap_or(u64::MAX)) {
            (Self::En, number) => count(number, english),
            (Self::Fr, number @ ..=1) => format!("{number} {french}"),
            (Self::Fr, number) => format!("{number} {}s", french.replace(' ', "s ")),
        }
    }

    pub(super) fn title(self, system: System) -> &'static str {
        if system == System::Candidate { self.pick("Candidate", "Candidat") } else { title(system) }
    }

    pub(super) fn custody(self, custody: Custody) -> String {
        match (self, custody) {
            (Self::En, _) => custody.to_string(),
            (_, Custody::Separate) => "sous une garde séparée".to_owned(),
            _ => "sous la garde du même opérateur".to_owned(),
        }
    }

    pub(super) fn distance(self, distance: Distance) -> String {
        match (self, distance) {
            (Self::En, _) => distance.to_string(),
            (_, Distance::OtherHost) => "une autre machine".to_owned(),
            (_, Distance::OtherAccount) => "un autre compte".to_owned(),
            _ => "le même compte".to_owned(),
        }
    }
}
