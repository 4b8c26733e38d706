//! Reads a task back from the journal and its blobs.

use std::io::{self, Read};
use std::time::UNIX_EPOCH;

use serde::{Deserialize, Serialize};
use serde_json::json;
use serde_json::value::RawValue;
use successor_engines::export::{self, Position};
use successor_engines::input::Mistake;
use successor_engines::json;
use successor_engines::record::{Attempt, Failure, Record, Review};
use successor_engines::task::Task;
use successor_protocol::{Digest, Id, Version};
use successor_store::Home;
use successor_store::journal::State;

use super::Error;
use crate::journal::payments::{Statement, Work};
use crate::journal::tasks::{Conflict, TaskRow, TaskState};
use crate::journal::{self, OperatorMachine, find_run, open_blob};

/// The blob that one try at a task leaves.
#[derive(Serialize, Deserialize)]
pub(super) struct StoredAttempt {
    pub(super) schema_version: Version<1>,
    pub(super) attempt: Attempt,
    pub(super) error: Option<Failure>,
}

pub(crate) fn find_in(state: &State<'_>, prefix: &str) -> Result<Option<TaskRow>, journal::Error> {
    let digits = prefix.trim().to_ascii_lowercase();
    let mut rows = state.with_prefix::<TaskRow>(&digits, 2)?;
    let Some(row) = rows.pop().filter(|_| !digits.is_empty()) else { return Ok(None) };
    match find_run(state, prefix) {
        Err(journal::Error::UnknownId(_)) if rows.is_empty() => Ok(Some(row)),
        _ => Err(journal::Error::AmbiguousId(prefix.to_owned())),
    }
}

/// The task whose id starts with `prefix`, if there is one.
pub(crate) fn find(home: &Home, prefix: &str) -> Result<Option<TaskRow>, Error> {
    Ok(home.journal::<OperatorMachine>().read(|state| find_in(state, prefix))?)
}

pub(crate) fn require(home: &Home, prefix: &str) -> Result<TaskRow, Error> {
    find(home, prefix)?.ok_or_else(|| journal::Error::UnknownId(prefix.to_owned()).into())
}

/// The blobs of the task whose id starts with `prefix`, if there is one.
pub(crate) fn blobs_of(
    state: &State<'_>,
    prefix: &str,
) -> Result<Option<Vec<Digest>>, journal::Error> {
    Ok(find_in(state, prefix)?.map(|row| row.blobs.into_iter().collect()))
}

/// The tasks that have one of `blobs`.
pub(crate) fn holding(home: &Home, blobs: &[Digest]) -> Result<Vec<Id>, Error> {
    let journal = home.journal::<OperatorMachine>();
    let mut rows = journal.read(|state| state.with_prefix::<TaskRow>("", usize::MAX))?;
    rows.retain(|row| blobs.iter().any(|blob| row.blobs.contains(blob)));
    Ok(rows.iter().map(|row| row.id).collect())
}

pub(super) fn read_blob(home: &Home, digest: &Digest) -> Result<Box<RawValue>, Error> {
    let mut text = String::new();
    open_blob(home, digest)?.read_to_string(&mut text)?;
    Ok(RawValue::from_string(text).map_err(io::Error::from)?)
}

/// Reports a stored task that cannot be parsed as damage to the home, since it was sound when stored.
pub(crate) fn unreadable(home: &Home) -> impl Fn(Mistake) -> Error {
    |mistake| {
        successor_store::Error::damaged(home.path(), format_args!("in a task, {mistake}")).into()
    }
}

pub(super) fn task_of(home: &Home, row: &TaskRow) -> Result<Task, Error> {
    Task::recorded(&read_blob(home, &row.submission.request)?).map_err(unreadable(home))
}

/// The record, with what has been invoiced and paid for the task since its approval.
pub(crate) fn record(home: &Home, row: &TaskRow) -> Result<Record, Error> {
    let mut record = unpaid_record(home, row)?;
    let invoice =
        home.journal::<OperatorMachine>().read(|state| Work::Task(row.id).invoice(state))?;
    let market = record.attempt.stages.iter_mut().find(|stage| stage.role == "market");
    if let Some((market, paid)) =
        market.zip(invoice.as_ref().and_then(|row| row.settlement.as_ref()))
    {
        market.detail["realized_revenue"] =
            json!({"amount_units": paid.amount_units, "environment": paid.environment});
    }
    Ok(Record { invoice: invoice.map(|row| json!(Statement::from(row))), ..record })
}

fn unpaid_record(home: &Home, row: &TaskRow) -> Result<Record, Error> {
    let read_attempt = |blob| json::parse(read_blob(home, blob)?.get()).map_err(unreadable(home));
    let stored: Option<StoredAttempt> = row.attempt.as_ref().map(read_attempt).transpose()?;
    let (attempt, error) = stored.map(|stored| (stored.attempt, stored.error)).unwrap_or_default();
    let review = row.review.as_ref().map(|reviewed| &reviewed.judgement).map(|judgement| Review {
        actor: "operator".into(),
        approved: judgement.approved,
        note: judgement.note.clone(),
        result_hash: judgement.result,
        verification: attempt.verification.clone().filter(|_| judgement.rechecked),
    });
    Ok(Record {
        id: row.id,
        revision: row.revision,
        state: row.state.to_string(),
        request: read_blob(home, &row.submission.request)?,
        request_hash: row.submission.request,
        result: row.result.map(|blob| read_blob(home, &blob)).transpose()?,
        attempt,
        error,
        review,
        invoice: None,
    })
}

/// The record, or else the error that it holds.
pub(crate) fn record_unless_failed(home: &Home, row: &TaskRow) -> Result<Record, Error> {
    let mut record = record(home, row)?;
    record.error.take().map_or(Ok(record), |failure| Err(Error::Failed { id: row.id, failure }))
}

/// The signed export of an approved task, and the digest that was signed.
pub(crate) fn export(home: &Home, row: &TaskRow) -> Result<(String, Digest), Error> {
    let Some(approval) = row.review.as_ref().filter(|_| row.state == TaskState::Completed) else {
        let conflict = Conflict::OtherState(row.state);
        return Err(Error::Conflict { id: row.id, verb: "exported", conflict });
    };
    let time_ns = row.since.since(UNIX_EPOCH.into()).as_nanos().try_into().unwrap_or(u64::MAX);
    let at = Position { sequence: approval.sequence, previous: approval.previous, time_ns };
    export::write(unpaid_record(home, row)?, at, home.key()).map_err(unreadable(home))
}
