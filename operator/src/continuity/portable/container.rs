//! `portable.json` as one JSON document of any length, which is written and read piece by piece.

use std::cell::Cell;
use std::collections::BTreeMap;
use std::fs::File;
use std::io::{self, BufRead, BufReader, BufWriter, Cursor, Read, Seek, SeekFrom, Write};
use std::os::unix::fs::FileExt;
use std::path::Path;

use base64::Engine;
use base64::engine::general_purpose::STANDARD;
use schemars::JsonSchema;
use serde::de::{self, DeserializeOwned, DeserializeSeed, MapAccess, SeqAccess, Visitor};
use serde::{Deserialize, Deserializer, Serialize};
use serde_json::Value;
use serde_json::value::RawValue;
use successor_protocol::{Digest, Signature, canonical, limits};
use successor_store::Error as StoreError;

use super::package::{Head, Payload};
use crate::continuity::Error;
use crate::continuity::archive_writer::Sink;

const CONTENTS: &str = "contents";
const CHUNK_BYTES: u64 = 768 << 10;

/// A signed head, and the files that it stands for.
#[derive(JsonSchema)]
#[schemars(rename = "Package", deny_unknown_fields)]
#[expect(dead_code, reason = "it gives the schema, and is never held whole")]
pub(crate) struct Document {
    payload: Payload,
    /// H(`portable`, payload).
    digest: Digest,
    signature: Signature,
    contents: Vec<Piece>,
}

#[derive(Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case", deny_unknown_fields)]
enum Piece {
    /// The pieces up to the next of these make up one file.
    File {
        name: String,
        size: u64,
    },
    /// It stands for its canonical JSON and a newline.
    Line(Value),
    Base64(String),
}

pub(super) struct Writer<'a> {
    file: BufWriter<&'a File>,
    separator: &'static [u8],
}

fn head_bytes(head: &Head) -> io::Result<Vec<u8>> {
    let mut bytes = canonical::to_bytes(head).map_err(io::Error::other)?;
    bytes.pop();
    write!(bytes, ",\n\"{CONTENTS}\":[")?;
    Ok(bytes)
}

impl<'a> Writer<'a> {
    /// Leaves room for a head as long as `draft`. The head comes first in the file, so that a wrong
    /// package is refused at once, but it can be signed only after the contents are written.
    pub(super) fn new(mut file: &'a File, draft: &Head) -> io::Result<Self> {
        file.seek(SeekFrom::Start(head_bytes(draft)?.len() as u64))?;
        Ok(Self { file: BufWriter::with_capacity(1 << 18, file), separator: b"\n" })
    }

    fn piece(&mut self, parts: [&[u8]; 3]) -> io::Result<()> {
        self.file.write_all(std::mem::replace(&mut self.separator, b",\n"))?;
        parts.iter().try_for_each(|part| self.file.write_all(part))
    }

    pub(super) fn finish(mut self, head: &Head) -> io::Result<()> {
        self.file.write_all(b"\n]}\n")?;
        self.file.into_inner()?.write_all_at(&head_bytes(head)?, 0)
    }
}

impl Sink for Writer<'_> {
    fn add(&mut self, name: &str, size: u64, content: &mut dyn Read) -> io::Result<()> {
        self.piece([b"", &serde_json::to_vec(&Piece::File { name: name.to_owned(), size })?, b""])?;
        if Path::new(name).extension().is_some_and(|extension| extension == "jsonl") {
            let mut lines = BufReader::new(content).split(b'\n');
            return lines.try_for_each(|line| self.piece([br#"{"line":"#, &line?, b"}"]));
        }
        let mut chunk = Vec::new();
        while content.take(CHUNK_BYTES).read_to_end(&mut chunk)? > 0 {
            self.piece([br#"{"base64":""#, STANDARD.encode(&chunk).as_bytes(), br#""}"#])?;
            chunk.clear();
        }
        Ok(())
    }
}

/// Receives the head and the files of a package, in the order in which they are read.
pub(super) trait Receiver {
    fn head(&mut self, head: Head) -> Result<(), Error>;

    fn file(&mut self, name: &str, size: u64, content: &mut dyn Read) -> Result<(), Error>;
}

/// Reads a package with any whitespace and key order, and never holds more than one piece.
pub(super) fn read(path: &Path, receiver: &mut dyn Receiver) -> Result<(), Error> {
    let mut source = BufReader::new(File::open(path).map_err(StoreError::io("read", path))?);
    if source.fill_buf().map_err(StoreError::io("read", path))?.starts_with(b"\xef\xbb\xbf") {
        source.consume(3);
    }
    let allowance = Cell::new(limits::JSON_BYTES);
    let metered =
        BufReader::with_capacity(1 << 16, LimitedReader { source, allowance: &allowance });
    let mut json = serde_json::Deserializer::from_reader(metered);
    let mut visitor = PackageVisitor { receiver, allowance: &allowance, refusal: None };
    let outcome = json.deserialize_map(&mut visitor).and_then(|()| json.end());
    outcome.map_err(|error| {
        visitor.refusal.unwrap_or_else(|| match error.io_error_kind() {
            Some(kind) if kind != io::ErrorKind::FileTooLarge => {
                StoreError::io("read", path)(error.into()).into()
            }
            _ => {
                let cause = canonical::Error::Syntax(error.to_string());
                StoreError::Malformed { path: path.to_owned(), cause }.into()
            }
        })
    })
}

/// A reader that fails once a single piece exceeds the size limit of a JSON document.
struct LimitedReader<'a, R> {
    source: R,
    allowance: &'a Cell<usize>,
}

impl<R: Read> Read for LimitedReader<'_, R> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        if self.allowance.get() == 0 {
            let limit = format!("one of its parts is larger than {} bytes", limits::JSON_BYTES);
            return Err(io::Error::new(io::ErrorKind::FileTooLarge, limit));
        }
        let count = self.source.read(buffer)?;
        self.allowance.update(|left| left.saturating_sub(count));
        Ok(count)
    }
}

