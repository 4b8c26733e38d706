//! What the kinds of task share in their input: ids, bounds, and how a mistake is named.

use std::collections::HashSet;
use std::fmt;
use std::ops::RangeInclusive;
use std::str::FromStr;

use serde::{Deserialize, Serialize};

/// The `unit` of a task that names none.
pub const DEFAULT_UNIT: &str = "units";

/// A mistake in an input, and where it is.
#[derive(Debug, Clone, PartialEq, Eq, thiserror::Error)]
#[error("{}{problem}", if place.is_empty() { String::new() } else { format!("`{place}`: ") })]
pub struct Mistake {
    /// The path to the value, such as `work.items[3].cost`. Empty for the whole.
    pub place: String,
    /// What is wrong with it.
    pub problem: String,
}

impl Mistake {
    /// A `problem` at `place`.
    pub fn new(place: impl fmt::Display, problem: impl fmt::Display) -> Self {
        Self { place: place.to_string(), problem: problem.to_string() }
    }

    /// The same mistake, seen from the object whose `key` holds its place.
    #[must_use]
    pub fn under(self, key: impl fmt::Display) -> Self {
        let dot = if self.place.is_empty() || self.place.starts_with('[') { "" } else { "." };
        Self { place: format!("{key}{dot}{}", self.place), ..self }
    }
}

/// The name of an item, a job, a machine or a source.
#[derive(Debug, Clone, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
#[serde(try_from = "String")]
pub struct Id(String);

impl Id {
    /// Its text.
    pub fn as_str(&self) -> &str {
        &self.0
    }
}

impl TryFrom<String> for Id {
    type Error = Mistake;

    fn try_from(text: String) -> Result<Self, Mistake> {
        let is_allowed = |byte: u8| byte.is_ascii_alphanumeric() || b"_-".contains(&byte);
        if (1..=64).contains(&text.len()) && text.bytes().all(is_allowed) {
            return Ok(Self(text));
        }
        let shown: String = text.chars().take(70).collect();
        Err(Mistake::new("", format!("{shown:?} is no id, which is 1 to 64 of A-Z a-z 0-9 _ -")))
    }
}

impl FromStr for Id {
    type Err = Mistake;

    fn from_str(text: &str) -> Result<Self, Mistake> {
        text.to_owned().try_into()
    }
}

impl fmt::Display for Id {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.0.fmt(formatter)
    }
}

/// Refuses a `value` outside `range`.
pub(crate) fn within<T: PartialOrd + fmt::Display>(
    place: impl fmt::Display,
    value: T,
    range: RangeInclusive<T>,
) -> Result<(), Mistake> {
    if range.contains(&value) {
        return Ok(());
    }
    Err(Mistake::new(place, format!("{value} is not from {} to {}", range.start(), range.end())))
}

/// Refuses a `count` of `things` outside `range`.
pub(crate) fn counted(
    place: impl fmt::Display,
    (count, things): (usize, &str),
    range: RangeInclusive<usize>,
) -> Result<(), Mistake> {
    if range.contains(&count) {
        return Ok(());
    }
    let (least, most) = range.into_inner();
    Err(Mistake::new(place, format!("there must be {least} to {most} {things}, not {count}")))
}

/// Refuses an id that occurs twice in `list`.
pub(crate) fn unique<'a>(list: &str, ids: impl Iterator<Item = &'a Id>) -> Result<(), Mistake> {
    let mut seen = HashSet::new();
    match ids.enumerate().find(|(_, id)| !seen.insert(*id)) {
        Some((at, id)) => Err(Mistake::new(format!("{list}[{at}].id"), format!("`{id}` is taken"))),
        None => Ok(()),
    }
}

/// Refuses a `unit` that is empty or long.
pub(crate) fn unit(unit: &str) -> Result<(), Mistake> {
    counted("unit", (unit.chars().count(), "characters"), 1..=100)
}

pub(crate) fn default_unit() -> String {
    DEFAULT_UNIT.into()
}
