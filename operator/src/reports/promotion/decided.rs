//! What one step of promotion did.

use serde::Serialize;
use successor_protocol::Name;

use crate::promotion::RUNS;

use super::amounts;
use super::status::StatusReport;
use crate::promotion::gate::OpenGate;
use crate::promotion::status::Status;
use crate::promotion::steps::{Change, StepTaken};
use crate::reports::step::steps;
use crate::reports::{Hints, Line, Page, Step, Tone};

#[derive(Serialize)]
pub(crate) struct Decided {
    #[serde(flatten)]
    taken: StepTaken,
    next_steps: Vec<Step>,
    #[serde(skip)]
    serving: String,
}

impl Decided {
    /// `status` is the institution's status after the step.
    pub(crate) fn new(status: &Status, taken: StepTaken, hints: &Hints) -> Self {
        let report = StatusReport::new(status, hints);
        let next_steps = match taken.change {
            Change::Granted { ref budget, .. } if !budget.contains_key(&Name::fixed(RUNS)) => {
                vec![Some(Step::say("`act` spends the unit `runs`, and this grant has none."))]
            }
            Change::Admitted { release } | Change::Granted { release, .. } => {
                vec![report.release(Some(release)).and_then(|release| release.next_step.clone())]
            }
            Change::Serving { .. } => {
                let act = hints.operator(&["act", taken.institution_id.as_str()]) + " < INPUT";
                vec![
                    Some(Step::run("To run it:", act)),
                    report.fallback().and_then(|release| release.next_step.clone()),
                ]
            }
            Change::Uncertain { .. } => {
                vec![report.serving().and_then(|release| release.next_step.clone())]
            }
            _ => vec![report.rollback_step(hints)],
        };
        Self {
            taken,
            next_steps: next_steps.into_iter().flatten().collect(),
            serving: report.serving_sentence(),
        }
    }

    pub(crate) fn page(&self) -> Page {
        let (word, rest) = match &self.taken.change {
            Change::Admitted { release } => {
                ("Admitted", format!("{} may now be granted.", release.short()))
            }
            Change::Refused { release } => {
                ("Refused", format!("{} may not be granted.", release.short()))
            }
            Change::Granted { release, grant_id, scope, expires_at, budget } => (
                "Granted",
                format!(
                    "{} has {} in scope `{scope}` until {}, as grant {grant_id}.",
                    release.short(),
                    amounts(budget),
                    expires_at.to_utc()
                ),
            ),
            Change::Serving { release, .. } => (
                "Cut over",
                format!("{} is the incumbent of `{}`.", release.short(), self.taken.institution_id),
            ),
            Change::Revoked { grant_id } => {
                ("Revoked", format!("nothing more runs under grant {grant_id}."))
            }
            Change::EvidenceRevoked { evidence } => {
                ("Revoked", format!("nothing rests on evidence {} any more.", evidence.short()))
            }
            Change::Impaired { release, .. } => (
                "Impaired",
                format!("{} needs a new examination for what was voided.", release.short()),
            ),
            Change::Uncertain { action_id } => (
                "Recovered",
                format!(
                    "`{action_id}` is charged as uncertain, and never runs again. The institution is stopped."
                ),
            ),
            Change::Cancelled { action_id } => {
                ("Cancelled", format!("`{action_id}` had not started, and costs nothing."))
            }
            Change::Recovered { job_id } => {
                ("Recovered", format!("the open attempt of `{job_id}` is closed."))
            }
        };
        let mut page =
            Page::from(Line::new(Tone::Good, format!("{word}: ")).then(Tone::Plain, rest));
        page.push(Line::new(Tone::Faint, format!("Serving: {}", self.serving)));
        page.append(steps(self.next_steps.iter().cloned()));
        page
    }
}

pub(crate) fn gate_page(
    OpenGate { institution_id, release, serving_until, by_file }: &OpenGate,
) -> Page {
    let until =
        serving_until.map(|until| format!(", until {}", until.to_utc())).unwrap_or_default();
    let extent = if *by_file { " This covers that one file, and none that it needs." } else { "" };
    Line::new(Tone::Good, "Open: ")
        .then(Tone::Plain, format!("{} serves `{institution_id}`{until}.{extent}", release.short()))
        .into()
}
