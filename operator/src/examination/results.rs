//! Reads and checks results: from a file, or from this home by id.

use std::path::Path;
use successor_protocol::Digest;

use successor_authority::documents::check_result;
use successor_authority::result::{CheckedFile, VerifiedResult};
use successor_store::Home;

use super::documents::{self, Document};
use super::{Error, is_running, requests};
use crate::journal::{self, ExaminationRow, OperatorMachine, Outcome, Run, find_run, open_blob};

/// The request whose own id, or the id of one of its examinations, starts with `id`.
pub(crate) fn run(home: &Home, id: &str) -> Result<Run, Error> {
    Ok(home.journal::<OperatorMachine>().read(|state| find_run(state, id))?)
}

/// The digest of Current in the latest examination of `run`, if it has had one.
pub(crate) fn frozen_current(home: &Home, run: &Run) -> Result<Option<Digest>, Error> {
    let Some(id) = run.last_examination else { return Ok(None) };
    let row: ExaminationRow = home.journal::<OperatorMachine>().read(|state| state.require(&id))?;
    Ok(Some(row.freeze.systems.current.digest()?))
}

/// The result of the request that [`run`] finds for `id`.
pub(crate) fn find(home: &Home, id: &str) -> Result<VerifiedResult, Error> {
    let run = run(home, id)?;
    let id = run.request.id();
    let unfinished = || {
        if is_running(home, id) {
            Error::Running(id)
        } else {
            journal::Error::Unfinished(id).into()
        }
    };
    stored(home, &run.outcome.ok_or_else(unfinished)?)
}

/// The result that the journal names in `outcome`.
pub(crate) fn stored(home: &Home, outcome: &Outcome) -> Result<VerifiedResult, Error> {
    open_blob(home, &outcome.result)?;
    let path = home.blobs().path(&outcome.result);
    let foreign = || successor_store::Error::damaged(&path, "it is not a result of ours").into();
    check_file(&path)?.finding.ok_or_else(foreign)
}

/// Reads and checks a result. Who signed it is for the caller to judge.
pub(crate) fn check_file(path: &Path) -> Result<CheckedFile, Error> {
    Ok(check_result(path, &documents::read_bytes(path, Document::Result)?)?)
}

/// Refuses unless `checked` answers the request in the file at `path`.
pub(crate) fn require_request(checked: &CheckedFile, path: &Path) -> Result<(), Error> {
    Ok(successor_authority::documents::require_request(checked, path, &requests::read(path)?)?)
}
