//! What a rehearsal found, in the language of its request.

mod lifecycle;
mod qualification;
mod tables;

use serde::Serialize;
use successor_authority::formation::plan::Arm;
use successor_authority::result::rehearsal::{Choice, Formed, VerifiedRehearsal};
use successor_protocol::builtin::Grammar;
use successor_protocol::envelope::Envelope;
use successor_protocol::rule::Verdict;
use successor_protocol::{Digest, System};

use super::{Language, Line, Page, Report, Step, Tone, say};
use successor_authority::institution::Lack;

/// A rehearsal, with the report on its first examination.
pub(crate) struct RehearsalReport<'a> {
    report: &'a Report<'a>,
    rehearsed: &'a VerifiedRehearsal,
    language: Language,
}

/// What a rehearsal adds to the report for scripts.
#[derive(Serialize)]
pub(crate) struct Summary<'a> {
    underwriting: Choice,
    program: Option<Grammar>,
    programs_tried: usize,
    lacks: &'a [Lack],
    renewal: Vec<Renewed>,
    descendant: Digest,
    permissions_exercised: bool,
    restored_cleanly: bool,
}

/// One arm of one trial.
#[derive(Serialize)]
struct Renewed {
    trial: u32,
    arm: Arm,
    program: Option<Grammar>,
    programs_tried: usize,
    /// Against Current, on final workloads.
    speedup_bps: Option<u64>,
    local_verdict: Verdict,
}

fn renewal(rehearsed: &VerifiedRehearsal) -> Vec<Renewed> {
    let row = |trial, (arm, Formed { formation, examination }): (Arm, &Formed)| {
        let assessment = &examination.receipt().assessment;
        Renewed {
            trial,
            arm,
            program: formation.best(),
            programs_tried: formation.attempts.len(),
            speedup_bps: assessment
                .comparisons
                .get(&System::Current)
                .map(|comparison| comparison.speedup_bps),
            local_verdict: assessment.verdict,
        }
    };
    rehearsed.trials().flat_map(|(trial, arms)| arms.map(|arm| row(trial, arm))).collect()
}

impl<'a> Summary<'a> {
    pub(crate) fn of(rehearsed: &'a VerifiedRehearsal) -> Self {
        let (formation, restoration) =
            (&rehearsed.first().formation, &rehearsed.lifecycle.restoration);
        Self {
            underwriting: rehearsed.outcome.underwriting,
            program: formation.best(),
            programs_tried: formation.attempts.len(),
            lacks: &rehearsed.outcome.lacks,
            renewal: renewal(rehearsed),
            descendant: rehearsed.outcome.descendant,
            permissions_exercised: rehearsed.lifecycle.exercise.is_some(),
            restored_cleanly: restoration.restored.has_no_authority()
                && restoration.agrees_with_beta,
        }
    }
}

impl<'a> RehearsalReport<'a> {
    pub(crate) fn new(report: &'a Report<'a>, rehearsed: &'a VerifiedRehearsal) -> Self {
        Self { report, rehearsed, language: report.language }
    }

    /// What happened, for a newcomer.
    pub(crate) fn brief(&self) -> Page {
        let (report, language) = (self.report, self.language);
        let tried = self.rehearsed.first().formation.attempts.len();
        let workloads = language.count(report.unit_count(), "count-workloads");
        let mut page = report.first_lines();
        for (system, contrast) in report.contrasts() {
            page.push(contrast.line(system, report.rule().metric, language));
        }
        page.gap();
        page.push(say!(language, "brief-job"));
        let summary = Summary::of(self.rehearsed);
        let steps = [
            Some(say!(language, "brief-formed", tried = language.count(tried, "count-programs"))),
            Some(say!(language, "brief-examined", workloads)),
            Some(say!(
                language,
                "brief-signed",
                request = self.rehearsed.request.request_id.short()
            )),
            summary.permissions_exercised.then(|| say!(language, "brief-granted")),
        ];
        for (number, step) in (1..).zip(steps.into_iter().flatten()) {
            page.push(format!("  {number}. {step}"));
        }
        if !summary.restored_cleanly {
            page.push(Line::new(Tone::Bad, self.restore()));
        }
        page.push(say!(language, "brief-hold", qualification = self.rehearsed.qualification()));
        page
    }

    /// The verdict, the qualification, and a line for each other phase.
    fn page(&self) -> Page {
        let (request, language) = (&self.rehearsed.request, self.language);
        let mut page = self.report.findings();
        page.gap();
        page.append(self.qualification());
        page.gap();
        self.phases().into_iter().for_each(|(name, sentence)| page.fact(&name, sentence));
        page.gap();
        page.fact(&say!(language, "fact-request"), request.request_id);
        page.fact("Institution", request.institution());
        let key = self.report.examination.freeze().parties.operator;
        page.fact(&say!(language, "fact-public-key"), key);
        page
    }

    /// `REPORT.txt`, which stands on its own.
    pub(crate) fn document(&self, envelope: &Envelope) -> Page {
        let (request, language) = (&self.rehearsed.request, self.language);
        let (seed, events) = (request.seed.get(), request.max_events.get());
        let mut page = Page::from(say!(language, "rehearsal-title", seed, events));
        page.gap();
        page.append(self.page());
        page.fact(&say!(language, "fact-host"), self.report.host());
        page.fact(&say!(language, "fact-result"), envelope.evidence_hash());
        for table in [self.units(), self.attempts(), self.trials()] {
            page.gap();
            page.append(table.page());
        }
        page.gap();
        let advice = say!(language, "rehearsal-verify");
        page.append(Step::run(advice, say!(language, "verify-command")).page());
        page
    }
}
