//! The header and the rows of a table, whatever its separator and whatever stands above it.

use std::collections::BTreeSet;

use crate::forecast::MOST_OBSERVATIONS;
use successor_protocol::count;
use successor_protocol::tables::rows_of;

use super::numbers::{self, Notation};
use super::{COST, DURATION, MACHINE, RowMistake, TIMES, VALUE};

/// The comma is last, since a table with another separator may have commas in its numbers.
const SEPARATORS: [u8; 4] = [b'\t', b';', b'|', b','];
/// How many rows may stand above the header.
const TITLE_ROWS: usize = 30;
const MOST_COLUMNS: usize = 1000;
const MOST_CELLS: usize = 2_000_000;
const SUMMARIES: [&str; 7] =
    ["total", "totals", "sum", "subtotal", "grand total", "average", "mean"];

pub(super) struct Row {
    /// As a spreadsheet shows it.
    pub(super) number: u32,
    /// Trimmed, and without the empty ones at the end.
    cells: Vec<Box<str>>,
}

pub(super) struct Sheet {
    /// None if the table starts with its data.
    pub(super) header: Option<Row>,
    pub(super) rows: Vec<Row>,
    separator: u8,
    /// The columns that the task is made of.
    taken: BTreeSet<usize>,
    /// What its user should know of how it was read.
    pub(super) notes: Vec<String>,
}

impl Row {
    pub(super) fn cell(&self, column: usize) -> &str {
        self.cells.get(column).map_or("", |cell| cell)
    }

    pub(super) fn require<T>(&self, value: Option<T>, column: &str) -> Result<T, RowMistake> {
        value.ok_or_else(|| RowMistake(Some(self.number), format!("its {column} is empty")))
    }

    fn has_number(&self) -> bool {
        self.cells.iter().any(|cell| numbers::is_number(cell))
    }

    /// The columns that are called `name`. Failing those, the ones with that word, as `Cost (EUR)`.
    fn columns_called(&self, name: &str) -> Vec<usize> {
        let columns = |is_match: &dyn Fn(&str) -> bool| -> Vec<_> {
            (0..self.cells.len())
                .filter(|column| is_match(&self.cell(*column).to_lowercase()))
                .collect()
        };
        let name = name.trim().to_lowercase();
        let exact = Some(columns(&|cell| cell == name)).filter(|found| !found.is_empty());
        exact.unwrap_or_else(|| {
            columns(&|cell| {
                cell.split(|each: char| !each.is_alphanumeric()).any(|word| word == name)
            })
        })
    }
}

/// The first `most` rows that are not empty.
fn split(text: &str, separator: u8, most: usize) -> Result<Vec<Row>, RowMistake> {
    let (mut rows, mut cell_count) = (Vec::new(), 0);
    for found in rows_of(text, separator) {
        let (number, cells) =
            found.map_err(|(row, problem)| RowMistake(row, problem.to_string()))?;
        let width =
            cells.iter().rposition(|cell| !cell.trim().is_empty()).map_or(0, |last| last + 1);
        cell_count += width;
        if width > MOST_COLUMNS || cell_count > MOST_CELLS {
            return Err(RowMistake(
                Some(number),
                "a table has 1,000 columns and 2 million cells at most".into(),
            ));
        }
        let cells = cells[..width].iter().map(|cell| cell.trim().into()).collect();
        rows.extend((width > 0).then_some(Row { number, cells }));
        if rows.len() == most {
            break;
        }
    }
    Ok(rows)
}

/// The first separator that most of the early rows with a digit have. One column has none.
fn separator_of(text: &str) -> u8 {
    let lines =
        text.split(['\n', '\r']).filter(|line| line.contains(|each: char| each.is_ascii_digit()));
    let lines: Vec<_> = lines.take(200).collect();
    let is_usual = |separator: &u8| {
        2 * lines.iter().filter(|line| line.as_bytes().contains(separator)).count() >= lines.len()
    };
    SEPARATORS.into_iter().find(is_usual).unwrap_or(b'\t')
}

