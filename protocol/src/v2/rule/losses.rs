//! The few workloads on which a candidate loses badly enough to sink its total.
//!
//! A retry could simply miss them. So the custodian keeps them, and every later candidate is
//! judged as if its first look had drawn them.

use std::cmp::Reverse;

use super::comparison::does_worse;
use super::{AgainstComparator, Assessment, ErrorRate, Rule};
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

    /// This rule, and that of each of its guards.
    fn with_guards(&self) -> impl Iterator<Item = Self> {
        std::iter::once(*self).chain(self.guard_rules())
    }

    /// Whether the candidate did worse on `unit` than a comparator, by more than the margin or a
    /// guard's limit. Scores are left out, since running again would not change them.
    pub fn does_worse_on(&self, unit: &Unit) -> bool {
        self.with_guards()
            .filter(|rule| rule.score.is_none())
            .any(|rule| rule.comparators().iter().any(|system| does_worse(&rule, unit, *system)))
    }

    /// What the candidate gained on `unit`, in the metric's units or in score.
    fn gain_on(&self, unit: &Unit, comparator: System) -> Option<i128> {
        let figure = |usage| i128::from(self.metric.of(usage));
        Some(match self.score.and(unit.scores.as_ref()) {
            Some(scores) => self.gain(scores.candidate.0 - scores.get(comparator)?.0),
            None => figure(unit.runs.get(comparator)?) - figure(&unit.runs.candidate),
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
                None => does_worse(self, unit, comparator),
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
        let guards = self.guard_rules().filter_map(|guard| {
            let figures: &dyn AgainstComparator = assessment.guards.get(&guard.metric)?;
            Some((guard, System::Current, figures))
        });
        let own = assessment.against_each().map(|(system, figures)| (*self, system, figures));
        let sunk = own.chain(guards).find(|(rule, system, figures)| {
            rule.comparators().contains(system)
                && figures.typical_clears(rule)
                && !figures.total_clears(rule)
        });
        sunk.map_or_else(Vec::new, |(rule, system, _)| rule.bad_losses(units, units, system))
    }
}

/// A unit with the mean figures and scores of `units`.
fn mean_of(units: &[Unit]) -> Option<Unit> {
    let first = units.first()?;
    let runs = first.runs.map(|system, _| Usage::mean(units, system));
    let mut mean = Unit::new(first.workload, runs);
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
    rule.with_guards().any(|rule| sinks(&rule, rate, units, earlier))
}

fn sinks(rule: &Rule, rate: ErrorRate, units: &[Unit], earlier: &[Unit]) -> bool {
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
