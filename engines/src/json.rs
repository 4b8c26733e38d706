//! The JSON of tasks and of the transfer lab: compact, with sorted keys, and hashed with no domain.
//!
//! Unlike the canonical JSON of an examination it has fractions and whole numbers of any size. So
//! everything here works on the text, and a number keeps its spelling.

use std::borrow::Cow;
use std::collections::BTreeMap;
use std::fmt;

use serde::de::{Error as _, MapAccess, Visitor};
use serde::{Deserialize, Deserializer, Serialize};
use serde_json::value::RawValue;
use successor_protocol::Digest;
use successor_protocol::count;

use crate::input::Mistake;

const DEEPEST: usize = 48;

/// Reads `text`, less any byte order mark, and names the place of a mistake.
pub fn parse<'a, T: Deserialize<'a>>(text: &'a str) -> Result<T, Mistake> {
    let mut source = serde_json::Deserializer::from_str(text.trim_start_matches('\u{feff}'));
    let value = serde_path_to_error::deserialize(&mut source).map_err(|error| {
        let place = error.path().to_string();
        match error.into_inner() {
            error if error.is_data() => Mistake::new(place.trim_matches('.'), without_line(&error)),
            error => Mistake::new("", format!("it is not JSON: {error}")),
        }
    })?;
    source.end().map_err(|error| Mistake::new("", format!("it is not JSON: {error}")))?;
    Ok(value)
}

/// A part of a file is parsed on its own, so its line numbers would mislead.
fn without_line(error: &serde_json::Error) -> String {
    let words = error.to_string();
    let words = words.rsplit_once(" at line ").map_or(&*words, |(words, _)| words);
    let plain = [
        ("expected u64", "expected a whole number of 0 or more"),
        ("expected u32", "expected a whole number of 0 or more"),
        ("expected usize", "expected a whole number of 0 or more"),
        ("expected i64", "expected a whole number"),
        ("expected f64", "expected a number"),
        ("expected a sequence", "expected a list"),
    ];
    let start = words.chars().take(400).collect::<String>();
    plain.iter().fold(start, |words, (rust, plain)| words.replace(rust, plain))
}

/// The members of an object, by key. A key that occurs twice is refused.
struct Members<'a>(BTreeMap<String, &'a RawValue>);

impl<'de> Deserialize<'de> for Members<'de> {
    fn deserialize<D: Deserializer<'de>>(source: D) -> Result<Self, D::Error> {
        source.deserialize_map(Members(BTreeMap::new()))
    }
}

impl<'de> Visitor<'de> for Members<'de> {
    type Value = Self;

    fn expecting(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str("an object")
    }

    fn visit_map<A: MapAccess<'de>>(mut self, mut source: A) -> Result<Self, A::Error> {
        while let Some((key, value)) = source.next_entry::<String, _>()? {
            if self.0.contains_key(&key) {
                return Err(A::Error::custom(format!("the key `{key}` occurs twice")));
            }
            self.0.insert(key, value);
        }
        Ok(self)
    }
}