/// The place of the first row of data among the `early` rows. The header, if any, is the row before.
fn first_data(early: &[Row], column: Option<&str>) -> Option<usize> {
    let known = [COST, VALUE, MACHINE, DURATION, TIMES].concat();
    // A row with a number is data, however it is labelled, unless the user names a column in it.
    let has_name = |row: &Row| {
        let has = |name: &str| !row.columns_called(name).is_empty();
        column.is_some_and(has) || (!row.has_number() && known.iter().copied().any(has))
    };
    let is_header = |at: usize| {
        let (row, next) = (&early[at], &early[at + 1]);
        let is_data =
            |earlier: &Row| earlier.has_number() && earlier.cells.len() >= row.cells.len();
        // A title may have a column's name in it too, and then the header follows it.
        let is_title = row.cells.len() == 1 || (has_name(next) && !next.has_number());
        has_name(row) && !is_title && !early[..at].iter().any(is_data)
    };
    (1..early.len()).find(|at| is_header(at - 1)).or_else(|| {
        let numbered = early.iter().position(Row::has_number)?;
        // A row that has a date and lacks its number is data, and no header.
        let is_dated = |row: &&Row| row.cell(0).starts_with(|first: char| first.is_ascii_digit());
        Some(numbered - early[..numbered].iter().rev().take_while(is_dated).count())
    })
}

impl Sheet {
    /// `column` is a name that the header is known to have.
    pub(super) fn read(text: &str, column: Option<&str>) -> Result<Self, RowMistake> {
        let sheet = Self::with_separator(text, separator_of(text), column)?;
        // Under a header of one cell, a comma is part of a number.
        let is_one_column = sheet.separator == b',' && sheet.width() == 1;
        let sheet = if is_one_column && sheet.rows.iter().any(|row| row.cells.len() > 1) {
            Self::with_separator(text, b'\t', column)?
        } else {
            sheet
        };
        for row in &sheet.rows {
            let mistake = |problem: String| Err(RowMistake(Some(row.number), problem));
            let first =
                row.cells.iter().find(|cell| !cell.is_empty()).map(|cell| cell.to_lowercase());
            if first.is_some_and(|first| SUMMARIES.contains(&first.trim_end_matches(':'))) {
                return mistake("it looks like a sum of other rows; remove it".into());
            } else if row.cells.len() > sheet.width() {
                let (found, expected) = (row.cells.len(), sheet.width());
                return mistake(format!(
                    "it has {}, and the header {expected}; a cell with a separator in it needs double quotes around it",
                    count(found, "cell")
                ));
            }
        }
        Ok(sheet)
    }

    fn with_separator(text: &str, separator: u8, column: Option<&str>) -> Result<Self, RowMistake> {
        let most = TITLE_ROWS + MOST_OBSERVATIONS + 2;
        let mut rows = split(text, separator, most)?;
        if rows.len() == most {
            return Err(RowMistake(None, "it has more than 100,000 rows".into()));
        }
        let first = first_data(&rows[..rows.len().min(TITLE_ROWS + 2)], column);
        let first = first.ok_or_else(|| RowMistake(None, "it has no row with a number".into()))?;
        let mut data = rows.split_off(first);
        let header = rows.pop();
        // Files that were joined have the header again.
        data.retain(|row| header.as_ref().is_none_or(|header| header.cells != row.cells));
        Ok(Self { header, rows: data, separator, taken: BTreeSet::new(), notes: Vec::new() })
    }

    pub(super) fn width(&self) -> usize {
        self.header.as_ref().or(self.rows.first()).map_or(0, |row| row.cells.len())
    }

    pub(super) fn name(&self, column: usize) -> &str {
        self.header.as_ref().map_or("", |header| header.cell(column))
    }

    pub(super) fn in_header(&self, problem: String) -> RowMistake {
        RowMistake(self.header.as_ref().or(self.rows.first()).map(|row| row.number), problem)
    }

    /// The columns under the first of `names` that any has.
    pub(super) fn columns(&self, names: &[&str]) -> Vec<usize> {
        let found = self
            .header
            .iter()
            .flat_map(|header| names.iter().map(|name| header.columns_called(name)));
        let untaken = |columns: Vec<usize>| {
            columns.into_iter().filter(|column| !self.taken.contains(column)).collect()
        };
        found.map(untaken).find(|columns: &Vec<_>| !columns.is_empty()).unwrap_or_default()
    }

