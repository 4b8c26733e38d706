//! A serde deserializer for TOML that people type, whose errors name a line and a fix.
//!
//! It differs from `toml`'s own in these ways. Case, and `-` for `_`, make no difference in a key
//! or a choice. A number or a boolean counts as its text, so quotes are optional. One value counts
//! as a list of one. An absent table is empty, and an absent key has its table's span.

use std::cell::RefCell;
use std::cmp::Reverse;
use std::fmt::Display;
use std::ops::Range;

use serde::de::value::{MapDeserializer, SeqDeserializer};
use serde::de::{self, DeserializeOwned, Deserializer, IntoDeserializer, Visitor};
use serde_spanned::de::{SpannedDeserializer, is_spanned};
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

/// A message, and the byte offset in the file that it is about.
#[derive(Debug, thiserror::Error)]
#[error("{1}")]
pub(super) struct Problem(pub(super) usize, pub(super) String);

impl Problem {
    pub(super) fn locate(self, file: &[u8]) -> Mistake {
        let line = file.iter().take(self.0).filter(|byte| **byte == b'\n').count();
        let excerpt = file.split(|byte| *byte == b'\n').nth(line).unwrap_or_default();
        let excerpt = String::from_utf8_lossy(excerpt).trim().chars().take(160).collect();
        Mistake { line: line + 1, excerpt, problem: self.1 }
    }
}

impl de::Error for Problem {
    fn custom<T: Display>(message: T) -> Self {
        Self(0, message.to_string())
    }
}

/// Reads `text` as a `T`, and refuses any key that `T` has no field for.
pub(super) fn from_str<T: DeserializeOwned>(text: &str) -> Result<T, Problem> {
    let top = DeTable::parse(text).map_err(|error| explain_syntax(text, &error))?;
    let (top, known) = (DeValue::Table(top.into_inner()), RefCell::default());
    let node = Node { text, known: &known, path: Vec::new(), span: 0..0, value: Some(&top) };
    let read = T::deserialize(node)?;
    check_keys(&top, &[], &known.borrow()).map(|()| read)
}

fn explain_syntax(text: &str, error: &toml::de::Error) -> Problem {
    let offset = error.span().unwrap_or_default().start;
    let at = text.get(offset..).and_then(|rest| rest.chars().next());
    if let Some(space) = at.filter(|character| character.is_whitespace() && !character.is_ascii()) {
        let code = u32::from(space);
        return Problem(offset, format!("a space here is U+{code:04X}; type a plain one"));
    }
    let line = Problem(offset, String::new()).locate(text.as_bytes()).excerpt;
    match line.split_once('=').map(|(key, value)| (key.trim(), value.trim())) {
        Some((key, value))
            if !value.starts_with(['"', '\'', '[', '{'])
                && !error.message().contains("duplicate") =>
        {
            let value = value.trim_matches(['\u{201c}', '\u{201d}']);
            Problem(offset, format!("this value needs plain quotes: {key} = \"{value}\""))
        }
        _ => Problem(offset, error.message().to_owned()),
    }
}

/// A table's path, and one of its keys.
type KnownKey = (Vec<&'static str>, &'static str);

fn check_keys(value: &DeValue<'_>, path: &[&str], known: &[KnownKey]) -> Result<(), Problem> {
    let here: Vec<_> =
        known.iter().filter(|(table, _)| table == path).map(|(_, key)| *key).collect();
    let mut seen = Vec::new();
    for (key, value) in value.as_table().into_iter().flatten() {
        let (word, offset) = (normal(key.get_ref()), key.span().start);
        if !here.contains(&word.as_str()) {
            // A key that several tables have is a program's, and the deepest of them is Current's.
            let owners = known.iter().filter(|(_, key)| *key == word);
            let owner = owners.min_by_key(|(table, _)| Reverse(table.len()));
            let fix = match (owner, nearest(&word, &here)) {
                (Some((table, _)), _) => format!("it belongs in {}", title(table)),
                (_, Some(likely)) => format!("did you mean `{likely}`?"),
                _ => format!("the keys here are {}", here.join(", ")),
            };
            return Err(Problem(offset, format!("{} has no key `{word}`; {fix}", title(path))));
        }
        if seen.contains(&word) {
            return Err(Problem(offset, format!("`{word}` is given twice; keep one")));
        }
        check_keys(value.get_ref(), &[path, &[&word]].concat(), known)?;
        seen.push(word);
    }
    Ok(())
}

fn normal(word: &str) -> String {
    word.trim().to_lowercase().replace('-', "_")
}

