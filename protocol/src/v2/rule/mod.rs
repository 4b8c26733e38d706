//! The decision rule: a pure function of the measurements, in integer arithmetic.
//!
//! `docs/verdicts.md` explains it and gives the reasons.

mod comparison;
mod difference;
mod losses;
mod metric;
mod ratio;
mod schedule;
mod sign;
mod signed_rank;

use std::collections::BTreeMap;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

pub use comparison::Comparison;
pub use difference::Difference;
pub use metric::{GuardState, Guards, Metric};
pub use schedule::Schedule;
pub use signed_rank::ErrorRate;

use super::Unit;
use crate::mission::{InvalidTerms, within};
use crate::receipt::Failure;
use crate::rule::{Direction, Expectation, Scoring, Verdict};
use crate::{Score, System, limits};

const USUAL_FIRST_LOOK: u32 = 24;

/// The parameters of the rule, fixed in the freeze.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
#[non_exhaustive]
pub struct Rule {
    /// The question.
    pub expect: Expectation,
    /// The smallest difference that matters, in basis points: 500 is 5%.
    pub margin_bps: u32,
    /// Units at the first look.
    pub min_units: u32,
    /// Units at the last look.
    pub max_units: u32,
    /// Set if scores are compared, and no ratio.
    pub score: Option<Scoring>,
    /// How many candidates share the attempt, and so its error rate. With no attempt, how many
    /// tests share the 5%, as those of a range of commits do.
    #[serde(default = "one_share")]
    pub shares: u32,
    /// Set if `min_units` has the usual value because it was asked for. Rule 2 moves the first look
    /// only if it is the usual one, and this is not set.
    #[serde(default, skip_serializing_if = "crate::v2::is_absent")]
    pub min_units_fixed: bool,
    /// The figure whose ratio is compared, unless scores are.
    #[serde(default, skip_serializing_if = "crate::v2::is_absent")]
    pub metric: Metric,
    /// What else must be shown to get no worse than a limit.
    #[serde(default, skip_serializing_if = "crate::v2::is_absent")]
    pub guards: Guards,
    /// Set if each row of a dataset is a unit. There is then one look, at `max_units` rows or all.
    #[serde(default, skip_serializing_if = "crate::v2::is_absent")]
    pub by_row: bool,
}

fn one_share() -> u32 {
    1
}

impl Default for Rule {
    fn default() -> Self {
        Self {
            expect: Expectation::Advantage,
            margin_bps: 500,
            min_units: USUAL_FIRST_LOOK,
            max_units: 192,
            score: None,
            shares: one_share(),
            min_units_fixed: false,
            metric: Metric::Time,
            guards: Guards::default(),
            by_row: false,
        }
    }
}

/// What the rule makes of a set of measurements.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
#[non_exhaustive]
pub struct Assessment {
    /// The outcome.
    pub verdict: Verdict,
    /// The answer to the rule's question.
    pub expectation_held: bool,
    /// The candidate against each comparator, by the metric. Empty if any system broke a gate.
    pub comparisons: BTreeMap<System, Comparison>,
    /// The candidate's score against each comparator's. Only this or `comparisons` is ever filled.
    pub differences: BTreeMap<System, Difference>,
    /// Whether the candidate lost so badly on the workloads of earlier failures that the
    /// expectation cannot hold.
    #[serde(default, skip_serializing_if = "crate::v2::is_absent")]
    pub lost_again: bool,
    /// The candidate against Current, by each guarded metric.
    #[serde(default, skip_serializing_if = "crate::v2::is_absent")]
    pub guards: BTreeMap<Metric, Comparison>,
}

/// What one step of a history did.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
#[doc(hidden)]
pub enum Change {
    Better,
    /// A loss of the margin or more is ruled out.
    NoWorse,
    Undecided,
    /// A loss is shown, and its estimate reaches the margin: a win, seen from the other side.
    Worse,
}

impl Assessment {
    fn without_ratio(verdict: Verdict) -> Self {
        let (comparisons, differences, guards) = Default::default();
        Self {
            verdict,
            expectation_held: false,
            comparisons,
            differences,
            lost_again: false,
            guards,
        }
    }

    /// The comparator against which the candidate has its worst ratio.
    pub fn best_comparator(&self) -> Option<(System, &Comparison)> {
        let best = self.comparisons.iter().min_by_key(|(_, comparison)| comparison.speedup_bps);
        best.map(|(system, comparison)| (*system, comparison))
    }

    /// The comparator against which the candidate does worst, by either metric.
    pub fn best(&self, rule: &Rule) -> Option<System> {
        self.against_best(rule).map(|(system, _)| system)
    }

