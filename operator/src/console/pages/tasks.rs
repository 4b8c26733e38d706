//! Tasks: in a list, as a sample to edit, and one by one for their review.

use askama::Template;
use strum::{VariantArray, VariantNames};
use successor_engines::task::Kind;
use successor_protocol::Timestamp;

use super::{Pager, Search, text};
use crate::console::routes::Call;
use crate::console::{Console, Error};
use crate::journal::OperatorMachine;
use crate::journal::tasks::{TaskRow, TaskState};
use crate::reports::html::Sheet;
use crate::reports::tasks::{TaskListed, tone_of};

#[derive(Template)]
#[template(path = "console/tasks.html")]
pub(in crate::console) struct Tasks {
    tasks: Vec<TaskListed>,
    pager: Pager,
}

#[derive(Template)]
#[template(path = "console/new_task.html")]
pub(in crate::console) struct NewTask {
    kind: Kind,
}

#[derive(Template)]
#[template(path = "console/task.html")]
pub(in crate::console) struct OneTask {
    row: TaskRow,
    leased_until: Option<Timestamp>,
    sheet: Sheet,
}

fn purpose(kind: &Kind) -> &'static str {
    match kind {
        Kind::Research => "find passages that bear on a question",
        Kind::Allocation => "choose items within a budget",
        Kind::Schedule => "plan jobs on machines",
        Kind::Forecast => "continue a series",
        Kind::Code => "test a function on hidden cases",
    }
}

pub(in crate::console) fn tasks(console: &Console, call: &Call) -> Result<Tasks, Error> {
    console.home.journal::<OperatorMachine>().read(|state| {
        let read = |skipped, most| {
            Ok::<_, Error>(
                TaskRow::latest(state, skipped, most)?.into_iter().map(TaskListed::from).collect(),
            )
        };
        let describe = |TaskListed { id, state, kind, goal, submitted_at, .. }: &_| {
            (state.to_string(), format!("{id} {kind} {goal} {}", submitted_at.to_utc()))
        };
        let (tasks, pager) = Search::new("tasks", TaskState::VARIANTS, call).page(
            call,
            TaskRow::count(state)?,
            read,
            describe,
        )?;
        Ok(Tasks { tasks, pager })
    })
}

pub(in crate::console) fn new_task(_: &Console, call: &Call) -> Result<NewTask, Error> {
    let kind = call.options.filter.as_deref().unwrap_or_default().parse();
    Ok(NewTask { kind: kind.map_err(|_| Error::Usage("there is no such kind of task".into()))? })
}

pub(in crate::console) fn task(console: &Console, call: &Call) -> Result<OneTask, Error> {
    let row = crate::tasks::require(&console.home, &call.id)?;
    let now =
        console.home.journal::<OperatorMachine>().read(|state| Ok::<_, Error>(state.now()))?;
    Ok(OneTask { leased_until: row.leased_until(now), sheet: console.task_sheet(&row)?, row })
}