/// The one of `known` that `word` is likely a slip for.
fn nearest(word: &str, known: &[&'static str]) -> Option<&'static str> {
    let scored = known.iter().map(|known| (strsim::jaro_winkler(word, known), *known));
    let (likeness, best) = scored.max_by(|one, other| one.0.total_cmp(&other.0))?;
    (likeness > 0.8).then_some(best)
}

fn title(table: &[&str]) -> String {
    if table.is_empty() { "the top of the file".into() } else { format!("[{}]", table.join(".")) }
}

/// Reads `text` as one of a few words.
pub(super) fn choose<T: Clone>(text: &str, choices: &[(&'static str, T)]) -> Result<T, String> {
    let (word, words): (_, Vec<_>) =
        (normal(text), choices.iter().map(|(word, _)| *word).collect());
    let hint = nearest(&word, &words).map(|likely| format!("; did you mean `{likely}`?"));
    let chosen = choices.iter().find(|(choice, _)| *choice == word).map(|(_, value)| value.clone());
    chosen.ok_or(format!("`{text}` is none of {}{}", words.join(", "), hint.unwrap_or_default()))
}

/// The value of one key, or its absence.
#[derive(Clone)]
struct Node<'a> {
    text: &'a str,
    /// Every key that serde has asked for so far.
    known: &'a RefCell<Vec<KnownKey>>,
    path: Vec<&'static str>,
    span: Range<usize>,
    value: Option<&'a DeValue<'a>>,
}

impl<'a> Node<'a> {
    fn key(&self) -> &'static str {
        self.path.last().unwrap_or(&"")
    }

    fn at(&self, value: &'a toml::Spanned<DeValue<'a>>) -> Self {
        Self { span: value.span(), value: Some(value.get_ref()), ..self.clone() }
    }

    /// A field whose name is dots takes its own fields from the same table.
    fn field(&self, key: &'static str) -> Self {
        if key.starts_with("..") {
            return self.clone();
        }
        self.known.borrow_mut().push((self.path.clone(), key));
        let mut entries = self.value.and_then(DeValue::as_table).into_iter().flatten();
        let found = entries.find(|(typed, _)| normal(typed.get_ref()) == key);
        let node = found.map_or(Self { value: None, ..self.clone() }, |(_, value)| self.at(value));
        Self { path: [&self.path[..], &[key]].concat(), ..node }
    }

    /// Gives the value's text to `parse`, and adds the key and the place to any error.
    fn scalar<T>(&self, parse: impl FnOnce(&str) -> Result<T, Problem>) -> Result<T, Problem> {
        let parsed = match self.value {
            Some(DeValue::String(text)) => parse(text.trim()),
            None | Some(DeValue::Array(_) | DeValue::Table(_)) => {
                Err(de::Error::custom("expected one value, in quotes"))
            }
            Some(_) => parse(&self.text[self.span.clone()].replace('_', "")),
        };
        parsed.map_err(|problem| Problem(self.span.start, format!("`{}`: {problem}", self.key())))
    }
}

impl IntoDeserializer<'_, Problem> for Node<'_> {
    type Deserializer = Self;

    fn into_deserializer(self) -> Self {
        self
    }
}

impl<'de> Deserializer<'de> for Node<'_> {
    type Error = Problem;

    fn deserialize_any<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, Problem> {
        self.scalar(|text| visitor.visit_str(text))
    }

    fn deserialize_string<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, Problem> {
        self.scalar(|text| match text {
            "" => Err(de::Error::custom("it is empty")),
            _ if text.contains('\0') => Err(de::Error::custom("it holds a NUL character")),
            _ => visitor.visit_str(text),
        })
    }

    fn deserialize_option<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, Problem> {
        if self.value.is_some() { visitor.visit_some(self) } else { visitor.visit_none() }
    }

    fn deserialize_seq<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, Problem> {
        let items = match self.value {
            Some(DeValue::Array(items)) => items.iter().map(|item| self.at(item)).collect(),
            Some(_) => vec![self],
            None => Vec::new(),
        };
        visitor.visit_seq(SeqDeserializer::new(items.into_iter()))
    }

    fn deserialize_struct<V: Visitor<'de>>(
        self,
        name: &'static str,
        fields: &'static [&'static str],
        visitor: V,
    ) -> Result<V::Value, Problem> {
        if is_spanned(name) {
            return visitor.visit_map(SpannedDeserializer::new(self.clone(), self.span));
        }
        if self.value.is_some_and(|value| !value.is_table()) {
            let (key, header) = (self.key(), title(&self.path));
            let message = format!("`{key}` is a table: write {header} on a line of its own");
            return Err(Problem(self.span.start, message));
        }
        visitor.visit_map(MapDeserializer::new(fields.iter().map(|key| (*key, self.field(key)))))
    }

    serde::forward_to_deserialize_any! {
        bool i8 i16 i32 i64 u8 u16 u32 u64 f32 f64 char str bytes byte_buf unit unit_struct
        newtype_struct tuple tuple_struct map enum identifier ignored_any
    }
}
