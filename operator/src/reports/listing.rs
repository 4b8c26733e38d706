//! Requests in brief: the rows of `list`, and `show` for one that has no result.

use serde::Serialize;
use strum::EnumMessage;
use successor_authority::formation::NoCandidate;
use successor_authority::formation::rounds::RoundReport;
use successor_protocol::Digest;
use successor_protocol::fault::Fault;
use successor_protocol::rule::Verdict;
use successor_protocol::v2::is_absent;
use successor_protocol::{Id, PerSystem, Timestamp};

use super::excerpt::{Excerpt, excerpts};
use super::figures::factor;
use super::formation::round_line;
use super::remedy::{after_fault, after_formation, after_refusal, resume};
use super::step::steps;
use super::tasks::{TaskListed, listing_page};
use super::{Hints, Language, Line, Page, Step, Tone};
use crate::authority::Code;
use crate::jobs::{Family, JobState};
use crate::journal::{Run, StopReason};

pub(crate) use super::summary::Status;
pub(crate) use super::verdict::verdict_word;

#[derive(Serialize)]
pub(crate) struct Row {
    pub(crate) request_id: Id,
    examination_id: Option<Id>,
    pub(crate) requested_at: Timestamp,
    pub(crate) status: Status,
    pub(crate) commands: PerSystem<String>,
    pub(crate) local_verdict: Option<Verdict>,
    pub(crate) speedup_bps: Option<u64>,
    pub(crate) stopped_by: Option<Stop>,
}

#[derive(Serialize)]
pub(crate) struct Stop {
    error: &'static str,
    pub(crate) message: String,
    #[serde(skip)]
    reason: StopReason,
}

impl From<StopReason> for Stop {
    fn from(reason: StopReason) -> Self {
        let (error, message) = match reason {
            // The pause may have been lifted since.
            StopReason::Fault(Fault::Paused) | StopReason::Refusal(Code::Paused) => {
                (Fault::Paused.into(), "a pause stopped it".to_owned())
            }
            StopReason::Fault(fault) => (fault.into(), fault.to_string()),
            StopReason::Refusal(code) => {
                (code.into(), code.get_documentation().unwrap_or_default().into())
            }
            StopReason::NoCandidate(cause) => (cause.code(), cause.to_string()),
        };
        Self { error, message, reason }
    }
}

/// At most 40 characters of a label. Its end stays, since that has its revision or its folder.
fn shortened(label: &str) -> String {
    match label.chars().collect::<Vec<_>>() {
        all if all.len() > 40 => {
            all[..21].iter().chain(&['…']).chain(&all[all.len() - 18..]).collect()
        }
        _ => label.to_owned(),
    }
}

impl Row {
    pub(crate) fn new(run: &Run, is_running: bool) -> Self {
        let status = match (run.outcome, run.stopped_by) {
            (Some(_), _) => Status::Completed,
            _ if is_running => Status::Running,
            (_, None | Some(StopReason::Fault(Fault::Interrupted))) => Status::Interrupted,
            _ => Status::Stopped,
        };
        Self {
            request_id: run.request.id(),
            examination_id: run.last_examination,
            requested_at: run.requested_at,
            status,
            commands: run.request.labels(),
            local_verdict: run.outcome.map(|outcome| outcome.verdict),
            speedup_bps: run.outcome.and_then(|outcome| outcome.speedup_bps),
            stopped_by: run.stopped_by.filter(|_| !is_running).map(Stop::from),
        }
    }

    /// How to go on with a request that has no result.
    pub(crate) fn next_step(&self, is_paused: bool, hints: &Hints) -> Option<Step> {
        let id = self.request_id;
        match self.stopped_by.as_ref().map(|stop| stop.reason) {
            _ if self.status == Status::Running => None,
            _ if is_paused => after_fault(Fault::Paused, Some(id), hints),
            None | Some(StopReason::Fault(Fault::Paused) | StopReason::Refusal(Code::Paused)) => {
                Some(resume(id, hints))
            }
            Some(StopReason::Fault(fault)) => after_fault(fault, Some(id), hints),
            Some(StopReason::Refusal(code)) => after_refusal(code, hints),
            Some(StopReason::NoCandidate(cause)) => after_formation(cause, id, hints),
        }
    }

    fn line(&self) -> Line {
        let outcome =
            self.local_verdict.map_or(self.status.to_string(), |verdict| verdict.to_string());
        let speedup = self.speedup_bps.map(factor).unwrap_or_default();
        let commands =
            [&self.commands.current, &self.commands.candidate].map(|command| shortened(command));
        Line::new(Tone::Command, self.request_id.short()).then(
            Tone::Plain,
            format!(
                "  {}  {outcome:<21} {speedup:>8}  {}",
                self.requested_at.to_utc(),
                commands.join(" → ")
            ),
        )
    }
}

