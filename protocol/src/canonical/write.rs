//! serde_json does the writing, and escapes the same characters as the canonical form does. This
//! formatter sorts the members of each object, and refuses what has no canonical form.

use std::borrow::Cow;
use std::cell::RefCell;
use std::io::{self, Write};

use serde::Serialize;
use serde_json::ser::Formatter;
use serde_json::{Serializer, Value};

use super::{Error, INTEGERS_ONLY, ValueCounter, check_key, deeper};
use crate::limits;

/// Encodes `value`.
pub fn to_bytes<T: Serialize + ?Sized>(value: &T) -> Result<Vec<u8>, Error> {
    let output = RefCell::new(Output::new());
    let written = Writer(&output).serialize(value);
    output.into_inner().finish(written)
}

/// Encodes a JSON tree.
pub fn encode(value: &Value) -> Result<Vec<u8>, Error> {
    to_bytes(value)
}

struct Output {
    bytes: Vec<u8>,
    counter: ValueCounter,
    depth: usize,
    /// Where each member of the open objects starts in `bytes`, and where its key ends.
    members: Vec<(usize, usize)>,
    /// For each open object, the place of its first member in `members`.
    objects: Vec<usize>,
}

impl Output {
    fn new() -> Self {
        let (members, objects) = (Vec::with_capacity(32), Vec::with_capacity(8));
        // The outermost value is in no container that would count it.
        let counter = ValueCounter { values: 1 };
        Self { bytes: Vec::with_capacity(512), counter, depth: 0, members, objects }
    }

    fn finish(self, written: serde_json::Result<()>) -> Result<Vec<u8>, Error> {
        match written {
            Err(error) if error.is_io() => Err(Error::Syntax(error.to_string())),
            Err(error) => Err(Error::Shape(error.to_string())),
            Ok(()) if self.bytes.len() > limits::JSON_BYTES => Err(Error::TooLarge),
            Ok(()) => Ok(self.bytes),
        }
    }

    fn open(&mut self, bracket: u8) -> io::Result<()> {
        self.depth = deeper(self.depth).map_err(io::Error::other)?;
        self.bytes.push(bracket);
        Ok(())
    }

    fn close(&mut self, bracket: u8) {
        self.depth -= 1;
        self.bytes.push(bracket);
    }

    fn begin_value(&mut self, separator: &[u8]) -> io::Result<()> {
        self.bytes.extend_from_slice(separator);
        self.counter.count().map_err(io::Error::other)
    }

    fn begin_key(&mut self, is_first: bool) {
        self.bytes.extend((!is_first).then_some(b','));
        self.members.push((self.bytes.len(), 0));
    }

    fn end_key(&mut self) {
        self.members.last_mut().into_iter().for_each(|(_, key_end)| *key_end = self.bytes.len());
    }

    fn close_object(&mut self) -> io::Result<()> {
        let first = self.objects.pop().unwrap_or(0);
        let (mut previous, mut is_sorted) = (Cow::default(), true);
        for &(start, key_end) in &self.members[first..] {
            let key = unquoted(&self.bytes[start..key_end])?;
            is_sorted &= previous < key;
            previous = key;
        }
        if !is_sorted {
            self.sort_members(first)?;
        }
        self.members.truncate(first);
        self.close(b'}');
        Ok(())
    }

    /// Puts the members from the `first` on in the order of their keys.
    fn sort_members(&mut self, first: usize) -> io::Result<()> {
        let (offset, _) = self.members[first];
        let (unsorted, mut sorted) = (self.bytes.split_off(offset), Vec::new());
        let mut end = offset + unsorted.len();
        for &(start, key_end) in self.members[first..].iter().rev() {
            let member = &unsorted[start - offset..end - offset];
            sorted.push((unquoted(&member[..key_end - start])?, member));
            end = start - b",".len();
        }
        // Of two members with one key, the later counts, as it would in a tree.
        sorted.sort_by(|(one, _), (other, _)| one.cmp(other));
        sorted.dedup_by(|(one, _), (other, _)| one == other);
        for (index, (_, member)) in sorted.into_iter().enumerate() {
            self.bytes.extend((index > 0).then_some(b','));
            self.bytes.extend_from_slice(member);
        }
        Ok(())
    }

