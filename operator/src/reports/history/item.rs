//! One commit of a range, or one examination of a mission.

use serde::Serialize;
use successor_protocol::receipt::Cause;
use successor_protocol::rule::{EQUAL_BPS, Verdict};
use successor_protocol::v2::{Change, Difference};
use successor_protocol::{Digest, Id, Score, System, Timestamp};

use crate::examination::history::{Outcome, Point};
use crate::reports::contrast::Contrast;
use crate::reports::exports::TestOutcome;
use crate::reports::report::short_commit;
use crate::reports::series::Figure;
use crate::reports::{Report, Tone};

/// What became of one commit or one candidate.
#[derive(Clone, Copy, PartialEq, Serialize)]
#[serde(rename_all = "snake_case")]
pub(crate) enum State {
    Base,
    Better,
    NoWorse,
    Undecided,
    Worse,
    OtherOutput,
    Failed,
    /// A comparator broke a gate.
    NotCompared,
    NotBuilt,
    Skipped,
}

impl State {
    fn of(report: &Report<'_>) -> Self {
        let failures = report.failures();
        match report.assessment().change(report.rule(), System::Current) {
            Some(Change::Better) => Self::Better,
            Some(Change::NoWorse) => Self::NoWorse,
            Some(Change::Worse) => Self::Worse,
            None if failures.iter().any(|failure| failure.system != System::Candidate) => {
                Self::NotCompared
            }
            None => match failures.first().map(|failure| failure.cause) {
                Some(Cause::WrongOutput | Cause::Barred) => Self::OtherOutput,
                Some(_) => Self::Failed,
                None => Self::Undecided,
            },
            Some(Change::Undecided) => Self::Undecided,
        }
    }

    pub(super) fn shown(self) -> (&'static str, Tone, Option<TestOutcome>) {
        use TestOutcome::{Error, Failed, Passed, Skipped};
        match self {
            Self::Base => ("base", Tone::Plain, None),
            Self::Better => ("better", Tone::Good, Some(Passed)),
            Self::NoWorse => ("no worse", Tone::Plain, Some(Passed)),
            Self::Undecided => ("undecided", Tone::Doubtful, Some(Skipped)),
            Self::Worse => ("WORSE", Tone::Bad, Some(Failed)),
            Self::OtherOutput => ("other output", Tone::Doubtful, Some(Failed)),
            Self::Failed => ("fails", Tone::Bad, Some(Failed)),
            Self::NotCompared => ("not compared", Tone::Doubtful, Some(Error)),
            Self::NotBuilt => ("does not build", Tone::Doubtful, Some(Skipped)),
            Self::Skipped => ("skipped", Tone::Doubtful, Some(Skipped)),
        }
    }
}

pub(super) struct Item<'a> {
    pub(super) point: &'a Point,
    pub(super) report: Option<Report<'a>>,
    pub(super) state: State,
}

#[derive(Serialize)]
pub(super) struct CommitSummary<'a> {
    commit: Option<&'a str>,
    subject: String,
    status: State,
    /// What the next four are against: the base commit, or for a mission, Current's release.
    base: Option<String>,
    speedup_bps: Option<u64>,
    interval_bps: Option<[u64; 2]>,
    #[serde(skip_serializing_if = "Option::is_none")]
    difference: Option<Score>,
    #[serde(skip_serializing_if = "Option::is_none")]
    interval: Option<[Score; 2]>,
    /// Against the last commit before it that passed.
    step: Option<Contrast>,
    /// Why there is no figure.
    detail: Option<String>,
    request_id: Option<Id>,
    release: Option<Digest>,
    local_verdict: Option<Verdict>,
    examined_at: Option<Timestamp>,
}

