//! Research: find what the given sources say about a goal, in their own words.

pub(crate) mod checker;
pub mod engine;
mod passages;
mod words;

use serde::{Deserialize, Serialize};
use successor_protocol::Digest;

use crate::input::{self, Id, Mistake, counted};

/// The most sources in a task.
pub const MOST_SOURCES: usize = 1000;
/// The most text in all of them together.
pub const MOST_TEXT_BYTES: usize = 20 << 20;
/// The most findings in a result.
pub const MOST_FINDINGS: usize = 8;

/// A text that may be quoted.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
#[expect(missing_docs, reason = "the names say it all")]
pub struct Source {
    pub id: Id,
    pub title: String,
    pub text: String,
    /// Where it is from. It is never fetched.
    #[serde(default, deserialize_with = "text_or_null")]
    pub url: String,
}

fn text_or_null<'de, D: serde::Deserializer<'de>>(source: D) -> Result<String, D::Error> {
    Option::deserialize(source).map(Option::unwrap_or_default)
}

/// The `work` of a research task.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Input {
    /// All that may be quoted.
    pub sources: Vec<Source>,
}

/// A statement, and the words that it rests on.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Finding {
    /// The statement. Without a model it is the quote, on one line.
    pub claim: String,
    /// The source that is quoted.
    pub source_id: Id,
    /// A passage of that source, exactly.
    pub quote: String,
}

/// A source, without its text.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[expect(missing_docs, reason = "the names say it all")]
pub struct Citation {
    pub id: Id,
    pub title: String,
    pub url: String,
    /// The digest of its text, as a JSON string.
    pub sha256: Digest,
}

/// The `result` of a research task.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Answer {
    /// The best first. Empty if nothing matches the goal.
    pub findings: Vec<Finding>,
    /// The words of the goal that no source has.
    #[serde(default)]
    pub unmatched_words: Vec<String>,
    /// Every source of the task.
    pub sources: Vec<Citation>,
    /// How the findings were made.
    pub method: String,
    /// What the result does not show.
    pub limits: String,
}

impl Input {
    pub(crate) fn validate(&self) -> Result<(), Mistake> {
        counted("sources", (self.sources.len(), "sources"), 1..=MOST_SOURCES)?;
        if self.sources.iter().map(|source| source.text.len()).sum::<usize>() > MOST_TEXT_BYTES {
            return Err(Mistake::new("sources", "their texts have more than 20 MiB together"));
        }
        for (at, Source { title, text, url, .. }) in self.sources.iter().enumerate() {
            let length = |text: &str| (text.chars().count(), "characters");
            counted(format_args!("sources[{at}].title"), length(title), 1..=1000)?;
            counted(format_args!("sources[{at}].url"), length(url), 0..=2048)?;
            if text.trim().is_empty() {
                return Err(Mistake::new(format_args!("sources[{at}].text"), "it is empty"));
            }
        }
        input::unique("sources", self.sources.iter().map(|source| &source.id))
    }
}
