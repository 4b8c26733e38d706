//! A history in words, as a table and as records.

use successor_protocol::System;
use successor_protocol::rule::{Direction, Verdict};

use super::{History, Item, State};
use crate::reports::contrast::Contrast;
use crate::reports::exports::{Record, TestOutcome};
use crate::reports::figures::count;
use crate::reports::language::capitalised;
use crate::reports::report::short_commit;
use crate::reports::series::{Entry, Figure, Series, listed, merged};
use crate::reports::{Hints, Report, Step, Tone};

impl<'a> History<'a> {
    fn finding(&self) -> (Tone, String, &'static str) {
        let (worse, steps) = (self.names(State::Worse), self.measured().count());
        let margin = self.measured().next().map(|(_, report)| report.margin()).unwrap_or_default();
        let (tone, code) = (Tone::Bad, "REGRESSION");
        match (self.with(State::Worse).next(), self.with(State::Failed).next()) {
            _ if !self.is_range => {
                let wins = self
                    .measured()
                    .filter(|(_, report)| report.assessment().verdict == Verdict::LocalAdvantage);
                let (all, wins) =
                    (count(self.items.len(), "examination"), count(wins.count(), "win"));
                (
                    Tone::Plain,
                    format!("The history of {}: {all}, with {wins}.", self.subject),
                    "HISTORY",
                )
            }
            (Some(only), _) if worse.len() == 1 => {
                let (name, subject) = (only.name(), only.subject().replace('`', "'"));
                let doubt = if self.skipped_before(only).is_empty() { "" } else { ", or one that was skipped before it" };
                (tone, format!("One commit made it worse: {name} (`{subject}`){doubt}."), code)
            }
            (Some(_), _) => {
                (tone, format!("{} commits made it worse: {}.", worse.len(), listed(&worse)), code)
            }
            _ if self.is_worse_overall() => (
                tone,
                "The range made it worse: no one commit was shown to, but their losses add up."
                    .to_owned(),
                code,
            ),
            (_, Some(first)) => {
                let cause = first.detail().unwrap_or_default();
                (tone, format!("A commit fails: at {}, {cause}.", first.name()), "FAIL")
            }
            _ if self.has(State::OtherOutput) => {
                let names = listed(&self.names(State::OtherOutput));
                let outcome = format!("The outputs changed: at {names}, so part of the range was not timed.");
                (tone, outcome, "FAIL")
            }
            _ if steps == 0 => (
                Tone::Doubtful,
                "Nothing is decided: no two commits could be compared.".to_owned(),
                "INSUFFICIENT_EVIDENCE",
            ),
            _ if self.has(State::Undecided) => {
                let open = listed(&self.names(State::Undecided));
                (
                    Tone::Doubtful,
                    format!(
                        "No regression was found: a loss of {margin} is not ruled out for {open}."
                    ),
                    "INSUFFICIENT_EVIDENCE",
                )
            }
            _ if !self.is_spanned() => (
                Tone::Doubtful,
                "No regression was found: part of the range could not be measured, and may hide one.".to_owned(),
                "INSUFFICIENT_EVIDENCE",
            ),
            _ => {
                let measured = count(steps, "measured commit");
                (
                    Tone::Good,
                    format!(
                        "No regression: among {measured}, none made it worse by {margin} or more."
                    ),
                    "NO_REGRESSION",
                )
            }
        }
    }

    /// The commits that have no figure. A regression in one shows at the next that has.
    fn gaps(&self) -> Vec<String> {
        let kinds = [
            (State::NotBuilt, "Skipped"),
            (State::Skipped, "Skipped"),
            (State::Failed, "Failed, and skipped"),
            (
                State::NotCompared,
                "Not compared, since the commit before (Current) or the base (Beta) failed",
            ),
            (State::OtherOutput, "Not timed, for other outputs than the commit before"),
        ];
        let gap = |(state, what)| {
            let cause = self.with(state).next()?.detail().filter(|_| state != State::OtherOutput);
            let names = self.names(state);
            let cause = cause.map(|cause| match &names[..] {
                [first, _, ..] => format!(" At {first}, {cause}."),
                _ => format!(" {}.", capitalised(&cause)),
            });
            Some(format!("{what}: {}.{}", listed(&names), cause.unwrap_or_default()))
        };
        let unreached = (self.unreached > 0).then(|| {
            format!("It was cut short, with {} still to measure.", count(self.unreached, "commit"))
        });
        unreached.into_iter().chain(kinds.into_iter().filter_map(gap)).collect()
    }

