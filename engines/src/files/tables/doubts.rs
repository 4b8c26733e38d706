//! Tables that can be read, but perhaps not as their writers meant them.

use std::collections::HashSet;

use super::RowMistake;
use super::sheet::Sheet;

/// What spreadsheets call a sum.
const TOTALS: [&str; 12] = [
    "total",
    "totals",
    "subtotal",
    "sum",
    "summe",
    "gesamt",
    "ergebnis",
    "gesamtergebnis",
    "totale",
    "totaal",
    "somme",
    "suma",
];
const UNITS_OF_TIME: [&[&str]; 5] = [
    &["seconds", "secs", "sec", "s"],
    &["minutes", "mins", "min"],
    &["hours", "hour", "hrs", "hr", "h"],
    &["days", "day", "d"],
    &["weeks", "week"],
];

fn has_word(text: &str, words: &[&str]) -> bool {
    let is_one = |word: &str| words.iter().any(|known| word.eq_ignore_ascii_case(known));
    text.split(|each: char| !each.is_alphanumeric()).any(is_one)
}

/// A header such as `Cost centre` has a column's name in it, and need not be that column. It is
/// taken for it only if no other is left that could be, and the user is told.
pub(super) fn require_clear_columns(
    sheet: &mut Sheet,
    taken: &[(usize, &[&str])],
) -> Result<(), RowMistake> {
    for (column, names) in taken {
        let (header, role) = (sheet.name(*column), names[0]);
        let bare = header.split(['(', '[']).next().unwrap_or_default().trim().to_lowercase();
        let is_known = names.contains(&&*bare);
        let is_rival = |other: &usize| match is_known {
            true => bare != role && has_word(sheet.name(*other), names),
            false => !sheet.is_time(*other),
        };
        let rival = sheet.untaken().filter(is_rival).find(|other| sheet.has_numbers(*other));
        if let Some(other) = rival.map(|other| sheet.name(other)) {
            return Err(sheet.in_header(format!(
                "`{header:.80}` or `{other:.80}` could be the {role}; give the right one the header `{role}`"
            )));
        } else if !is_known {
            sheet.notes.push(format!("`{header:.80}` was read as the {role}."));
        }
    }
    Ok(())
}

pub(super) fn require_one_unit(sheet: &Sheet, columns: [usize; 2]) -> Result<(), RowMistake> {
    let headers @ [one, other] = columns.map(|column| sheet.name(column));
    match headers.map(|header| UNITS_OF_TIME.iter().position(|unit| has_word(header, unit))) {
        [Some(first), Some(second)] if first != second => Err(sheet.in_header(format!(
            "`{one:.80}` and `{other:.80}` are in different units; give both in one"
        ))),
        _ => Ok(()),
    }
}

/// Refuses a row that is called a total and is the sum of the rows next to it, in the first of the
/// `columns`. A first or last row that is the sum of all others, under any name, gets a note.
pub(super) fn find_totals(sheet: &mut Sheet, columns: &[usize]) -> Result<(), RowMistake> {
    #[expect(
        clippy::cast_possible_truncation,
        reason = "a number past every limit is refused later"
    )]
    let thousandths =
        |number: Option<f64>| i128::from((number.unwrap_or(0.0) * 1000.0).round() as i64);
    // Whatever cannot be read is refused by the reader of these columns.
    let read = |column: &usize| sheet.numbers(*column, false).ok();
    let Some(all) = columns.iter().map(read).collect::<Option<Vec<_>>>() else { return Ok(()) };
    let all: Vec<Vec<_>> =
        all.into_iter().map(|each| each.into_iter().map(thousandths).collect()).collect();
    let running = all[0].iter().scan(0, |sum, number| {
        *sum += number;
        Some(*sum)
    });
    let sums: HashSet<_> = running.clone().chain([0]).collect();
    for ((row, number), sum) in sheet.rows.iter().zip(&all[0]).zip(running) {
        let is_sum = sums.contains(&(sum - 2 * number)) || sums.contains(&(sum + number));
        if is_sum && (0..sheet.width()).any(|column| has_word(row.cell(column), &TOTALS)) {
            let problem = "it looks like a sum of other rows; remove it, and any others like it";
            return Err(RowMistake(Some(row.number), problem.into()));
        }
    }
    let is_sum_of_all = |at: &usize| {
        all.iter()
            .all(|numbers| numbers[*at] != 0 && 2 * numbers[*at] == numbers.iter().sum::<i128>())
    };
    let ends = sheet.rows.len().checked_sub(1).filter(|last| *last > 1).map(|last| [last, 0]);
    sheet.notes.extend(ends.into_iter().flatten().find(is_sum_of_all).map(|at| {
        format!(
            "Row {} is the sum of all the others. If it is a total, remove it.",
            sheet.rows[at].number
        )
    }));
    Ok(())
}
