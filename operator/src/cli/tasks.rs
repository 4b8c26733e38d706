//! `task`, and what the older commands do when they are given a task.

use std::io::{self, Read};
use std::path::{Path, PathBuf};

use serde_json::json;
use successor_engines::export;
use successor_engines::json as task_json;
use successor_engines::task::{self, Scoring, Task, Unsolved};
use successor_ipc::Interrupt;
use successor_protocol::{Digest, Id};
use successor_store::{Home, private};

use super::output::Exit;
use super::{Context, Error, values};
use crate::journal::tasks::{Conflict, TaskRow, TaskState};
use crate::reports::tasks::{Provenance, TaskReport, next_steps};
use crate::reports::{Language, Page};
use crate::tasks::files::{self, Settings};
use crate::tasks::{self, Review, Worker};

#[derive(clap::Subcommand)]
pub(super) enum Command {
    /// Solve a task and check its result, which then awaits your review
    Run {
        /// A task as JSON, a CSV of items, operations or observations, or a text file or folder of sources
        #[arg(value_name = "FILE|DIR")]
        input: PathBuf,
        /// The task's id. The same id and input give the same record again
        #[arg(long, value_name = "UUID", value_parser = request_id)]
        request_id: Option<Id>,
        #[command(flatten)]
        settings: Box<Settings>,
    },
    /// Show a task's state and result
    Show(Which),
    /// Solve a task that is queued
    Execute(Which),
    /// Check a result again, and approve or reject it
    #[command(group(clap::ArgGroup::new("decision").required(true)))]
    Review {
        #[command(flatten)]
        task: Which,
        /// The revision of the record that you read
        #[arg(long, value_name = "N")]
        revision: u64,
        /// The hash of the result that you read
        #[arg(long, value_name = "HASH", value_parser = values::word::<Digest>)]
        result_hash: Digest,
        /// Let it be signed and exported
        #[arg(long, group = "decision")]
        approve: bool,
        /// Keep it as rejected
        #[arg(long, group = "decision")]
        reject: bool,
        /// What you checked, for the journal
        #[arg(long, value_name = "TEXT")]
        note: String,
    },
    /// Check an export's signature and its result. This needs no home
    Verify {
        /// What `export` wrote
        #[arg(value_name = "EXPORT.json")]
        file: PathBuf,
        /// The signer's key, from a source that you trust: 64 hex digits, or a file that holds them
        #[arg(long, value_name = "KEY")]
        public_key: String,
    },
    /// The built-in engine as a system of a mission: a task on stdin, and its result on stdout
    Solve,
    /// The checker for a mission: print a result's score, or exit with 1
    Check(Check),
}

#[derive(clap::Args)]
pub(super) struct Which {
    /// The task's id, or the start of it
    id: String,
}

#[derive(clap::Args)]
pub(super) struct Check {
    /// The task, as JSON
    task: PathBuf,
    /// What a solver printed for it
    result: PathBuf,
    /// Score a schedule by its tardiness, and not its makespan
    #[arg(long)]
    tardiness: bool,
    /// Score a forecast against this JSON list, or research by these passages, one on each line
    #[arg(long, value_name = "FILE")]
    expected: Option<PathBuf>,
}

pub(super) fn request_id(text: &str) -> Result<Id, successor_protocol::InvalidText> {
    text.trim().to_lowercase().parse()
}

impl Command {
    pub(super) fn run(self, context: &Context) -> Result<Exit, Error> {
        match self {
            Self::Run { input, request_id, settings } => {
                run(context, &input, request_id, &settings)
            }
            Self::Show(Which { id }) => with_task(context, &id, |_, row| Ok(row.clone())),
            Self::Execute(Which { id }) => with_task(context, &id, |worker, row| {
                unless_failed(worker.home, worker.execute(row)?)
            }),
            Self::Review { task, revision, result_hash, approve, note, .. } => {
                with_task(context, &task.id, |worker, row| {
                    worker.review(row, Review { revision, result_hash, approve, note })
                })
            }
            Self::Verify { file, public_key } => {
                let key = values::public_key(&public_key)?;
                let verified = files::verify_export(
                    &file,
                    &private::read_up_to(&file, export::MOST_BYTES)?,
                    key,
                )?;
                let page = match context.output.json {
                    true => Page::default(),
                    false => TaskReport::of_export(&file, &verified, key, true, Language::En)?
                        .verified_page(),
                };
                context.output.print(&verified, &page)
            }
            Self::Solve => solve(context),
            Self::Check(arguments) => return Ok(arguments.run(context)),
        }?;
        Ok(Exit::Done)
    }
}

