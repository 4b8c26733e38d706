//! The selections whose number of items is in one range.
//!
//! The relaxation usually takes some whole number of items and a fraction. Looking at fewer and at
//! more items separately gives far tighter bounds where value follows cost closely.

use std::cmp::Reverse;

use super::meter::Meter;
use super::problem::{Bundle, Problem, taken_totals};
use super::relaxation::{Prices, Ranges, Relaxation, relax};
use super::selection::Totals;
use crate::search::Stopped;

pub(super) struct Branch {
    pub ranges: Ranges,
    /// Taken as in the relaxation, with the closest decisions first.
    pub bundles: Vec<Bundle>,
    /// The totals of the taken bundles.
    pub start: Totals,
    /// Prices, each with the scaled bound that it gives.
    pub bounds: Vec<(Prices, i128)>,
    /// No selection here that reaches the target has more value.
    pub upper_bound: i64,
}

impl Branch {
    /// Branches that cover every selection between them, the most promising first.
    pub(super) fn all(
        problem: &mut Problem<'_>,
        meter: &mut Meter<'_>,
    ) -> Result<Vec<Self>, Stopped> {
        let most = problem.bundles.iter().map(|bundle| i128::from(bundle.copies)).sum();
        let ranges = Ranges::new(problem.limits, 0, most);
        let relaxation = relax(&problem.bundles, Totals::default(), ranges, meter)?;
        let whole = Self::new(problem, ranges, &[relaxation], meter)?;
        let taken = problem.bundles.iter().enumerate().map(|(at, all)| relaxation.copies(at, all));
        let count = i128::from(relaxation.prices.unscale(taken.sum()));
        if whole.upper_bound < problem.target || !(0..most).contains(&count) {
            return Ok(vec![whole]);
        }
        let mut halves = Vec::new();
        for (least, most) in [(0, count), (count + 1, most)] {
            let ranges = Ranges::new(problem.limits, least, most);
            let own = relax(&problem.bundles, Totals::default(), ranges, meter)?;
            halves.push(Self::new(problem, ranges, &[own, relaxation], meter)?);
        }
        halves.sort_by_key(|half| Reverse(half.upper_bound));
        Ok(if halves[1].upper_bound < whole.upper_bound { halves } else { vec![whole] })
    }

    /// Also offers the selection that fills up by falling profit in the first relaxation.
    fn new(
        problem: &mut Problem<'_>,
        ranges: Ranges,
        relaxations: &[Relaxation],
        meter: &mut Meter<'_>,
    ) -> Result<Self, Stopped> {
        let (own, mut bundles) = (relaxations[0], Vec::new());
        for (at, all) in problem.bundles.iter().enumerate() {
            // If no selection is within the ranges, there is no number of copies either.
            let taken = own.prices.unscale(own.copies(at, all)).try_into().unwrap_or(0);
            bundles.extend(all.split(taken, true).chain(all.split(all.copies - taken, false)));
        }
        meter.spend(60 * bundles.len())?;
        bundles.sort_by_cached_key(|bundle| Reverse((bundle.taken, own.profits(bundle))));
        problem.offer_filled(&bundles);

        // Among equal profits, the cost brings small bundles forward, which help to fill exactly.
        // Of one item the large bundles come first, since bounds soon show that few of them fit.
        bundles.sort_by_cached_key(|bundle| {
            let (profit, noise) = own.profits(bundle);
            let noise = noise.abs().saturating_mul(bundle.flip().cost.abs().into());
            (profit.abs() * i128::from(bundle.copies), noise, Reverse(bundle.copies))
        });
        let bound = |&Relaxation { prices, .. }: &Relaxation| {
            let profit = |bundle: &Bundle| prices.profit(bundle.each.times(bundle.copies)).max(0);
            (prices, prices.highest(ranges) + bundles.iter().map(profit).sum::<i128>())
        };
        let bounds: Vec<_> = relaxations.iter().map(bound).collect();
        let lowest = bounds.iter().map(|(prices, bound)| prices.unscale(*bound)).min();
        let upper_bound = problem.round_down(lowest.unwrap_or(i64::MAX));
        Ok(Self { ranges, start: taken_totals(&bundles), bundles, bounds, upper_bound })
    }

    /// Whether a selection in which `bundle` is flipped could reach `target`.
    pub(super) fn may_flip(&self, bundle: &Bundle, target: i64) -> bool {
        self.bounds.iter().all(|(prices, bound)| {
            bound + prices.profit(bundle.flip()).min(0) >= prices.scale * i128::from(target)
        })
    }
}