/// A request without a result.
#[derive(Serialize)]
pub(crate) struct Unfinished {
    #[serde(flatten)]
    row: Row,
    /// The jobs of a rehearsal or a formation, in order.
    #[serde(skip_serializing_if = "Option::is_none")]
    jobs: Option<Vec<JobProgress>>,
    #[serde(skip_serializing_if = "Option::is_none")]
    rounds: Option<Vec<RoundReport>>,
    /// Current's digest, once it is frozen. A verifier may have to be told it.
    #[serde(skip_serializing_if = "Option::is_none")]
    incumbent_release: Option<Digest>,
    paused: bool,
}

#[derive(Serialize)]
struct JobProgress {
    job_id: Family,
    state: JobState,
}

impl Unfinished {
    pub(crate) fn new(
        row: Row,
        jobs: Option<Vec<(Family, JobState)>>,
        rounds: Option<Vec<RoundReport>>,
        incumbent_release: Option<Digest>,
        paused: bool,
    ) -> Self {
        let jobs = jobs.map(|jobs| {
            jobs.into_iter().map(|(job_id, state)| JobProgress { job_id, state }).collect()
        });
        Self { row, jobs, rounds, incumbent_release, paused }
    }

    /// With `is_full`, each round also shows its patch and what its programs printed.
    pub(crate) fn page(&self, hints: &Hints, is_full: bool) -> Page {
        let Row { request_id, requested_at, status, commands, stopped_by, .. } = &self.row;
        let mut page = Page::default();
        page.fact("Request", request_id);
        page.fact("Requested", requested_at.to_utc());
        for (system, command) in commands.iter() {
            page.fact(&Language::En.title(system), command);
        }
        self.incumbent_release.inspect(|release| page.fact("Current is", release));
        match (stopped_by, status) {
            (Some(stop), Status::Stopped) => {
                page.fact("Status", format!("stopped: {}", stop.message))
            }
            _ => page.fact("Status", status),
        }
        for JobProgress { job_id, state } in self.jobs.iter().flatten() {
            let is_cut_short = *state == JobState::Running && *status != Status::Running;
            let state = if is_cut_short { "cut short".into() } else { state.to_string() };
            page.push(format!("  {job_id:<14}{state}"));
        }
        for (place, report) in self.rounds.iter().flatten().enumerate() {
            let is_last = self.rounds.as_ref().is_some_and(|all| all.len() == place + 1);
            if is_last && *status == Status::Running && report.notes.is_none() {
                page.push(format!("Round {:<4} running", report.round));
            } else {
                page.push(round_line(report));
            }
            page.append(if is_full {
                excerpts(Excerpt::of_round(report, Language::En))
            } else {
                Page::default()
            });
        }
        // That stop's next step is `show --full`, which is this page.
        let found_nothing_better =
            |stop: &Stop| stop.reason == StopReason::NoCandidate(NoCandidate::NothingBetter);
        let is_step_redundant =
            is_full && !self.paused && stopped_by.as_ref().is_some_and(found_nothing_better);
        page.append(steps(self.row.next_step(self.paused, hints).filter(|_| !is_step_redundant)));
        page
    }
}

#[derive(Default, Serialize)]
pub(crate) struct Listing {
    /// The newest first.
    pub(crate) requests: Vec<Row>,
    pub(crate) total: u64,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub(crate) tasks: Vec<TaskListed>,
    #[serde(skip_serializing_if = "is_absent")]
    pub(crate) total_tasks: u64,
}

impl Listing {
    pub(crate) fn page(&self, hints: &Hints) -> Page {
        if self.total_tasks == 0 {
            return self.requests_page(hints);
        }
        let mut page = if self.total > 0 { self.requests_page(hints) } else { Page::default() };
        page.gap();
        page.append(listing_page(&self.tasks));
        page.append(rest(self.tasks.len(), self.total_tasks));
        page
    }

    fn requests_page(&self, hints: &Hints) -> Page {
        if self.total == 0 {
            let start = hints.operator(&["compare", "--help"]);
            return format!("Nothing has been examined yet. Start with `{start}`.").into();
        }
        let mut page = Page::from(Line::new(
            Tone::Strong,
            format!(
                "{:<10}{:<25}{:<21} SPEED-UP  CURRENT → CANDIDATE",
                "ID", "REQUESTED", "VERDICT"
            ),
        ));
        for row in &self.requests {
            page.push(row.line());
        }
        page.append(rest(self.requests.len(), self.total));
        page
    }
}

/// Says so if a list is not whole.
fn rest(shown: usize, total: u64) -> Page {
    let words = format!("The newest {shown} of {total}; --limit {total} lists them all.");
    if total > shown as u64 { words.into() } else { Page::default() }
}
