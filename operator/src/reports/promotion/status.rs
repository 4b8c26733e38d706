//! The report of `status`.

use serde::Serialize;
use successor_protocol::count;
use successor_protocol::proof::Scope;
use successor_protocol::{Digest, Name, Timestamp};

use super::amounts;
use super::release::FailureReport;
use super::release::ReleaseReport;
use crate::authority::{Account, Import, Lack, Progress, Qualification, Stop};
use crate::promotion::status::Status;
use crate::reports::promotion::formations::FormationBrief;
use crate::reports::remedy;
use crate::reports::step::steps;
use crate::reports::{Hints, Line, Page, Step, Tone};

#[derive(Serialize)]
pub(crate) struct StatusReport {
    institution_id: Name,
    goal: Option<String>,
    ceiling: Option<Scope>,
    revision: u64,
    paused: bool,
    /// The journal's time, if it lies ahead of the clock.
    time_ahead: Option<Timestamp>,
    stopped: Option<Stop>,
    /// The release of the last cutover, which is Current even while it may not act.
    serving_release: Option<Digest>,
    /// None while the serving release may not act.
    serving_until: Option<Timestamp>,
    fallback_release: Option<Digest>,
    production_authority: bool,
    qualification: Qualification,
    lacks: Vec<Lack>,
    attempts: u32,
    budget: Account,
    open_actions: Vec<OpenAction>,
    /// The newest first.
    releases: Vec<ReleaseReport>,
    /// How the institution came from another home, if it was imported.
    import: Option<Import>,
    /// The release that served in that other home. None once a release serves here.
    source_release: Option<Digest>,
    formation_count: u64,
    /// The latest, the newest first.
    pub(crate) formations: Vec<FormationBrief>,
    pub(crate) next_steps: Vec<Step>,
}

#[derive(Serialize)]
struct OpenAction {
    action_id: Name,
    started: bool,
}

impl StatusReport {
    pub(crate) fn new(status: &Status, hints: &Hints) -> Self {
        let Status { institution, constitution, .. } = status;
        let serving =
            status.standing(institution.serving).filter(|standing| standing.serving.is_ok());
        let grants = || serving.iter().flat_map(|standing| &standing.grants);
        let action = |(id, progress): &(Name, Progress)| OpenAction {
            action_id: id.clone(),
            started: *progress == Progress::Started,
        };
        let mut report = Self {
            institution_id: institution.id.clone(),
            goal: constitution.as_ref().map(|terms| terms.goal.clone()),
            ceiling: constitution.as_ref().map(|terms| terms.ceiling),
            revision: institution.revision,
            paused: status.is_paused,
            time_ahead: status.time_ahead,
            stopped: institution.stopped,
            serving_release: institution.serving,
            serving_until: grants().map(|grant| grant.until).max(),
            fallback_release: status.predecessor,
            production_authority: grants().any(|grant| grant.terms.scope == Scope::Production),
            qualification: Qualification::of(&status.lacks),
            lacks: status.lacks.clone(),
            attempts: status.attempts,
            budget: institution.budget.clone(),
            open_actions: status.open_actions.iter().map(action).collect(),
            releases: status
                .releases
                .iter()
                .map(|standing| ReleaseReport::new(standing, status, hints))
                .collect(),
            import: status.import.clone(),
            source_release: status.source_release,
            formation_count: status.formation_count,
            formations: status.formations.iter().map(FormationBrief::new).collect(),
            next_steps: Vec::new(),
        };
        report.next_steps = report.plan(hints);
        report
    }

    pub(super) fn release(&self, digest: Option<Digest>) -> Option<&ReleaseReport> {
        self.releases.iter().find(|release| Some(release.release) == digest)
    }

    pub(super) fn serving(&self) -> Option<&ReleaseReport> {
        self.release(self.serving_release)
    }

    pub(super) fn fallback(&self) -> Option<&ReleaseReport> {
        self.release(self.fallback_release)
    }