    fn against_each(&self) -> impl Iterator<Item = (System, &dyn AgainstComparator)> {
        let times =
            self.comparisons.iter().map(|(system, time)| (*system, time as &dyn AgainstComparator));
        times.chain(
            self.differences
                .iter()
                .map(|(system, score)| (*system, score as &dyn AgainstComparator)),
        )
    }

    fn against_best(&self, rule: &Rule) -> Option<(System, &dyn AgainstComparator)> {
        self.against_each().min_by_key(|(_, figures)| figures.performance(rule))
    }

    fn against(&self, comparator: System) -> Option<&dyn AgainstComparator> {
        self.against_each().find(|(system, _)| *system == comparator).map(|(_, figures)| figures)
    }

    fn against_current(&self) -> Option<&dyn AgainstComparator> {
        self.against(System::Current)
    }

    /// How the candidate differs from `comparator`. None if a gate was broken.
    #[doc(hidden)]
    pub fn change(&self, rule: &Rule, comparator: System) -> Option<Change> {
        let figures = self.against(comparator)?;
        let has_guard = |state| comparator == System::Current && self.has_guard(rule, state);
        Some(if figures.loses_by_margin(rule) || has_guard(GuardState::Broken) {
            Change::Worse
        } else if has_guard(GuardState::Undecided) || self.lost_again {
            Change::Undecided
        } else if figures.wins(rule) {
            Change::Better
        } else if figures.rules_out_regression(rule) {
            Change::NoWorse
        } else {
            Change::Undecided
        })
    }

    /// What the figures show about each of the `rule`'s guards.
    pub fn guard_states(&self, rule: &Rule) -> Vec<(Metric, GuardState)> {
        let state = |guard: Rule| {
            let figures = self.guards.get(&guard.metric);
            (
                guard.metric,
                figures.map_or(GuardState::Undecided, |figures| figures.as_guard(&guard)),
            )
        };
        rule.guard_rules().map(state).collect()
    }

    fn has_guard(&self, rule: &Rule, state: GuardState) -> bool {
        self.guard_states(rule).iter().any(|(_, own)| *own == state)
    }

    /// The assessment with the verdict that its figures give.
    fn concluded(mut self, schedule: &Schedule) -> Self {
        let (rule, advantage) = (&schedule.rule, schedule.rule.asking(Expectation::Advantage));
        let wins = |(_, figures): (_, &dyn AgainstComparator)| {
            figures.wins(rule) && (schedule.number.is_first() || figures.total_clears(&advantage))
        };
        self.verdict = match self.against_best(rule) {
            Some(_) if !self.lost_again && self.against_each().all(wins) => Verdict::LocalAdvantage,
            Some((_, best)) if best.ties(rule) => Verdict::Tie,
            Some((System::Current, best)) if best.loses(rule) => Verdict::RetainIncumbent,
            Some((_, best)) if best.loses(rule) => Verdict::RetainAlternative,
            _ => Verdict::InsufficientEvidence,
        };
        self.expectation_held = match rule.expect {
            Expectation::Advantage => self.verdict == Verdict::LocalAdvantage,
            Expectation::NoRegression => {
                !self.lost_again
                    && self
                        .against_current()
                        .is_some_and(|figures| figures.rules_out_regression(rule))
            }
        };
        // A claim needs every guard, so no guard takes a share of the error rate.
        let is_claimed = self.expectation_held || self.verdict == Verdict::LocalAdvantage;
        if self.has_guard(rule, GuardState::Broken) {
            (self.verdict, self.expectation_held) = (Verdict::RetainIncumbent, false);
        } else if is_claimed && self.has_guard(rule, GuardState::Undecided) {
            (self.verdict, self.expectation_held) = (Verdict::InsufficientEvidence, false);
        }
        self
    }

    /// Whether the verdict follows from the assessment's own figures. This is all that can be
    /// checked where the units are withheld.
    pub(crate) fn is_coherent(&self, schedule: &Schedule, failures: &[Failure]) -> bool {
        *self == after_failures(failures).unwrap_or_else(|| self.clone().concluded(schedule))
    }
}

