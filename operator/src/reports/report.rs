//! The facts of an examination that every form of report draws on.

use serde::Serialize;
use successor_protocol::examination::Examination;
use successor_protocol::program::Implementation;
use successor_protocol::receipt::{Failure, Unit, Usage};
use successor_protocol::rule::{Assessment, Rule};
use successor_protocol::{PerSystem, System};

use super::hints::shell_words;
use crate::lifecycle::evidence::Finding;
use crate::lifecycle::rehearsal::evidence::Rehearsed;

/// An examination, with the words by which the reader knows its systems.
pub(crate) struct Report<'a> {
    pub(super) examination: &'a Examination,
    pub(super) labels: PerSystem<String>,
    /// The rehearsal of which it is the first examination.
    pub(super) rehearsal: Option<&'a Rehearsed>,
}

/// What a system used over all units.
#[derive(Serialize)]
pub(super) struct Spread {
    pub(super) median_ns: u64,
    pub(super) min_ns: u64,
    pub(super) max_ns: u64,
    pub(super) median_cpu_ns: u64,
    pub(super) peak_bytes: u64,
}

pub(super) fn title(system: System) -> &'static str {
    match system {
        System::Current => "Current",
        System::Beta => "Beta",
        System::Candidate => "Candidate",
    }
}

impl<'a> Report<'a> {
    pub(crate) fn of(finding: &'a Finding) -> Self {
        match finding.rehearsal {
            Some(_) => Self::as_frozen(finding),
            None => Self { labels: finding.request.labels(), ..Self::as_frozen(finding) },
        }
    }

    /// Labelled with the frozen commands. The evaluator signed those, and not the request's words.
    pub(crate) fn as_frozen(Finding { examination, rehearsal, .. }: &'a Finding) -> Self {
        let labels = examination.freeze().systems.map(|_, release| match &release.implementation {
            Implementation::Command(program) => {
                shell_words(program.arguments.iter().map(String::as_str))
            }
            Implementation::Engine(engine) => engine.to_string(),
            _ => String::new(),
        });
        Self { examination, labels, rehearsal: rehearsal.as_deref() }
    }

    pub(super) fn rule(&self) -> &Rule {
        &self.examination.freeze().mission.rule
    }

    pub(super) fn assessment(&self) -> &Assessment {
        &self.examination.receipt().assessment
    }

    pub(super) fn units(&self) -> &[Unit] {
        &self.examination.receipt().measurements.units
    }

    pub(super) fn failures(&self) -> &[Failure] {
        &self.examination.receipt().measurements.failures
    }

    fn runs(&self, system: System) -> impl Iterator<Item = &Usage> {
        self.units().iter().filter_map(move |unit| unit.runs.get(system))
    }

    /// None after a broken gate: a wrong program has no time worth comparing.
    pub(super) fn spread(&self, system: System) -> Option<Spread> {
        let walls = || self.runs(system).map(|run| run.wall_ns);
        self.failures().is_empty().then_some(Spread {
            median_ns: median(walls())?,
            min_ns: walls().min()?,
            max_ns: walls().max()?,
            median_cpu_ns: median(self.runs(system).map(|run| run.cpu_ns))?,
            peak_bytes: self.runs(system).map(|run| run.peak_bytes).max()?,
        })
    }

    /// After how many runs of the candidate the time saved repays the known costs of forming,
    /// proving and switching to it.
    pub(super) fn break_even_runs(&self) -> Option<u128> {
        let total = |system| self.runs(system).map(|run| u128::from(run.wall_ns)).sum::<u128>();
        let saved = total(System::Current).saturating_sub(total(System::Candidate));
        let spent = u128::from(self.known_costs_ns());
        (saved > 0).then(|| (spent * self.units().len() as u128).div_ceil(saved))
    }

    pub(super) fn known_costs_ns(&self) -> u64 {
        let (costs, proof) =
            (self.examination.freeze().costs, self.examination.receipt().elapsed_ns);
        [costs.formation_ns, costs.switching_ns]
            .into_iter()
            .flatten()
            .fold(proof, u64::saturating_add)
    }

    /// The share of inputs that the units would, one time in twenty, all have missed.
    pub(super) fn missable_share(&self) -> f64 {
        1.0 - 0.05_f64.powf(1.0 / self.units().len() as f64)
    }
}

fn median(values: impl Iterator<Item = u64>) -> Option<u64> {
    let mut values: Vec<_> = values.collect();
    values.sort_unstable();
    let upper = values.get(values.len() / 2)?;
    Some(upper.midpoint(values[(values.len() - 1) / 2]))
}
