//! The facts of an examination that every form of report draws on.

use std::collections::BTreeMap;

use serde::Serialize;
use successor_authority::formation::rounds::RoundReport;
use successor_authority::institution::Withdrawal;
use successor_authority::request::Request;
use successor_authority::result::VerifiedResult;
use successor_authority::result::rehearsal::VerifiedRehearsal;
use successor_authority::result::study::Study;
use successor_protocol::program::Release;
use successor_protocol::proof::Disclosure;
use successor_protocol::receipt::Failure;
use successor_protocol::rule::Direction;
use successor_protocol::v2::Measurements;
use successor_protocol::v2::{
    Assessment, Examination, Metric, Revision, Rule, RuleNumber, Setup, Unit, Usage,
};
use successor_protocol::{PerSystem, Score, System};

use super::contrast::Contrast;
use super::{Language, say};
use crate::failure::GateFailure;
use successor_authority::institution::registry::VERIFIER;
use successor_authority::request::frozen_label;

/// An examination, with the words by which the reader knows its systems.
#[derive(Clone)]
pub struct Report<'a> {
    pub(crate) language: Language,
    pub examination: &'a Examination,
    pub labels: PerSystem<String>,
    /// The request, if the labels are its own words.
    pub(crate) request: Option<&'a Request>,
    /// The rehearsal, if this is a rehearsal's first examination.
    pub(crate) rehearsal: Option<&'a VerifiedRehearsal>,
    /// How the candidate was formed, under a user's mission.
    pub(crate) study: Option<&'a Study>,
    /// Whether the terms came from a mission's file, and not from flags.
    pub(crate) has_file: bool,
    /// The failure on a public input, as it came out when it was run again.
    pub(crate) details: &'a [GateFailure],
    /// What the mission's file says that the programs are for.
    pub(crate) goal: Option<&'a str>,
    /// Empty for a result that was read without its home.
    pub(crate) annotations: Annotations,
}

/// What a home knows of an examination beyond its signed result.
#[derive(Clone, Default)]
pub struct Annotations {
    pub withdrawals: Vec<Withdrawal>,
    /// The rounds that formed the candidate, with their patches and problems.
    pub rounds: Vec<RoundReport>,
}

/// A system's time and memory over all units.
#[derive(Serialize)]
pub(crate) struct Spread {
    pub(crate) median_ns: u64,
    pub(crate) min_ns: u64,
    pub(crate) max_ns: u64,
    pub(crate) median_cpu_ns: u64,
    pub(crate) peak_bytes: u64,
    median_peak_bytes: u64,
    #[serde(skip_serializing_if = "Option::is_none")]
    median_answer_bytes: Option<u64>,
    #[serde(skip_serializing_if = "Option::is_none")]
    start_ns: Option<u64>,
    #[serde(skip_serializing_if = "Option::is_none")]
    p50_ns: Option<u64>,
    #[serde(skip_serializing_if = "Option::is_none")]
    p99_ns: Option<u64>,
}

impl<'a> Report<'a> {
    pub fn of(result: &'a VerifiedResult) -> Self {
        let (frozen, asked) = (Self::as_frozen(result), result.request.labels());
        let frozen = Self { request: Some(&result.request), ..frozen };
        match result.rehearsal {
            Some(_) => frozen,
            // After a cutover, Current is no longer the program that the mission's file names.
            None if frozen.has_file => Self {
                labels: PerSystem { current: frozen.labels.current.clone(), ..asked },
                ..frozen
            },
            None => Self { labels: asked, ..frozen },
        }
    }

    /// Labelled with the frozen commands. The evaluator signed those, but not the request's labels.
    pub fn as_frozen(
        VerifiedResult { request, examination, rehearsal, study, .. }: &'a VerifiedResult,
    ) -> Self {
        let labels = examination.freeze().systems.map(|_, release| frozen_label(release));
        Self {
            language: Language::from(request.language()),
            examination,
            labels,
            request: None,
            rehearsal: rehearsal.as_deref(),
            study: study.as_deref(),
            has_file: request.mission().is_some(),
            details: &[],
            goal: (request.mission().filter(|file| file.goal != file.name.as_str()))
                .map(|file| file.goal.as_str()),
            annotations: Annotations::default(),
        }
    }

