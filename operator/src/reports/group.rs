//! The outcomes of candidates that were examined together.

use serde::Serialize;
use successor_authority::request::Request;
use successor_protocol::rule::{Expectation, Verdict};
use successor_protocol::v2::Assessment;
use successor_protocol::{Digest, Id, System};

use super::contrast::Contrast;
use super::exports::{Record, TestOutcome};
use super::series::{Entry, Figure, Series, merged};
use super::summary::Summary;
use super::{Explanation, Hints, Page, Report, Step, Tone};

/// One candidate, with its report or the error that stopped its examination.
pub(crate) struct Member<'a> {
    pub(crate) request: &'a Request,
    pub(crate) outcome: Result<Report<'a>, Explanation>,
    pub(crate) hints: Hints,
}

pub(crate) struct GroupReport<'a>(pub(crate) Vec<Member<'a>>);

#[derive(Serialize)]
pub(crate) struct GroupSummary<'a> {
    attempt: Option<u32>,
    /// The releases for which the expectation held.
    winners: Vec<Digest>,
    /// In the order of the command line.
    results: Vec<Row<'a>>,
    /// The best estimate first, and last those with none.
    ranking: Vec<Ranked>,
}

#[derive(Serialize)]
struct Ranked {
    /// None for a candidate with no estimate.
    rank: Option<usize>,
    request_id: Id,
    command: String,
    release: Option<Digest>,
    local_verdict: Option<Verdict>,
    /// Against Current.
    #[serde(flatten)]
    contrast: Option<Contrast>,
}

impl Member<'_> {
    fn command(&self) -> String {
        self.request.labels().candidate
    }

    fn contrast(&self) -> Option<Contrast> {
        self.outcome.as_ref().ok()?.contrasts().remove(&System::Current)
    }

    /// Above 0 where the candidate does better than Current.
    fn gain(&self) -> Option<f64> {
        Some(self.contrast()?.gains(self.outcome.as_ref().ok()?.rule()).0)
    }

    fn has_held(&self) -> bool {
        self.outcome.as_ref().is_ok_and(|report| report.assessment().expectation_held)
    }

    fn entry(&self, rank: Option<usize>) -> Entry {
        let (word, tone, typical, figure) = match &self.outcome {
            Ok(report) => (
                report.verdict_word(),
                report.tone(),
                report.typical_cell(System::Candidate),
                report.figure_against(System::Current),
            ),
            Err(_) => ("no verdict", Tone::Bad, String::new(), Figure::Missing),
        };
        let rank = rank.map(|rank| rank.to_string()).unwrap_or_default();
        let id = self.request.id().short();
        let cells = vec![rank, id, word.to_owned(), typical, figure.cell(), self.command()];
        Entry { name: self.command(), cells, tone, figure }
    }

    /// What the table's word does not say.
    fn remarks(&self) -> Vec<String> {
        let sentences = match &self.outcome {
            Err(error) => vec![error.message.clone()],
            Ok(report) if report.failures().is_empty() => report.findings_beside_verdict(),
            Ok(report) => [vec![report.outcome()], report.findings_beside_verdict()].concat(),
        };
        sentences.iter().map(|sentence| format!("`{}`: {sentence}", self.command())).collect()
    }

    fn record(&self) -> Record {
        match &self.outcome {
            Ok(report) => report.record(System::Candidate),
            Err(error) => Record::unmeasured(&self.command(), &error.message, TestOutcome::Error),
        }
    }
}

