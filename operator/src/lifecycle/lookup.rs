//! A request of this home, by the start of its id or of an examination's.

use successor_store::Home;

use super::evidence::{self, Finding};
use super::is_running;
use crate::error::Error;
use crate::journal::{Operations, Run, find_run};

pub(crate) fn run(home: &Home, id: &str) -> Result<Run, Error> {
    home.journal::<Operations>().read(|state| find_run(state, id))
}

/// Its result.
pub(crate) fn finding(home: &Home, id: &str) -> Result<Finding, Error> {
    let run = run(home, id)?;
    let id = run.request.id();
    let unfinished =
        || if is_running(home, id) { Error::Running(id) } else { Error::Unfinished(id) };
    evidence::retained(home, &run.outcome.ok_or_else(unfinished)?)
}
