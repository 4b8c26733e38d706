//! A table in CSV or TSV, with whichever separator, and whatever stands above its header.

use std::cmp::Reverse;
use std::fs::File;
use std::io::{BufRead, BufReader, Seek, SeekFrom};

use csv_core::{ReadFieldResult, ReaderBuilder};
use successor_protocol::limits;

use super::error::Located;
use super::{Fields, Problem, RowSink, place_of};

/// A header of one column is read as tab-separated, since its rows may then hold commas.
const SEPARATORS: [u8; 4] = [b'\t', b',', b';', b'|'];
/// How many lines may stand above the header.
const TITLE_LINES: usize = 30;

/// The rows of a table, numbered as a spreadsheet numbers them.
struct Records<R> {
    source: R,
    parser: csv_core::Reader,
    separator: u8,
    has_quotes: bool,
    /// The number of the latest row.
    row: u32,
    /// The bytes that it was read from, after the last byte of the row before.
    raw: Vec<u8>,
}

pub(super) fn count_line_ends(text: &[u8]) -> u32 {
    let ends = text.iter().filter(|byte| b"\r\n".contains(byte)).count();
    (ends - text.windows(2).filter(|pair| pair == b"\r\n").count()).try_into().unwrap_or(u32::MAX)
}

impl<R: BufRead> Records<R> {
    /// `source` starts after `lines_before` lines of the file.
    fn new(source: R, separator: u8, has_quotes: bool, lines_before: u32) -> Self {
        let parser = ReaderBuilder::new().delimiter(separator).quoting(has_quotes).build();
        Self { source, parser, separator, has_quotes, row: lines_before, raw: vec![b'\n'] }
    }

    fn next(&mut self) -> Result<Option<Vec<String>>, Problem> {
        self.raw.drain(..self.raw.len() - 1);
        let (mut cells, mut cell, mut piece) = (Vec::new(), Vec::new(), [0; 1024]);
        let is_whole = loop {
            let input = self.source.fill_buf()?;
            let (outcome, used, made) = self.parser.read_field(input, &mut piece);
            self.raw.extend_from_slice(&input[..used]);
            self.source.consume(used);
            cell.extend_from_slice(&piece[..made]);
            match outcome {
                // A row of nothing but separators would take far more memory than its bytes.
                _ if self.raw.len() + size_of::<String>() * cells.len() > limits::LINE_BYTES => {
                    break false;
                }
                ReadFieldResult::End => return Ok(None),
                ReadFieldResult::InputEmpty | ReadFieldResult::OutputFull => {}
                ReadFieldResult::Field { record_end } => {
                    cells.push(std::mem::take(&mut cell));
                    if record_end {
                        break true;
                    }
                }
            }
        };
        // The parser passes over empty lines, which are rows to a spreadsheet.
        let start =
            self.raw.iter().position(|byte| !b"\r\n".contains(byte)).unwrap_or(self.raw.len());
        self.row = self.row.saturating_add(count_line_ends(&self.raw[..start]));
        if !is_whole {
            return Err(Problem::LongRow);
        }
        let cells = cells
            .into_iter()
            .map(String::from_utf8)
            .collect::<Result<Vec<_>, _>>()
            .map_err(|_| Problem::NotUtf8)?;
        if self.has_quotes && !self.is_well_quoted(&self.raw[start..], &cells) {
            return Err(Problem::Quote);
        }
        Ok(Some(cells))
    }

    /// The parser accepts any quoting, and a stray quote would swallow rows unseen. So the `cells`
    /// must give the `raw` bytes back.
    fn is_well_quoted(&self, mut raw: &[u8], cells: &[String]) -> bool {
        cells.iter().all(|cell| {
            let is_quoted = raw.starts_with(b"\"");
            let written =
                if is_quoted { &format!("\"{}\"", cell.replace('"', "\"\"")) } else { cell };
            let is_same = raw.starts_with(written.as_bytes());
            raw = raw.get(written.len() + 1..).unwrap_or_default();
            let is_doubtful = match self.separator {
                b'\t' => cell.contains('\t') && cell.contains(['\r', '\n']),
                _ => !is_quoted && cell.starts_with(' ') && cell.trim_start().starts_with('"'),
            };
            is_same && !is_doubtful
        })
    }
}

