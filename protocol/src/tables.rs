//! Text and CSV as users save them, which datasets and tasks both read.

use std::io::{self, BufRead};

use csv_core::{ReadFieldResult, ReaderBuilder};

use crate::limits;

/// Why a text or a row cannot be read.
#[derive(Debug, thiserror::Error)]
pub enum Problem {
    #[error(transparent)]
    Io(#[from] io::Error),
    #[error("it is not text; unpack it, or save it as CSV, TSV or JSONL")]
    NotText,
    #[error("it is in UTF-16; save it as UTF-8")]
    Utf16,
    #[error("this is not UTF-8; save the file as UTF-8")]
    NotUtf8,
    #[error(
        "a double quote is not closed, or is not right next to the separator; within quotes, \
         write a double quote twice"
    )]
    Quote,
    #[error("it is longer than {} MiB, as after a quote that is never closed", limits::LINE_BYTES >> 20)]
    LongRow,
}

/// A problem, with the number of its row if it has one.
pub type Located = (Option<u32>, Problem);

/// Where the text of a file with this `start` begins.
pub fn text_start(start: &[u8]) -> Result<usize, Problem> {
    match start {
        [0xff, 0xfe, ..] | [0xfe, 0xff, ..] => Err(Problem::Utf16),
        [0xef, 0xbb, 0xbf, ..] => Ok(3),
        _ if start.iter().take(64).any(|byte| *byte == 0) => Err(Problem::NotText),
        _ => Ok(0),
    }
}

/// The text of a whole file, without any byte order mark.
pub fn text_of(bytes: &[u8]) -> Result<&str, Located> {
    let text = &bytes[text_start(bytes).map_err(|problem| (None, problem))?..];
    let row = |at| count_line_ends(&text[..at]).saturating_add(1);
    str::from_utf8(text).map_err(|error| (Some(row(error.valid_up_to())), Problem::NotUtf8))
}

/// The rows of a table, numbered as a spreadsheet numbers them.
pub struct Records<R> {
    source: R,
    parser: csv_core::Reader,
    separator: u8,
    has_quotes: bool,
    /// The number of the latest row.
    pub row: u32,
    /// The bytes that it was read from, after the last byte of the row before.
    raw: Vec<u8>,
}

/// How many lines end in `text`, with LF, CR or both.
pub fn count_line_ends(text: &[u8]) -> u32 {
    let ends = text.iter().filter(|byte| b"\r\n".contains(byte)).count();
    (ends - text.windows(2).filter(|pair| pair == b"\r\n").count()).try_into().unwrap_or(u32::MAX)
}

impl<R: BufRead> Records<R> {
    /// `source` starts after `lines_before` lines of the file.
    pub fn new(source: R, separator: u8, has_quotes: bool, lines_before: u32) -> Self {
        let parser = ReaderBuilder::new().delimiter(separator).quoting(has_quotes).build();
        Self { source, parser, separator, has_quotes, row: lines_before, raw: vec![b'\n'] }
    }

    /// The cells of the next row.
    pub fn read(&mut self) -> Result<Option<Vec<String>>, Problem> {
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
        let cells = records.read().transpose()?;
        Some(
            cells.map(|cells| (records.row, cells)).map_err(|problem| (Some(records.row), problem)),
        )
    })
}
