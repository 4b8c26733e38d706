//! The same sequence of JSON values, whatever the spacing, the escapes and the order of keys.

use std::io::{self, Read};

use struson::reader::{JsonReader, JsonStreamReader, ReaderSettings, ValueType};
use successor_protocol::{Digest, Hasher};

const MOST_DEPTH: u32 = 512;
/// The most members of all the objects that are open at once. Each member takes 64 bytes of memory
/// until its object ends.
const MOST_MEMBERS: usize = 4_000_000;

type Unreadable = Box<dyn std::error::Error>;

pub(super) fn same(expected: impl Read, actual: impl Read) -> io::Result<bool> {
    let expected = fingerprint(expected)?;
    Ok(expected.is_some() && expected == fingerprint(actual)?)
}

/// A digest of the values in `text`, or none if it is not JSON.
fn fingerprint(text: impl Read) -> io::Result<Option<Digest>> {
    let settings = ReaderSettings {
        allow_multiple_top_level: true,
        max_nesting_depth: Some(MOST_DEPTH),
        restrict_number_values: false,
        track_path: false,
        ..ReaderSettings::default()
    };
    // The parser reports bad UTF-8 as an I/O error too, so a real I/O error is kept aside.
    let mut source = ErrorKeeper { text, failure: None };
    // The parser insists on a first value, but a filter may rightly print none.
    let padded = b"0 ".chain(&mut source);
    let digest = document(&mut JsonStreamReader::new_custom(padded, settings)).ok();
    source.failure.map_or(Ok(digest), Err)
}

fn document(reader: &mut impl JsonReader) -> Result<Digest, Unreadable> {
    let mut hasher = Hasher::default();
    value(reader, &mut hasher, MOST_MEMBERS)?;
    while reader.has_next()? {
        value(reader, &mut hasher, MOST_MEMBERS)?;
    }
    Ok(hasher.finish())
}

/// Hashes one value. Text is UTF-8, so the byte 0xff can only mark the end of a string.
fn value(reader: &mut impl JsonReader, hasher: &mut Hasher, room: usize) -> Result<(), Unreadable> {
    match reader.peek()? {
        ValueType::Null => reader.next_null().map(|()| hasher.update(b"n"))?,
        ValueType::Boolean => hasher.update(if reader.next_bool()? { b"t" } else { b"f" }),
        ValueType::Number => hasher.update(exact_number(reader.next_number_as_str()?)?.as_bytes()),
        ValueType::String => {
            hasher.update(b"\"");
            io::copy(&mut reader.next_string_reader()?, hasher)?;
        }
        ValueType::Array => {
            hasher.update(b"[");
            reader.begin_array()?;
            while reader.has_next()? {
                value(reader, hasher, room)?;
            }
            reader.end_array()?;
        }
        ValueType::Object => {
            let mut members = Vec::new();
            reader.begin_object()?;
            while reader.has_next()? {
                let (mut name, mut member) = (Hasher::default(), Hasher::default());
                name.update(reader.next_name()?.as_bytes());
                let name = name.finish();
                member.update(name.as_bytes());
                value(
                    reader,
                    &mut member,
                    room.checked_sub(members.len() + 1).ok_or("too many members")?,
                )?;
                members.push((name, member.finish()));
            }
            reader.end_object()?;
            // A repeated key has its last value, as it does for Python, JavaScript, Go and jq.
            members.reverse();
            members.sort_by_key(|(name, _)| *name);
            members.dedup_by_key(|(name, _)| *name);
            hasher.update(format!("{{{} ", members.len()).as_bytes());
            members.iter().for_each(|(_, member)| hasher.update(member.as_bytes()));
        }
    }
    hasher.update(b"\xff");
    Ok(())
}

/// One spelling for each decimal value, so that `1.50` equals `15e-1` and no digit is lost.
fn exact_number(text: &str) -> Result<String, Unreadable> {
    let (mantissa, exponent) = text.split_once(['e', 'E']).unwrap_or((text, "0"));
    let (whole, fraction) = mantissa.split_once('.').unwrap_or((mantissa, ""));
    let digits = [whole.trim_start_matches('-'), fraction].concat();
    let significant = digits.trim_start_matches('0');
    if significant.is_empty() {
        return Ok("#0".to_owned());
    }
    let shift = i128::try_from(significant.len())? - i128::try_from(fraction.len())?;
    let magnitude = i128::from(exponent.parse::<i64>()?) + shift;
    let sign = if whole.starts_with('-') { "-" } else { "" };
    Ok(format!("#{sign}.{}e{magnitude}", significant.trim_end_matches('0')))
}

struct ErrorKeeper<R> {
    text: R,
    failure: Option<io::Error>,
}

impl<R: Read> Read for ErrorKeeper<R> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        self.text.read(buffer).map_err(|error| self.failure.insert(error).kind().into())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_the_members_of_open_objects_count_against_the_limit() {
        let fits = |text: &str| {
            value(&mut JsonStreamReader::new(text.as_bytes()), &mut Hasher::default(), 2).is_ok()
        };
        assert!(fits(r#"[{"a":1,"b":2},{"a":{"b":1}}]"#));
        assert!(!fits(r#"{"a":1,"b":2,"c":3}"#) && !fits(r#"{"a":1,"b":{"c":3}}"#));
    }
}