    /// A number right after a quote is a map's key, which is text and may be of any size.
    fn require_number(&self, is_allowed: bool) -> io::Result<()> {
        let is_key = self.bytes.last() == Some(&b'"');
        if is_allowed || is_key { Ok(()) } else { Err(io::Error::other(INTEGERS_ONLY)) }
    }
}

/// The key that `quoted` spells, if a canonical object may have it.
fn unquoted(quoted: &[u8]) -> io::Result<Cow<'_, [u8]>> {
    let key = match quoted {
        [_, plain @ .., _] if plain.iter().all(|byte| *byte != b'\\') => plain.into(),
        _ => Cow::from(serde_json::from_slice::<String>(quoted)?.into_bytes()),
    };
    check_key(&key).map_err(io::Error::other).map(|()| key)
}

/// serde_json takes the writer and the formatter apart, and both must reach the output.
#[derive(Clone, Copy)]
struct Writer<'a>(&'a RefCell<Output>);

impl Writer<'_> {
    fn serialize<T: Serialize + ?Sized>(self, value: &T) -> serde_json::Result<()> {
        value.serialize(&mut Serializer::with_formatter(self, self))
    }
}

impl Write for Writer<'_> {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        self.write_all(bytes).map(|()| bytes.len())
    }

    fn write_all(&mut self, bytes: &[u8]) -> io::Result<()> {
        self.0.borrow_mut().bytes.write_all(bytes)
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}

/// Defines the formatter's method for each type of number, with the test that it must pass.
macro_rules! numbers {
    ($($method:ident($value:ident: $type:ty) if $test:expr;)+) => {$(
        fn $method<W: ?Sized + Write>(&mut self, sink: &mut W, $value: $type) -> io::Result<()> {
            self.0.borrow().require_number($test)?;
            serde_json::ser::CompactFormatter.$method(sink, $value)
        }
    )+};
}

impl Formatter for Writer<'_> {
    numbers! {
        write_u64(value: u64) if value <= limits::JSON_INTEGER;
        write_i64(value: i64) if value.unsigned_abs() <= limits::JSON_INTEGER;
        write_u128(value: u128) if value <= limits::JSON_INTEGER.into();
        write_i128(value: i128) if value.unsigned_abs() <= limits::JSON_INTEGER.into();
        write_f32(value: f32) if false;
        write_f64(value: f64) if false;
    }

    fn begin_array<W: ?Sized>(&mut self, _: &mut W) -> io::Result<()> {
        self.0.borrow_mut().open(b'[')
    }

    fn begin_array_value<W: ?Sized>(&mut self, _: &mut W, is_first: bool) -> io::Result<()> {
        self.0.borrow_mut().begin_value(if is_first { b"" } else { b"," })
    }

    fn end_array<W: ?Sized>(&mut self, _: &mut W) -> io::Result<()> {
        self.0.borrow_mut().close(b']');
        Ok(())
    }

    fn begin_object<W: ?Sized>(&mut self, _: &mut W) -> io::Result<()> {
        let output = &mut *self.0.borrow_mut();
        output.objects.push(output.members.len());
        output.open(b'{')
    }

    fn begin_object_key<W: ?Sized>(&mut self, _: &mut W, is_first: bool) -> io::Result<()> {
        self.0.borrow_mut().begin_key(is_first);
        Ok(())
    }

    fn begin_object_value<W: ?Sized>(&mut self, _: &mut W) -> io::Result<()> {
        let mut output = self.0.borrow_mut();
        output.end_key();
        output.begin_value(b":")
    }

    fn end_object<W: ?Sized>(&mut self, _: &mut W) -> io::Result<()> {
        self.0.borrow_mut().close_object()
    }

    fn write_raw_fragment<W: ?Sized>(&mut self, _: &mut W, fragment: &str) -> io::Result<()> {
        Ok(self.serialize(&serde_json::from_str::<Value>(fragment)?)?)
    }
}
