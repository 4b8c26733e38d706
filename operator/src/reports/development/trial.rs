//! The report of `try`.

use std::collections::BTreeMap;

use serde::Serialize;
use successor_protocol::freeze::Isolation;
use successor_protocol::receipt::Cause;
use successor_protocol::{Digest, Name, System};

use super::{details, headline};
use crate::development::Workshop;
use crate::development::mishap::Mishap;
use crate::development::trial::Trial;
use crate::error::Error;
use crate::lifecycle::comparison::request::SystemSource;
use crate::lifecycle::mission::Source;
use crate::reports::contrast::Contrast;
use crate::reports::figures::count;
use crate::reports::step::steps;
use crate::reports::{Hints, Line, Page, Step, Tone};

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
    failures: Vec<Mishap>,
    comparisons: BTreeMap<System, Contrast>,
    stderr: Option<String>,
    next_steps: Vec<Step>,
    #[serde(skip)]
    headlines: Vec<String>,
}

impl Tried {
    pub(crate) fn new(
        workshop: &Workshop<'_>,
        source: &Source,
        candidate: &SystemSource,
        trial: Trial,
        hints: &Hints,
    ) -> Result<Self, Error> {
        let (mission, passed) = (workshop.mission, trial.mishaps.is_empty());
        let estimate = mission.rule.estimate(if passed { &trial.units } else { &[] });
        let (file, root) = (
            source.path.to_string_lossy(),
            candidate.root.as_ref().map(|root| root.to_string_lossy()),
        );
        let root = root.iter().flat_map(|root| ["--candidate-root", root]);
        let examine = hints.operator(
            &["examine", &file, &candidate.run].into_iter().chain(root).collect::<Vec<_>>(),
        );
        let next_step = match trial.mishaps.first() {
            None if mission.is_scored_by_labels() => Some(Step::run(
                "It ran, but was not scored: the labels are private. To spend an attempt:",
                examine,
            )),
            None => Some(Step::run(
                "These workloads are public, so this proves nothing. To spend an attempt:",
                examine,
            )),
            Some(mishap) if mishap.system != System::Candidate => {
                Some(Step::run("Mend the mission first:", hints.operator(&["check", &file])))
            }
            Some(mishap) if mishap.cause == Cause::ExitStatus && candidate.root.is_none() => {
                Some(Step::say(
                    "It sees only the files that its command names. If it needs more, add --candidate-root DIR.",
                ))
            }
            Some(_) => None,
        };
        Ok(Self {
            institution_id: source.file.name.clone(),
            release: workshop.systems.candidate.digest()?,
            incumbent_release: workshop.systems.current.digest()?,
            isolation: workshop.isolation,
            hidden_workloads: false,
            passed,
            cases: trial.cases,
            units: trial.units.len(),
            headlines: trial.mishaps.iter().map(|mishap| headline(mishap, mission)).collect(),
            failures: trial.mishaps,
            comparisons: Contrast::all(&estimate),
            stderr: trial.remark,
            next_steps: next_step.into_iter().collect(),
        })
    }

    /// A system that broke a gate. If several did, the candidate comes first.
    pub(crate) fn culprit(&self) -> Option<System> {
        self.failures.iter().map(|mishap| mishap.system).max()
    }

    pub(crate) fn page(&self) -> Page {
        let mut page = Page::default();
        for (mishap, headline) in self.failures.iter().zip(&self.headlines) {
            page.gap();
            page.push(Line::new(Tone::Bad, "Failed: ").then(Tone::Plain, headline));
            page.append(details(mishap));
        }
        if self.passed {
            let extent = format!(
                "{} and {}.",
                count(self.cases, "public case"),
                count(self.units, "development workload")
            );
            page.push(Line::new(Tone::Good, "Passed: ").then(Tone::Plain, extent));
            self.comparisons
                .iter()
                .for_each(|(system, contrast)| page.push(contrast.rough_line(*system)));
            page.quote("Its stderr:", self.stderr.as_deref().unwrap_or_default());
        }
        page.append(steps(self.next_steps.iter().cloned()));
        page
    }
}