/// One level of a JSON value.
enum Level<'a> {
    Object(BTreeMap<String, &'a RawValue>),
    List(Vec<&'a RawValue>),
    /// A string with its quotes and its usual escapes, a number, `true`, `false` or `null`.
    Single(Cow<'a, str>),
}

impl<'a> Level<'a> {
    fn of(value: &'a RawValue, depth: usize) -> Result<Self, Mistake> {
        let text = value.get();
        Ok(match text.as_bytes().first() {
            _ if depth > DEEPEST => {
                return Err(Mistake::new("", format!("it is nested more than {DEEPEST} deep")));
            }
            Some(b'{') => Self::Object(parse::<Members>(text)?.0),
            Some(b'[') => Self::List(parse(text)?),
            Some(b'"') if text.contains('\\') => {
                Self::Single(quoted(&parse::<String>(text)?).into())
            }
            _ => Self::Single(text.into()),
        })
    }
}

/// `text` as a JSON string.
pub(crate) fn quoted(text: &str) -> String {
    serde_json::Value::from(text).to_string()
}

fn write_sorted(value: &RawValue, depth: usize, sorted: &mut String) -> Result<(), Mistake> {
    let comma = |at| if at > 0 { "," } else { "" };
    match Level::of(value, depth)? {
        Level::Single(text) => sorted.push_str(&text),
        Level::List(items) => {
            sorted.push('[');
            for (at, item) in items.into_iter().enumerate() {
                sorted.push_str(comma(at));
                write_sorted(item, depth + 1, sorted)?;
            }
            sorted.push(']');
        }
        Level::Object(members) => {
            sorted.push('{');
            for (at, (key, member)) in members.into_iter().enumerate() {
                sorted.extend([comma(at), &quoted(&key), ":"]);
                write_sorted(member, depth + 1, sorted)?;
            }
            sorted.push('}');
        }
    }
    Ok(())
}

/// `value` with no white space, and with its keys sorted.
pub fn sorted<T: Serialize + ?Sized>(value: &T) -> Result<Box<RawValue>, Mistake> {
    let unwritable = |error| Mistake::new("", error);
    let plain = serde_json::value::to_raw_value(value).map_err(unwritable)?;
    let mut text = String::with_capacity(plain.get().len());
    write_sorted(&plain, 0, &mut text)?;
    RawValue::from_string(text).map_err(unwritable)
}

/// The text of `object` without one of its members.
pub(crate) fn without_key(object: &RawValue, key: &str) -> Result<String, Mistake> {
    let Members(mut members) = parse(object.get())?;
    members.remove(key);
    serde_json::to_string(&members).map_err(|error| Mistake::new("", error))
}

/// The SHA-256 of the [`sorted`] text of `value`.
pub fn digest<T: Serialize + ?Sized>(value: &T) -> Result<Digest, Mistake> {
    Ok(Digest::of_bytes(sorted(value)?.get().as_bytes()))
}

/// Refuses `found` unless it has the value of `expected`, and names the first place that differs.
/// `1.0` equals `1`, and two whole numbers are compared digit by digit.
pub fn require_equal(found: &RawValue, expected: &RawValue) -> Result<(), Mistake> {
    compare(found, expected, 0)
}

fn compare(found: &RawValue, expected: &RawValue, depth: usize) -> Result<(), Mistake> {
    if found.get() == expected.get() {
        return Ok(());
    }
    match (Level::of(found, depth)?, Level::of(expected, depth)?) {
        (Level::Object(found), Level::Object(expected)) => {
            if let Some(key) = found.keys().find(|key| !expected.contains_key(*key)) {
                return Err(Mistake::new(key, "it should not be there"));
            }
            expected.iter().try_for_each(|(key, expected)| {
                let found = found.get(key).ok_or_else(|| Mistake::new(key, "it is missing"))?;
                compare(found, expected, depth + 1).map_err(|mistake| mistake.under(key))
            })
        }
        (Level::List(found), Level::List(expected)) if found.len() != expected.len() => {
            Err(Mistake::new(
                "",
                format!("it has {}, not {}", count(found.len(), "entry"), expected.len()),
            ))
        }
        (Level::List(found), Level::List(expected)) => {
            found.iter().zip(expected).enumerate().try_for_each(|(at, (found, expected))| {
                compare(found, expected, depth + 1).map_err(|wrong| wrong.under(format!("[{at}]")))
            })
        }
        (Level::Single(found), Level::Single(expected)) if is_same(&found, &expected) => Ok(()),
        _ => Err(Mistake::new("", format!("it is {}, not {}", start(found), start(expected)))),
    }
}

fn is_same(one: &str, other: &str) -> bool {
    let is_fraction = |text: &str| text.contains(['.', 'e', 'E']);
    // A large whole number must not pass for the fraction that it would be rounded to.
    let exact = |text: &str| {
        let number = text.parse::<f64>().ok().filter(|number| number.is_finite())?;
        (is_fraction(text) || format!("{number:.0}") == text).then_some(number)
    };
    one == other || exact(one).is_some_and(|number| exact(other) == Some(number))
}

/// Enough of `value` to recognise it in a message.
pub(crate) fn start(value: &RawValue) -> String {
    let text = value.get();
    text.char_indices().nth(80).map_or(text.into(), |(end, _)| format!("{}…", &text[..end]))
}
