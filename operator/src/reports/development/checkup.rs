//! The report of `check`.

use serde::Serialize;
use successor_authority::request::Source;
use successor_protocol::Name;
use successor_protocol::freeze::Isolation;
use successor_protocol::v2::{Check, Mission};

use super::{details, headline};
use crate::development::DevelopmentRunner;
use crate::development::checkup::{Checkup, Finding};
use crate::development::failure::GateFailure;
use crate::reports::figures::count;
use crate::reports::step::steps;
use crate::reports::{Hints, Line, Page, Step, Tone};

#[derive(Clone, Copy, PartialEq, Serialize)]
#[serde(rename_all = "lowercase")]
enum Severity {
    Error,
    Warning,
}

#[derive(Serialize)]
struct Remark {
    severity: Severity,
    code: &'static str,
    message: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    failure: Option<GateFailure>,
}

#[derive(Serialize)]
pub(crate) struct Checked {
    institution_id: Name,
    isolation: Isolation,
    sound: bool,
    cases: usize,
    units: usize,
    findings: Vec<Remark>,
    next_steps: Vec<Step>,
}

impl Remark {
    fn of(finding: Finding, mission: &Mission) -> Self {
        use Severity::{Error, Warning};
        let (severity, code, message) = match &finding {
            Finding::Broken(failure) => (Error, "COMPARATOR_FAILED", headline(failure, mission)),
            Finding::Weak(trivial) => (Error, "WEAK_CHECK", match &mission.check {
                _ if mission.rule.score.is_some() => format!("the checker scores {trivial} no worse than Current's. Make it reject that, or score it lower."),
                Check::Program(_) => format!("the checker accepts {trivial}, so a candidate could win with no work. Make it stricter."),
                _ => format!("{trivial} counts as right, so a candidate could win with no work. Draw workloads whose answers differ, or lower the tolerance."),
            }),
            Finding::Fragile(trivial, fault) => (Error, "FRAGILE_CHECKER", format!("given {trivial}, {fault}. It must exit with 1 to reject an output.")),
            Finding::Unwinnable(units) => (Error, "UNWINNABLE", format!("the next attempt could not be won. Set `max_units` to {units} or more.")),
            Finding::IgnoresSeed => (Warning, "GENERATOR_IGNORES_SEED", "the generator ignores its seed, so an examination would only be a benchmark, and admit nothing. Pass it {seed}, and draw from that.".to_owned()),
            Finding::Saturates => (Error, "GENERATOR_IGNORES_SEED", "the generator ignores its seed if that is large, and an examination's have up to 19 digits. It would only be a benchmark, and admit nothing. Reduce the seed first, as with $(({seed} % 2147483647)) for awk's srand.".to_owned()),
            Finding::Unrepeatable => (Warning, "GENERATOR_UNSTEADY", "the generator ignores its seed, or draws on more: one seed gave two workloads. An auditor could not rebuild a draw.".to_owned()),
            Finding::NoWorkloads => (Warning, "NO_SAMPLES", "the corpus is private, so no workload was run. Give [workloads] some public `samples`.".to_owned()),
        };
        let failure = if let Finding::Broken(failure) = finding { Some(failure) } else { None };
        Self { severity, code, message, failure }
    }
}

impl Checked {
    pub(crate) fn new(
        runner: &DevelopmentRunner<'_>,
        source: &Source,
        checkup: Checkup,
        hints: &Hints,
    ) -> Self {
        let findings: Vec<_> = checkup
            .findings
            .into_iter()
            .map(|finding| Remark::of(finding, runner.mission))
            .collect();
        let (sound, file) = (
            findings.iter().all(|remark| remark.severity == Severity::Warning),
            source.path.to_string_lossy(),
        );
        let approve = Step::run(
            "Its corpus's custodian must approve it, after every change:",
            hints.custodian(&["approve", &file]),
        );
        let next_steps = [
            runner.mission.is_private().then_some(approve),
            Some(Step::run("Try a candidate:", hints.operator(&["try", &file, "CANDIDATE"]))),
        ];
        Self {
            institution_id: source.file.name.clone(),
            isolation: runner.isolation,
            sound,
            cases: checkup.cases,
            units: checkup.workloads,
            findings,
            next_steps: next_steps.into_iter().flatten().filter(|_| sound).collect(),
        }
    }

    pub(crate) fn is_sound(&self) -> bool {
        self.sound
    }

    pub(crate) fn page(&self) -> Page {
        let mut page = Page::default();
        for Remark { severity, message, failure, .. } in &self.findings {
            let label = match severity {
                Severity::Error => Line::new(Tone::Bad, "Problem: "),
                Severity::Warning => Line::new(Tone::Doubtful, "Warning: "),
            };
            page.push(label.then(Tone::Plain, message));
            page.append(failure.as_ref().map(details).unwrap_or_default());
        }
        page.gap();
        let (cases, units) =
            (count(self.cases, "public case"), count(self.units, "development workload"));
        page.push(match self.sound {
            true => Line::new(Tone::Good, "Sound: ").then(
                Tone::Plain,
                format!(
                    "`{}` ran on {cases} and {units}, at isolation `{}`.",
                    self.institution_id, self.isolation
                ),
            ),
            false => Line::new(Tone::Bad, "Not sound: ")
                .then(Tone::Plain, "mend this before an attempt is spent."),
        });
        page.append(steps(self.next_steps.iter().cloned()));
        page
    }
}
