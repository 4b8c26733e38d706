//! What makes a result doubtful.

use std::collections::BTreeMap;

use serde::Serialize;
use successor_protocol::freeze::Isolation;
use successor_protocol::mission::Workloads;
use successor_protocol::program::Release;
use successor_protocol::proof::Disclosure;
use successor_protocol::receipt::Cause;
use successor_protocol::receipt::{Custody, Shortage};
use successor_protocol::rule::EQUAL_BPS;
use successor_protocol::rule::{Direction, SignTest, Verdict};
use successor_protocol::trust::Provenance;
use successor_protocol::v2::{Metric, Refusal, WeakOutputs};
use successor_protocol::{Name, Score, System};

use super::figures::{factor, time};
use super::{Language, Report, say};

/// A reason to read the result with care.
#[derive(Serialize)]
pub struct Note {
    pub code: &'static str,
    pub message: String,
}

/// The load, as a percentage of the host's processors, from which others' work is named as a cause.
const BUSY_PERCENT: u32 = 50;

impl Report<'_> {
    /// Says that something else was measured than the user meant. These come before all else.
    pub fn warnings(&self) -> Vec<Note> {
        let (language, systems) = (self.language, &self.examination.freeze().systems);
        let is_kept = |release: &Release| {
            release.setup().build.as_ref().is_some_and(|build| build.kept_executable)
        };
        let unbuilt: Vec<_> = systems
            .iter()
            .filter(|(_, release)| is_kept(release))
            .map(|(system, _)| language.title(system))
            .collect();
        let kept = (!unbuilt.is_empty())
            .then(|| say!(language, "note-kept-executable", systems = unbuilt.join(", ")));
        let [current, candidate] = [&systems.current, &systems.candidate]
            .map(|release| (release.source(), release.program().map(|program| &program.arguments)));
        let setup = systems.candidate.setup();
        let is_same = (setup.revision.is_some() || setup.build.is_some()) && current == candidate;
        let same = is_same.then(|| say!(language, "note-same-source"));
        let own = [
            ("kept_executable", kept),
            ("same_source", same),
            ("requests_refused", self.requests_refused()),
            ("slower_start", self.slower_start()),
        ];
        let revoked = self.withdrawals().map(|message| Note { code: "revoked", message });
        (revoked.into_iter().chain(self.weak_outputs()))
            .chain(own.into_iter().filter_map(|(code, text)| Some(Note { code, message: text? })))
            .collect()
    }

    fn builds_with_network(&self) -> Option<String> {
        let mut builds = self
            .examination
            .freeze()
            .systems
            .iter()
            .filter_map(|(_, release)| release.setup().build.as_ref());
        builds.any(|build| build.network).then(|| say!(self.language, "note-build-network"))
    }

    /// Says that a program could have passed without doing the work.
    fn weak_outputs(&self) -> Option<Note> {
        let (code, message) = match self.measurements().weak_outputs? {
            WeakOutputs::Empty => {
                ("outputs_unchecked", say!(self.language, "note-outputs-unchecked"))
            }
            _ if !self.examination.hidden_workloads() => return None,
            _ => ("outputs_constant", say!(self.language, "note-outputs-constant")),
        };
        Some(Note { code, message })
    }

    pub fn notes(&self) -> Vec<Note> {
        let notes = [
            ("unconfined", self.unconfined()),
            ("openings", self.openings()),
            ("build_network", self.builds_with_network()),
            (
                "sandbox_refused",
                refusals(
                    &self.examination.receipt().observations.refusals,
                    self.has_file,
                    self.language,
                ),
            ),
            ("not_independent", self.not_independent()),
            ("benchmark", self.benchmark()),
            ("workloads_readable", self.readable()),
            ("rows_sampled", self.rows_sampled()),
            ("rows_repeat", self.rows_repeat()),
            ("one_start", self.one_start()),
            ("generator_unsteady", self.unsteady_generator()),
            ("workloads_ran_out", self.workloads_ran_out()),
            ("current_scores_nothing", self.current_scores_nothing()),
            ("worse_measure", self.worse_measures()),
            ("host_busy", self.host_load().map(|load| say!(self.language, "note-host-busy", load))),
            ("no_bytecode", self.without_bytecode()),
            (
                "lost_again",
                self.assessment().lost_again.then(|| say!(self.language, "note-lost-again")),
            ),
            ("losses_kept", self.losses_kept()),
            ("failures_skipped", self.failures_skipped()),
            ("failures_elsewhere", self.failures_elsewhere()),
            ("start_up_dominates", self.start_up()),
            ("requests_repeat", self.requests_repeat()),
            ("delayed_ack", self.delayed_ack()),
            ("family_worse", self.worse_families()),
            ("total_disagrees", self.total_disagrees().or_else(|| self.mean_disagrees())),
            ("earlier_rule", self.earlier_rule()),
        ];
        notes.into_iter().filter_map(|(code, text)| Some(Note { code, message: text? })).collect()
    }

    /// The load that others put on the host, if that may be why nothing was decided.
    pub(crate) fn host_load(&self) -> Option<u32> {
        let is_undecided = match self.failures() {
            [] => {
                self.assessment().verdict == Verdict::InsufficientEvidence
                    && !self.assessment().expectation_held
                    && (self.rule().measures(Metric::Time) || self.rule().measures(Metric::Cpu))
            }
            failures => failures.iter().all(|failure| failure.cause == Cause::Time),
        };
        let load = self.examination.receipt().observations.host_load_percent;
        load.filter(|load| *load >= BUSY_PERCENT && is_undecided && !self.assessment().lost_again)
    }

    fn current_scores_nothing(&self) -> Option<String> {
        let is_more_better = self.rule().score?.direction == Direction::Max;
        (is_more_better && self.mean_score(System::Current)? == Score::ZERO)
            .then(|| say!(self.language, "note-current-scores-nothing"))
    }

    fn without_bytecode(&self) -> Option<String> {
        let systems = self.examination.receipt().observations.without_bytecode.iter();
        let systems =
            systems.map(|system| self.language.title(*system)).collect::<Vec<_>>().join(", ");
        (!systems.is_empty() && self.rule().score.is_none())
            .then(|| say!(self.language, "note-no-bytecode", systems))
    }

    fn workloads(&self, count: u32) -> Option<String> {
        (count > 0).then(|| self.language.count(count, "count-workloads"))
    }

    fn losses_kept(&self) -> Option<String> {
        let workloads = self
            .workloads(self.examination.closing().kept)
            .filter(|_| self.failures().is_empty())?;
        Some(say!(self.language, "note-losses-kept", workloads))
    }

    fn failures_skipped(&self) -> Option<String> {
        let workloads = self.workloads(self.measurements().earlier.skipped)?;
        Some(say!(self.language, "note-failures-skipped", workloads))
    }

    fn failures_elsewhere(&self) -> Option<String> {
        let workloads = self.workloads(self.examination.freeze().failures_elsewhere)?;
        Some(say!(self.language, "note-failures-elsewhere", workloads))
    }

    /// Rule 1 let such a candidate win, and rule 2 does not.
    fn mean_disagrees(&self) -> Option<String> {
        let disagrees = self.assessment().differences.values().any(|score| {
            score.shown == SignTest::Better
                && score
                    .interval
                    .is_some_and(|[low, high]| low <= Score::ZERO && Score::ZERO <= high)
        });
        disagrees.then(|| say!(self.language, "note-mean-disagrees"))
    }

    fn earlier_rule(&self) -> Option<String> {
        self.is_first_rule().then(|| say!(self.language, "note-rule-1"))
    }

    fn unconfined(&self) -> Option<String> {
        let freeze = self.examination.freeze();
        (freeze.environment.isolation == Isolation::None && !freeze.mission.is_built_in())
            .then(|| say!(self.language, "note-unconfined"))
    }

    fn not_independent(&self) -> Option<String> {
        let (freeze, receipt) = (self.examination.freeze(), self.examination.receipt());
        let reasons = [
            (
                freeze.verifier_provenance == Provenance::Local,
                say!(self.language, "dependent-unattested"),
            ),
            (
                receipt.custody == Custody::SameOperator,
                say!(self.language, "dependent-same-account"),
            ),
            (
                receipt.disclosure == Disclosure::withheld(),
                say!(self.language, "dependent-undisclosed"),
            ),
        ];
        let reasons = reasons.into_iter().filter_map(|(holds, reason)| holds.then_some(reason));
        let reasons = reasons.collect::<Vec<_>>().join("; ");
        (self.is_remote() && !reasons.is_empty())
            .then(|| say!(self.language, "note-not-independent", reasons))
    }

    fn openings(&self) -> Option<String> {
        let (language, openings) = (self.language, self.examination.receipt().openings.iter());
        let each: Vec<_> = openings
            .map(|(program, access)| {
                let access =
                    access.to_string().replace("the network", &say!(language, "opening-network"));
                say!(language, "opening", program, access)
            })
            .collect();
        let each = each.join("; ");
        (!each.is_empty()).then(|| say!(language, "note-openings", each))
    }

    fn benchmark(&self) -> Option<String> {
        let (language, distinct) = (self.language, self.examination.closing().distinct);
        let cause = match &self.examination.freeze().mission.workloads {
            _ if self.examination.hidden_workloads() || self.unit_count() == 0 => return None,
            Workloads::Empty => say!(language, "benchmark-empty"),
            Workloads::Generator { families, .. } if distinct as usize <= families.len().max(1) => {
                say!(language, "benchmark-seed-ignored")
            }
            Workloads::Generator { .. } => say!(language, "benchmark-few-generated", distinct),
            _ => {
                let files = language.count(distinct, "count-distinct-files");
                say!(language, "benchmark-few-files", files)
            }
        };
        Some(say!(language, "note-benchmark", cause))
    }

    fn unsteady_generator(&self) -> Option<String> {
        (self.examination.closing().reproducible == Some(false))
            .then(|| say!(self.language, "note-generator-unsteady"))
    }

    fn workloads_ran_out(&self) -> Option<String> {
        let units = self.unit_count();
        (self.measurements().shortage == Some(Shortage::Workloads) && self.rows().is_none())
            .then(|| say!(self.language, "note-workloads-ran-out", units))
    }

    fn start_up(&self) -> Option<String> {
        let (language, start_ups) = (self.language, self.examination.receipt().start_up_ns.iter());
        let slow: Vec<_> = start_ups
            .filter_map(|(system, start_up)| {
                let (start_up, median) = ((*start_up)?, self.typical_use(system)?[0]);
                let (name, figure) = (language.title(system), language.figure(time(start_up)));
                (start_up >= median / 2).then(|| format!("{name} {figure}"))
            })
            .collect();
        let slow = slow.join(", ");
        (!slow.is_empty() && self.rule().score.is_none()).then(|| {
            say!(
                language,
                "note-start-up",
                slow,
                serve = self.setting("--serve lines", "serve = \"lines\"")
            )
        })
    }

    fn worse_families(&self) -> Option<String> {
        let (language, worse) = (self.language, self.worse());
        let losses: Vec<_> = self
            .contrasts()
            .into_iter()
            .filter_map(|(system, contrast)| {
                let written = self
                    .rows_by_family()
                    .into_keys()
                    .flatten()
                    .map(|text| (Name::like(text), text));
                let written: BTreeMap<_, _> = written.collect();
                let shown = |family: &Name| {
                    format!(
                        "`{}`",
                        written.get(family).copied().unwrap_or(family.as_str()).replace('`', "'")
                    )
                };
                let families: Vec<_> = contrast.worse_families().iter().map(shown).collect();
                let (comparator, families) = (language.name(system), families.join(", "));
                (!families.is_empty()).then(|| say!(language, "family-loss", comparator, families))
            })
            .collect();
        let losses = losses.join(&say!(language, "family-loss-separator"));
        (!losses.is_empty()).then(|| say!(language, "note-family-worse", worse, losses))
    }

    fn total_disagrees(&self) -> Option<String> {
        let gain = EQUAL_BPS + u64::from(self.rule().margin_bps);
        let (_, best) = self.assessment().best_comparator()?;
        let total = self.language.figure(factor(best.total_bps));
        (best.speedup_bps >= gain && best.total_bps < gain)
            .then(|| say!(self.language, "note-total-disagrees", total))
    }
}

/// What the sandbox refused, and what to do. `has_file` says whether a mission's file set the terms.
pub fn refusals(
    refused: &[(System, Refusal)],
    has_file: bool,
    language: Language,
) -> Option<String> {
    let mut by_kind = BTreeMap::<_, Vec<_>>::new();
    for (system, refusal) in refused {
        by_kind.entry(refusal).or_default().push(language.title(*system));
    }
    let sentence = |(kind, systems): (&Refusal, Vec<_>)| {
        let network = if has_file { "`network = true`" } else { "--network" };
        say!(
            language,
            "note-refused",
            systems = systems.join(", "),
            kind = kind.to_string(),
            network
        )
    };
    by_kind.into_iter().map(sentence).reduce(|first, next| format!("{first} {next}"))
}
