//! The life of a task. Its input and its result are blobs, so the journal shows an auditor neither.

use std::collections::BTreeSet;
use std::time::Duration;

use serde::{Deserialize, Serialize};
use successor_protocol::{Digest, Id, Name, Timestamp};
use successor_store::Error;
use successor_store::journal::{Entry, Row, State};

use super::{Configured, Erasure, Event};
use crate::institution::{listings, registry};

/// How long a task belongs to the process that started it.
pub const LEASE: Duration = Duration::from_secs(660);

#[derive(
    Debug,
    Clone,
    Copy,
    PartialEq,
    Eq,
    Serialize,
    Deserialize,
    strum::Display,
    strum::EnumString,
    strum::VariantNames,
)]
#[serde(rename_all = "snake_case")]
#[strum(serialize_all = "snake_case")]
pub enum TaskState {
    Queued,
    Running,
    Review,
    Completed,
    Rejected,
    Failed,
}

#[derive(Clone, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Submission {
    pub kind: Name,
    pub goal: String,
    /// The blob that holds the task.
    pub request: Digest,
    /// Equal for tasks whose results can start one another's search.
    pub likeness: Option<Digest>,
    /// Where the input came from, in words.
    pub origin: String,
    /// The parts of that input which are not in the task, in words.
    pub unread: Option<String>,
}

#[derive(Clone, Serialize, Deserialize)]
#[serde(rename_all = "snake_case", deny_unknown_fields)]
pub enum TaskStep {
    Submitted(Submission),
    Moved {
        /// The revision that the mover saw.
        follows: u64,
        /// The home's settings, as the mover's process read them when it started.
        settings: Option<Digest>,
        to: Move,
    },
}

/// `attempt` is the blob with the stages of the work, and its check or its error.
#[derive(Clone, Serialize, Deserialize)]
#[serde(rename_all = "snake_case", deny_unknown_fields)]
pub enum Move {
    Started,
    Solved { result: Digest, attempt: Digest },
    Failed { code: String, attempt: Digest },
    Reviewed(Judgement),
    Recovered,
}

#[derive(Clone, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Judgement {
    pub result: Digest,
    pub approved: bool,
    pub note: String,
    /// Whether the result passed its check again. An approval needs that.
    pub rechecked: bool,
}

/// A judgement, and its place in the journal.
#[derive(Clone, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Reviewed {
    pub judgement: Judgement,
    pub sequence: u64,
    pub previous: Digest,
}

#[derive(Clone, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct TaskRow {
    pub id: Id,
    pub submission: Submission,
    pub submitted_at: Timestamp,
    pub revision: u64,
    pub state: TaskState,
    /// When it came into that state.
    pub since: Timestamp,
    pub result: Option<Digest>,
    pub attempt: Option<Digest>,
    pub review: Option<Reviewed>,
    /// Every blob that its steps have named.
    pub blobs: BTreeSet<Digest>,
}

/// Why a task cannot make a move.
#[derive(Debug, Clone, Copy, PartialEq, Eq, thiserror::Error)]
pub enum Conflict {
    #[error("the home is paused")]
    Paused,
    #[error("the home's settings have changed since this process started")]
    SettingsChanged,
    #[error("it is at revision {0} now")]
    OtherRevision(u64),
    #[error("its state is `{0}`")]
    OtherState(TaskState),
    #[error("its result has another hash")]
    OtherResult,
    #[error("its result was not checked again")]
    NotRechecked,
    #[error("it may still be running, since its lease lasts until {}", .0.to_utc())]
    Leased(Timestamp),
    #[error("its lease has run out")]
    LeaseExpired,
}

impl Row for TaskRow {
    const TABLE: &'static str = "task";
    type Key = Id;
}

#[derive(Serialize, Deserialize)]
struct Listed(Id);

impl Row for Listed {
    const TABLE: &'static str = "task-number";
    type Key = u64;
}

/// The latest approved task, by its likeness.
#[derive(Serialize, Deserialize)]
struct Remembered(Id);

impl Row for Remembered {
    const TABLE: &'static str = "task-memory";
    type Key = Digest;
}

impl TaskRow {
    pub fn count(state: &State<'_>) -> Result<u64, Error> {
        listings::count::<Listed>(state)
    }

    /// Up to `most` tasks, the newest first, after the `skipped` newest.
    pub fn latest(state: &State<'_>, skipped: usize, most: usize) -> Result<Vec<Self>, Error> {
        let ids = listings::latest(state, skipped, most)?.into_iter();
        ids.map(|Listed(id)| state.require(&id)).collect()
    }

    /// The latest approved task that is like this one.
    pub fn remembered(&self, state: &State<'_>) -> Result<Option<Self>, Error> {
        let found = self.submission.likeness.map(|likeness| state.get(&likeness)).transpose()?;
        found.flatten().map(|Remembered(id)| state.require(&id)).transpose()
    }