/// Each row of `text` with its number, up to the first that cannot be read.
pub fn rows_of(
    text: &str,
    separator: u8,
) -> impl Iterator<Item = Result<(u32, Vec<String>), Located>> {
    let mut records = Records::new(text.as_bytes(), separator, true, 0);
    std::iter::from_fn(move || {
        let cells = records.next().transpose()?;
        Some(
            cells.map(|cells| (records.row, cells)).map_err(|problem| (Some(records.row), problem)),
        )
    })
}

struct Header {
    /// Where it starts in the text.
    offset: usize,
    separator: u8,
    names: Vec<String>,
}

/// The first line of `start` that has all the `fields`, or else the one that looks most like it.
fn find_header(start: &[u8], fields: Fields<'_>) -> Option<Header> {
    let is_line_start = |offset: &usize| {
        !b"\r\n".contains(&start[*offset]) && (*offset == 0 || b"\r\n".contains(&start[offset - 1]))
    };
    let offsets = (0..start.len()).filter(is_line_start).take(TITLE_LINES + 1);
    let headers = offsets
        .flat_map(|offset| SEPARATORS.map(|separator| (offset, separator)))
        .filter_map(|(offset, separator)| {
            let names = Records::new(&start[offset..], separator, true, 0).next().ok()??;
            Some(Header { offset, separator, names })
        });
    headers.min_by_key(|header| {
        let is_missing = |field: &&str| {
            matches!(
                place_of(field, header.names.iter().map(String::as_str)),
                Err(Problem::NoField { .. })
            )
        };
        let missing = fields.into_iter().flatten().filter(is_missing).count();
        // A title is one cell, or one with empty cells beside it.
        let is_title =
            missing > 0 && header.names.iter().filter(|name| !name.is_empty()).count() < 2;
        (missing, is_title, header.offset, Reverse(header.names.len()))
    })
}

/// `file` stands at its `start`.
pub(super) fn read(
    file: &mut File,
    start: &[u8],
    fields: Fields<'_>,
    sink: RowSink<'_>,
) -> Result<(), Located> {
    let unreadable = if str::from_utf8(start).is_ok() { Problem::Quote } else { Problem::NotUtf8 };
    let Header { offset, separator, names } =
        find_header(start, fields).ok_or((Some(1), unreadable))?;
    let lines_before = count_line_ends(&start[..offset]);
    let place = |field: Option<&str>| {
        let place = field.map(|field| place_of(field, names.iter().map(String::as_str)));
        place.transpose().map_err(|problem| (Some(lines_before + 1), problem))
    };
    let places = [place(fields[0])?, place(fields[1])?, place(fields[2])?];
    let whole = |error: std::io::Error| (None, error.into());
    let position = file.stream_position().map_err(whole)? + offset as u64;
    let records = |has_quotes| {
        (&*file).seek(SeekFrom::Start(position)).map_err(whole)?;
        Ok(Records::new(BufReader::new(&*file), separator, has_quotes, lines_before))
    };
    // A spreadsheet quotes cells in TSV, and most programs write them as they are.
    let has_quotes = separator != b'\t' || {
        let mut records = records(true)?;
        let problem = std::iter::from_fn(|| records.next().transpose()).find_map(Result::err);
        !matches!(problem, Some(Problem::Quote | Problem::LongRow))
    };
    let mut records = records(has_quotes)?;
    let mut read_all = || {
        records.next()?;
        while let Some(cells) = records.next()? {
            let is_blank = |cell: &String| cell.trim().is_empty();
            // Files that were joined have the header again.
            if cells.iter().all(is_blank) || cells == names {
                continue;
            }
            let is_short = places.iter().take(2).flatten().any(|place| *place >= cells.len());
            if is_short || !cells.iter().skip(names.len()).all(is_blank) {
                return Err(Problem::CellCount { found: cells.len(), expected: names.len() });
            }
            sink(records.row, places.map(|place| Some(cells.get(place?)?.replace("\r\n", "\n"))))?;
        }
        Ok(())
    };
    read_all().map_err(|problem| (Some(records.row), problem))
}