pub(super) fn run(
    context: &Context,
    input: &Path,
    id: Option<Id>,
    settings: &Settings,
) -> Result<(), Error> {
    let brought = files::read(input, settings)?;
    let (home, interrupt) = (context.home_or_new()?, Interrupt::on_signals()?);
    let worker = Worker::start(&home, &interrupt)?;
    let mut row = tasks::submit(&home, &{ brought }, id)?;
    if row.state == TaskState::Queued {
        row = match worker.execute(&row) {
            // Another process was given the same request id, and was quicker.
            Err(tasks::Error::Conflict {
                conflict: Conflict::OtherState(_),
                verb: "started",
                ..
            }) => tasks::require(&home, &row.id.to_string())?,
            outcome => outcome?,
        };
    }
    print(context, &home, &unless_failed(&home, row)?)
}

fn unless_failed(home: &Home, row: TaskRow) -> Result<TaskRow, tasks::Error> {
    if row.state == TaskState::Failed {
        tasks::record_unless_failed(home, &row)?;
    }
    Ok(row)
}

/// Lets `work` move the task `id`, and prints what it has become.
pub(super) fn with_task(
    context: &Context,
    id: &str,
    work: impl FnOnce(Worker<'_>, &TaskRow) -> Result<TaskRow, tasks::Error>,
) -> Result<(), Error> {
    let (home, interrupt) = (context.home()?, Interrupt::on_signals()?);
    print(context, &home, &work(Worker::start(&home, &interrupt)?, &tasks::require(&home, id)?)?)
}

fn print(context: &Context, home: &Home, row: &TaskRow) -> Result<(), Error> {
    if context.output.json {
        return context.output.print(&tasks::record(home, row)?, &Page::default());
    }
    let report = home_report(home, row, Language::En)?;
    context.output.print(&(), &report.with_steps(next_steps(row, &context.hints)).page())
}

pub(super) fn home_report(
    home: &Home,
    row: &TaskRow,
    language: Language,
) -> Result<TaskReport, Error> {
    Ok(TaskReport::of(&tasks::record(home, row)?, Provenance::Home, language)
        .map_err(tasks::unreadable(home))?)
}

/// Whether `id` names a task in the home. Any error is left to the command that then goes on.
pub(super) fn is_task(context: &Context, id: &str) -> bool {
    // A shorter id could be the start of an action's name too, and that meaning came first.
    let is_id = id.trim().len() >= 4
        && id.trim().chars().all(|each| each.is_ascii_hexdigit() || each == '-');
    is_id
        && context.home().is_ok_and(|home| match tasks::find(&home, id) {
            Ok(found) => found.is_some(),
            Err(error) => error.code() == "AMBIGUOUS_ID",
        })
}

pub(super) fn export(context: &Context, id: &str, output: Option<&Path>) -> Result<(), Error> {
    let output = output.ok_or_else(|| Error::Usage("a task is exported with --output".into()))?;
    let home = context.home()?;
    let row = tasks::require(&home, id)?;
    let (text, hash) = tasks::export(&home, &row)?;
    private::write(output, text.as_bytes())?;
    let exported = json!({"id": row.id, "hash": hash, "public_key": home.key().public(), "output": output.display().to_string()});
    context.output.print(&exported, &Page::default())
}

fn solve(context: &Context) -> Result<(), Error> {
    let (name, mut bytes) = (Path::new("stdin"), Vec::new());
    io::stdin().take(task::MOST_BYTES as u64 + 1).read_to_end(&mut bytes)?;
    let task = Task::parse(files::decode(name, &bytes, task::MOST_BYTES)?).map_err(Unsolved::Unfit);
    let result = task.and_then(|task| task.solve(task.search()));
    let result = result.map_err(|cause| tasks::Error::invalid(name.display(), cause))?;
    context.output.write(format!("{result}\n").as_bytes())
}

impl Check {
    /// A checker's 1 rejects the result, so a fault of the mission's own must exit otherwise.
    fn run(self, context: &Context) -> Exit {
        match self.judge(context) {
            Ok(()) => Exit::Done,
            Err(error) => {
                context.fail(&error);
                if error.code() == "WRONG_RESULT" { Exit::Error } else { Exit::Usage }
            }
        }
    }

    fn judge(&self, context: &Context) -> Result<(), Error> {
        let task = files::read(&self.task, &Settings::default())?.task;
        let read = |path: &Path| private::read_up_to(path, task::MOST_PART_BYTES);
        let (result, expected) =
            (read(&self.result)?, self.expected.as_deref().map(read).transpose()?);
        let expected = self.expected.as_ref().zip(expected.as_ref());
        let expected = expected
            .map(|(path, bytes)| files::decode(path, bytes, task::MOST_PART_BYTES))
            .transpose()?;
        let text = String::from_utf8_lossy(&result);
        let checked = task_json::parse(&text)
            .and_then(|result| task.check(result).map(|found| (result, found)));
        let (result, verification) = checked.map_err(tasks::Error::WrongResult)?;
        let score = task.score(result, Scoring { by_tardiness: self.tardiness, expected });
        let score = score.map_err(|mistake| tasks::Error::invalid("the score", mistake))?;
        let page = score.map(|score| Page::from(score.to_string())).unwrap_or_default();
        context.output.print(&json!({"score": score, "verification": verification}), &page)
    }
}
