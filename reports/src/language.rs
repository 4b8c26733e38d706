//! English and French.

use serde::{Deserialize, Serialize};
use successor_authority::request;
use successor_protocol::System;
use successor_protocol::receipt::Custody;
use successor_protocol::separation::Distance;

use super::{catalogue, say};

/// The language of a report.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "flags", derive(clap::ValueEnum))]
#[serde(rename_all = "lowercase")]
pub enum Language {
    #[default]
    En,
    Fr,
}

impl Language {
    /// The value of HTML's `lang`.
    pub(crate) fn tag(self) -> String {
        say!(self, "language-tag")
    }

    /// Rewrites a figure with its unit. French has a decimal comma, counts bytes in octets, and
    /// puts a space before the percent sign.
    pub fn figure(self, english: String) -> String {
        match self {
            Self::En => english,
            Self::Fr => english.replace('.', ",").replace('B', "o").replace('%', " %"),
        }
    }

    /// Both `bounds` of an interval, or that there is none.
    pub(crate) fn interval(self, bounds: Option<[String; 2]>) -> String {
        let joined = |both: [String; 2]| self.figure(both.join(&say!(self, "interval-separator")));
        bounds.map_or_else(|| say!(self, "no-interval"), joined)
    }

    /// A number with its noun, from the catalogue's message `id`.
    pub(crate) fn count(self, number: impl TryInto<u64>, id: &str) -> String {
        let number = number.try_into().unwrap_or(u64::MAX);
        // Fluent's numbers are floats, which would round a large count, so the digits go as text.
        let count = u32::try_from(number).unwrap_or(u32::MAX);
        let arguments = vec![("count", count.into()), ("number", number.to_string().into())];
        catalogue::format(self, id, arguments)
    }

    /// Translates those sentences of an engine's English text that the catalogue knows. The text is
    /// part of a signed result, or is matched by scripts, so it is written only in English.
    pub fn translate(self, english: &str) -> String {
        if self == Self::En {
            return english.to_owned();
        }
        let sentence = |text: &str| {
            catalogue::known(self, text.trim_end()).unwrap_or(text.trim_end().to_owned())
        };
        english.split_inclusive(". ").map(sentence).collect::<Vec<_>>().join(" ")
    }

    /// A system's name as a label.
    pub fn title(self, system: System) -> String {
        say!(self, "system-label", system)
    }

    /// A comparator's name within a sentence.
    pub(crate) fn name(self, system: System) -> String {
        say!(self, "comparator-name", system)
    }

    /// The terms that a report uses, each explained in a sentence or two.
    pub(crate) fn glossary(self) -> Vec<String> {
        vec![
            say!(self, "word-systems"),
            say!(self, "word-workload"),
            say!(self, "word-interval"),
            say!(self, "word-margin"),
            say!(self, "word-gate"),
            say!(self, "word-attempt"),
            say!(self, "word-parties"),
        ]
    }

    pub(crate) fn custody(self, custody: Custody) -> String {
        match custody {
            Custody::Separate => say!(self, "custody-separate"),
            _ => say!(self, "custody-same-operator"),
        }
    }

    pub(crate) fn distance(self, distance: Distance) -> String {
        match distance {
            Distance::OtherHost => say!(self, "distance-other-host"),
            Distance::OtherAccount => say!(self, "distance-other-account"),
            Distance::SameAccount => say!(self, "distance-same-account"),
        }
    }
}

impl From<request::Language> for Language {
    fn from(asked: request::Language) -> Self {
        match asked {
            request::Language::En => Self::En,
            request::Language::Fr => Self::Fr,
        }
    }
}

impl From<Language> for request::Language {
    fn from(language: Language) -> Self {
        match language {
            Language::En => Self::En,
            Language::Fr => Self::Fr,
        }
    }
}

pub fn capitalised(sentence: &str) -> String {
    let mut rest = sentence.chars();
    rest.next().into_iter().flat_map(char::to_uppercase).chain(rest).collect()
}

/// The variant of a message that suits this `number`, where the number itself stands elsewhere.
pub(crate) fn form_for(number: impl TryInto<u64>) -> &'static str {
    if number.try_into().is_ok_and(|number| number == 1) { "one" } else { "other" }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn zero_is_singular_in_french_only_and_a_large_count_keeps_its_digits() {
        let runs = |language: Language| {
            [0, 1, 2, u64::MAX].map(|number| language.count(number, "count-runs"))
        };
        assert_eq!(runs(Language::En), ["0 runs", "1 run", "2 runs", "18446744073709551615 runs"]);
        assert_eq!(
            runs(Language::Fr),
            ["0 exécution", "1 exécution", "2 exécutions", "18446744073709551615 exécutions"]
        );
    }
}