/// The candidate against one comparator, by either metric.
trait AgainstComparator {
    /// Higher where the candidate does better.
    fn performance(&self, rule: &Rule) -> i128;
    fn wins(&self, rule: &Rule) -> bool;
    fn ties(&self, rule: &Rule) -> bool;
    fn loses(&self, rule: &Rule) -> bool;
    fn loses_by_margin(&self, rule: &Rule) -> bool;
    fn rules_out_regression(&self, rule: &Rule) -> bool;
    fn shows_regression(&self, rule: &Rule) -> bool;
    /// Whether the typical workload is as good as the rule's question asks.
    fn typical_clears(&self, rule: &Rule) -> bool;
    /// Whether all workloads together are. A few bad ones can sink this, and not the typical one.
    fn total_clears(&self, rule: &Rule) -> bool;
}

fn for_each_comparator<T>(compare: impl Fn(System) -> Option<T>) -> BTreeMap<System, T> {
    [System::Current, System::Beta]
        .into_iter()
        .filter_map(|system| Some((system, compare(system)?)))
        .collect()
}

fn after_failures(failures: &[Failure]) -> Option<Assessment> {
    let is_candidates = failures.iter().any(|failure| failure.system == System::Candidate);
    let verdict = if is_candidates { Verdict::Fail } else { Verdict::InsufficientEvidence };
    (!failures.is_empty()).then(|| Assessment::without_ratio(verdict))
}

impl Rule {
    /// Refuses parameters that are out of bounds.
    pub fn validate(&self) -> Result<(), InvalidTerms> {
        let (least, most) = (self.min_units.into(), limits::UNITS.into());
        within(
            "the margin, in basis points,",
            self.margin_bps.into(),
            0..=limits::MARGIN_BPS.into(),
        )?;
        let margin = self.score.and_then(|scoring| scoring.margin);
        if margin.is_some_and(|margin| margin < Score::ZERO || !margin.is_printable()) {
            return Err(InvalidTerms::ScoreMargin);
        }
        for (_, limit) in self.guards.each() {
            within("a guard, in basis points,", limit.into(), 0..=limits::MARGIN_BPS.into())?;
        }
        let most_shares = match self.expect {
            Expectation::Advantage => limits::GROUP as u64,
            Expectation::NoRegression => u16::MAX.into(),
        };
        within("the number of candidates", self.shares.into(), 1..=most_shares)?;
        within("the least number of units", least, 1..=most)?;
        let most = if self.by_row { limits::SCORED_ROWS.into() } else { most };
        within("the greatest number of units", self.max_units.into(), least..=most)
    }

    /// The usual rule for accuracy. `by_row` is for a dataset, and not for a private corpus.
    pub fn for_accuracy(by_row: bool) -> Self {
        let usual = Self {
            score: Some(Scoring { direction: Direction::Max, margin: None }),
            ..Self::default()
        };
        if by_row { Self { by_row, max_units: limits::SCORED_ROWS, ..usual } } else { usual }
    }

    /// The same parameters, asking `expect` of one candidate.
    #[must_use]
    pub fn asking(self, expect: Expectation) -> Self {
        Self { expect, shares: 1, ..self }
    }

    /// The rule with these bounds on the units. A bound that is not given moves to fit one that is.
    #[must_use]
    pub fn with_units(self, least: Option<u32>, most: Option<u32>) -> Self {
        let min_units = least.unwrap_or(self.min_units.min(most.unwrap_or(u32::MAX)));
        let max_units = most.unwrap_or(self.max_units.max(min_units));
        Self { min_units, max_units, min_units_fixed: least == Some(USUAL_FIRST_LOOK), ..self }
    }

    /// The estimates alone, with no bounds and so no verdict, for any number of units.
    pub fn estimate(&self, units: &[Unit]) -> Assessment {
        self.figures(None, units)
    }

    /// The figures of `units` at one look, with no verdict yet. Without an error rate there are no
    /// bounds.
    fn figures<'a>(&self, error_rate: Option<ErrorRate>, units: &'a [Unit]) -> Assessment {
        let mut figures = Assessment::without_ratio(Verdict::InsufficientEvidence);
        match self.score {
            None => figures.comparisons = comparison::compare_all(self, units, error_rate),
            Some(scoring) => {
                figures.differences = for_each_comparator(|comparator| {
                    let pair = |unit: &'a Unit| {
                        let scores = unit.scores.as_ref()?;
                        Some((unit.family.as_ref(), *scores.get(comparator)?, scores.candidate))
                    };
                    let pairs = units.iter().map(pair).collect::<Option<Vec<_>>>()?;
                    difference::compare(self, scoring, pairs.into_iter(), error_rate)
                });
            }
        }
        for guard in self.guard_rules() {
            let mut each = comparison::compare_all(&guard, units, error_rate);
            figures.guards.extend(each.remove(&System::Current).map(|own| (guard.metric, own)));
        }
        figures
    }
}
