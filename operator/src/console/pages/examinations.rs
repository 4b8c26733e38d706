//! Requests: in a list, as they run, and with their reports.

use askama::Template;
use successor_authority::request::Request;
use successor_protocol::v2::evaluation::Progress;
use successor_protocol::{Id, Timestamp};

use super::{Pager, Search, text};
use crate::authority::Authority;
use crate::console::routes::Call;
use crate::console::{Console, Error};
use crate::examination::{is_running, progress_of, results};
use crate::formation::editing::rounds_so_far;
use crate::formation::workflow;
use crate::jobs::{Family, JobState};
use crate::journal::{OperatorMachine, Run, latest_runs, run_count};
use crate::promotion::annotations;
use crate::reports::figures::factor;
use crate::reports::formation::round_line;
use crate::reports::html::Sheet;
use crate::reports::listing::{Row, Status, verdict_word};
use crate::reports::{Report, Step, Tone};

/// What the list can be filtered by.
const STATES: [&str; 8] =
    ["wins", "ties", "loses", "undecided", "fails", "running", "stopped", "interrupted"];

#[derive(Template)]
#[template(path = "console/examinations.html")]
pub(in crate::console) struct Examinations {
    entries: Vec<Entry>,
    compare: String,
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
    /// How to go on with a request that has stopped.
    next: Option<Step>,
}

/// A result that was checked against a pasted key.
#[derive(Template)]
#[template(path = "console/verified.html")]
pub(in crate::console) struct Verified {
    /// None for a result that another program wrote: only its hashes and signature are checked.
    pub(in crate::console) sheet: Option<Sheet>,
    pub(in crate::console) time: Timestamp,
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
            Some(verdict) => (verdict.into(), verdict_word(verdict).to_owned()),
            None => (Tone::Plain, self.row.status.to_string()),
        }
    }

    fn code(&self) -> String {
        self.row.local_verdict.map(|verdict| verdict.to_string()).unwrap_or_default()
    }

    fn speedup(&self) -> String {
        self.row.speedup_bps.map(factor).unwrap_or_default()
    }
}

pub(in crate::console) fn examinations(
    console: &Console,
    call: &Call,
) -> Result<Examinations, Error> {
    console.home.journal::<OperatorMachine>().read(|state| {
        let read = |skipped, most| {
            let runs = latest_runs(state, skipped, most)?;
            Ok::<_, Error>(runs.iter().map(|run| Entry::new(console, run)).collect())
        };
        let describe = |entry: &Entry| {
            let Entry { id, kind, row: Row { commands, requested_at, .. }, .. } = entry;
            let (current, candidate, time) =
                (&commands.current, &commands.candidate, requested_at.to_utc());
            (
                entry.outcome().1,
                format!("{id} {kind} {current} {candidate} {time} {}", entry.code()),
            )
        };
        let (entries, pager) = Search::new("examinations", &STATES, call).page(
            call,
            run_count(state)?,
            read,
            describe,
        )?;
        Ok(Examinations { entries, pager, compare: console.hints.operator(&["compare"]) })
    })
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
        let next = entry.row.next_step(Authority::new(home).is_paused()?, &console.hints);
        return Ok(Examination { entry, sheet: None, jobs, rounds, next });
    };
    entry = Entry::new(console, &run);
    let finding = results::stored(home, outcome)?;
    let report = Report::of(&finding).annotated(annotations::read(home, &finding)?);
    let sheet = report.in_language(call.options.language).sheet(&[], &console.hints);
    Ok(Examination { entry, sheet: Some(sheet), jobs: Vec::new(), rounds: Vec::new(), next: None })
}
