//! The outcomes of candidates that were examined together.

use serde::Serialize;
use successor_authority::request::Request;
use successor_protocol::v2::Assessment;
use successor_protocol::{Digest, Id, System};

use super::figures::score;
use super::markdown::code_cell;
use super::report::title;
use super::step::steps;
use super::summary::Summary;
use super::{Explanation, Hints, Line, Page, Report, Step, Tone};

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
        GroupSummary {
            attempt: self.reports().find_map(|report| report.examination.commitment().attempt),
            winners: winners.collect(),
            results: rows.collect(),
        }
    }

    pub(crate) fn page(&self, hints: &Hints) -> Page {
        let mut page = Page::default();
        for Member { request, outcome, hints } in &self.0 {
            page.gap();
            page.push(
                Line::new(Tone::Command, request.id().short())
                    .then(Tone::Strong, format!("  {}", request.labels().candidate)),
            );
            let next = match outcome {
                Ok(report) => {
                    report
                        .warnings()
                        .into_iter()
                        .for_each(|note| page.push(Line::new(Tone::Doubtful, note.message)));
                    let mean = |(system, _)| {
                        Some(format!("{} {}", title(system), score(report.mean_score(system)?)))
                    };
                    let means: Vec<_> = report.labels.iter().filter_map(mean).collect();
                    if !means.is_empty() {
                        page.push(format!("Mean scores: {}.", means.join(", ")));
                    }
                    report.contrasts().get(&System::Current).into_iter().for_each(|contrast| {
                        page.push(contrast.line(
                            System::Current,
                            report.rule().metric,
                            super::Language::En,
                        ))
                    });
                    page.push(
                        Line::new(report.tone(), report.assessment().verdict.to_string())
                            .then(Tone::Plain, format!(": {}", report.verdict_sentence())),
                    );
                    report
                        .findings_beside_verdict()
                        .into_iter()
                        .for_each(|sentence| page.push(sentence));
                    report
                        .earlier_failures()
                        .into_iter()
                        .for_each(|sentence| page.push(Line::new(Tone::Faint, sentence)));
                    for note in report.notes() {
                        page.push(
                            Line::new(Tone::Doubtful, "Note: ").then(Tone::Plain, note.message),
                        );
                    }
                    let has_step =
                        report.assessment().expectation_held || !report.failures().is_empty();
                    report.next_steps(hints).into_iter().find(|_| has_step)
                }
                Err(error) => {
                    page.append(error.page());
                    None
                }
            };
            page.append(next.map(Step::page).unwrap_or_default());
        }
        page.gap();
        let measured = self.reports().find(|report| report.failures().is_empty());
        measured
            .and_then(|report| report.grounds().into_iter().next())
            .into_iter()
            .for_each(|inputs| page.push(Line::new(Tone::Faint, inputs)));
        page.append(steps([Step::run("For one's whole report:", hints.operator(&["show", "ID"]))]));
        page
    }

    pub(crate) fn markdown(&self) -> String {
        let section = |Member { request, outcome, .. }: &Member<'_>| {
            let body = outcome.as_ref().map_or_else(
                |error| format!("No verdict: {}.\n", code_cell(&error.message)),
                Report::markdown,
            );
            format!("### {}\n\n{body}", code_cell(&request.labels().candidate))
        };
        self.0.iter().map(section).collect::<Vec<_>>().join("\n")
    }
}
