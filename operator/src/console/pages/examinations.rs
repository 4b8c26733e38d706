//! Requests: in a list, as they run, and with their reports.

use askama::Template;
use successor_authority::request::Request;
use successor_protocol::Id;
use successor_protocol::v2::evaluation::Progress;

use super::{Pager, ROWS, text};
use crate::authority::Authority;
use crate::console::routes::Call;
use crate::console::{Console, Error};
use crate::examination::{is_running, progress_of, results};
use crate::formation::editing::rounds_so_far;
use crate::formation::workflow;
use crate::jobs::{Family, JobState};
use crate::journal::{OperatorMachine, Run, latest_runs, run_count};
use crate::reports::figures::factor;
use crate::reports::formation::round_line;
use crate::reports::html::Sheet;
use crate::reports::listing::{Row, Status};
use crate::reports::{Report, Tone};

#[derive(Template)]
#[template(path = "console/examinations.html")]
pub(in crate::console) struct Examinations {
    entries: Vec<Entry>,
    pager: Pager,
}

#[derive(Template)]
#[template(path = "console/examination.html")]
pub(in crate::console) struct Examination {
    entry: Entry,
    /// None until the request has a result.
    sheet: Option<Sheet>,
    jobs: Vec<(Family, JobState)>,
    rounds: Vec<String>,
}

/// A result that was checked against a pasted key.
#[derive(Template)]
#[template(path = "console/verified.html")]
pub(in crate::console) struct Verified {
    /// None for a result that another program wrote: only its hashes and signature are checked.
    pub(in crate::console) sheet: Option<Sheet>,
}

struct Entry {
    id: Id,
    kind: String,
    row: Row,
    /// How many units are done, and how many the next look needs.
    units: Option<(u32, u32)>,
}

impl Entry {
    fn new(console: &Console, run: &Run) -> Self {
        let id = run.request.id();
        let is_running = run.outcome.is_none() && is_running(&console.home, id);
        let units = match progress_of(&console.home, id) {
            Some(Progress::Measuring { done, next_look }) if is_running => Some((done, next_look)),
            _ => None,
        };
        let kind = match &run.request {
            Request::Examination(request) => request.source.file.name.to_string(),
            Request::Comparison(_) => "comparison".to_owned(),
            Request::Rehearsal(_) => "rehearsal".to_owned(),
        };
        Self { id, kind, row: Row::new(run, is_running), units }
    }

    fn is_running(&self) -> bool {
        self.row.status == Status::Running
    }

    fn outcome(&self) -> (Tone, String) {
        match self.row.local_verdict {
            Some(verdict) => (verdict.into(), verdict.to_string()),
            None => (Tone::Plain, self.row.status.to_string()),
        }
    }

    fn speedup(&self) -> String {
        self.row.speedup_bps.map(factor).unwrap_or_default()
    }
}

pub(in crate::console) fn examinations(
    console: &Console,
    call: &Call,
) -> Result<Examinations, Error> {
    let (runs, pager) = console.home.journal::<OperatorMachine>().read(|state| {
        let pager = Pager::new("examinations", call, run_count(state)?);
        latest_runs(state, pager.skipped(), ROWS).map(|runs| (runs, pager))
    })?;
    Ok(Examinations { entries: runs.iter().map(|run| Entry::new(console, run)).collect(), pager })
}

pub(in crate::console) fn examination(
    console: &Console,
    call: &Call,
) -> Result<Examination, Error> {
    let home = &console.home;
    let mut entry = Entry::new(console, &results::run(home, &call.id)?);
    // Read again: the request may have ended between reading the journal and testing its lock.
    let run = results::run(home, &call.id)?;
    let Some(outcome) = &run.outcome else {
        let jobs = workflow::progress(Authority::new(home), &run.request)?.unwrap_or_default();
        let rounds = rounds_so_far(home, entry.id)?.unwrap_or_default();
        let ended = rounds.iter().filter(|round| round.has_ended() || !entry.is_running());
        let rounds = ended.map(round_line).collect();
        return Ok(Examination { entry, sheet: None, jobs, rounds });
    };
    entry = Entry::new(console, &run);
    let finding = results::stored(home, outcome)?;
    let sheet = Report::of(&finding).in_language(call.options.language).sheet(&[]);
    Ok(Examination { entry, sheet: Some(sheet), jobs: Vec::new(), rounds: Vec::new() })
}
