//! The few workloads on which a candidate loses badly enough to sink its total.
//!
//! A retry could simply miss them. So the custodian keeps them, and every later candidate is
//! judged as if its first look had drawn them.

use std::cmp::Reverse;

use super::comparison::is_slower;
use super::{Assessment, ErrorRate, Rule};
use crate::rule::Expectation;
use crate::v2::{Unit, Usage};
use crate::{Score, System};

/// How many losses of one examination are kept, and how many earlier ones count against a later.
const MOST_LOSSES: usize = 8;

/// A loss counts only if the worst is at most this many times as large. Smaller ones are noise.
const SPAN: i128 = 10;

impl Rule {
    /// The comparators on which the answer to the rule's question depends.
    fn comparators(&self) -> &'static [System] {
        match self.expect {
            Expectation::Advantage => &[System::Current, System::Beta],
            Expectation::NoRegression => &[System::Current],
        }
    }

    /// Whether the candidate took longer on `unit` than a comparator, by more than the margin.
    pub fn is_slower_on(&self, unit: &Unit) -> bool {
        self.score.is_none()
            && self.comparators().iter().any(|system| is_slower(self, unit, *system))
    }

    /// What the candidate gained on `unit`, in nanoseconds or in score.
    fn gain_on(&self, unit: &Unit, comparator: System) -> Option<i128> {
        Some(match &unit.scores {
            Some(scores) => self.gain(scores.candidate.0 - scores.get(comparator)?.0),
            None => {
                i128::from(unit.runs.get(comparator)?.wall_ns)
                    - i128::from(unit.runs.candidate.wall_ns)
            }
        })
    }

    /// The places of the worst losses `among` some units, the worst first. A score's loss is bad
    /// if it is over twice the median gain on the `drawn` units. So one more wrong answer, among
    /// answers that are right or wrong, is not.
    fn bad_losses(&self, among: &[Unit], drawn: &[Unit], comparator: System) -> Vec<usize> {
        let gain = |unit| self.gain_on(unit, comparator);
        let mut gains: Vec<_> = drawn.iter().filter_map(gain).filter(|gain| *gain > 0).collect();
        gains.sort_unstable();
        let usual_gain = gains.get(gains.len() / 2).copied().unwrap_or(0);
        let loss = |(place, unit)| {
            let loss = -gain(unit)?;
            let is_bad = match self.score {
                Some(_) => loss > 2 * usual_gain,
                None => is_slower(self, unit, comparator),
            };
            is_bad.then_some((Reverse(loss), place))
        };
        let mut losses: Vec<_> = among.iter().enumerate().filter_map(loss).collect();
        losses.sort_unstable();
        let worst = losses.first().map_or(0, |(Reverse(loss), _)| *loss);
        losses.retain(|(Reverse(loss), _)| *loss >= worst / SPAN);
        losses.into_iter().take(MOST_LOSSES).map(|(_, place)| place).collect()
    }

    /// The places of the units that sank the total, the worst first. Empty unless the typical
    /// workload was good enough.
    pub fn sinking_losses(&self, units: &[Unit], assessment: &Assessment) -> Vec<usize> {
        let mut sunk = assessment.against_each().filter(|(system, figures)| {
            self.comparators().contains(system)
                && figures.typical_clears(self)
                && !figures.total_clears(self)
        });
        sunk.next().map_or_else(Vec::new, |(system, _)| self.bad_losses(units, units, system))
    }
}

/// A unit with the mean times and scores of `units`.
fn mean_of(units: &[Unit]) -> Option<Unit> {
    let first = units.first()?;
    let mut mean = Unit::new(
        first.workload,
        first.runs.map(|system, _| {
            let times = units.iter().filter_map(|unit| Some(unit.runs.get(system)?.wall_ns));
            Usage {
                wall_ns: times.fold(0, u64::saturating_add) / units.len() as u64,
                ..Usage::default()
            }
        }),
    );
    mean.scores = first.scores.as_ref().map(|scores| {
        scores.map(|system, _| {
            let each = units.iter().filter_map(|unit| unit.scores.as_ref()?.get(system).copied());
            Score::mean(each).unwrap_or_default()
        })
    });
    Some(mean)
}

/// Whether the candidate's bad losses on the `earlier` workloads would sink a first look at
/// average `units`. They are not held against all units, or enough of those would drown them.
pub(super) fn sink_again(rule: &Rule, rate: ErrorRate, units: &[Unit], earlier: &[Unit]) -> bool {
    rule.comparators().iter().any(|&comparator| {
        let losses = rule.bad_losses(earlier, units, comparator);
        let Some(mean) = mean_of(units).filter(|_| !losses.is_empty()) else { return false };
        let mut sample = vec![mean; rule.min_units as usize];
        sample.extend(losses.into_iter().map(|place| earlier[place].clone()));
        // Only a score's total has a bound.
        let assessment = rule.figures(rule.score.map(|_| rate), &sample);
        let mut each = assessment.against_each();
        each.any(|(system, figures)| system == comparator && !figures.total_clears(rule))
    })
}