    /// When its lease ends, if it is running under one at `now`. Setting the journal's time back
    /// ends a lease too, or it could last for years.
    pub fn leased_until(&self, now: Timestamp) -> Option<Timestamp> {
        let end = self.since.after(LEASE);
        (self.state == TaskState::Running && (self.since..end).contains(&now)).then_some(end)
    }

    /// Why work that began under `settings` must not go on, if it must not.
    pub fn halt(state: &State<'_>, settings: Option<Digest>) -> Result<Option<Conflict>, Error> {
        let is_changed = Configured::load(state)? != settings;
        let paused = registry::is_paused(state)?.then_some(Conflict::Paused);
        Ok(is_changed.then_some(Conflict::SettingsChanged).or(paused))
    }

    /// What stands against a move, if anything.
    pub fn conflict(
        &self,
        state: &State<'_>,
        (follows, settings): (u64, Option<Digest>),
        to: &Move,
    ) -> Result<Option<Conflict>, Error> {
        let halt = Self::halt(state, settings)?.filter(|_| !matches!(to, Move::Failed { .. }));
        let lease = self.leased_until(state.now());
        let own = match (self.state, to) {
            (TaskState::Queued, Move::Started) | (TaskState::Failed, Move::Recovered) => None,
            (TaskState::Running, Move::Solved { .. } | Move::Failed { .. }) => {
                lease.is_none().then_some(Conflict::LeaseExpired)
            }
            (TaskState::Running, Move::Recovered) => lease.map(Conflict::Leased),
            (TaskState::Review, Move::Reviewed(judgement)) => match judgement {
                Judgement { result, .. } if Some(*result) != self.result => {
                    Some(Conflict::OtherResult)
                }
                Judgement { approved: true, rechecked: false, .. } => Some(Conflict::NotRechecked),
                _ => None,
            },
            (other, _) => return Ok(Some(Conflict::OtherState(other))),
        };
        let stale = (follows != self.revision).then_some(Conflict::OtherRevision(self.revision));
        Ok(stale.or(own).or(halt))
    }
}

impl TaskStep {
    /// The blobs that this step names for the first time.
    pub fn blobs(&self) -> Vec<Digest> {
        match self {
            Self::Submitted(submission) => vec![submission.request],
            Self::Moved { to: Move::Solved { result, attempt }, .. } => vec![*result, *attempt],
            Self::Moved { to: Move::Failed { attempt, .. }, .. } => vec![*attempt],
            Self::Moved { .. } => Vec::new(),
        }
    }

    /// The rules are part of applying the step, so that an audit repeats them.
    pub(super) fn apply(
        &self,
        state: &mut State<'_>,
        id: Id,
        entry: &Entry<Event>,
    ) -> Result<(), Error> {
        self.blobs().iter().try_for_each(|blob| Erasure::lift(state, blob))?;
        let (mut row, to) = match (self, state.get::<TaskRow>(&id)?) {
            (Self::Submitted(submission), None) => {
                listings::push(state, &Listed(id))?;
                let row = TaskRow {
                    id,
                    submission: submission.clone(),
                    submitted_at: entry.time,
                    revision: 1,
                    state: TaskState::Queued,
                    since: entry.time,
                    result: None,
                    attempt: None,
                    review: None,
                    blobs: [submission.request].into(),
                };
                return state.put(&id, &row);
            }
            (Self::Moved { follows, settings, to }, Some(row)) => {
                if let Some(conflict) = row.conflict(state, (*follows, *settings), to)? {
                    return Err(
                        state.inconsistent(format_args!("task {id} moved, though {conflict}"))
                    );
                }
                (row, to)
            }
            _ => return Err(state.inconsistent(format_args!("task {id} was not submitted once"))),
        };
        (row.revision, row.since) = (row.revision + 1, entry.time);
        row.blobs.extend(self.blobs());
        match to {
            Move::Started => row.state = TaskState::Running,
            Move::Solved { result, attempt } => {
                (row.state, row.result, row.attempt) =
                    (TaskState::Review, Some(*result), Some(*attempt));
            }
            Move::Failed { attempt, .. } => {
                (row.state, row.attempt) = (TaskState::Failed, Some(*attempt))
            }
            Move::Recovered => (row.state, row.attempt) = (TaskState::Queued, None),
            Move::Reviewed(judgement) => {
                let Entry { sequence, previous, .. } = *entry;
                row.state =
                    if judgement.approved { TaskState::Completed } else { TaskState::Rejected };
                row.review = Some(Reviewed { judgement: judgement.clone(), sequence, previous });
                if let Some(likeness) = row.submission.likeness.filter(|_| judgement.approved) {
                    state.put(&likeness, &Remembered(id))?;
                }
            }
        }
        state.put(&id, &row)
    }
}

#[cfg(test)]
mod tests;