    fn plan(&self, hints: &Hints) -> Vec<Step> {
        if self.time_ahead.is_some() {
            return vec![remedy::recover_clock(hints)];
        }
        let lift = self
            .paused
            .then(|| Step::run("This home is paused. To lift that:", hints.operator(&["resume"])));
        let recover = self.open_actions.first().map(|OpenAction { action_id, .. }| {
            let advice = "An action is open, which holds up a cutover. If its `act` has died:";
            Step::run(
                advice,
                hints.operator(&[
                    "recover",
                    action_id.as_str(),
                    "--institution",
                    self.institution_id.as_str(),
                    "--reason",
                    "it was cut short",
                ]),
            )
        });
        let is_other = |release: &&ReleaseReport| {
            ![self.serving_release, self.fallback_release].contains(&Some(release.release))
        };
        let winner = self
            .releases
            .iter()
            .filter(is_other)
            .find(|release| (release.won || release.admitted) && release.next_step.is_some());
        let promote = [self.serving(), winner, self.fallback()]
            .into_iter()
            .flatten()
            .filter_map(|release| release.next_step.clone());
        let mut plan: Vec<_> = lift
            .into_iter()
            .chain(recover)
            .chain(self.failure_step(hints))
            .chain(promote)
            .chain(self.rollback_step(hints))
            .collect();
        if let Some(release) = self.source_release.filter(|_| plan.is_empty()) {
            let id = self.institution_id.as_str();
            plan.push(Step::run(
                "Nothing is proved here yet. Examine what served in its last home:",
                hints.operator(&["reexamine", &release.short(), "--institution", id]),
            ));
        }
        if plan.is_empty() && self.serving_until.is_none() {
            plan.push(Step::run(
                "No release is ready for a next step. Examine a candidate:",
                hints.operator(&["examine", "MISSION.toml", "CANDIDATE"]),
            ));
        }
        plan
    }

    /// A failure stops no release that serves, so the operator has to decide.
    fn failure_step(&self, hints: &Hints) -> Option<Step> {
        let failure = self.serving().filter(|serving| serving.serving)?.last_failure.as_ref()?;
        Some(Step::run(
            "The serving release failed its last examination, and still serves. `impair` or `rollback` would stop it. To see the failure:",
            hints.operator(&["reveal", &failure.examination_id.short()]),
        ))
    }

    /// The step that rolls back, if the serving release may not act and its fallback could.
    pub(super) fn rollback_step(&self, hints: &Hints) -> Option<Step> {
        self.fallback().filter(|fallback| fallback.granted && self.serving_until.is_none())?;
        let rollback =
            ["rollback", self.institution_id.as_str(), "--reason", "its successor may not act"];
        Some(Step::run("The fallback is ready. To return to it:", hints.operator(&rollback)))
    }

    /// What serves and until when, or why nothing does.
    pub(super) fn serving_sentence(&self) -> String {
        let Some(serving) = self.serving() else { return "nothing yet".to_owned() };
        let release = serving.release.short();
        match (self.serving_until, &serving.missing) {
            (Some(until), None) if self.paused => {
                format!("{release}, until {}, once the pause is lifted", until.to_utc())
            }
            (Some(until), None) => format!("{release}, until {}", until.to_utc()),
            (_, missing) => {
                format!(
                    "{release} may not act. {}",
                    missing.as_ref().map_or("", |missing| missing.message)
                )
            }
        }
    }

    pub(crate) fn page(&self) -> Page {
        let mut page = Page::default();
        page.fact("Institution", &self.institution_id);
        self.goal.iter().for_each(|goal| page.fact("Goal", goal));
        page.fact("Serving", self.serving_sentence());
        if let Some(fallback) = self.fallback() {
            page.fact(
                "Fallback",
                format!(
                    "{}, {}",
                    fallback.release.short(),
                    if fallback.granted { "ready" } else { "not ready" }
                ),
            );
        }
        if let Some(import) = &self.import {
            let source = match import.source_retired {
                true => "which was retired",
                false => "which could still act then; `retire` it once this one serves",
            };
            page.fact(
                "Imported",
                format!("at entry {} of its last home, {source}", import.checkpoint.sequence),
            );
        }
        page.fact("Attempts", format!("{} spent against this incumbent", self.attempts));
        self.ceiling.iter().for_each(|ceiling| page.fact("Ceiling", ceiling));
        let lacks = self.lacks.iter().map(lack).collect::<Vec<_>>().join("; ");
        page.fact(
            "Qualification",
            format!("{}{}{lacks}", self.qualification, if lacks.is_empty() { "" } else { ": " }),
        );
        page.gap();
        if !self.releases.is_empty() {
            page.push(Line::new(
                Tone::Strong,
                "RELEASE       PROVED  WON  ADMITTED  GRANTED  SERVING  COMMAND",
            ));
        }
        self.releases.iter().for_each(|release| page.append(rows(release)));
        if !self.formations.is_empty() {
            page.gap();
            page.append(FormationBrief::table(&self.formations, self.formation_count).page());
        }
        page.append(steps(self.next_steps.iter().cloned()));
        page
    }
}

