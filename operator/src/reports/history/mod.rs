//! The report of `history`: on a range of commits, or on a mission's examinations.

mod item;
mod series;

pub(crate) use item::{State, progress_line};

use serde::Serialize;
use successor_protocol::v2::Change;

use super::Report;
use super::notes::Note;
use crate::examination::history::Point;
use item::{CommitSummary, Item};

pub(crate) struct History<'a> {
    /// The range and the command, or the mission's name.
    subject: String,
    items: Vec<Item<'a>>,
    /// Whether the items are commits, and not a mission's examinations.
    is_range: bool,
    /// How many commits were not reached, after an error.
    unreached: usize,
}

#[derive(Serialize)]
pub(crate) struct HistorySummary<'a> {
    /// The oldest first.
    commits: Vec<CommitSummary<'a>>,
    /// The commits that made it worse. A mission's candidate that has none is named by its release.
    regressions: Vec<String>,
    /// Whether the last measured commit is worse than its base.
    worse_overall: bool,
    complete: bool,
    notes: Vec<Note>,
}

impl<'a> History<'a> {
    pub(crate) fn new(subject: String, points: &'a [Point], unreached: usize) -> Self {
        let is_range = points.iter().any(|point| point.commit.is_some());
        Self { subject, items: points.iter().map(Item::new).collect(), is_range, unreached }
    }

    pub(crate) fn has(&self, state: State) -> bool {
        self.with(state).next().is_some()
    }

    fn with(&self, state: State) -> impl Iterator<Item = &Item<'a>> {
        self.items.iter().filter(move |item| item.state == state)
    }

    fn names(&self, state: State) -> Vec<String> {
        self.with(state).map(Item::name).collect()
    }

    fn measured(&self) -> impl DoubleEndedIterator<Item = (&Item<'a>, &Report<'a>)> {
        let reports = self.items.iter().filter_map(|item| Some((item, item.report.as_ref()?)));
        reports.filter(|(_, report)| !report.contrasts().is_empty())
    }

    pub(crate) fn has_figures(&self) -> bool {
        self.measured().next().is_some()
    }

    /// Whether comparisons lead from the range's first commit to its last. A loss in a commit that
    /// was skipped then shows at the next.
    pub(crate) fn is_spanned(&self) -> bool {
        let base_of_last =
            self.items.last().filter(|last| last.figure(last.base()).contrast().is_some());
        let base_of_last =
            base_of_last.and_then(|last| last.report.as_ref()?.exact_commit(last.base()));
        self.unreached == 0 && base_of_last == self.items.first().and_then(Item::commit)
    }

    /// Small losses can add up, with none large enough to be named.
    pub(crate) fn is_worse_overall(&self) -> bool {
        self.measured().next_back().filter(|_| self.is_range).is_some_and(|(item, report)| {
            report.assessment().change(report.rule(), item.base()) == Some(Change::Worse)
        })
    }

    fn named_reports(&self) -> Vec<(String, &Report<'a>)> {
        self.items.iter().filter_map(|item| Some((item.name(), item.report.as_ref()?))).collect()
    }

    /// In a range, a commit that changes nothing is ordinary, and needs no warning.
    fn warnings_of(&self, report: &Report<'_>) -> Vec<Note> {
        let all = report.warnings().into_iter();
        all.filter(|note| !self.is_range || note.code != "same_source").collect()
    }

    pub(crate) fn summary(&self) -> HistorySummary<'_> {
        let name = |item: &Item<'_>| {
            let release =
                || Some(item.report.as_ref()?.examination.releases().candidate.to_string());
            item.commit().map(str::to_owned).or_else(release)
        };
        let reports = self.named_reports().into_iter();
        let mut notes: Vec<_> = reports
            .flat_map(|(_, report)| self.warnings_of(report).into_iter().chain(report.notes()))
            .collect();
        notes.sort_by_key(|note| note.code);
        notes.dedup_by_key(|note| note.code);
        HistorySummary {
            commits: self.items.iter().map(Item::summary).collect(),
            regressions: self.with(State::Worse).filter_map(name).collect(),
            worse_overall: self.is_worse_overall(),
            complete: self.unreached == 0,
            notes,
        }
    }
}
