//! The moves of a task, from `queued` to its review.

use std::time::Instant;

use successor_engines::json;
use successor_engines::record::{Attempt, Failure};
use successor_engines::task::Work;
use successor_ipc::{Interrupt, catch_bug};
use successor_protocol::{Digest, Id, Name, Version};
use successor_store::Home;

use super::files::Brought;
use super::records::{StoredAttempt, read_blob, task_of, unreadable};
use super::{Error, code, solving, watch};
use crate::journal::tasks::{Judgement, Move, Submission, TaskRow, TaskStep};
use crate::journal::{Configured, Event, OperatorMachine, Run};

const NOTE_CHARACTERS: usize = 4000;

/// A process that moves tasks. It keeps to the settings that the home had when it started.
#[derive(Clone, Copy)]
pub(crate) struct Worker<'a> {
    pub(crate) home: &'a Home,
    pub(crate) settings: Option<Digest>,
    pub(crate) interrupt: &'a Interrupt,
}

/// What a reviewer says, and of which result.
#[derive(serde::Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct Review {
    pub(crate) revision: u64,
    pub(crate) result_hash: Digest,
    pub(crate) approve: bool,
    pub(crate) note: String,
}

/// Queues a task. The same `id` and input give the task that they gave before.
pub(crate) fn submit(home: &Home, brought: &Brought, id: Option<Id>) -> Result<TaskRow, Error> {
    let Brought { task, origin, unread } = brought;
    let text = task.encode().map_err(|mistake| Error::invalid("the task", mistake))?;
    let (bytes, task_id) = (text.get().as_bytes(), id.map_or_else(successor_store::new_id, Ok)?);
    let submission = Submission {
        kind: Name::fixed(task.kind().into()),
        goal: task.goal.clone(),
        request: Digest::of_bytes(bytes),
        likeness: task.likeness(),
        origin: origin.clone(),
        unread: unread.clone(),
    };
    home.journal::<OperatorMachine>().commit(|journal| {
        match (journal.state().get::<TaskRow>(&task_id)?, journal.state().get::<Run>(&task_id)?) {
            (Some(earlier), _) if earlier.submission.request == submission.request => {
                return Ok(earlier);
            }
            (None, None) => {}
            _ => return Err(Error::IdTaken(task_id)),
        }
        journal.append(Event::Task { task_id, step: TaskStep::Submitted(submission) })?;
        home.blobs().put(bytes)?;
        Ok(journal.state().require(&task_id)?)
    })
}

impl<'a> Worker<'a> {
    pub(crate) fn start(home: &'a Home, interrupt: &'a Interrupt) -> Result<Self, Error> {
        let settings = home.journal::<OperatorMachine>().read(Configured::load)?;
        Ok(Self { home, settings, interrupt })
    }

    /// Journals a move that follows `revision`, and stores the `blobs` that it names.
    fn advance(
        self,
        (id, revision): (Id, u64),
        to: Move,
        blobs: &[&str],
    ) -> Result<TaskRow, Error> {
        self.home.journal::<OperatorMachine>().commit(|journal| {
            self.require_possible(journal.state(), (id, revision), &to)?;
            let step = TaskStep::Moved { follows: revision, settings: self.settings, to };
            journal.append(Event::Task { task_id: id, step })?;
            blobs.iter().try_for_each(|text| self.home.blobs().put(text.as_bytes()).map(drop))?;
            Ok(journal.state().require(&id)?)
        })
    }

    fn require_possible(
        self,
        state: &successor_store::journal::State<'_>,
        (id, revision): (Id, u64),
        to: &Move,
    ) -> Result<(), Error> {
        let verb = match to {
            Move::Started => "started",
            Move::Solved { .. } | Move::Failed { .. } => "finished",
            Move::Reviewed(_) => "reviewed",
            Move::Recovered => "recovered",
        };
        let conflict =
            state.require::<TaskRow>(&id)?.conflict(state, (revision, self.settings), to)?;
        conflict.map_or(Ok(()), |conflict| Err(Error::Conflict { id, verb, conflict }))
    }

