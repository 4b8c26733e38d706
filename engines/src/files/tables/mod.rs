//! A table of items, operations or observations, as a task.

mod dates;
mod doubts;
mod numbers;
mod series;
mod sheet;

use std::collections::HashMap;
use std::path::Path;

use crate::allocation::{self, Item};
use crate::input::{DEFAULT_UNIT, Id};
use crate::schedule::{self, DEFAULT_DUE, Job, Operation};
use crate::task::{Kind, Task, Work};

use super::Error;
use super::names::Names;
use super::{Brought, Settings};
use sheet::{Row, Sheet};

/// Each column's name, then other names for it.
const ITEM: &[&str] = &["id", "item", "name", "project"];
const COST: &[&str] = &["cost", "costs", "price", "weight"];
const VALUE: &[&str] = &["value", "values", "benefit", "profit"];
const RISK: &[&str] = &["risk", "risks"];
const JOB: &[&str] = &["job", "id", "order"];
const MACHINE: &[&str] = &["machine", "resource"];
const DURATION: &[&str] = &["duration", "time", "hours", "minutes"];
const DUE: &[&str] = &["due", "deadline"];
const STEP: &[&str] = &["step", "operation", "sequence", "seq", "op"];
/// The columns that say when, and so are never the series.
const TIMES: &[&str] = &[
    "date",
    "datetime",
    "timestamp",
    "ds",
    "time",
    "year",
    "quarter",
    "month",
    "week",
    "day",
    "hour",
    "period",
    "t",
    "index",
    "id",
];

/// What is wrong with a table, and in which row, as a spreadsheet numbers them.
#[derive(Debug)]
pub(crate) struct RowMistake(Option<u32>, String);

impl RowMistake {
    pub(super) fn at(self, path: &Path) -> Error {
        let row = self.0.map(|row| format!(", row {row}")).unwrap_or_default();
        Error::invalid(format_args!("{}{row}", path.display()), self.1)
    }
}

/// The `work` in a table, and the row of each of its parts, such as `work.items[3]`.
type Parts = (Work, HashMap<String, u32>);

/// Reads the table in `text`, from the file called `name`.
pub(super) fn read(name: &str, text: &str, settings: &Settings) -> Result<Brought, RowMistake> {
    let mut sheet = Sheet::read(text, settings.column.as_deref())?;
    let has = |names| sheet.has(names);
    let kind = settings.implied_kind().unwrap_or(match () {
        () if has(MACHINE) || has(&JOB[..1]) => Kind::Schedule,
        () if (has(&COST[..2]) || (has(&ITEM[1..]) && has(COST))) && has(VALUE) => Kind::Allocation,
        () => Kind::Forecast,
    });
    let (goal, (work, rows)) = match kind {
        Kind::Allocation => {
            (format!("Choose among the items in {name}"), items(&mut sheet, settings)?)
        }
        Kind::Schedule => (format!("Schedule the jobs in {name}"), operations(&mut sheet)?),
        Kind::Forecast => {
            (format!("Forecast the series in {name}"), series::read(&mut sheet, settings)?)
        }
        Kind::Research | Kind::Code => {
            return Err(RowMistake(None, format!("a {kind} task is not read from a table")));
        }
    };
    let mut task = Task::new(goal, work);
    settings.apply(&mut task).map_err(|problem| RowMistake(None, problem))?;
    task.validate().map_err(|mistake| {
        let (part, key) = mistake.place.rsplit_once('.').unwrap_or(("", &mistake.place));
        let row = rows.get(&mistake.place).or(rows.get(part)).copied();
        RowMistake(row, format!("`{}`: {}", key.split('[').next().unwrap_or(key), mistake.problem))
    })?;
    let left = sheet.unread().map(|names| format!("These columns were not read: {names:.300}."));
    let unread = sheet.notes.into_iter().chain(left).reduce(|all, next| format!("{all} {next}"));
    Ok(Brought { task, origin: format!("the table {name}"), unread })
}

/// A name keeps its first spelling, in whatever case later rows write it.
fn id(names: &mut Names, row: &Row, column: &str, cell: &str) -> Result<Id, RowMistake> {
    let key = cell.split_whitespace().collect::<Vec<_>>().join("_").to_lowercase();
    let name = row.require(Some(cell).filter(|cell| !cell.is_empty()), column)?;
    names.id(key, name).map_err(|mistake| RowMistake(Some(row.number), mistake.to_string()))
}

fn renamed(changed: &[String]) -> Option<String> {
    let list = changed.join(", ");
    let list = if list.chars().count() > 300 { format!("{list:.299}…") } else { list };
    (!changed.is_empty()).then(|| format!("Names were changed to fit ids: {list}."))
}

