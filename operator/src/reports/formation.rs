//! How a candidate for a user's mission was formed.

use serde::Serialize;
use successor_protocol::program::ModelUse;
use successor_protocol::rule::Verdict;
use successor_protocol::{Digest, System};

use super::contrast::Contrast;
use super::figures::{count, factor, signed_score, time};
use super::{Line, Page, Report, Tone};
use crate::formation::rework::{Fitness, Outcome, Round, Told};
use crate::lifecycle::forming::study::{self, Formed, Study};
use crate::lifecycle::workflow::Arm;

/// A report lists no more rounds than this.
const LISTED: usize = 20;

/// What a formation adds to the report for scripts.
#[derive(Serialize)]
pub(super) struct Summary<'a> {
    rounds: &'a [Round],
    best_round: Option<usize>,
    /// The memory that it was offered.
    memory_used: Option<Digest>,
    /// What it learnt, as the next formation is offered it. `revoke` takes this.
    memory: Option<Digest>,
    pub(super) model: Option<&'a ModelUse>,
    pub(super) trials: Vec<TrialArm>,
}

#[derive(Serialize)]
pub(super) struct TrialArm {
    pub(super) trial: u32,
    pub(super) arm: Arm,
    pub(super) rounds: usize,
    pub(super) best_round: Option<usize>,
    /// Against Current, on final workloads. None if nothing was formed, or it broke a gate.
    pub(super) comparison: Option<Contrast>,
    pub(super) local_verdict: Option<Verdict>,
}

impl Fitness {
    pub(super) fn figure(self) -> String {
        match self {
            Self::SpeedupBps(bps) => factor(bps),
            Self::Difference(difference) => signed_score(difference),
        }
    }
}

impl Outcome {
    pub(super) fn words(self) -> &'static str {
        match self {
            Self::Improved => "improved",
            Self::NoBetter => "no better",
            Self::Broken => "broken",
            Self::Unchanged => "unchanged",
            Self::Unusable => "unusable",
            Self::TimedOut => "timed out",
            Self::SupplierFailed => "failed",
            Self::CutShort => "cut short",
        }
    }
}

/// A round's outcome, with its figure or its problem.
pub(crate) fn round_line(told: &Told) -> String {
    let notes = told.notes.as_ref();
    let complaint = notes.filter(|_| told.outcome == Outcome::SupplierFailed);
    let complaint = complaint.and_then(|it| it.supplier_stderr.lines().last());
    let details = [
        told.fitness.map(Fitness::figure),
        notes.map(|it| it.problem.clone()),
        complaint.map(|it| format!("It said: {}", console::truncate_str(it, 160, "…"))),
    ];
    let details = Vec::from_iter(details.into_iter().flatten().filter(|it| !it.is_empty()));
    let (number, outcome) = (told.round, told.outcome.words());
    format!("Round {number:<4} {outcome:<10} {}", details.join(" ")).trim_end().to_owned()
}

/// All that a round has to tell beyond its line.
pub(super) fn round_notes(told: &Told) -> Page {
    let mut page = Page::default();
    if let Some(notes) = &told.notes {
        page.quote("The supplier printed:", &notes.supplier_stdout);
        page.quote("The supplier's stderr:", &notes.supplier_stderr);
        page.quote("Its patch:", &notes.patch);
        page.quote("From Current's output (-) to the candidate's (+):", &notes.diff);
        page.quote("The candidate's stderr:", &notes.stderr);
        page.quote("The checker said:", &notes.checker);
    }
    page
}

impl<'a> Report<'a> {
    pub(super) fn formation_summary(&self, study: &'a Study) -> Summary<'a> {
        let freeze = self.examination.freeze();
        let arm = |((trial, arm), Formed { rework, examination }): (_, &Formed)| {
            let assessment = examination.as_ref().map(|it| &it.receipt().assessment);
            TrialArm {
                trial,
                arm,
                rounds: rework.rounds.len(),
                best_round: rework.leader().map(|(number, _)| number),
                comparison: assessment.and_then(|it| Contrast::all(it).remove(&System::Current)),
                local_verdict: assessment.map(|it| it.verdict),
            }
        };
        Summary {
            rounds: &study.first.rounds,
            best_round: study.first.leader().map(|(number, _)| number),
            memory_used: study.first.memory,
            memory: study::memory(freeze.request_id, &study.first).ok(),
            model: freeze.systems.candidate.origin.as_ref().and_then(|it| it.model.as_ref()),
            trials: study.arms().map(arm).collect(),
        }
    }

    /// The rounds, to go before the findings.
    pub(super) fn rounds(&self, study: &'a Study) -> Page {
        let (rework, summary) = (&study.first, self.formation_summary(study));
        let memory = rework.memory.map(|it| format!(", with memory {}", it.short()));
        let mut page = Page::from(Line::new(Tone::Strong, "Formation  ").then(
            Tone::Plain,
            format!(
                "{} in {}{}. These figures are from development workloads:",
                count(rework.rounds.len(), "round"),
                time(rework.elapsed_ns()),
                memory.unwrap_or_default(),
            ),
        ));
        let is_long = rework.rounds.len() > LISTED;
        let rounds = (1..).zip(&rework.rounds);
        let listed =
            Vec::from_iter(rounds.filter(|it| !is_long || it.1.outcome == Outcome::Improved));
        for &(number, round) in &listed[listed.len().saturating_sub(LISTED)..] {
            let is_best = summary.best_round == Some(number);
            let line = format!("  {}", round_line(&Told::new(number, round, None)));
            page.push(Line::new(if is_best { Tone::Good } else { Tone::Plain }, line));
        }
        if let Some(model) = summary.model {
            page.push(format!("  Model `{}`, {}.", model.requested, usage(model)));
        }
        page
    }

    /// The trials, to follow the findings.
    pub(super) fn trials(&self, study: &'a Study) -> Page {
        let mut page = Page::default();
        for (place, row) in self.formation_summary(study).trials.into_iter().enumerate() {
            if place == 0 {
                page.push(Line::default());
                page.push(String::from(
                    "Trials, each on fresh final workloads. They describe, and prove nothing about memory:",
                ));
            }
            let memory = if row.arm == Arm::Memory { "with memory" } else { "without" };
            let found = match (row.best_round, row.local_verdict) {
                (Some(best), Some(verdict)) => format!(
                    "best in round {best} of {}  {:>8}  {verdict}",
                    row.rounds,
                    row.comparison.map(|it| it.estimate()).unwrap_or_default()
                ),
                _ => format!("nothing better in {}", count(row.rounds, "round")),
            };
            page.push(format!("  Trial {}  {memory:<12} {found}", row.trial));
        }
        page
    }
}

fn usage(model: &ModelUse) -> String {
    let requests = count(model.requests, "request");
    match model.prompt_tokens.zip(model.completion_tokens) {
        Some((sent, received)) => format!("{requests}, {sent} tokens sent and {received} received"),
        None => format!("{requests}, tokens unknown"),
    }
}
