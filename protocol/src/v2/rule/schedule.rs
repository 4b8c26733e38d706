//! When the rule looks at the units, at which error rate, and when it stops.
//!
//! Signed verdicts are recomputed for ever, so what a released rule computes must never change.

use super::{
    Assessment, ErrorRate, GuardState, Rule, USUAL_FIRST_LOOK, after_failures, difference, losses,
};
use crate::receipt::Shortage;
use crate::rule::{Expectation, ScheduleViolation, Verdict};
use crate::v2::{Measurements, RuleNumber, Unit};

/// The rule as it applies to one examination.
#[derive(Debug, Clone, Copy)]
pub struct Schedule {
    pub(super) number: RuleNumber,
    pub(super) rule: Rule,
    attempt: Option<u32>,
}

/// The binary logarithm of `number`, times 2^32, rounded down.
fn log2(number: u128) -> u128 {
    const FRACTION: u32 = 62;
    let whole = number.ilog2();
    let (mut rest, mut log) = ((number << (127 - whole)) >> (127 - FRACTION), u128::from(whole));
    // Squaring doubles a logarithm, and so moves its next binary digit before the point.
    for _ in 0..32 {
        rest = (rest * rest) >> FRACTION;
        let digit = rest >> (FRACTION + 1);
        (rest, log) = (rest >> digit, 2 * log + digit);
    }
    log
}

impl Schedule {
    /// `attempt` is None for an examination that spends none.
    pub fn new(number: RuleNumber, rule: Rule, attempt: Option<u32>) -> Self {
        Self { number, rule, attempt }
    }

    /// The error allowed to all looks together. Attempt `k` has 5% / (k(k+1)), so all attempts
    /// together have 5%; an examination that spends no attempt has a fixed 5%. Either is divided
    /// among the rule's shares.
    pub fn budget(&self) -> ErrorRate {
        let of_attempt = self.attempt.map(u128::from).map_or(1, |k| k * (k + 1));
        ErrorRate::FIVE_PERCENT.divided(of_attempt * u128::from(self.rule.shares))
    }

    fn looks_from(&self, first: usize) -> impl Iterator<Item = usize> + use<> {
        let last = self.rule.max_units as usize;
        std::iter::successors(Some(first), move |&look| (look < last).then(|| (2 * look).min(last)))
    }

    fn error_rate_from(&self, first: usize) -> ErrorRate {
        self.budget().divided(self.looks_from(first).count() as u128)
    }

    fn first_look(&self, repeats_from: Option<u32>) -> usize {
        let Rule { min_units, max_units, min_units_fixed, .. } = self.rule;
        let (usual, last) = (USUAL_FIRST_LOOK as usize, max_units as usize);
        if self.rule.by_row {
            return last;
        }
        if self.number.is_first() || min_units_fixed || min_units != USUAL_FIRST_LOOK {
            return (min_units as usize).max(1);
        }
        // Once every known input has been run, nothing rare is left to meet. Workloads that repeat
        // only later move no look, since one may have been taken by then.
        if let Some(unit) = repeats_from.filter(|unit| *unit < min_units) {
            let has_bound =
                |units: &usize| self.error_rate_from(*units).units_needed() as usize <= *units;
            return ((unit as usize).max(1)..last).find(has_bound).unwrap_or(last);
        }
        // With 24·ln(odds)/ln 40 units, the chance of missing a kind of input shrinks as the
        // attempt's share of the budget does.
        let (odds, first_odds) = (log2(self.budget().one_in()), log2(40));
        let grown = (u128::from(USUAL_FIRST_LOOK) * odds + first_odds / 2) / first_odds;
        usize::try_from(grown).unwrap_or(last).max(usual).min(last)
    }

    /// The numbers of units at which the rule looks: the first, doubling up to the greatest.
    /// `repeats_from` is that of the [`Measurements`].
    pub fn looks(&self, repeats_from: Option<u32>) -> impl Iterator<Item = usize> + use<> {
        self.looks_from(self.first_look(repeats_from))
    }

    /// The error allowed to each bound at each look.
    pub fn error_rate(&self, repeats_from: Option<u32>) -> ErrorRate {
        self.error_rate_from(self.first_look(repeats_from))
    }

    /// Whether measuring ends here: this is a look, and it decides or is the last.
    pub fn ends_at(&self, measurements: &Measurements) -> bool {
        self.ends_with(&measurements.units, measurements)
    }

    /// `units` are the first ones of `measurements`.
    fn ends_with(&self, units: &[Unit], measurements: &Measurements) -> bool {
        self.looks(measurements.repeats_from).any(|look| look == units.len())
            && (units.len() == self.rule.max_units as usize
                || self.decides(&self.look(units, measurements)))
    }

    fn decides(&self, assessment: &Assessment) -> bool {
        match self.rule.expect {
            Expectation::Advantage => assessment.verdict != Verdict::InsufficientEvidence,
            Expectation::NoRegression => {
                let figures = assessment.against_current();
                assessment.expectation_held
                    || assessment.has_guard(&self.rule, GuardState::Broken)
                    || figures.is_some_and(|figures| figures.shows_regression(&self.rule))
            }
        }
    }

    fn look(&self, units: &[Unit], measurements: &Measurements) -> Assessment {
        let error_rate = self.error_rate(measurements.repeats_from);
        let mut figures = self.rule.figures(Some(error_rate), units);
        difference::heed_rows(&self.rule, &measurements.rows, error_rate, &mut figures);
        figures.lost_again =
            losses::sink_again(&self.rule, error_rate, units, &measurements.earlier.units);
        figures.concluded(self)
    }

    /// The verdict on a finished examination.
    ///
    /// The error rate only holds if measuring stopped where the rule says, so that is checked too.
    pub fn assess(&self, measurements: &Measurements) -> Result<Assessment, ScheduleViolation> {
        let Measurements { units, failures, shortage, repeats_from, .. } = measurements;
        let mut earlier_looks = self.looks(*repeats_from).filter(|&look| look < units.len());
        if let Some(look) = earlier_looks.find(|&look| self.ends_with(&units[..look], measurements))
        {
            return Err(ScheduleViolation::Continued(look));
        }
        if let Some(assessment) = after_failures(failures) {
            return Ok(assessment);
        }
        match shortage {
            Some(Shortage::Time) => Ok(self.rule.estimate(units)),
            Some(Shortage::Workloads)
                if units.len() >= self.rule.min_units as usize && !self.rule.by_row =>
            {
                Ok(self.look(units, measurements))
            }
            // Whether every row was scored is checked against the freeze.
            None if self.rule.by_row || self.ends_at(measurements) => {
                Ok(self.look(units, measurements))
            }
            _ => Err(ScheduleViolation::Stopped(units.len())),
        }
    }
}