fn rows(release: &ReleaseReport) -> Page {
    let mut line = Line::new(Tone::Command, format!("{:<14}", release.release.short()));
    let facts = [
        (release.proved, 8),
        (release.won, 5),
        (release.admitted, 10),
        (release.granted, 9),
        (release.serving, 9),
    ];
    for (holds, width) in facts {
        let (tone, word) = if holds { (Tone::Good, "yes") } else { (Tone::Faint, "no") };
        line = line.then(tone, format!("{word:<width$}"));
    }
    let mut page =
        Page::from(line.then(Tone::Plain, console::truncate_str(&release.command, 44, "…")));
    for grant in &release.grants {
        let (id, until) = (&grant.grant_id, grant.until.to_utc());
        page.push(Line::new(
            Tone::Faint,
            format!("  Grant {id}: {}, until {until}, left {}", grant.scope, amounts(&grant.left)),
        ));
    }
    if let Some(FailureReport { examination_id, gate, time, .. }) = &release.last_failure {
        let (id, time) = (examination_id.short(), time.to_utc());
        page.push(Line::new(
            Tone::Bad,
            format!("  It broke the {gate} gate in its last examination, {id}, at {time}."),
        ));
    }
    if release.rolled_back {
        page.push(Line::new(Tone::Faint, "  It was rolled back."));
    } else if let Some(missing) =
        release.missing.as_ref().filter(|_| release.next_step.is_none() && !release.granted)
    {
        page.push(Line::new(Tone::Faint, format!("  {}", missing.message)));
    }
    page
}

fn lack(lack: &Lack) -> String {
    match lack {
        Lack::Policy => "no designation policy is met, which serving does not need".to_owned(),
        Lack::Proof(claim) => format!("no proof of {claim}"),
        Lack::IndependentVerifiers { have, need } => {
            format!("{have} of {}", count(*need, "independent verifier"))
        }
        Lack::Replication => "too few external replications".to_owned(),
        Lack::Comparator(family) => format!("too few proofs against a `{family}` comparator"),
        Lack::UnknownCost(cost) => format!("the cost `{cost}` is unknown"),
        Lack::Overrun => "the institution once overran its budget".to_owned(),
        other => format!("{other:?}"),
    }
}

#[derive(Serialize)]
pub(crate) struct Overview {
    institutions: Vec<StatusReport>,
}

impl Overview {
    pub(crate) fn new(all: &[Status], hints: &Hints) -> Self {
        Self { institutions: all.iter().map(|status| StatusReport::new(status, hints)).collect() }
    }

    pub(crate) fn page(&self, hints: &Hints) -> Page {
        let several = match self.institutions.as_slice() {
            [] => {
                return Step::run(
                    "No mission has been examined yet. To start one:",
                    hints.operator(&["new", "my-mission"]),
                )
                .page();
            }
            [only] => return only.page(),
            several => several,
        };
        let width = several
            .iter()
            .map(|report| report.institution_id.as_str().len())
            .fold("INSTITUTION".len(), usize::max);
        let mut page =
            Page::from(Line::new(Tone::Strong, format!("{:<width$}  SERVING", "INSTITUTION")));
        for report in several {
            let name =
                Line::new(Tone::Command, format!("{:<width$}  ", report.institution_id.as_str()));
            page.push(name.then(Tone::Plain, report.serving_sentence()));
        }
        page.append(steps([Step::run(
            "For one's releases and next steps:",
            hints.operator(&["status", "INSTITUTION"]),
        )]));
        page
    }
}
