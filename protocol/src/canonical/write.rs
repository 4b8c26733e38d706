use serde::Serialize;
use serde_json::Value;

use super::{Error, INTEGERS_ONLY, ValueCounter, check_key, deeper};
use crate::limits;

/// Encodes a JSON tree, without the copy that [`to_bytes`](super::to_bytes) would make of it.
pub fn encode(value: &Value) -> Result<Vec<u8>, Error> {
    let mut writer = Writer::default();
    writer.value(value, 0).map_err(Error::Syntax)?;
    if writer.bytes.len() > limits::JSON_BYTES {
        return Err(Error::TooLarge);
    }
    Ok(writer.bytes)
}

#[derive(Default)]
struct Writer {
    bytes: Vec<u8>,
    counter: ValueCounter,
}

impl Writer {
    fn value(&mut self, value: &Value, depth: usize) -> Result<(), String> {
        self.counter.count()?;
        match value {
            Value::Array(items) => {
                let depth = deeper(depth)?;
                self.list(*b"[]", items, |writer, item| writer.value(item, depth))
            }
            Value::Object(members) => {
                let depth = deeper(depth)?;
                // A feature that any other crate may switch on makes serde_json keep insertion order.
                let mut members: Vec<_> = members.iter().collect();
                members.sort_unstable_by_key(|&(key, _)| key);
                self.list(*b"{}", members, |writer, (key, member)| {
                    check_key(key)?;
                    writer.scalar(key)?;
                    writer.bytes.push(b':');
                    writer.value(member, depth)
                })
            }
            Value::Number(number) => match number.as_i64() {
                Some(integer) if integer.unsigned_abs() <= limits::JSON_INTEGER => {
                    self.scalar(&integer)
                }
                _ => Err(INTEGERS_ONLY.to_owned()),
            },
            scalar => self.scalar(scalar),
        }
    }

    fn list<T>(
        &mut self,
        [open, close]: [u8; 2],
        items: impl IntoIterator<Item = T>,
        mut write: impl FnMut(&mut Self, T) -> Result<(), String>,
    ) -> Result<(), String> {
        self.bytes.push(open);
        for (index, item) in items.into_iter().enumerate() {
            if index > 0 {
                self.bytes.push(b',');
            }
            write(self, item)?;
        }
        self.bytes.push(close);
        Ok(())
    }

    /// serde_json escapes exactly the characters that the canonical form does, in the same way.
    fn scalar(&mut self, scalar: &impl Serialize) -> Result<(), String> {
        serde_json::to_writer(&mut self.bytes, scalar).map_err(|error| error.to_string())
    }
}
