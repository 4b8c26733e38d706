//! The mission's input. Reading checks its shape; the bounds are each engine's to check.

use std::borrow::Cow;
use std::fmt;

use serde::de::value::MapAccessDeserializer;
use serde::de::{Error, MapAccess, SeqAccess, Visitor};
use serde::{Deserialize, Deserializer};
use successor_protocol::builtin::MAX_EVENTS;

pub(super) const LONGEST_NAME: usize = 64;
pub(super) const LONGEST_DURATION_US: u64 = 1_000_000_000;

/// One request to a service.
#[derive(Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Event<'a> {
    #[serde(borrow)]
    day: Cow<'a, str>,
    #[serde(borrow)]
    service: Cow<'a, str>,
    pub(super) duration_us: u64,
    pub(super) ok: bool,
}

/// The input is malformed. One bad event rejects all.
#[derive(Debug, Clone, Copy, PartialEq, Eq, thiserror::Error)]
#[error("the input is not a list of valid events")]
pub struct Rejected;

impl Event<'_> {
    /// The event's day and service.
    #[inline]
    pub fn group(&self) -> (&str, &str) {
        (&self.day, &self.service)
    }

    #[inline]
    pub(super) fn check(&self) -> Result<&Self, Rejected> {
        // A name of few bytes cannot have many characters, and most names are short.
        let fits = |name: &str| {
            !name.is_empty() && (name.len() <= LONGEST_NAME || name.chars().count() <= LONGEST_NAME)
        };
        let is_valid =
            fits(&self.day) && fits(&self.service) && self.duration_us <= LONGEST_DURATION_US;
        if is_valid { Ok(self) } else { Err(Rejected) }
    }
}

/// Reads a JSON array of events.
pub fn read(input: &[u8]) -> Result<Vec<Event<'_>>, Rejected> {
    let text = str::from_utf8(input).map_err(|_| Rejected)?;
    let mut source = serde_json::Deserializer::from_str(text);
    let events = source.deserialize_seq(EventsVisitor).map_err(|_| Rejected)?;
    source.end().map(|()| events).map_err(|_| Rejected)
}

/// Stops at the first event too many.
struct EventsVisitor;

impl<'de> Visitor<'de> for EventsVisitor {
    type Value = Vec<Event<'de>>;

    fn expecting(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str("a list of events")
    }

    fn visit_seq<A: SeqAccess<'de>>(self, mut items: A) -> Result<Self::Value, A::Error> {
        let mut events = Vec::new();
        while let Some(event) = items.next_element_seed(EventVisitor)? {
            if events.len() == *MAX_EVENTS.end() as usize {
                return Err(A::Error::custom("too many events"));
            }
            events.push(event);
        }
        Ok(events)
    }
}

/// serde would also take an array of four values for an event.
struct EventVisitor;

impl<'de> serde::de::DeserializeSeed<'de> for EventVisitor {
    type Value = Event<'de>;

    fn deserialize<D: Deserializer<'de>>(self, source: D) -> Result<Event<'de>, D::Error> {
        source.deserialize_map(self)
    }
}

impl<'de> Visitor<'de> for EventVisitor {
    type Value = Event<'de>;

    fn expecting(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str("an event")
    }

    fn visit_map<A: MapAccess<'de>>(self, members: A) -> Result<Event<'de>, A::Error> {
        Event::deserialize(MapAccessDeserializer::new(members))
    }
}