#[derive(Serialize)]
#[serde(untagged)]
enum Row<'a> {
    Examined(Box<Summary<'a>>),
    Stopped { request_id: Id, error: &'static str, message: String, next_steps: Vec<Step> },
}

impl GroupReport<'_> {
    fn reports(&self) -> impl Iterator<Item = &Report<'_>> {
        self.0.iter().filter_map(|member| member.outcome.as_ref().ok())
    }

    pub(crate) fn assessments(&self) -> impl Iterator<Item = &Assessment> {
        self.reports().map(Report::assessment)
    }

    pub(crate) fn summary(&self) -> GroupSummary<'_> {
        let winners = self
            .reports()
            .filter(|report| report.assessment().expectation_held)
            .map(|report| report.examination.releases().candidate);
        let rows = self.0.iter().map(|Member { request, outcome, hints }| match outcome {
            Ok(report) => Row::Examined(Box::new(report.summary(hints))),
            Err(error) => Row::Stopped {
                request_id: request.id(),
                error: error.code,
                message: error.message.clone(),
                next_steps: error.step.iter().cloned().collect(),
            },
        });
        let ranked = |(rank, member): (_, &Member<'_>)| {
            let report = member.outcome.as_ref().ok();
            Ranked {
                rank,
                request_id: member.request.id(),
                command: member.command(),
                release: report.map(|report| report.examination.releases().candidate),
                local_verdict: report.map(|report| report.assessment().verdict),
                contrast: member.contrast(),
            }
        };
        GroupSummary {
            attempt: self.reports().find_map(|report| report.examination.commitment().attempt),
            winners: winners.collect(),
            results: rows.collect(),
            ranking: self.ranked().into_iter().map(ranked).collect(),
        }
    }

    /// The members with their ranks, the best first.
    fn ranked(&self) -> Vec<(Option<usize>, &Member<'_>)> {
        let mut members: Vec<_> = self.0.iter().map(|member| (member.gain(), member)).collect();
        let key = |gain: &Option<f64>| gain.unwrap_or(f64::NEG_INFINITY);
        members.sort_by(|(one, _), (other, _)| key(other).total_cmp(&key(one)));
        (1..).zip(members).map(|(rank, (gain, member))| (gain.map(|_| rank), member)).collect()
    }

    /// The member that speaks for the group, and the group's finding.
    fn finding(&self, is_check: bool) -> Option<(&Report<'_>, String)> {
        let (ranked, all) = (self.ranked(), self.0.len());
        let mut members =
            ranked.iter().filter_map(|(_, member)| Some((*member, member.outcome.as_ref().ok()?)));
        let held = self.0.iter().filter(|member| member.has_held()).count();
        // One winner is enough for a win, and one regression for a regression.
        let deciding = members.clone().find(|(member, _)| member.has_held() != is_check);
        let (member, report) = deciding.or_else(|| members.next())?;
        let sentence = match (is_check, held) {
            (true, _) if held == all => format!("No regression: all {all} candidates passed."),
            (true, _) => {
                format!("Not all passed: {held} of {all} candidates showed no regression.")
            }
            (_, 0) => format!("No candidate wins: none of the {all} was shown to beat Current."),
            (_, 1) => {
                format!("One candidate wins: of {all}, only `{}` beats Current.", member.command())
            }
            _ => format!(
                "{held} of {all} candidates win: `{}` has the best estimate of those.",
                member.command()
            ),
        };
        let unjudged = self.0.iter().filter(|member| member.outcome.is_err()).count();
        Some(match (unjudged, sentence.trim_end_matches('.')) {
            (0, _) => (report, sentence),
            (_, found) => (report, format!("{found}, and {unjudged} got no verdict.")),
        })
    }

    /// Says so if the first two may be in the wrong order.
    fn close_call(&self) -> Option<String> {
        let [(_, first), (_, second), ..] = self.ranked()[..] else { return None };
        let rule = first.outcome.as_ref().ok()?.rule();
        let ([least, _], [_, most]) =
            (first.contrast()?.gains(rule).1?, second.contrast()?.gains(rule).1?);
        (least <= most).then(|| {
            "The first two are too close to tell apart: their intervals overlap.".to_owned()
        })
    }

    /// Why each candidate that has no verdict has none.
    pub(crate) fn errors(&self) -> Page {
        let mut page = Page::default();
        for error in self.0.iter().filter_map(|member| member.outcome.as_ref().err()) {
            page.append(error.page());
        }
        page
    }

    /// None if no candidate has a verdict. Without `hints`, it names no path of this host.
    pub(crate) fn series(&self, hints: Option<&Hints>) -> Option<Series> {
        let (is_local, hints) = (hints.is_some(), hints.cloned().unwrap_or_default());
        let any = self.reports().next()?;
        let (leader, outcome) = self.finding(any.rule().expect == Expectation::NoRegression)?;
        let measured = self.reports().find(|report| report.failures().is_empty()).unwrap_or(any);
        let (ranked, current) = (self.ranked(), measured.names().current);
        let mut entries: Vec<_> = ranked.iter().map(|(rank, member)| member.entry(*rank)).collect();
        let cells = ["", "", "Current", &measured.typical_cell(System::Current), "", &current]
            .map(str::to_owned);
        entries.insert(
            ranked
                .iter()
                .take_while(|(_, member)| member.gain().is_some_and(|gain| gain > 0.0))
                .count(),
            Entry { name: current, cells: cells.into(), tone: Tone::Faint, figure: Figure::Base },
        );
        let named = ranked.iter().filter_map(|(_, member)| {
            Some((format!("`{}`", member.command()), member.outcome.as_ref().ok()?))
        });
        let named: Vec<_> = named.collect();
        let mut remarks: Vec<_> = ranked.iter().flat_map(|(_, member)| member.remarks()).collect();
        remarks.extend(self.close_call());
        remarks.push(
            "Each candidate was measured against Current, and not against the others.".to_owned(),
        );
        remarks.extend(measured.grounds().into_iter().next());
        remarks.extend(merged(&named, Report::notes).iter().map(|note| format!("Note: {note}")));
        let own_step = |(_, member): &(_, &Member<'_>)| {
            let Step { advice, command } = match &member.outcome {
                Ok(report) if member.has_held() || !report.failures().is_empty() => {
                    report.next_steps(&hints).into_iter().next()
                }
                Ok(_) => None,
                Err(error) => error.step.clone().filter(|_| is_local),
            }?;
            Some(Step { advice: format!("`{}`: {advice}", member.command()), command })
        };
        let whole = Step::run("For one's whole report:", hints.operator(&["show", "ID"]));
        let records = [measured.record(System::Current)].into_iter();
        let is_incomplete = any.rule().expect == Expectation::NoRegression
            && leader.assessment().expectation_held
            && self.0.iter().any(|member| member.outcome.is_err());
        let (tone, code) = match is_incomplete {
            true => (Tone::Bad, "NO_VERDICT".to_owned()),
            false => (leader.tone(), leader.assessment().verdict.to_string()),
        };
        Some(Series {
            subject: format!(
                "{} candidates · {}",
                self.0.len(),
                any.examination.receipt().issued_at.to_utc()
            ),
            tone,
            outcome,
            code,
            warnings: merged(&named, Report::warnings),
            header: [
                "Rank",
                "ID",
                "Verdict",
                &measured.typical_heading(),
                "Against Current",
                "Command",
            ]
            .map(str::to_owned)
            .into(),
            text_column: 5,
            entries,
            is_history: false,
            rule: *any.rule(),
            comparator: "Current".to_owned(),
            remarks,
            terms: measured.terms(),
            steps: ranked.iter().filter_map(own_step).chain([whole]).collect(),
            records: records.chain(ranked.iter().map(|(_, member)| member.record())).collect(),
        })
    }
}