fn items(sheet: &mut Sheet, settings: &Settings) -> Result<Parts, RowMistake> {
    let (costs, values) = (sheet.require(COST)?, sheet.require(VALUE)?);
    let risks =
        if settings.max_risk.is_some() { Some(sheet.require(RISK)?) } else { sheet.take(RISK)? };
    let names = sheet.require_or_first(ITEM)?;
    let budget = settings
        .budget
        .ok_or_else(|| RowMistake(None, "a table of items needs `task run --budget`".into()))?;
    doubts::require_clear_columns(sheet, &[(costs, COST), (values, VALUE)])?;
    doubts::find_totals(sheet, &[costs, values])?;
    let (costs, values) = (sheet.whole_numbers(costs)?, sheet.whole_numbers(values)?);
    let risks = risks.map(|column| sheet.whole_numbers(column)).transpose()?;
    let (mut items, mut rows, mut ids) = (Vec::new(), HashMap::new(), Names::default());
    for (at, row) in sheet.rows.iter().enumerate() {
        rows.insert(format!("work.items[{at}]"), row.number);
        items.push(Item {
            id: id(&mut ids, row, "id", row.cell(names))?,
            cost: row.require(costs[at], "cost")?,
            value: row.require(values[at], "value")?,
            risk: risks.as_ref().and_then(|risks| risks[at]).unwrap_or(0),
        });
    }
    sheet.notes.extend(renamed(&ids.changed));
    Ok((
        Work::Allocation(allocation::Input {
            items,
            budget,
            max_risk: None,
            unit: DEFAULT_UNIT.into(),
        }),
        rows,
    ))
}

/// A job as its rows are met: each operation with its step, if any, and its row.
struct JobRows {
    id: Id,
    due: Option<(u64, u32)>,
    operations: Vec<(Option<u64>, u32, Operation)>,
}

fn operations(sheet: &mut Sheet) -> Result<Parts, RowMistake> {
    let (machines, durations) = (sheet.require(MACHINE)?, sheet.require(DURATION)?);
    let names = sheet.require(JOB)?;
    let (dues, steps) = (sheet.take(DUE)?, sheet.take_if_numbers(STEP)?);
    doubts::require_clear_columns(sheet, &[(durations, DURATION)])?;
    dues.map(|dues| doubts::require_one_unit(sheet, [durations, dues])).transpose()?;
    let durations = sheet.whole_numbers(durations)?;
    let [dues, steps] =
        [dues, steps].map(|column| column.map(|column| sheet.whole_numbers(column)).transpose());
    let (dues, steps) = (dues?, steps?);
    let (mut jobs, mut places, mut latest) = (Vec::new(), HashMap::new(), "");
    let (mut job_ids, mut machine_ids) = (Names::default(), Names::default());
    for (at, row) in sheet.rows.iter().enumerate() {
        // Merged cells name a job on its first row alone.
        latest = Some(row.cell(names)).filter(|name| !name.is_empty()).unwrap_or(latest);
        let job = id(&mut job_ids, row, "job", latest)?;
        let machine = id(&mut machine_ids, row, "machine", row.cell(machines))?;
        // Taking one machine for two would let it do two things at once.
        if job_ids.has_likeness || machine_ids.has_likeness {
            let name = if job_ids.has_likeness { latest } else { row.cell(machines) };
            let problem = format!(
                "`{name:.80}` differs from an earlier name only in accents or signs; spell them alike, or further apart"
            );
            return Err(RowMistake(Some(row.number), problem));
        }
        let place = *places.entry(job.clone()).or_insert(jobs.len());
        jobs.extend((place == jobs.len()).then(|| JobRows {
            id: job,
            due: None,
            operations: Vec::new(),
        }));
        let job = &mut jobs[place];
        if let Some(due) = dues.as_ref().and_then(|dues| dues[at]) {
            let (first, first_row) = *job.due.get_or_insert((due, row.number));
            if first != due {
                return Err(RowMistake(
                    Some(row.number),
                    format!("`{}` is due at {first} in row {first_row}", job.id),
                ));
            }
        }
        let step = steps.as_ref().map(|steps| row.require(steps[at], "step")).transpose()?;
        job.operations.push((
            step,
            row.number,
            Operation { machine, duration: row.require(durations[at], "duration")? },
        ));
    }
    sheet.notes.extend(renamed(&[job_ids.changed, machine_ids.changed].concat()));
    let mut rows = HashMap::new();
    let finish = |(at, JobRows { id, due, mut operations }): (usize, JobRows)| {
        operations.sort_by_key(|(step, ..)| *step);
        if let Some(pair) =
            operations.windows(2).find(|pair| pair[0].0.is_some() && pair[0].0 == pair[1].0)
        {
            return Err(RowMistake(
                Some(pair[1].1),
                format!("`{id}` has this step in row {} too", pair[0].1),
            ));
        }
        rows.extend(due.map(|(_, row)| (format!("work.jobs[{at}].due"), row)));
        let places = operations.iter().enumerate();
        rows.extend(
            places.map(|(step, (_, row, _))| (format!("work.jobs[{at}].operations[{step}]"), *row)),
        );
        let operations = operations.into_iter().map(|(.., operation)| operation).collect();
        Ok(Job { id, operations, due: due.map_or(DEFAULT_DUE, |(due, _)| due) })
    };
    let jobs = jobs.into_iter().enumerate().map(finish).collect::<Result<_, _>>()?;
    Ok((Work::Schedule(schedule::Input { jobs, unit: DEFAULT_UNIT.into() }), rows))
}

#[cfg(test)]
mod tests;
