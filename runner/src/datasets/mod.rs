//! Datasets: tables in JSONL, CSV or TSV, whose rows are the inputs of an examination.
//!
//! A user's file is read once, into lines of JSON that each hold one row. All else reads those.

mod delimited;
mod error;
mod jsonl;
mod table;

use std::collections::{HashMap, HashSet};
use std::fs::File;
use std::hash::{BuildHasher, RandomState};
use std::io::{self, BufReader, BufWriter, Read, Seek, SeekFrom, Write};
use std::path::Path;

use serde::{Deserialize, Serialize};
use successor_protocol::fault::ServeFault;
use successor_protocol::limits;
use successor_protocol::tables::text_start;
use successor_protocol::v2::spec::DatasetSpec;
use successor_protocol::v2::{Serve, is_absent};

pub use error::{Error, Located, Problem};
pub use table::{RowWorkload, Table};

use crate::serving::HttpRequest;

/// How much of a file's start is looked at, for its kind and its header.
const START_BYTES: u64 = 1 << 20;
const FAMILY_BYTES: usize = 200;

/// One row of a table.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct Row {
    /// Its number as a spreadsheet shows it, or its line in a JSONL file.
    pub(crate) row: u32,
    pub(crate) input: String,
    #[serde(default, skip_serializing_if = "is_absent")]
    pub(crate) label: Option<String>,
    #[serde(default, skip_serializing_if = "is_absent")]
    pub(crate) family: Option<String>,
    /// Whether an earlier row has the same input.
    #[serde(default, skip_serializing_if = "is_absent")]
    pub(crate) repeats: bool,
}

impl Row {
    /// The rows in a file of ours.
    pub(crate) fn each(file: File) -> impl Iterator<Item = io::Result<Self>> {
        serde_json::Deserializer::from_reader(BufReader::new(file)).into_iter().map(|row| Ok(row?))
    }

    /// Refuses a row that a long-lived program cannot be sent.
    fn require_fit(&self, serve: Option<Serve>) -> Result<(), ServeFault> {
        let Some(serve) = serve else { return Ok(()) };
        if [&self.input].into_iter().chain(&self.label).any(|text| text.contains(['\n', '\r'])) {
            return Err(ServeFault::BrokenRow(self.row));
        }
        let request = || HttpRequest::parse(self.input.as_bytes())?.encode();
        if serve.is_http() && request().is_none() {
            Err(ServeFault::NotHttpRow(self.row))
        } else {
            Ok(())
        }
    }
}

/// What a row has in the fields for its input, its label and its family.
type Cells = [Option<String>; 3];
/// Takes each row's number and cells.
type RowSink<'a> = &'a mut dyn FnMut(u32, Cells) -> Result<(), Problem>;

/// The names of those three fields.
type Fields<'a> = [Option<&'a str>; 3];

/// The place of `field` among `names`. Case counts only where it tells two names apart.
fn place_of<'a>(
    field: &str,
    names: impl Iterator<Item = &'a str> + Clone,
) -> Result<usize, Problem> {
    let (field, names) = (field.trim(), names.map(str::trim));
    let places = |is_match: &dyn Fn(&str) -> bool| -> Vec<_> {
        names
            .clone()
            .enumerate()
            .filter(|(_, name)| is_match(name))
            .map(|(place, _)| place)
            .collect()
    };
    let exact = Some(places(&|name| name == field)).filter(|places| !places.is_empty());
    match exact.unwrap_or_else(|| places(&|name| name.to_lowercase() == field.to_lowercase()))[..] {
        [place] => Ok(place),
        [] => Err(Problem::no_field(field, names)),
        _ => Err(Problem::RepeatedField(field.to_owned())),
    }
}

/// How many rows a dataset has.
#[derive(Debug, Default, PartialEq)]
pub struct Counts {
    /// All of them.
    pub rows: u32,
    /// Those with the same input as an earlier one.
    pub repeats: u32,
}

/// Reads the dataset at `path`, and writes its rows to `sink`. With `serve`, each must be a request.
pub fn import(
    path: &Path,
    spec: &DatasetSpec,
    serve: Option<Serve>,
    sink: impl Write,
) -> Result<Counts, Error> {
    let fields =
        [Some(&*spec.input_field), spec.label_field.as_deref(), spec.family_field.as_deref()];
    let (mut sink, mut counts, mut bytes) = (BufWriter::new(sink), Counts::default(), 0);
    let (hasher, mut inputs, mut families) = (RandomState::new(), HashSet::new(), HashMap::new());
    let mut write = |row, [input, label, family]: Cells| {
        let trimmed =
            |cell: Option<String>| Some(cell?.trim().to_owned()).filter(|text| !text.is_empty());
        let (input, label, family) = (input.unwrap_or_default(), trimmed(label), trimmed(family));
        if let (Some(field), None) = (&spec.label_field, &label) {
            return Err(Problem::NoLabel(field.clone()));
        }
        let is_long = family.as_ref().is_some_and(|family| family.len() > FAMILY_BYTES);
        // A family keeps its first spelling, in whatever case later rows write it.
        let family = family.map(|own| families.entry(own.to_lowercase()).or_insert(own).clone());
        if is_long || families.len() > limits::ROW_FAMILIES {
            return Err(Problem::TooManyFamilies);
        }
        let row =
            Row { row, repeats: !inputs.insert(hasher.hash_one(&input)), input, label, family };
        row.require_fit(serve)?;
        let line = serde_json::to_vec(&row).map_err(io::Error::from)?;
        bytes += line.len() as u64 + 1;
        (counts.rows, counts.repeats) = (counts.rows + 1, counts.repeats + u32::from(row.repeats));
        if counts.rows > limits::DATASET_ROWS || bytes > limits::SNAPSHOT_BYTES {
            return Err(Problem::TooLarge);
        }
        Ok(sink.write_all(&line).and_then(|()| sink.write_all(b"\n"))?)
    };
    let located = |(row, problem)| Error { path: spec.path.clone(), row, problem };
    let whole = |problem| located((None, problem));
    if spec.label_field.as_ref().is_some_and(|label| label.trim() == spec.input_field.trim()) {
        return Err(whole(Problem::LabelIsInput));
    }
    let (mut file, start) = open_text(path).map_err(whole)?;
    let is_named_json = spec
        .path
        .extension()
        .and_then(|end| end.to_str())
        .is_some_and(|end| end.to_lowercase().contains("json"));
    match start.trim_ascii_start() {
        [] => return Err(whole(Problem::NoRows)),
        [b'[', rest @ ..] if is_named_json || rest.trim_ascii_start().starts_with(b"{") => {
            return Err(whole(Problem::JsonArray));
        }
        text if is_named_json || text.starts_with(b"{") => {
            jsonl::read(BufReader::new(file), fields, &mut write)
        }
        _ => delimited::read(&mut file, &start, fields, &mut write),
    }
    .map_err(located)?;
    sink.flush().map_err(|error| whole(error.into()))?;
    if counts.rows == 0 { Err(whole(Problem::NoRows)) } else { Ok(counts) }
}

/// The file at `path`, standing after any byte order mark, and the start of its text.
fn open_text(path: &Path) -> Result<(File, Vec<u8>), Problem> {
    if !path.metadata()?.is_file() {
        return Err(Problem::NotAFile);
    }
    let (mut file, mut start) = (File::open(path)?, Vec::new());
    (&file).take(START_BYTES).read_to_end(&mut start)?;
    let skipped = text_start(&start)?;
    file.seek(SeekFrom::Start(skipped as u64))?;
    Ok((file, start.split_off(skipped)))
}

#[cfg(test)]
mod tests;