    pub(super) fn has(&self, names: &[&str]) -> bool {
        !self.columns(names).is_empty()
    }

    pub(super) fn mark_taken(&mut self, column: usize) -> usize {
        self.taken.insert(column);
        column
    }

    pub(super) fn take(&mut self, names: &[&str]) -> Result<Option<usize>, RowMistake> {
        match self.columns(names)[..] {
            [] => Ok(None),
            [column] => Ok(Some(self.mark_taken(column))),
            [one, other, ..] => {
                let (one, other) = (self.name(one), self.name(other));
                Err(self.in_header(format!(
                    "both `{one}` and `{other}` could be `{}`; rename one",
                    names[0]
                )))
            }
        }
    }

    /// As `take`, but a column of words is left alone.
    pub(super) fn take_if_numbers(&mut self, names: &[&str]) -> Result<Option<usize>, RowMistake> {
        let has_numbers =
            |name: &&str| self.columns(&[name]).iter().any(|at| self.has_numbers(*at));
        names.iter().copied().find(has_numbers).map_or(Ok(None), |name| self.take(&[name]))
    }

    /// As `require`, but failing `names`, the first column that is left.
    pub(super) fn require_or_first(&mut self, names: &[&str]) -> Result<usize, RowMistake> {
        let first = self.untaken().next();
        match first {
            Some(first) if !self.has(names) => Ok(self.mark_taken(first)),
            _ => self.require(names),
        }
    }

    pub(super) fn require(&mut self, names: &[&str]) -> Result<usize, RowMistake> {
        let found = self.take(names)?;
        found.ok_or_else(|| {
            let found = self
                .listed(0..self.width())
                .map_or(", and no header".into(), |names| format!(", only {names:.300}"));
            self.in_header(format!("there is no column `{}`{found}", names[0]))
        })
    }

    /// The names of those `columns` that have one.
    pub(super) fn listed(&self, columns: impl Iterator<Item = usize>) -> Option<String> {
        let names = columns.map(|column| self.name(column)).filter(|name| !name.is_empty());
        names.map(|name| format!("`{name}`")).reduce(|list, next| format!("{list}, {next}"))
    }

    pub(super) fn untaken(&self) -> impl Iterator<Item = usize> {
        (0..self.width()).filter(|column| !self.taken.contains(column))
    }

    pub(super) fn unread(&self) -> Option<String> {
        self.listed(self.untaken())
    }

    pub(super) fn has_numbers(&self, column: usize) -> bool {
        self.rows.iter().any(|row| numbers::is_number(row.cell(column)))
    }

    /// Whether `column` says when. A data frame writes its row numbers under no name.
    pub(super) fn is_time(&self, column: usize) -> bool {
        let name = self.name(column).to_lowercase();
        TIMES.contains(&&*name) || (name.is_empty() && self.header.is_some())
    }

    /// Each row's number in `column`, or None where the cell is empty.
    pub(super) fn numbers(
        &self,
        column: usize,
        are_whole: bool,
    ) -> Result<Vec<Option<f64>>, RowMistake> {
        let notation =
            Notation::of(self.rows.iter().map(|row| row.cell(column)), self.separator, are_whole);
        let read = |row: &Row| {
            let cell = Some(row.cell(column)).filter(|cell| !cell.is_empty());
            let number = |cell| {
                notation.read(cell).and_then(|number| match number {
                    _ if !are_whole => Ok(number),
                    ..0.0 => Err("is below zero"),
                    _ if number.fract() != 0.0 => {
                        Err("is not a whole number; use a smaller unit, such as cents or minutes")
                    }
                    _ => Ok(number),
                })
            };
            cell.map(number).transpose().map_err(|problem| {
                RowMistake(Some(row.number), format!("`{:.40}` {problem}", row.cell(column)))
            })
        };
        self.rows.iter().map(read).collect()
    }

    pub(super) fn whole_numbers(&self, column: usize) -> Result<Vec<Option<u64>>, RowMistake> {
        #[expect(
            clippy::cast_possible_truncation,
            clippy::cast_sign_loss,
            reason = "it is whole and not negative, and one that is cut short is still past every limit"
        )]
        let whole = |number: f64| number as u64;
        Ok(self.numbers(column, true)?.into_iter().map(|number| number.map(whole)).collect())
    }
}