    pub fn with_details(self, details: &'a [GateFailure]) -> Self {
        Self { details, ..self }
    }

    pub fn annotated(self, annotations: Annotations) -> Self {
        Self { annotations, ..self }
    }

    /// Which way a score is better. None if a ratio is compared.
    pub(crate) fn score_direction(&self) -> Option<String> {
        Some(match self.rule().score?.direction {
            Direction::Min => say!(self.language, "lower-is-better"),
            _ => say!(self.language, "higher-is-better"),
        })
    }

    /// With `None`, the report keeps the language of its request.
    pub fn in_language(self, language: Option<Language>) -> Self {
        Self { language: language.unwrap_or(self.language), ..self }
    }

    pub(crate) fn host(&self) -> String {
        let host = &self.examination.freeze().environment.host;
        format!("{}, {}, {}", host.processor, host.architecture, host.kernel)
    }

    pub fn contrasts(&self) -> BTreeMap<System, Contrast> {
        Contrast::all(self.assessment())
    }

    /// Whether it was held as release 0.1.0 holds one, which also measures in another way.
    pub(crate) fn is_first_rule(&self) -> bool {
        self.examination.freeze().rule_number() == RuleNumber::One
    }

    /// Whether a verifier ran the examination, and not the home's own evaluator.
    pub(crate) fn is_remote(&self) -> bool {
        self.examination.freeze().verifier_name.as_str() != VERIFIER
    }

    /// What the verifier declares about itself. None for the home's own evaluator.
    pub(crate) fn disclosure(&self) -> Option<String> {
        let Disclosure {
            organisation,
            control,
            custody,
            funding,
            protocol_control,
            externally_replicated,
        } = &self.examination.receipt().disclosure;
        let replicated = externally_replicated;
        if self.examination.receipt().disclosure == Disclosure::withheld() {
            return self.is_remote().then(|| say!(self.language, "disclosure-withheld"));
        }
        self.is_remote().then(|| {
            say!(
                self.language,
                "disclosure",
                organisation,
                control,
                custody,
                funding,
                protocol_control,
                replicated
            )
        })
    }

    /// The number of units, those that a private corpus withholds included.
    pub(crate) fn unit_count(&self) -> usize {
        let rows = &self.measurements().rows;
        match self.rule().by_row {
            true => rows.tallies.iter().map(|tally| tally.distinct as usize).sum(),
            false => self.measurements().unit_count(),
        }
    }

    /// A system's mean time and memory, which a receipt gives in place of withheld units.
    pub(crate) fn mean_usage(&self, system: System) -> Option<&Usage> {
        self.measurements().withheld.as_ref()?.means.as_ref()?.get(system)
    }

    pub(crate) fn mean_score(&self, system: System) -> Option<Score> {
        self.measurements().mean_score(system)
    }

    pub(crate) fn output_bytes(&self, system: System) -> Option<u64> {
        self.examination.receipt().observations.output_bytes.as_ref()?.get(system).copied()
    }

    pub(crate) fn measurements(&self) -> &Measurements {
        &self.examination.receipt().measurements
    }

    /// The public case on which a gate was broken.
    pub(crate) fn failed_case(&self) -> Option<&str> {
        let is_barred = self.examination.commitment().barred_by.is_some();
        let case = self.examination.freeze().mission.cases.get(self.measurements().cases as usize);
        case.filter(|_| !is_barred).map(|case| case.name.as_str())
    }

    pub fn rule(&self) -> &Rule {
        &self.examination.freeze().mission.rule
    }

    pub fn assessment(&self) -> &Assessment {
        &self.examination.receipt().assessment
    }

    pub(crate) fn units(&self) -> &[Unit] {
        &self.measurements().units
    }

    pub fn failures(&self) -> &[Failure] {
        &self.measurements().failures
    }

    pub(crate) fn runs(&self, system: System) -> impl Iterator<Item = &Usage> {
        self.units().iter().filter_map(move |unit| unit.runs.get(system))
    }