struct PackageVisitor<'a> {
    receiver: &'a mut dyn Receiver,
    allowance: &'a Cell<usize>,
    /// The receiver's own error, which serde could only carry as text.
    refusal: Option<Error>,
}

impl PackageVisitor<'_> {
    fn pass<E: de::Error>(&mut self, outcome: Result<(), Error>) -> Result<(), E> {
        self.refusal = outcome.err();
        self.refusal.as_ref().map_or(Ok(()), |error| Err(E::custom(error)))
    }
}

fn strictly<T: DeserializeOwned, E: de::Error>(raw: &RawValue) -> Result<T, E> {
    canonical::from_file_bytes(raw.get().as_bytes()).map_err(E::custom)
}

impl<'de> Visitor<'de> for &mut PackageVisitor<'_> {
    type Value = ();

    fn expecting(&self, formatter: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        formatter.write_str("a portable package")
    }

    fn visit_map<A: MapAccess<'de>>(self, mut map: A) -> Result<(), A::Error> {
        const HEAD: &[&str] = &["payload", "digest", "signature"];
        let (mut fields, mut has_contents) = (BTreeMap::<String, Value>::new(), false);
        while let Some(key) = map.next_key::<String>()? {
            self.allowance.set(limits::JSON_BYTES);
            if key == CONTENTS && !std::mem::replace(&mut has_contents, true) {
                map.next_value_seed(Contents(&mut *self))?;
            } else if !HEAD.contains(&key.as_str()) || fields.contains_key(&key) {
                return Err(de::Error::custom(format_args!("unknown or repeated field `{key}`")));
            } else {
                fields.insert(key, strictly(&map.next_value::<Box<RawValue>>()?)?);
                if fields.len() == HEAD.len() {
                    let head = canonical::to_value(&fields)
                        .and_then(|value| canonical::from_value(&value));
                    let outcome = self.receiver.head(head.map_err(de::Error::custom)?);
                    self.pass(outcome)?;
                }
            }
        }
        let missing = HEAD.iter().find(|key| !fields.contains_key(**key));
        missing.map_or(Ok(()), |key| Err(de::Error::missing_field(key)))
    }
}

struct Contents<'r, 'a>(&'r mut PackageVisitor<'a>);

impl<'de> DeserializeSeed<'de> for Contents<'_, '_> {
    type Value = ();

    fn deserialize<D: Deserializer<'de>>(self, source: D) -> Result<(), D::Error> {
        source.deserialize_seq(self)
    }
}

impl<'de> Visitor<'de> for Contents<'_, '_> {
    type Value = ();

    fn expecting(&self, formatter: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        formatter.write_str("a list of pieces")
    }

    fn visit_seq<A: SeqAccess<'de>>(self, mut pieces: A) -> Result<(), A::Error> {
        let allowance = self.0.allowance;
        let mut next = || -> Result<Option<Piece>, A::Error> {
            allowance.set(limits::JSON_BYTES);
            pieces.next_element::<Box<RawValue>>()?.map(|raw| strictly(&raw)).transpose()
        };
        while let Some(piece) = next()? {
            let Piece::File { name, size } = piece else {
                return Err(de::Error::custom("a piece belongs to no file"));
            };
            let next = &mut || next().map_err(|error| io::Error::other(error.to_string()));
            let mut content = Member { next, left: size, piece: Cursor::default() };
            let outcome = self.0.receiver.file(&name, size, &mut content);
            self.0.pass(outcome)?;
        }
        Ok(())
    }
}

/// The bytes of one file.
struct Member<'a> {
    next: &'a mut dyn FnMut() -> io::Result<Option<Piece>>,
    left: u64,
    piece: Cursor<Vec<u8>>,
}

impl Read for Member<'_> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        while self.piece.fill_buf()?.is_empty() && self.left > 0 {
            let bytes = match (self.next)()? {
                Some(Piece::Line(line)) => canonical::to_line(&line).map_err(io::Error::other)?,
                Some(Piece::Base64(text)) => STANDARD.decode(text).map_err(io::Error::other)?,
                _ => return Err(io::Error::other("one of its files is shorter than it says")),
            };
            self.left = self.left.saturating_sub(bytes.len() as u64);
            self.piece = Cursor::new(bytes);
        }
        self.piece.read(buffer)
    }
}
