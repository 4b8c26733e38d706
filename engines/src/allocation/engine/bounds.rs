//! Bounds on what a selection can become by flipping at least one more of the undecided bundles.

use std::cmp::Reverse;

use super::problem::Bundle;
use super::relaxation::{Prices, Ranges};
use super::selection::Totals;

/// More would discard more selections, but each is tried on every selection that stays.
const MOST_BOUNDS: usize = 10;

struct Bound {
    prices: Prices,
    /// By the number of undecided bundles: what to add to a selection's profit for a scaled bound.
    additions: Vec<i128>,
    /// How many selections it has discarded of late.
    discards: u64,
}

impl Bound {
    /// By how much the scaled bound exceeds `target`.
    fn margin(&self, totals: Totals, undecided: usize, target: i64) -> i128 {
        let above = Totals { value: totals.value - target, ..totals };
        self.prices.profit(above) + self.additions[undecided]
    }
}

#[derive(Default)]
pub(super) struct Bounds(Vec<Bound>);

impl Bounds {
    /// Adds the bound from `prices`, in place of the least useful if there is no room.
    pub(super) fn add(&mut self, prices: Prices, ranges: Ranges, undecided: &[Bundle]) {
        let highest = prices.highest(ranges);
        // With nothing left to flip, no selection can become anything.
        let mut gain = i128::MIN / 2;
        let mut additions = vec![gain];
        for bundle in undecided.iter().rev() {
            gain = gain.max(prices.profit(bundle.flip()) + gain.max(0));
            additions.push(highest + gain);
        }
        self.0.truncate(MOST_BOUNDS - 1);
        self.0.insert(0, Bound { prices, additions, discards: 0 });
    }

    /// Puts the most useful first.
    pub(super) fn reorder(&mut self) {
        self.0.sort_by_key(|bound| Reverse(bound.discards));
        self.0.iter_mut().for_each(|bound| bound.discards -= bound.discards / 4);
    }

    pub(super) fn len(&self) -> usize {
        self.0.len()
    }

    pub(super) fn may_reach(&mut self, totals: Totals, undecided: usize, target: i64) -> bool {
        let below = self.0.iter_mut().find(|bound| bound.margin(totals, undecided, target) < 0);
        below.map(|bound| bound.discards += 1).is_none()
    }

    /// The lowest bound, or `floor` if that is higher.
    pub(super) fn at_least(&self, totals: Totals, undecided: usize, floor: i64) -> i64 {
        // Division is slow, and seldom needed.
        if self.0.iter().any(|bound| bound.margin(totals, undecided, floor.saturating_add(1)) < 0) {
            return floor;
        }
        let value = |bound: &Bound| bound.prices.unscale(bound.margin(totals, undecided, 0));
        self.0.iter().map(value).min().unwrap_or(i64::MAX)
    }

    /// Roughly how far the lowest bound is above `target`. It only serves to rank selections.
    pub(super) fn promise(&self, totals: Totals, undecided: usize, target: i64) -> f64 {
        let with_value = self.0.iter().filter(|bound| bound.prices.scale > 0);
        with_value
            .map(|bound| bound.margin(totals, undecided, target) as f64 / bound.prices.scale as f64)
            .fold(f64::MAX, f64::min)
    }
}
