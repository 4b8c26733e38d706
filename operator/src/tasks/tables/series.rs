//! A table of observations: which column has them, and whether its rows are in order.

use successor_engines::forecast::Input;
use successor_engines::task::Work;

use super::numbers::is_number;
use super::sheet::Sheet;
use super::{Parts, RowMistake, TIMES};
use crate::tasks::files::Settings;

const OBSERVATION: &[&str] = &["value", "values", "observation", "observations", "y"];

pub(super) fn read(sheet: &mut Sheet, settings: &Settings) -> Result<Parts, RowMistake> {
    let column = match &settings.column {
        Some(name) => sheet.require(&[name])?,
        None => match sheet.take(OBSERVATION)? {
            Some(column) => column,
            None => sheet.mark_taken(only_numbers(sheet)?),
        },
    };
    if let Some(dates) =
        (0..sheet.width()).find(|other| *other != column && is_dates(sheet, *other))
    {
        require_oldest_first(sheet, dates)?;
        sheet.mark_taken(dates);
    }
    let values = sheet.rows.iter().zip(sheet.numbers(column, false)?);
    let observations =
        values.map(|(row, value)| row.require(value, "observation")).collect::<Result<_, _>>()?;
    let rows = sheet
        .rows
        .iter()
        .enumerate()
        .map(|(at, row)| (format!("work.observations[{at}]"), row.number));
    Ok((Work::Forecast(Input::new(observations)), rows.collect()))
}

fn is_time(sheet: &Sheet, column: usize) -> bool {
    let name = sheet.name(column).to_lowercase();
    // A data frame writes its row numbers under no name.
    TIMES.contains(&&*name) || (name.is_empty() && sheet.header.is_some())
}

/// The one column of numbers that does not say when.
fn only_numbers(sheet: &Sheet) -> Result<usize, RowMistake> {
    let has_numbers = |column: &usize| sheet.rows.iter().any(|row| is_number(row.cell(*column)));
    let columns =
        (0..sheet.width()).filter(|column| sheet.width() == 1 || !is_time(sheet, *column));
    match &columns.filter(has_numbers).collect::<Vec<_>>()[..] {
        [column] => Ok(*column),
        columns => Err(sheet.in_header(match sheet.listed(columns.iter().copied()) {
            Some(names) => format!(
                "the series could be any of {names:.300}; name one with `task run --column`"
            ),
            None => "no column is clearly the series; give it the header `value`".into(),
        })),
    }
}

/// As much of a date as sorts by time: all of `2024-03-01`, and the year of `1/3/2024`.
fn sortable(cell: &str) -> Option<Vec<u32>> {
    let parts =
        cell.split(|character: char| !character.is_ascii_digit()).filter(|part| !part.is_empty());
    let year =
        parts.clone().take(3).position(|part| part.len() == 4 && part.starts_with(['1', '2']))?;
    parts.skip(year).take(if year == 0 { 3 } else { 1 }).map(|part| part.parse().ok()).collect()
}

fn is_dates(sheet: &Sheet, column: usize) -> bool {
    let first = sheet.rows.first().map_or("", |row| row.cell(column));
    sortable(first).is_some() && (is_time(sheet, column) || !is_number(first))
}

/// A series that is newest first, or is several series, would give a forecast that looks sound.
fn require_oldest_first(sheet: &Sheet, dates: usize) -> Result<(), RowMistake> {
    for pair in sheet.rows.windows(2) {
        let [before, date] = [&pair[0], &pair[1]].map(|row| sortable(row.cell(dates)));
        let problem = match (before, date) {
            (Some(before), Some(date)) if date < before => {
                "its date is before the one above; keep one series, oldest first"
            }
            (Some(_), None)
                if pair[1].number == sheet.rows.last().map_or(0, |last| last.number)
                    && sheet.rows.iter().rev().skip(1).all(|row| !row.cell(dates).is_empty()) =>
            {
                "it has no date, like a sum of the other rows; remove it, or give it one"
            }
            _ => continue,
        };
        return Err(RowMistake(Some(pair[1].number), problem.into()));
    }
    Ok(())
}
