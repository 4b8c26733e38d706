//! The candidate's scores against one comparator's.

use std::collections::BTreeMap;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::sign::QUANTILE_UNIT;
use super::signed_rank::ErrorRate;
use super::{AgainstComparator, Assessment, Rule};
use crate::rule::{Direction, Expectation, Scoring, SignTest};
use crate::v2::Rows;
use crate::{Name, Score, System};

/// The spread counts this many extra differences, each as large as the largest that was seen. With
/// four, equal 0/1 scores get the exact binomial bound, and never an interval of no width.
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
    /// Units on which the candidate was worse.
    pub worse_units: usize,
    /// What the exact sign test makes of those two counts.
    pub shown: SignTest,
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
    pub(super) fn gain(&self, difference: i128) -> i128 {
        let is_less_better = self.score.is_some_and(|scoring| scoring.direction == Direction::Min);
        if is_less_better { -difference } else { difference }
    }
}

impl AgainstComparator for Difference {
    fn performance(&self, rule: &Rule) -> i128 {
        rule.gain(self.difference.0)
    }

    fn wins(&self, rule: &Rule) -> bool {
        self.shown == SignTest::Better
            && self.performance(rule) >= self.margin.0.max(1)
            && self.worse_families.is_empty()
    }

    fn ties(&self, _: &Rule) -> bool {
        self.interval.is_some_and(|bounds| bounds.iter().all(|bound| bound.0.abs() < self.margin.0))
    }

    fn loses(&self, rule: &Rule) -> bool {
        self.shown == SignTest::Worse && self.performance(rule) < 0
    }

    fn loses_by_margin(&self, rule: &Rule) -> bool {
        self.loses(rule) && self.performance(rule) <= -self.margin.0
    }

    fn rules_out_regression(&self, rule: &Rule) -> bool {
        self.gains(rule).is_some_and(|[least, _]| least > -self.margin.0)
    }

    fn shows_regression(&self, rule: &Rule) -> bool {
        self.gains(rule).is_some_and(|[_, most]| most < -self.margin.0)
    }

    fn typical_clears(&self, rule: &Rule) -> bool {
        match rule.expect {
            Expectation::Advantage => self.shown == SignTest::Better,
            Expectation::NoRegression => self.shown != SignTest::Worse,
        }
    }

    fn total_clears(&self, rule: &Rule) -> bool {
        match rule.expect {
            Expectation::Advantage => {
                self.gains(rule).is_some_and(|[least, _]| least > 0)
                    && self.performance(rule) >= self.margin.0
            }
            Expectation::NoRegression => self.rules_out_regression(rule),
        }
    }
}

/// The comparator's score and the candidate's, on each unit.
struct Pairs(Vec<(Score, Score)>);

/// Replaces what the `figures` of whole workloads say by what their `rows` do. Where rows are not
/// the units, they only tell which families are worse.
pub(super) fn heed_rows(rule: &Rule, rows: &Rows, error_rate: ErrorRate, figures: &mut Assessment) {
    let families: Vec<_> =
        rows.tallies.iter().map(|tally| tally.family.as_deref().map(Name::like)).collect();
    for (&comparator, own) in &mut figures.differences {
        let pairs = rows.tallies.iter().zip(&families).flat_map(|(tally, family)| {
            let pair = (family.as_ref(), tally.score(comparator), tally.score(System::Candidate));
            std::iter::repeat_n(pair, tally.distinct as usize)
        });
        match rule.score.and_then(|scoring| compare(rule, scoring, pairs, Some(error_rate))) {
            Some(by_row) if rule.by_row => *own = by_row,
            Some(by_row) => own.worse_families = by_row.worse_families,
            None => {}
        }
    }
}

/// `pairs` has each unit's family, the comparator's score and the candidate's.
pub(super) fn compare<'a>(
    rule: &Rule,
    scoring: Scoring,
    pairs: impl Iterator<Item = (Option<&'a Name>, Score, Score)>,
    error_rate: Option<ErrorRate>,
) -> Option<Difference> {
    let (mut all, mut families) = (Pairs(Vec::new()), BTreeMap::new());
    for (family, theirs, ours) in pairs {
        all.0.push((theirs, ours));
        if let Some(family) = family {
            families.entry(family).or_insert(Pairs(Vec::new())).0.push((theirs, ours));
        }
    }
    let (difference, (better_units, worse_units)) = (all.difference()?, all.counts(rule));
    let shown = match error_rate {
        Some(rate) if rate.shows_more(better_units, worse_units) => SignTest::Better,
        Some(rate) if rate.shows_more(worse_units, better_units) => SignTest::Worse,
        _ => SignTest::Neither,
    };
    let half_width = error_rate.map(|rate| all.half_width(difference, rate));
    let worse = families.into_iter().filter(|(_, family)| family.is_worse(rule, scoring));
    Some(Difference {
        difference,
        interval: half_width
            .map(|half_width| [difference.0 - half_width, difference.0 + half_width].map(Score)),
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
        let count = |sign| {
            self.differences().filter(|difference| rule.gain(*difference).signum() == sign).count()
        };
        (count(1), count(-1))
    }

    fn margin(&self, rule: &Rule, scoring: Scoring) -> Score {
        let theirs = Score::mean(self.0.iter().map(|(theirs, _)| *theirs)).unwrap_or_default();
        scoring.margin.unwrap_or(theirs.share(rule.margin_bps))
    }

    /// How far the mean may be off: a normal bound, widened by differences that were not seen.
    fn half_width(&self, mean: Score, rate: ErrorRate) -> i128 {
        let largest = self.differences().map(i128::unsigned_abs).max().filter(|size| *size > 0);
        // Where the two systems never differed, a difference could be as large as a score.
        let sizes =
            self.0.iter().map(|(theirs, _)| Score(theirs.0.abs())).filter(|size| size.0 > 0);
        let largest =
            largest.unwrap_or_else(|| Score::mean(sizes).unwrap_or(Score::ONE).0.unsigned_abs());
        // Distances are counted in steps, so that their squares do not overflow.
        let step = (largest >> 40) + 1;
        let square = |distance: u128| distance.div_ceil(step).pow(2);
        let seen: u128 =
            self.differences().map(|difference| square(difference.abs_diff(mean.0))).sum();
        let root = ((seen + UNSEEN * square(largest)).isqrt() + 1) * step;
        let half_width = (root * rate.quantile()).div_ceil(QUANTILE_UNIT * self.0.len() as u128);
        half_width.cast_signed()
    }

    /// Whether the candidate is worse on this family by the margin. As for times, the test takes
    /// nothing from the attempt's budget, and a family too small for the test is worse when every
    /// one of its units is.
    fn is_worse(&self, rule: &Rule, scoring: Scoring) -> bool {
        let (better, worse) = self.counts(rule);
        (worse == self.0.len() || ErrorRate::FIVE_PERCENT.shows_more(worse, better))
            && self
                .difference()
                .is_some_and(|mean| rule.gain(mean.0) < -self.margin(rule, scoring).0)
    }
}
