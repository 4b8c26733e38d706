//! serde_json does the lexing; this visitor refuses what has no canonical form, at its place.

use std::fmt;

use serde::de::{DeserializeSeed, Deserializer, Error as _, MapAccess, SeqAccess, Visitor};
use serde_json::map::Entry;
use serde_json::{Map, Value};

use super::{Error, INTEGERS_ONLY, ValueCounter, check_key, deeper};
use crate::limits;

pub(super) fn parse(bytes: &[u8]) -> Result<Value, Error> {
    if bytes.len() > limits::JSON_BYTES {
        return Err(Error::TooLarge);
    }
    let mut source = serde_json::Deserializer::from_slice(bytes);
    Strict { counter: &mut ValueCounter::default(), depth: 0 }
        .deserialize(&mut source)
        .and_then(|value| source.end().map(|()| value))
        .map_err(|error| Error::Syntax(error.to_string()))
}

struct Strict<'a> {
    counter: &'a mut ValueCounter,
    depth: usize,
}

impl<'de> DeserializeSeed<'de> for Strict<'_> {
    type Value = Value;

    fn deserialize<D: Deserializer<'de>>(self, source: D) -> Result<Value, D::Error> {
        self.counter.count().map_err(D::Error::custom)?;
        source.deserialize_any(self)
    }
}

fn integer<E: serde::de::Error>(value: impl Into<Value>, magnitude: u64) -> Result<Value, E> {
    if magnitude > limits::JSON_INTEGER {
        return Err(E::custom(INTEGERS_ONLY));
    }
    Ok(value.into())
}

impl<'de> Visitor<'de> for Strict<'_> {
    type Value = Value;

    fn expecting(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str("a JSON value")
    }

    fn visit_unit<E>(self) -> Result<Value, E> {
        Ok(Value::Null)
    }

    fn visit_bool<E>(self, value: bool) -> Result<Value, E> {
        Ok(value.into())
    }

    fn visit_u64<E: serde::de::Error>(self, value: u64) -> Result<Value, E> {
        integer(value, value)
    }

    fn visit_i64<E: serde::de::Error>(self, value: i64) -> Result<Value, E> {
        integer(value, value.unsigned_abs())
    }

    // `-0` arrives here too.
    fn visit_f64<E: serde::de::Error>(self, _: f64) -> Result<Value, E> {
        Err(E::custom(INTEGERS_ONLY))
    }

    fn visit_str<E>(self, value: &str) -> Result<Value, E> {
        Ok(value.into())
    }

    fn visit_seq<A: SeqAccess<'de>>(self, mut source: A) -> Result<Value, A::Error> {
        let depth = deeper(self.depth).map_err(A::Error::custom)?;
        let mut items = Vec::new();
        while let Some(item) = source.next_element_seed(Strict { counter: self.counter, depth })? {
            items.push(item);
        }
        Ok(Value::Array(items))
    }

    fn visit_map<A: MapAccess<'de>>(self, mut source: A) -> Result<Value, A::Error> {
        let depth = deeper(self.depth).map_err(A::Error::custom)?;
        let mut members = Map::new();
        while let Some(key) = source.next_key::<String>()? {
            check_key(key.as_bytes()).map_err(A::Error::custom)?;
            match members.entry(key) {
                Entry::Vacant(member) => {
                    member.insert(source.next_value_seed(Strict { counter: self.counter, depth })?);
                }
                Entry::Occupied(member) => {
                    return Err(A::Error::custom(format_args!("duplicate key `{}`", member.key())));
                }
            }
        }
        Ok(Value::Object(members))
    }
}
