//! The candidate's scores against one comparator's.

use std::collections::BTreeMap;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::sign::QUANTILE_UNIT;
use super::signed_rank::ErrorRate;
use super::{Contrast, Rule};
use crate::rule::{Direction, Scoring, Shown};
use crate::v2::Unit;
use crate::{Name, Score, System};

/// Differences that were not seen, but are counted into the spread at the largest size that was.
/// With four, equal 0/1 scores get the exact binomial bound, and never an interval of no width.
const UNSEEN: u128 = 4;

/// The candidate's score against one comparator's.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
#[non_exhaustive]
pub struct Difference {
    /// The mean of the candidate's score less the comparator's, whichever direction is better.
    pub difference: Score,
    /// Its approximate lower and upper bound. None if there was no look.
    pub interval: Option<[Score; 2]>,
    /// The smallest difference that matters, as a score.
    pub margin: Score,
    /// Units on which the candidate was better.
    pub better_units: usize,
    /// Units on which it was worse.
    pub worse_units: usize,
    /// What the exact sign test makes of those two counts.
    pub shown: Shown,
    /// The families on which the candidate was shown worse by the margin.
    pub worse_families: Vec<Name>,
}

impl Difference {
    /// The interval, turned so that more is better.
    fn gains(&self, rule: &Rule) -> Option<[i128; 2]> {
        let [one, other] = self.interval?.map(|bound| rule.gain(bound.0));
        Some([one.min(other), one.max(other)])
    }
}

impl Rule {
    fn gain(&self, difference: i128) -> i128 {
        let is_less_better = self.score.is_some_and(|it| it.direction == Direction::Min);
        if is_less_better { -difference } else { difference }
    }
}

impl Contrast for Difference {
    fn standing(&self, rule: &Rule) -> i128 {
        rule.gain(self.difference.0)
    }

    fn wins(&self, rule: &Rule) -> bool {
        self.shown == Shown::Better
            && self.standing(rule) >= self.margin.0.max(1)
            && self.worse_families.is_empty()
    }

    fn ties(&self, _: &Rule) -> bool {
        self.interval.is_some_and(|bounds| bounds.iter().all(|bound| bound.0.abs() < self.margin.0))
    }

    fn loses(&self, rule: &Rule) -> bool {
        self.shown == Shown::Worse && self.standing(rule) < 0
    }

    fn rules_out_regression(&self, rule: &Rule) -> bool {
        self.gains(rule).is_some_and(|[least, _]| least > -self.margin.0)
    }

    fn shows_regression(&self, rule: &Rule) -> bool {
        self.gains(rule).is_some_and(|[_, most]| most < -self.margin.0)
    }
}

/// The comparator's score and the candidate's, on each unit.
struct Pairs(Vec<(Score, Score)>);

pub(super) fn compare(
    rule: &Rule,
    scoring: Scoring,
    units: &[Unit],
    comparator: System,
    error_rate: Option<ErrorRate>,
) -> Option<Difference> {
    let (mut all, mut families) = (Pairs(Vec::new()), BTreeMap::new());
    for unit in units {
        let scores = unit.scores.as_ref()?;
        let pair = (*scores.get(comparator)?, scores.candidate);
        all.0.push(pair);
        if let Some(family) = &unit.family {
            families.entry(family).or_insert(Pairs(Vec::new())).0.push(pair);
        }
    }
    let (difference, (better_units, worse_units)) = (all.difference()?, all.counts(rule));
    let shown = match error_rate {
        Some(rate) if rate.shows_more(better_units, worse_units) => Shown::Better,
        Some(rate) if rate.shows_more(worse_units, better_units) => Shown::Worse,
        _ => Shown::Neither,
    };
    let reach = error_rate.map(|rate| all.reach(difference, rate));
    let worse = families.into_iter().filter(|(_, family)| family.is_worse(rule, scoring));
    Some(Difference {
        difference,
        interval: reach.map(|reach| [difference.0 - reach, difference.0 + reach].map(Score)),
        margin: all.margin(rule, scoring),
        better_units,
        worse_units,
        shown,
        worse_families: worse.map(|(name, _)| name.clone()).collect(),
    })
}

impl Pairs {
    fn differences(&self) -> impl Iterator<Item = i128> {
        self.0.iter().map(|(theirs, ours)| ours.0 - theirs.0)
    }

    fn difference(&self) -> Option<Score> {
        Score::mean(self.differences().map(Score))
    }

    fn counts(&self, rule: &Rule) -> (usize, usize) {
        let count = |sign| self.differences().filter(|it| rule.gain(*it).signum() == sign).count();
        (count(1), count(-1))
    }

    fn margin(&self, rule: &Rule, scoring: Scoring) -> Score {
        let theirs = Score::mean(self.0.iter().map(|(theirs, _)| *theirs)).unwrap_or_default();
        scoring.margin.unwrap_or(theirs.share(rule.margin_bps))
    }

    /// How far the mean may be off: a normal bound, widened by differences that were not seen.
    fn reach(&self, mean: Score, rate: ErrorRate) -> i128 {
        let largest = self.differences().map(i128::unsigned_abs).max().filter(|it| *it > 0);
        // Where the two never differed, a difference could be as large as a score.
        let sizes = self.0.iter().map(|(theirs, _)| Score(theirs.0.abs())).filter(|it| it.0 > 0);
        let largest =
            largest.unwrap_or_else(|| Score::mean(sizes).unwrap_or(Score::ONE).0.unsigned_abs());
        // Counted in steps that keep the squares small.
        let step = (largest >> 40) + 1;
        let square = |distance: u128| distance.div_ceil(step).pow(2);
        let seen: u128 = self.differences().map(|it| square(it.abs_diff(mean.0))).sum();
        let root = ((seen + UNSEEN * square(largest)).isqrt() + 1) * step;
        let reach = (root * rate.quantile()).div_ceil(QUANTILE_UNIT * self.0.len() as u128);
        reach.cast_signed()
    }

    /// As for times, this takes nothing from the attempt's budget, and a family too small for the
    /// test is worse when every one of its units is.
    fn is_worse(&self, rule: &Rule, scoring: Scoring) -> bool {
        let (better, worse) = self.counts(rule);
        (worse == self.0.len() || ErrorRate::FIVE_PERCENT.shows_more(worse, better))
            && self.difference().is_some_and(|it| rule.gain(it.0) < -self.margin(rule, scoring).0)
    }
}
