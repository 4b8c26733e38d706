//! Whether the rows of a series are in order. One that is newest first, or is several series, would
//! give a forecast that looks sound.

use super::RowMistake;
use super::numbers::is_number;
use super::sheet::{Row, Sheet};

const MONTHS: [&str; 12] =
    ["jan", "feb", "mar", "apr", "may", "jun", "jul", "aug", "sep", "oct", "nov", "dec"];
/// Where the largest part of a date may be, then the next, for each number of parts.
const ORDERS: [&[usize]; 6] = [&[0], &[0, 1], &[1, 0], &[0, 1, 2], &[2, 1, 0], &[2, 0, 1]];

#[derive(Clone, Copy)]
enum Part {
    Year(u32),
    Month(u32),
    Number(u32),
}

/// The first three numbers and months in `cell`, which leaves out a time of day.
fn parts(cell: &str) -> Vec<Part> {
    let runs = cell.as_bytes().chunk_by(|one, next| {
        (one.is_ascii_digit() && next.is_ascii_digit())
            || (one.is_ascii_alphabetic() && next.is_ascii_alphabetic())
    });
    let part = |run: &[u8]| match str::from_utf8(run).ok()?.parse() {
        Ok(year @ 1000..3000) => Some(Part::Year(year)),
        Ok(number) => Some(Part::Number(number)),
        Err(_) => {
            let is_it = |name: &str| {
                run.get(..3).is_some_and(|it| it.eq_ignore_ascii_case(name.as_bytes()))
            };
            (1..).zip(MONTHS).find(|(_, name)| is_it(name)).map(|(month, _)| Part::Month(month))
        }
    };
    runs.filter_map(part).take(3).collect()
}

/// Whether a date has a year, without which a series may start over, as weeks do.
fn has_year(parts: &[Part]) -> bool {
    parts.len() == 3 || parts.iter().any(|part| matches!(part, Part::Year(_)))
}

/// The `parts` from the largest, if they can have been written in this `order`.
fn key(parts: &[Part], order: &[usize]) -> Option<Vec<u32>> {
    let is_full = order.len() == 3;
    let number = |(rank, at): (usize, &usize)| match (*parts.get(*at)?, rank) {
        (Part::Year(_), 1..) => None,
        (Part::Month(_), 0 | 2) | (Part::Number(13..), 1) if is_full => None,
        (Part::Year(number) | Part::Month(number) | Part::Number(number), _) => Some(number),
    };
    order.iter().enumerate().map(number).collect()
}

/// The column that says best when each row was, with the parts of its first date.
fn find(sheet: &Sheet) -> Option<(usize, Vec<Part>)> {
    let first = sheet.rows.first()?;
    let is_date = |(column, parts): &(usize, Vec<Part>)| {
        let cell = first.cell(*column);
        let is_dated = match parts[..] {
            [Part::Number(_), Part::Number(_), Part::Number(_)] => {
                !cell.starts_with(char::is_alphabetic)
            }
            _ => parts.iter().any(|part| !matches!(part, Part::Number(_))),
        };
        (sheet.is_time(*column) && !parts.is_empty()) || (is_dated && !is_number(cell))
    };
    let columns = sheet.untaken().map(|column| (column, parts(first.cell(column))));
    columns.filter(is_date).min_by_key(|(_, parts)| !has_year(parts))
}

/// Dates such as `1/2/30` pass if they go forward in any way that they can be read.
pub(super) fn require_oldest_first(sheet: &mut Sheet) -> Result<(), RowMistake> {
    let Some((column, first)) = find(sheet) else { return Ok(()) };
    sheet.mark_taken(column);
    let refuse = |row: &Row, problem: &str| Err(RowMistake(Some(row.number), problem.into()));
    let dated: Vec<_> = (sheet.rows.iter().map(|row| (row, parts(row.cell(column)))))
        .filter(|(_, parts)| parts.len() == first.len())
        .collect();
    let first_step_back = |order: &&[usize]| {
        let keys = dated.iter().map(|(_, parts)| key(parts, order)).collect::<Option<Vec<_>>>()?;
        let back: Vec<_> = (1..keys.len()).filter(|at| keys[*at] < keys[at - 1]).collect();
        let forward = keys.windows(2).filter(|pair| pair[1] > pair[0]).count();
        Some(back.first().copied().filter(|_| has_year(&first) || back.len() > 3 * forward))
    };
    let readings = ORDERS.iter().filter(|order| order.len() == first.len());
    let steps_back: Option<Vec<_>> = readings.filter_map(first_step_back).collect();
    if let Some(at) = steps_back.into_iter().flatten().max() {
        return refuse(
            dated[at].0,
            "its date is before the one above; keep one series, oldest first",
        );
    }
    let times: Vec<_> =
        (0..sheet.width()).filter(|at| *at == column || sheet.is_time(*at)).collect();
    let is_repeated =
        |pair: &&[(&Row, _)]| times.iter().all(|at| pair[0].0.cell(*at) == pair[1].0.cell(*at));
    if let Some(pair) = dated.windows(2).find(is_repeated).filter(|_| first.len() > 1) {
        return refuse(
            pair[1].0,
            "it has the date of the row above; keep one series, with one row for each date",
        );
    }
    match sheet.rows.split_last() {
        Some((last, others))
            if parts(last.cell(column)).is_empty()
                && others.iter().all(|row| !parts(row.cell(column)).is_empty()) =>
        {
            refuse(last, "it has no date, like a sum of the other rows; remove it, or give it one")
        }
        _ => Ok(()),
    }
}
