//! Takes the keys of a TOML table one by one, and knows on which line each stands.

use std::fmt::Display;
use std::ops::Range;

use toml::Spanned;
use toml::de::{DeTable, DeValue};

/// What is wrong in a mission's file, and where.
#[derive(Debug, Clone, PartialEq, Eq, thiserror::Error)]
#[error("{problem}")]
#[non_exhaustive]
pub struct Mistake {
    /// The line's number, from 1.
    pub line: usize,
    /// The line itself.
    pub excerpt: String,
    /// What is wrong, with the fix.
    pub problem: String,
}

impl Mistake {
    pub(super) fn at(text: &[u8], offset: usize, problem: impl Display) -> Self {
        let line = text.iter().take(offset).filter(|byte| **byte == b'\n').count();
        let excerpt = text.split(|byte| *byte == b'\n').nth(line).unwrap_or_default();
        let excerpt = String::from_utf8_lossy(excerpt).trim().chars().take(160).collect();
        Self { line: line + 1, excerpt, problem: problem.to_string() }
    }
}

/// Every table with its keys, so that a key in the wrong one can be sent to the right one.
pub(super) type Layout = &'static [(&'static str, &'static [&'static str])];

pub(super) struct Section<'a> {
    text: &'a str,
    layout: Layout,
    /// Empty for the top level.
    name: String,
    place: Range<usize>,
    entries: Vec<(String, &'a Spanned<DeValue<'a>>)>,
}

fn normal(word: &str) -> String {
    word.trim().to_lowercase().replace('-', "_")
}

/// The one of `known` that `word` is likely a slip for.
fn nearest<'k>(word: &str, known: impl IntoIterator<Item = &'k str>) -> Option<&'k str> {
    let scored = known.into_iter().map(|it| (strsim::jaro_winkler(word, it), it));
    scored
        .filter(|(likeness, _)| *likeness > 0.8)
        .max_by(|one, other| one.0.total_cmp(&other.0))
        .map(|it| it.1)
}

fn title(table: &str) -> String {
    if table.is_empty() { "the top of the file".to_owned() } else { format!("[{table}]") }
}

impl<'a> Section<'a> {
    /// Refuses a key that `layout` does not give this table.
    pub(super) fn open(
        text: &'a str,
        layout: Layout,
        name: String,
        place: Range<usize>,
        table: &'a DeTable<'a>,
    ) -> Result<Self, Mistake> {
        let mut section = Self { text, layout, name, place, entries: Vec::new() };
        let known =
            layout.iter().find(|(table, _)| *table == section.name).map_or(&[][..], |it| it.1);
        for (key, value) in table {
            let word = normal(key.get_ref());
            if !known.contains(&word.as_str()) {
                return Err(section.mistake(key.span(), section.about_unknown(&word, known)));
            }
            if section.value(&word).is_some() {
                return Err(
                    section.mistake(key.span(), format!("`{word}` is given twice; keep one"))
                );
            }
            section.entries.push((word, value));
        }
        Ok(section)
    }

    fn about_unknown(&self, word: &str, known: &[&str]) -> String {
        let elsewhere = self.layout.iter().find(|(_, keys)| keys.contains(&word));
        let fix = match (elsewhere, nearest(word, known.iter().copied())) {
            (Some((table, _)), _) => format!("it belongs in {}", title(table)),
            (_, Some(likely)) => format!("did you mean `{likely}`?"),
            _ => format!("the keys here are {}", known.join(", ")),
        };
        format!("{} has no key `{word}`; {fix}", title(&self.name))
    }

    fn mistake(&self, place: Range<usize>, problem: impl Display) -> Mistake {
        Mistake::at(self.text.as_bytes(), place.start, problem)
    }

    fn value(&self, key: &str) -> Option<&'a Spanned<DeValue<'a>>> {
        self.entries.iter().find(|(word, _)| word == key).map(|(_, value)| *value)
    }

    pub(super) fn has(&self, key: &str) -> bool {
        self.value(key).is_some()
    }

    /// A mistake on the line of `key`, or of this table if it lacks that.
    pub(super) fn blame(&self, key: &str, problem: impl Display) -> Mistake {
        self.mistake(self.value(key).map_or(self.place.clone(), Spanned::span), problem)
    }

    pub(super) fn lacks(&self, example: &str) -> Mistake {
        self.blame("", format!("{} needs a line such as `{example}`", title(&self.name)))
    }

    /// The table under `key`, which is empty if there is none.
    pub(super) fn table(&self, key: &str) -> Result<Self, Mistake> {
        let name =
            if self.name.is_empty() { key.to_owned() } else { format!("{}.{key}", self.name) };
        let Some(value) = self.value(key) else {
            return Ok(Self { name, place: self.place.clone(), entries: Vec::new(), ..*self });
        };
        let table = value.get_ref().as_table();
        let table = table.ok_or_else(|| {
            self.blame(key, format!("`{key}` is a table: write [{name}] on a line of its own"))
        })?;
        Self::open(self.text, self.layout, name, value.span(), table)
    }

    /// Numbers and booleans count as their text, so that quoting one or not makes no difference.
    fn read<T, E: Display>(
        &self,
        key: &str,
        value: &Spanned<DeValue<'_>>,
        parse: impl Fn(&str) -> Result<T, E>,
    ) -> Result<T, Mistake> {
        let refuse =
            |problem: &dyn Display| self.mistake(value.span(), format!("`{key}`: {problem}"));
        let text = match value.get_ref() {
            DeValue::String(text) => text.trim().to_owned(),
            DeValue::Array(_) | DeValue::Table(_) => {
                return Err(refuse(&"expected one value, in quotes"));
            }
            _ => self.text[value.span()].replace('_', ""),
        };
        parse(&text).map_err(|problem| refuse(&problem))
    }

    pub(super) fn get<T, E: Display>(
        &self,
        key: &str,
        parse: impl Fn(&str) -> Result<T, E>,
    ) -> Result<Option<T>, Mistake> {
        self.value(key).map(|value| self.read(key, value, parse)).transpose()
    }

    /// One value counts as a list of one.
    pub(super) fn list<T, E: Display>(
        &self,
        key: &str,
        parse: impl Fn(&str) -> Result<T, E>,
    ) -> Result<Vec<T>, Mistake> {
        let Some(value) = self.value(key) else { return Ok(Vec::new()) };
        let items =
            value.get_ref().as_array().map_or(std::slice::from_ref(value), |items| &items[..]);
        items.iter().map(|item| self.read(key, item, &parse)).collect()
    }

    /// One of a few words, in either case.
    pub(super) fn choice<T: Clone>(
        &self,
        key: &str,
        choices: &[(&str, T)],
    ) -> Result<Option<T>, Mistake> {
        self.get(key, |text| {
            let (word, words) = (normal(text), Vec::from_iter(choices.iter().map(|it| it.0)));
            let chosen = choices.iter().find(|(choice, _)| *choice == word).map(|it| it.1.clone());
            chosen.ok_or_else(|| match nearest(&word, words.iter().copied()) {
                Some(likely) => {
                    format!("`{text}` is none of {}; did you mean `{likely}`?", words.join(", "))
                }
                None => format!("`{text}` is none of {}", words.join(", ")),
            })
        })
    }
}