impl<'a> Item<'a> {
    pub(super) fn new(point: &'a Point) -> Self {
        let (report, state) = match &point.outcome {
            Outcome::Base => (None, State::Base),
            Outcome::Skipped(error) if error.code() == "BUILD_FAILED" => (None, State::NotBuilt),
            Outcome::Skipped(_) => (None, State::Skipped),
            Outcome::Examined(result) => {
                let report = Report::of(result);
                let state = State::of(&report);
                (Some(report), state)
            }
        };
        Self { point, report, state }
    }

    pub(super) fn commit(&self) -> Option<&str> {
        let of_candidate = || self.report.as_ref()?.exact_commit(System::Candidate);
        self.point.commit.as_ref().map(|commit| commit.id.as_str()).or_else(of_candidate)
    }

    pub(super) fn request(&self) -> Option<Id> {
        Some(self.report.as_ref()?.examination.freeze().request_id)
    }

    pub(super) fn name(&self) -> String {
        let commit = self.point.commit.as_ref().map(|commit| short_commit(&commit.id).to_owned());
        commit.or(self.request().map(|id| id.short())).unwrap_or_default()
    }

    pub(super) fn subject(&self) -> String {
        let command = || Some(self.report.as_ref()?.labels.candidate.clone());
        let subject = self.point.commit.as_ref().map(|commit| commit.subject.clone());
        subject.or_else(command).or_else(|| self.detail()).unwrap_or_default()
    }

    /// In a range, Beta is the base, unless Current is.
    pub(super) fn base(&self) -> System {
        let has_beta = self.report.as_ref().is_some_and(|report| report.labels.beta.is_some());
        if has_beta && self.point.commit.is_some() { System::Beta } else { System::Current }
    }

    pub(super) fn figure(&self, comparator: System) -> Figure {
        match &self.report {
            Some(report) => report.figure_against(comparator),
            None if self.state == State::Base => Figure::Base,
            None => Figure::Missing,
        }
    }

    pub(super) fn detail(&self) -> Option<String> {
        match (&self.point.outcome, &self.report) {
            (Outcome::Skipped(error), _) => Some(error.cause()),
            (_, Some(report)) if !report.failures().is_empty() => Some(report.reason()),
            _ => None,
        }
    }

    pub(super) fn summary(&self) -> CommitSummary<'_> {
        let (report, figure) = (self.report.as_ref(), self.figure(self.base()));
        let base = report.and_then(|report| match self.point.commit {
            Some(_) => report.exact_commit(self.base()).map(str::to_owned),
            None => Some(report.examination.releases().current.to_string()),
        });
        let (ratio, score) = match &figure {
            Figure::Base => (Some((EQUAL_BPS, Some([EQUAL_BPS; 2]))), None),
            Figure::Measured(Contrast::Ratio(own)) => {
                (Some((own.speedup_bps, own.interval_bps)), None)
            }
            Figure::Measured(Contrast::Score(Difference { difference, interval, .. })) => {
                (None, Some((*difference, *interval)))
            }
            Figure::Missing => (None, None),
        };
        CommitSummary {
            commit: self.commit(),
            subject: self.subject(),
            status: self.state,
            base,
            speedup_bps: ratio.map(|(estimate, _)| estimate),
            interval_bps: ratio.and_then(|(_, interval)| interval),
            difference: score.map(|(estimate, _)| estimate),
            interval: score.and_then(|(_, interval)| interval),
            step: self.figure(System::Current).contrast().cloned(),
            detail: self.detail(),
            request_id: self.request(),
            release: report.map(|report| report.examination.releases().candidate),
            local_verdict: report.map(|report| report.assessment().verdict),
            examined_at: report.map(|report| report.examination.receipt().issued_at),
        }
    }

    /// One line for a log, while the range is being measured.
    fn line(&self) -> String {
        let (subject, word) = (self.subject(), self.state.shown().0);
        let cause = self.detail().map(|cause| format!(" ({cause})")).unwrap_or_default();
        format!("{} {word:<14} {}{cause}", self.name(), console::truncate_str(&subject, 60, "…"))
    }
}

pub(crate) fn progress_line(point: &Point) -> String {
    Item::new(point).line()
}