    /// The commits between `item` and the one that it was compared with, the newest first.
    fn skipped_before(&self, item: &Item<'_>) -> Vec<String> {
        let before = item.report.as_ref().and_then(|report| report.exact_commit(System::Current));
        let earlier =
            self.items.iter().rev().skip_while(|other| other.commit() != item.commit()).skip(1);
        earlier.take_while(|other| other.commit() != before).map(Item::name).collect()
    }

    /// For each regression: its size, and the skipped commits that may be the true cause.
    fn causes(&self) -> Vec<String> {
        let cause = |item: &Item<'_>| {
            let report = item.report.as_ref().filter(|_| item.state == State::Worse)?;
            let before = report.exact_commit(System::Current)?;
            let between = self.skipped_before(item);
            let doubt = (!between.is_empty()).then(|| {
                format!(
                    " The cause may lie in what was skipped between them: {}.",
                    listed(&between)
                )
            });
            let (figure, guards) =
                (item.figure(System::Current).cell(), report.findings_beside_verdict());
            let guards: String = guards.iter().flat_map(|sentence| [" ", sentence]).collect();
            Some(format!(
                "{} against {}: {} → {}, or {figure}.{guards}{}",
                item.name(),
                short_commit(before),
                report.typical_cell(System::Current),
                report.typical_cell(System::Candidate),
                doubt.unwrap_or_default()
            ))
        };
        self.items.iter().filter_map(cause).collect()
    }

    fn next_steps(&self, hints: &Hints) -> Vec<Step> {
        let first = |state| self.with(state).next().filter(|_| self.is_range);
        let id = |item: &Item<'_>| item.request().map(|id| id.short());
        let worse = first(State::Worse)
            .map(|item| Step::run("To see what changed:", format!("git show {}", item.name())));
        let other = first(State::OtherOutput).map(|_| {
            Step::say("To time commits whose outputs differ, add --equal none. The builds are kept, so that is quicker.")
        });
        let failed = [State::Failed, State::OtherOutput, State::NotCompared]
            .into_iter()
            .find_map(first)
            .and_then(|item| {
                Some(Step::run(
                    format!("To see how {} failed:", item.name()),
                    hints.operator(&["reveal", &id(item)?]),
                ))
            });
        let open = first(State::Undecided).map(|_| {
            Step::say(
                "To decide more, try larger workloads, a quieter machine or a higher --max-units.",
            )
        });
        let named = first(State::Worse).and_then(id).unwrap_or("ID".to_owned());
        let whole = (!self.is_range || worse.is_some()).then(|| {
            Step::run("For the whole report of one examination:", hints.operator(&["show", &named]))
        });
        [worse, whole, failed, other, open].into_iter().flatten().collect()
    }

    /// The report and the system that have an item's own figures. A base has no examination of its
    /// own, so the next one that was compared with it speaks for it.
    fn source<'s>(&'s self, item: &'s Item<'a>) -> Option<(&'s Report<'a>, System)> {
        let as_current = || {
            let mut reports = self.measured().map(|(_, report)| report);
            reports.find(|report| report.exact_commit(System::Current) == item.commit())
        };
        match &item.report {
            Some(report) if !report.contrasts().is_empty() => Some((report, System::Candidate)),
            _ if self.is_range => Some((as_current()?, System::Current)),
            _ => None,
        }
    }

    fn entry(&self, item: &Item<'a>) -> Entry {
        let (source, (word, tone, _)) = (self.source(item), item.state.shown());
        let typical =
            source.map(|(report, system)| report.typical_cell(system)).unwrap_or_default();
        let figure = match source {
            Some((_, System::Current)) => Figure::Base,
            _ => item.figure(item.base()),
        };
        let subject = console::truncate_str(&item.subject(), 60, "…").into_owned();
        let (cells, tone) = match &item.report {
            _ if self.is_range => {
                let step = item.figure(System::Current).contrast().map(Contrast::estimate);
                let is_new_base = matches!(figure, Figure::Base) && item.state != State::Base;
                let word = if is_new_base { format!("{word}; new base") } else { word.to_owned() };
                let word = format!("{word} {}", step.unwrap_or_default()).trim_end().to_owned();
                (vec![item.name(), word, typical, figure.cell(), subject], tone)
            }
            Some(report) => {
                let (time, current) =
                    (report.examination.receipt().issued_at, report.examination.releases().current);
                let word = report.verdict_word().to_owned();
                (
                    vec![
                        item.name(),
                        time.to_utc(),
                        word,
                        typical,
                        figure.cell(),
                        current.short(),
                        subject,
                    ],
                    report.tone(),
                )
            }
            None => (["", "", word, "", "", "", &subject].map(str::to_owned).into(), tone),
        };
        Entry { name: item.name(), cells, tone, figure }
    }

    fn record(&self, item: &Item<'a>) -> Record {
        let (mut word, _, mut test) = item.state.shown();
        // No commit alone is to blame, so the last one fails for the range.
        let is_last = self.measured().next_back().is_some_and(|(last, _)| std::ptr::eq(last, item));
        if is_last && self.is_worse_overall() && !self.has(State::Worse) {
            (word, test) =
                ("worse than the base, by losses that add up", Some(TestOutcome::Failed));
        }
        let record = match (self.source(item), &item.report) {
            (Some((report, System::Candidate)), _) => report.record_against(item.base()),
            (Some((report, system)), _) => report.record(system),
            (None, Some(report)) => report.record(System::Candidate),
            (None, None) => {
                Record::unmeasured("", &item.detail().unwrap_or_default(), TestOutcome::Skipped)
            }
        };
        match &item.point.commit {
            Some(commit) => record.of_commit(
                (&commit.id, &commit.subject),
                item.detail().unwrap_or(word.to_lowercase()),
                test,
            ),
            None => record,
        }
    }

    pub(crate) fn series(&self, hints: &Hints) -> Series {
        let ((tone, outcome, code), named) = (self.finding(), self.named_reports());
        let latest = self.measured().next_back().map(|(_, report)| report);
        let typical = latest.map_or("Median".to_owned(), Report::typical_heading);
        let better = match latest.and_then(|report| report.rule().score) {
            None => "Above 1×",
            Some(score) if score.direction == Direction::Max => "Above 0",
            Some(_) => "Below 0",
        };
        let range_method = format!(
            "Each commit was run beside the one before it and the base. {better} is better. If no commit changed anything, the chance of naming any is under 5%."
        );
        let (header, comparator, method) = match self.is_range {
            true => (
                vec!["Commit", "Its change", &typical, "Against the base", "Subject"],
                "the base",
                range_method.as_str(),
            ),
            false => (
                vec![
                    "ID",
                    "Examined",
                    "Verdict",
                    &typical,
                    "Against Current",
                    "Current was",
                    "Candidate",
                ],
                "the Current of its time",
                "Each figure is against what was Current then. A cutover makes a winner Current, and the next figures start from there.",
            ),
        };
        let gaps = if self.is_range { self.gaps() } else { Vec::new() };
        let mut remarks = if self.is_range { self.causes() } else { Vec::new() };
        remarks.push(method.to_owned());
        let measured: Vec<_> =
            self.measured().map(|(item, report)| (item.name(), report)).collect();
        let notes = merged(&measured, Report::notes).into_iter().filter(|_| self.is_range);
        remarks.extend(notes.map(|note| format!("Note: {note}")));
        let terms = latest.map(Report::mission_terms).unwrap_or_default();
        Series {
            subject: format!("History · {}", self.subject),
            tone,
            outcome,
            code: code.to_owned(),
            warnings: [gaps, merged(&named, |report| self.warnings_of(report))].concat(),
            text_column: header.len() - 1,
            header: header.into_iter().map(str::to_owned).collect(),
            entries: self.items.iter().map(|item| self.entry(item)).collect(),
            is_history: true,
            rule: latest.map(|report| *report.rule()).unwrap_or_default(),
            comparator: comparator.to_owned(),
            remarks,
            terms,
            steps: self.next_steps(hints),
            records: self.items.iter().map(|item| self.record(item)).collect(),
        }
    }
}