    /// None after a broken gate: a wrong program has no time worth comparing.
    pub(crate) fn spread(&self, system: System) -> Option<Spread> {
        let walls = || self.runs(system).map(|run| run.wall_ns);
        let [start_ns, p50_ns, p99_ns] =
            self.request_times(system).map_or([None; 3], |times| times.map(Some));
        self.failures().is_empty().then_some(Spread {
            start_ns,
            p50_ns,
            p99_ns,
            median_ns: median(walls())?,
            min_ns: walls().min()?,
            max_ns: walls().max()?,
            median_cpu_ns: median(self.runs(system).map(|run| run.cpu_ns))?,
            peak_bytes: self.runs(system).map(|run| run.peak_bytes).max()?,
            median_peak_bytes: self.range(system, Metric::Memory)?[0],
            median_answer_bytes: self
                .range(system, Metric::Size)
                .filter(|_| self.rule().measures(Metric::Size))
                .map(|[median, ..]| median),
        })
    }

    /// The median, the least and the greatest of a system's figures. None after a broken gate.
    pub(crate) fn range(&self, system: System, metric: Metric) -> Option<[u64; 3]> {
        let figures =
            || self.runs(system).map(|run| metric.of(run)).filter(|_| self.failures().is_empty());
        Some([median(figures())?, figures().min()?, figures().max()?])
    }

    /// A system's median figure, or its mean where the units are withheld.
    pub(crate) fn typical(&self, system: System, metric: Metric) -> Option<u64> {
        let mean = self.mean_usage(system).map(|mean| metric.of(mean));
        self.range(system, metric).map(|[median, ..]| median).or(mean)
    }

    /// `score`, or the name of the metric whose ratio is compared.
    pub(crate) fn metric_name(&self) -> &'static str {
        if self.rule().score.is_some() { "score" } else { self.rule().metric.into() }
    }

    pub(crate) fn setup(&self, system: System) -> Option<&Setup> {
        self.examination.freeze().systems.get(system).map(Release::setup)
    }

    /// The commit that a system's source is. None for a working tree with changes, too.
    pub fn exact_commit(&self, system: System) -> Option<&'a str> {
        let revision = self.examination.freeze().systems.get(system)?.setup().revision.as_ref()?;
        (!revision.changed).then_some(&revision.commit)
    }

    /// The commit that a system came from, and whether the working tree had changed from it.
    pub(crate) fn commit(&self, system: System) -> Option<String> {
        let Revision { commit, changed, .. } = self.setup(system)?.revision.as_ref()?;
        Some(if *changed { say!(self.language, "commit-changed", commit) } else { commit.clone() })
    }

    /// After how many runs of the candidate the time saved repays the known costs of forming,
    /// proving and switching to it.
    pub(crate) fn break_even_runs(&self) -> Option<u128> {
        let total = |system| self.runs(system).map(|run| u128::from(run.wall_ns)).sum::<u128>();
        let saved = total(System::Current).saturating_sub(total(System::Candidate));
        let spent = u128::from(self.known_costs_ns());
        (saved > 0 && self.metric_name() == "time" && self.serve().is_none())
            .then(|| (spent * self.units().len() as u128).div_ceil(saved))
    }

    pub(crate) fn known_costs_ns(&self) -> u64 {
        let (costs, proof) =
            (self.examination.freeze().costs, self.examination.receipt().elapsed_ns);
        [costs.formation_ns, costs.switching_ns]
            .into_iter()
            .flatten()
            .fold(proof, u64::saturating_add)
    }

    /// The share of inputs that a draw of this size misses altogether one time in twenty.
    pub(crate) fn missable_share(&self) -> f64 {
        let drawn = self.rows().map_or(self.unit_count() as f64, |rows| rows.total() as f64);
        1.0 - 0.05_f64.powf(1.0 / drawn)
    }
}

/// The start of a commit's hash.
pub fn short_commit(id: &str) -> &str {
    id.get(..8).unwrap_or(id)
}

pub fn median(values: impl Iterator<Item = u64>) -> Option<u64> {
    let mut values: Vec<_> = values.collect();
    values.sort_unstable();
    let upper = values.get(values.len() / 2)?;
    Some(upper.midpoint(values[(values.len() - 1) / 2]))
}
