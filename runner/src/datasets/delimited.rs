//! A table in CSV or TSV, with whichever separator, and whatever stands above its header.

use std::cmp::Reverse;
use std::fs::File;
use std::io::{BufReader, Seek, SeekFrom};

use successor_protocol::tables::Problem::{LongRow, NotUtf8, Quote};
use successor_protocol::tables::{Records, count_line_ends};

use super::error::Located;
use super::{Fields, Problem, RowSink, place_of};

/// A header of one column is read as tab-separated, since its rows may then hold commas.
const SEPARATORS: [u8; 4] = [b'\t', b',', b';', b'|'];
/// How many lines may stand above the header.
const TITLE_LINES: usize = 30;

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
            let names = Records::new(&start[offset..], separator, true, 0).read().ok()??;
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
    let unreadable = if str::from_utf8(start).is_ok() { Quote } else { NotUtf8 };
    let Header { offset, separator, names } =
        find_header(start, fields).ok_or((Some(1), unreadable.into()))?;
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
        let problem = std::iter::from_fn(|| records.read().transpose()).find_map(Result::err);
        !matches!(problem, Some(Quote | LongRow))
    };
    let mut records = records(has_quotes)?;
    let mut read_all = || {
        records.read()?;
        while let Some(cells) = records.read()? {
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
