//! The decision rule for time: a pure function of the measurements, in integer arithmetic.
//!
//! `docs/verdicts.md` explains it and gives the reasons.

mod comparison;
mod ratio;
mod signed_rank;

use std::collections::BTreeMap;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

pub use comparison::Comparison;
pub use signed_rank::ErrorRate;

use crate::mission::{InvalidTerms, within};
use crate::receipt::{Measurements, Shortage, Unit};
use crate::{System, limits};
use comparison::Margin;

/// A speed-up of exactly 1, in basis points.
pub const EQUAL_BPS: u64 = 10_000;

/// The question that an examination answers.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "kebab-case")]
pub enum Expectation {
    /// Is the candidate better than every comparator by the margin? This spends an attempt.
    #[default]
    Advantage,
    /// Is it no worse than the incumbent by the margin? This spends none.
    NoRegression,
}

/// The parameters of the rule, fixed in the freeze.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Rule {
    /// The question.
    pub expect: Expectation,
    /// The smallest difference that matters, in basis points: 500 is 5%.
    pub margin_bps: u32,
    /// Units at the first look.
    pub min_units: u32,
    /// Units at the last look.
    pub max_units: u32,
}

impl Default for Rule {
    fn default() -> Self {
        Self { expect: Expectation::Advantage, margin_bps: 500, min_units: 24, max_units: 192 }
    }
}

/// The outcome of an examination.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize, JsonSchema, strum::Display)]
#[serde(rename_all = "SCREAMING_SNAKE_CASE")]
#[strum(serialize_all = "SCREAMING_SNAKE_CASE")]
pub enum Verdict {
    /// The candidate broke a gate.
    Fail,
    /// It beat every comparator by the margin.
    LocalAdvantage,
    /// It is within the margin of the best comparator.
    Tie,
    /// The incumbent is the best comparator, and was shown better.
    RetainIncumbent,
    /// Beta is the best comparator, and was shown better.
    RetainAlternative,
    /// Looks or time ran out, or a comparator failed.
    InsufficientEvidence,
}

/// What the rule makes of a set of measurements.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Assessment {
    /// The outcome.
    pub verdict: Verdict,
    /// The answer to the rule's question.
    pub expectation_held: bool,
    /// The candidate against each comparator. Empty if any system broke a gate.
    pub comparisons: BTreeMap<System, Comparison>,
}

impl Assessment {
    fn without_ratio(verdict: Verdict) -> Self {
        Self { verdict, expectation_held: false, comparisons: BTreeMap::new() }
    }

    /// The comparator against which the candidate does worst.
    pub fn best_comparator(&self) -> Option<(System, &Comparison)> {
        let best = self.comparisons.iter().min_by_key(|(_, comparison)| comparison.speedup_bps);
        best.map(|(system, comparison)| (*system, comparison))
    }
}

/// A way in which measurements depart from the rule's schedule of looks.
#[derive(Debug, Clone, Copy, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum Irregularity {
    /// Measuring went on after a look had decided, or past the last look.
    #[error("measuring went on after it should have ended at {0} units")]
    Continued(usize),
    /// Measuring stopped where the rule has no reason to.
    #[error("measuring stopped at {0} units, where the rule does not stop")]
    Stopped(usize),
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
        within("the least number of units", least, 1..=most)?;
        within("the greatest number of units", self.max_units.into(), least..=most)
    }

    /// The numbers of units at which the rule looks: the least, doubling up to the greatest.
    pub fn looks(&self) -> impl Iterator<Item = usize> + use<> {
        let last = self.max_units as usize;
        let first = (self.min_units as usize).max(1);
        std::iter::successors(Some(first), move |&look| (look < last).then(|| (2 * look).min(last)))
    }

    /// The error allowed to each bound at each look. Attempt `k` has 5% / (k(k+1)), so all
    /// attempts together have 5%; an examination that spends no attempt has a fixed 5%.
    pub fn error_rate(&self, attempt: Option<u32>) -> ErrorRate {
        let share = attempt.map(u128::from).map_or(1, |k| k * (k + 1));
        ErrorRate::FIVE_PERCENT.divided(share * self.looks().count() as u128)
    }

    /// Whether measuring ends with these units: this is a look, and it decides or is the last.
    pub fn ends_at(&self, attempt: Option<u32>, units: &[Unit]) -> bool {
        self.looks().any(|look| look == units.len())
            && (units.len() == self.max_units as usize
                || self.decides(&self.look(Some(self.error_rate(attempt)), units)))
    }

    fn decides(&self, assessment: &Assessment) -> bool {
        match self.expect {
            Expectation::Advantage => assessment.verdict != Verdict::InsufficientEvidence,
            Expectation::NoRegression => {
                let current = assessment.comparisons.get(&System::Current);
                assessment.expectation_held
                    || current.is_some_and(|current| current.shows_regression(self.margin()))
            }
        }
    }

    fn margin(&self) -> Margin {
        Margin::new(self.margin_bps)
    }

    /// Applies the verdict table. Without an error rate there are no bounds, so nothing is shown.
    fn look(&self, error_rate: Option<ErrorRate>, units: &[Unit]) -> Assessment {
        let margin = self.margin();
        let mut assessment = Assessment::without_ratio(Verdict::InsufficientEvidence);
        assessment.comparisons = comparison::compare_all(units, error_rate, margin);
        let Some((best, against_best)) = assessment.best_comparator() else { return assessment };

        assessment.verdict = if assessment.comparisons.values().all(|each| each.wins(margin)) {
            Verdict::LocalAdvantage
        } else if against_best.ties(margin) {
            Verdict::Tie
        } else if against_best.loses() && best == System::Current {
            Verdict::RetainIncumbent
        } else if against_best.loses() {
            Verdict::RetainAlternative
        } else {
            Verdict::InsufficientEvidence
        };
        assessment.expectation_held = match self.expect {
            Expectation::Advantage => assessment.verdict == Verdict::LocalAdvantage,
            Expectation::NoRegression => (assessment.comparisons.get(&System::Current))
                .is_some_and(|current| current.rules_out_regression(margin)),
        };
        assessment
    }
}

/// The verdict on a finished examination.
///
/// The error rate only holds if measuring stopped where the rule says, so that is checked too.
pub fn assess(
    rule: &Rule,
    attempt: Option<u32>,
    measurements: &Measurements,
) -> Result<Assessment, Irregularity> {
    let Measurements { units, failures, shortage, .. } = measurements;
    let mut earlier_looks = rule.looks().filter(|&look| look < units.len());
    if let Some(look) = earlier_looks.find(|&look| rule.ends_at(attempt, &units[..look])) {
        return Err(Irregularity::Continued(look));
    }
    if failures.iter().any(|failure| failure.system == System::Candidate) {
        return Ok(Assessment::without_ratio(Verdict::Fail));
    }
    if !failures.is_empty() {
        return Ok(Assessment::without_ratio(Verdict::InsufficientEvidence));
    }
    let error_rate = Some(rule.error_rate(attempt));
    match shortage {
        Some(Shortage::Time) => Ok(rule.look(None, units)),
        Some(Shortage::Workloads) if units.len() >= rule.min_units as usize => {
            Ok(rule.look(error_rate, units))
        }
        None if rule.ends_at(attempt, units) => Ok(rule.look(error_rate, units)),
        _ => Err(Irregularity::Stopped(units.len())),
    }
}
