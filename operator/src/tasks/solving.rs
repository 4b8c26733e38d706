//! Has a task solved by whatever serves its kind, and checked.

use std::io::{Read, Write};

use serde::Deserialize;
use serde_json::value::RawValue;
use serde_json::{Value, json};
use successor_engines::input::{Id, Mistake};
use successor_engines::json as task_json;
use successor_engines::record::{Attempt, Served, Stage};
use successor_engines::search::Search;
use successor_engines::task::{MOST_PART_BYTES, Task, Unsolved, Work};
use successor_protocol::Name;
use successor_protocol::fault::Fault;
use successor_runner::Workspace;

use super::error::require_success;
use super::records::{read_blob, unreadable};
use super::watch::WORK_TIME;
use super::{Error, Worker, code, model};
use crate::journal::tasks::TaskRow;
use crate::journal::{Erasure, OperatorMachine};
use crate::promotion::acting::{self, Offer, ServingProgram};

/// The keys of a result that its stages repeat.
#[derive(Deserialize)]
struct Summary {
    method: String,
    improvement: Option<serde_json::Number>,
    unit: Option<String>,
}

fn stage(role: &str, detail: Value) -> Stage {
    Stage { role: role.to_owned(), detail }
}

/// The checked result. `attempt` gets each stage as it is reached, so a failure keeps those.
pub(super) fn solve(
    worker: Worker<'_>,
    row: &TaskRow,
    task: &Task,
    attempt: &mut Attempt,
) -> Result<Box<RawValue>, Error> {
    let planning = json!({
        "kind": task.kind(),
        "goal": task.goal,
        "input_hash": row.submission.request,
        "config_hash": worker.settings,
        "effort": task.search().effort,
        "wall_seconds_limit": WORK_TIME.as_secs(),
    });
    attempt.stages.push(stage("planning", planning));
    attempt.warnings.extend(row.submission.unread.clone());
    let release = serving_release(worker, task, attempt)?;
    let memory = if release.is_none() { remembered(worker, row, task)? } else { None };
    let (parent, start) = memory.unzip();
    let provenance = json!({
        "input_provenance": row.submission.origin,
        "parent": parent.as_ref().map(|parent| parent.id),
        "parent_digest": parent.and_then(|parent| parent.result),
        "start": start,
    });
    attempt.stages.push(stage("research", provenance));

    let should_stop = || worker.interrupt.is_raised();
    let search =
        Search { start: &start.unwrap_or_default(), should_stop: &should_stop, ..task.search() };
    let solved = match (&task.work, &release) {
        (_, Some(release)) => Ok(ask_release(worker, task, release)?),
        (Work::Code(input), _) => Ok(code::solve(worker, &task.goal, input, attempt)?),
        (Work::Research(input), _) if model::is_configured(worker.home)? => {
            match successor_engines::research::engine::rank(&task.goal, input, search) {
                Ok(ranking) => Ok(model::research(worker, &task.goal, (input, &ranking), attempt)?),
                Err(stopped) => Err(stopped.into()),
            }
        }
        _ => task.solve(search),
    };
    let result = solved.map_err(|unsolved| match unsolved {
        Unsolved::Stopped(_) => Fault::Interrupted.into(),
        Unsolved::Unfit(mistake) => Error::WrongResult(mistake),
    })?;
    let mut verification = task.check(&result).map_err(Error::WrongResult)?;
    if let Work::Code(_) = task.work {
        verification
            .checks
            .push("every case gave its answer in the sandbox, in each of two runs".into());
    }

    let Summary { method, improvement, unit } =
        task_json::parse(result.get()).map_err(Error::WrongResult)?;
    attempt.stages.extend([
        stage("strategy", json!({"method": method, "inference": attempt.inference, "served_by": attempt.served_by})),
        stage("market", json!({"objective_improvement": improvement, "unit": unit, "realized_revenue": null})),
        stage("codegen", json!({"result_hash": verification.result_hash})),
        stage("safety", json!(verification)),
        stage("memory", json!({"learning_eligible_after_approval": row.submission.likeness.is_some()})),
    ]);
    attempt.verification = Some(verification);
    Ok(result)
}

/// The latest approved task with the same ids, and where its result starts the search.
fn remembered(
    worker: Worker<'_>,
    row: &TaskRow,
    task: &Task,
) -> Result<Option<(TaskRow, Vec<Id>)>, Error> {
    let found = worker.home.journal::<OperatorMachine>().read(|state| {
        let Some((result, parent)) =
            row.remembered(state)?.and_then(|parent| Some((parent.result?, parent)))
        else {
            return Ok::<_, Error>(None);
        };
        Ok(Erasure::of(state, &result)?.is_none().then_some((result, parent)))
    })?;
    let Some((result, parent)) = found else { return Ok(None) };
    let start = task.start_from(&read_blob(worker.home, &result)?);
    Ok(Some((parent, start.map_err(unreadable(worker.home))?)))
}

/// The release that serves the mission `task-KIND`, if one may. A code task is never given to one,
/// since it holds the held-out answers.
fn serving_release(
    worker: Worker<'_>,
    task: &Task,
    attempt: &mut Attempt,
) -> Result<Option<ServingProgram>, Error> {
    let institution = Name::fixed("task").and(task.kind());
    match acting::offer(worker.home, &institution)? {
        Offer::Serving(program) if !matches!(task.work, Work::Code(_)) => {
            attempt.served_by = Some(Served { institution_id: institution, release: program.release });
            return Ok(Some(*program));
        }
        Offer::Lapsed(release) => attempt.warnings.push(format!(
            "The built-in engine ran, because the release {} of `{institution}` has no live grant with runs left.",
            release.short()
        )),
        Offer::Serving(_) | Offer::Nothing => {}
    }
    Ok(None)
}

fn ask_release(
    worker: Worker<'_>,
    task: &Task,
    release: &ServingProgram,
) -> Result<Box<RawValue>, Error> {
    let workspace = Workspace::new()?;
    let method = format!(
        "The release {} solved it, in place of the built-in engine.",
        release.release.short()
    );
    let ask = |task: &Task| {
        let input = workspace.spool()?;
        writeln!(input.rewound()?, "{}", task.encode().map_err(Error::WrongResult)?)?;
        let run = release.run_on(worker.home, (&workspace, &input), worker.interrupt)?;
        require_success("the serving release", &run)?;
        let mut text = String::new();
        let read =
            run.stdout.reopened()?.take(MOST_PART_BYTES as u64 + 1).read_to_string(&mut text);
        read.map_err(|cause| Error::WrongResult(Mistake::new("", cause)))?;
        Ok(text)
    };
    task.solve_with(method, ask, Error::WrongResult)
}