    /// Takes a queued task to `review`, or else to `failed`.
    pub(crate) fn execute(self, row: &TaskRow) -> Result<TaskRow, Error> {
        let task = task_of(self.home, row)?;
        let running = self.advance((row.id, row.revision), Move::Started, &[])?;
        let (at, started, mut attempt) =
            ((running.id, running.revision), Instant::now(), Attempt::default());
        let solve = |worker: Worker<'_>| solving::solve(worker, &running, &task, &mut attempt);
        let solved = catch_bug(|| watch::watched(self, solve));
        attempt.elapsed_seconds = Some(started.elapsed().as_millis() as f64 / 1000.0);
        let encode = |error| {
            let stored = StoredAttempt { schema_version: Version, attempt: attempt.clone(), error };
            json::sorted(&stored).map_err(unreadable(self.home))
        };
        let digest = |text: &str| Digest::of_bytes(text.as_bytes());
        let finished = solved.map(|solved| {
            let (result, stored) = (solved?, encode(None)?);
            let to = Move::Solved { result: digest(result.get()), attempt: digest(stored.get()) };
            self.advance(at, to, &[result.get(), stored.get()])
        });
        let failure = match finished {
            Ok(Ok(row)) => return Ok(row),
            Ok(Err(Error::Conflict { conflict, .. }) | Err(Error::Halted(conflict))) => {
                let halted = Error::Halted(conflict);
                Failure { code: halted.code().into(), message: halted.to_string() }
            }
            Ok(Err(error)) => Failure { code: error.code().into(), message: error.to_string() },
            Err(bug) => Failure { code: successor_ipc::Bug::CODE.into(), message: bug.to_string() },
        };
        // A worker whose lease has run out is refused here too, and so changes nothing.
        let (code, stored) = (failure.code.clone(), encode(Some(failure))?);
        self.advance(at, Move::Failed { code, attempt: digest(stored.get()) }, &[stored.get()])
    }

    /// Checks the result again, and records the judgement.
    pub(crate) fn review(self, row: &TaskRow, review: Review) -> Result<TaskRow, Error> {
        let (note, at) = (review.note.trim().to_owned(), (row.id, review.revision));
        if !(1..=NOTE_CHARACTERS).contains(&note.chars().count()) {
            return Err(Error::invalid("the note", "it must have 1 to 4,000 characters"));
        }
        let mut judgement = Judgement {
            result: review.result_hash,
            approved: review.approve,
            note,
            rechecked: true,
        };
        // The check may run code, so a review that would be refused is refused before it.
        let hoped = Move::Reviewed(judgement.clone());
        self.home
            .journal::<OperatorMachine>()
            .read(|state| self.require_possible(state, at, &hoped))?;
        match self.recheck(row, &review.result_hash) {
            Err(error) if review.approve || self.interrupt.is_raised() => return Err(error),
            outcome => judgement.rechecked = outcome.is_ok(),
        }
        self.advance(at, Move::Reviewed(judgement), &[])
    }

    fn recheck(self, row: &TaskRow, result: &Digest) -> Result<(), Error> {
        let (task, result) = (task_of(self.home, row)?, read_blob(self.home, result)?);
        task.check(&result).map_err(Error::WrongResult)?;
        let Work::Code(input) = &task.work else { return Ok(()) };
        let answer: successor_engines::code::Answer =
            json::parse(result.get()).map_err(Error::WrongResult)?;
        code::require_allowed(self.home)?;
        code::pass_twice(self, input, &answer.code).map(drop)
    }

    /// Queues a task again that failed, or whose lease has run out.
    pub(crate) fn recover(self, row: &TaskRow) -> Result<TaskRow, Error> {
        self.advance((row.id, row.revision), Move::Recovered, &[])
    }
}
