//! A table of observations, and which column has them.

use crate::forecast::Input;
use crate::task::Work;

use super::sheet::{Row, Sheet};
use super::{Parts, RowMistake, dates, doubts};
use crate::files::Settings;

const OBSERVATION: &[&str] = &["value", "values", "observation", "observations", "y"];

pub(super) fn read(sheet: &mut Sheet, settings: &Settings) -> Result<Parts, RowMistake> {
    let column = match &settings.column {
        Some(name) => sheet.require(&[name])?,
        None => match sheet.take(OBSERVATION)? {
            Some(column) => column,
            None => sheet.mark_taken(only_numbers(sheet)?),
        },
    };
    doubts::find_totals(sheet, &[column])?;
    dates::require_oldest_first(sheet)?;
    require_no_gap(sheet)?;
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

/// In a table of one column, an empty cell is an empty row. One after every row is only spacing.
fn require_no_gap(sheet: &Sheet) -> Result<(), RowMistake> {
    let step = |pair: &[Row]| pair[1].number - pair[0].number;
    let usual = sheet.rows.windows(2).map(step).min();
    match sheet.rows.windows(2).find(|pair| sheet.width() == 1 && Some(step(pair)) != usual) {
        Some(pair) => Err(RowMistake(
            Some(pair[0].number + 1),
            "it is empty; fill in the missing observation, or remove the row if none is".into(),
        )),
        None => Ok(()),
    }
}

/// The one column of numbers that does not say when.
fn only_numbers(sheet: &Sheet) -> Result<usize, RowMistake> {
    let has_numbers = |column: &usize| sheet.has_numbers(*column);
    let columns = (0..sheet.width()).filter(|column| sheet.width() == 1 || !sheet.is_time(*column));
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
