//! Requests in brief: the rows of `list`, and `show` for one that has no result.

use serde::Serialize;
use successor_protocol::fault::Fault;
use successor_protocol::rule::Verdict;
use successor_protocol::{Id, PerSystem, Timestamp};

use super::figures::factor;
use super::remedy::{after_fault, resume};
use super::report::title;
use super::text::steps;
use super::{Hints, Line, Page, Tone};
use crate::journal::Run;

#[derive(Clone, Copy, PartialEq, Eq, Serialize, strum::Display)]
#[serde(rename_all = "snake_case")]
#[strum(serialize_all = "snake_case")]
pub(super) enum Status {
    Completed,
    Running,
    /// By a signal, even one that left no time to record it.
    Interrupted,
    /// By a fault.
    Stopped,
}

#[derive(Serialize)]
pub(crate) struct Row {
    request_id: Id,
    examination_id: Option<Id>,
    requested_at: Timestamp,
    status: Status,
    commands: PerSystem<String>,
    local_verdict: Option<Verdict>,
    speedup_bps: Option<u64>,
    stopped_by: Option<Stop>,
}

#[derive(Serialize)]
struct Stop {
    error: &'static str,
    message: String,
    #[serde(skip)]
    fault: Fault,
}

impl Row {
    pub(crate) fn new(run: &Run, is_running: bool) -> Self {
        let status = match (run.outcome, run.stopped_by) {
            (Some(_), _) => Status::Completed,
            _ if is_running => Status::Running,
            (_, None | Some(Fault::Interrupted)) => Status::Interrupted,
            _ => Status::Stopped,
        };
        let fault = run.stopped_by.filter(|_| !is_running);
        Self {
            request_id: run.request.id(),
            examination_id: run.last_examination,
            requested_at: run.requested_at,
            status,
            commands: run.request.labels(),
            local_verdict: run.outcome.map(|outcome| outcome.verdict),
            speedup_bps: run.outcome.and_then(|outcome| outcome.speedup_bps),
            stopped_by: fault.map(|fault| Stop {
                error: fault.into(),
                message: fault.to_string(),
                fault,
            }),
        }
    }

    /// For a request without a result.
    pub(crate) fn page(&self, hints: &Hints) -> Page {
        let mut page = Page::default();
        page.fact("Request", self.request_id);
        page.fact("Requested", self.requested_at.to_seconds());
        for (system, command) in self.commands.iter() {
            page.fact(title(system), command);
        }
        match (&self.stopped_by, self.status) {
            (Some(stop), Status::Stopped) => {
                page.fact("Status", format!("stopped: {}", stop.message))
            }
            (_, status) => page.fact("Status", status),
        }
        page.append(steps(match (&self.stopped_by, self.status) {
            (_, Status::Running | Status::Completed) => None,
            (Some(stop), _) => after_fault(stop.fault, Some(self.request_id), hints),
            (None, _) => Some(resume(self.request_id, hints)),
        }));
        page
    }

    fn line(&self) -> Line {
        let outcome = self.local_verdict.map_or(self.status.to_string(), |it| it.to_string());
        let speedup = self.speedup_bps.map(factor).unwrap_or_default();
        let commands = [&self.commands.current, &self.commands.candidate]
            .map(|command| console::truncate_str(command, 40, "…"));
        Line::new(Tone::Command, self.request_id.short()).then(
            Tone::Plain,
            format!(
                "  {}  {outcome:<21} {speedup:>8}  {}",
                self.requested_at.to_seconds(),
                commands.join(" → ")
            ),
        )
    }
}

#[derive(Serialize)]
pub(crate) struct Listing {
    /// The newest first.
    pub(crate) requests: Vec<Row>,
    pub(crate) total: u64,
}

impl Listing {
    pub(crate) fn page(&self, hints: &Hints) -> Page {
        if self.total == 0 {
            let start = hints.operator(&["compare", "--help"]);
            return format!("Nothing has been examined yet. Start with `{start}`.").into();
        }
        let mut page = Page::from(Line::new(
            Tone::Strong,
            format!(
                "{:<10}{:<21}{:<21} SPEED-UP  CURRENT → CANDIDATE",
                "ID", "REQUESTED", "VERDICT"
            ),
        ));
        for row in &self.requests {
            page.push(row.line());
        }
        if self.total > self.requests.len() as u64 {
            let (shown, total) = (self.requests.len(), self.total);
            page.push(format!("The newest {shown} of {total}; --limit {total} lists them all."));
        }
        page
    }
}
