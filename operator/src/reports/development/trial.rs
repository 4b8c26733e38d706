//! The report of `try`.

use std::collections::BTreeMap;

use serde::Serialize;
use successor_authority::request::{Source, SystemSource};
use successor_protocol::freeze::Isolation;
use successor_protocol::v2::Metric;
use successor_protocol::{Digest, Name, System};

use super::unseen_file_step;
use super::{details, headline};
use crate::development::failure::GateFailure;
use crate::development::trial::Trial;
use crate::development::{DevelopmentRunner, Error};
use crate::reports::advice::for_long_lived;
use crate::reports::contrast::Contrast;
use crate::reports::figures::count;
use crate::reports::guards::Guard;
use crate::reports::notes::refusals;
use crate::reports::step::steps;
use crate::reports::{Hints, Language, Line, Page, Step, Tone};

#[derive(Serialize)]
pub(crate) struct Tried {
    institution_id: Name,
    release: Digest,
    incumbent_release: Digest,
    isolation: Isolation,
    hidden_workloads: bool,
    passed: bool,
    cases: usize,
    units: usize,
    failures: Vec<GateFailure>,
    comparisons: BTreeMap<System, Contrast>,
    metric: &'static str,
    guards: Vec<Guard>,
    /// Each workload on which a gate was broken.
    failed_on: Vec<String>,
    /// What the sandbox refused, and what to do.
    #[serde(skip_serializing_if = "Option::is_none")]
    sandbox_refused: Option<String>,
    stderr: Option<String>,
    next_steps: Vec<Step>,
    #[serde(skip)]
    headlines: Vec<String>,
    #[serde(skip)]
    ratio_of: Metric,
}

impl Tried {
    pub(crate) fn new(
        runner: &DevelopmentRunner<'_>,
        source: &Source,
        candidate: &SystemSource,
        trial: Trial,
        hints: &Hints,
    ) -> Result<Self, Error> {
        let (mission, passed) = (runner.mission, trial.failures.is_empty());
        let estimate = mission.rule.estimate(if passed { &trial.units } else { &[] });
        let (file, root) = (
            source.path.to_string_lossy(),
            candidate.root.as_ref().map(|root| root.to_string_lossy()),
        );
        let revision = candidate.revision.iter().flat_map(|revision| ["--git", revision]);
        let root = root.iter().flat_map(|root| ["--candidate-root", root]).chain(revision);
        let examine = hints.operator(
            &["examine", &file, &candidate.run].into_iter().chain(root).collect::<Vec<_>>(),
        );
        let next_step = match trial.failures.first() {
            None if mission.is_scored_by_labels() && mission.is_private() => Some(Step::run(
                "It ran, but was not scored: the labels are private. To spend an attempt:",
                examine,
            )),
            None => Some(Step::run(
                "These workloads are public, so this proves nothing. To spend an attempt:",
                examine,
            )),
            Some(failure) if failure.system != System::Candidate => {
                Some(Step::run("Mend the mission first:", hints.operator(&["check", &file])))
            }
            Some(failure) => unseen_file_step(failure, true)
                .or_else(|| for_long_lived(failure.cause, mission.options.serve, Language::En)),
        };
        Ok(Self {
            institution_id: source.file.name.clone(),
            release: runner.systems.candidate.digest()?,
            incumbent_release: runner.systems.current.digest()?,
            isolation: runner.isolation,
            hidden_workloads: false,
            passed,
            cases: trial.cases,
            units: trial.units.len(),
            headlines: trial.failures.iter().map(|failure| headline(failure, mission)).collect(),
            failures: trial.failures,
            comparisons: Contrast::all(&estimate),
            metric: if mission.rule.score.is_some() { "score" } else { mission.rule.metric.into() },
            ratio_of: mission.rule.metric,
            guards: Guard::all(&mission.rule, &estimate),
            failed_on: trial.failed_on,
            sandbox_refused: refusals(&runner.refusals(), true, Language::En),
            stderr: trial.remark,
            next_steps: next_step.into_iter().collect(),
        })
    }

    /// A system that broke a gate. If several did, the candidate comes first.
    pub(crate) fn failed_system(&self) -> Option<System> {
        self.failures.iter().map(|failure| failure.system).max()
    }

    pub(crate) fn page(&self) -> Page {
        let mut page = Page::default();
        for (failure, headline) in self.failures.iter().zip(&self.headlines) {
            page.gap();
            page.push(Line::new(Tone::Bad, "Failed: ").then(Tone::Plain, headline));
            page.append(details(failure));
        }
        if self.passed {
            let extent = format!(
                "{} and {}.",
                count(self.cases, "public case"),
                count(self.units, "development workload")
            );
            page.push(Line::new(Tone::Good, "Passed: ").then(Tone::Plain, extent));
            self.comparisons.iter().for_each(|(system, contrast)| {
                page.push(contrast.rough_line(*system, self.ratio_of))
            });
            self.guards
                .iter()
                .filter_map(|guard| guard.sentence(Language::En))
                .for_each(|sentence| page.push(sentence));
            page.quote("Its stderr:", self.stderr.as_deref().unwrap_or_default());
        }
        if self.failed_on.len() > 1 {
            let all = count(self.failed_on.len() + self.units, "development workload");
            page.gap();
            page.push(format!(
                "It fails on {} of {all}: {}.",
                self.failed_on.len(),
                self.failed_on.join("; ")
            ));
        }
        self.sandbox_refused.iter().for_each(|note| {
            page.push(Line::new(Tone::Doubtful, "Note: ").then(Tone::Plain, note))
        });
        page.append(steps(self.next_steps.iter().cloned()));
        page
    }
}
