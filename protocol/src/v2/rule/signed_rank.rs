//! The Hodges–Lehmann estimate of a ratio, with the exact Wilcoxon signed-rank bounds.

use super::ratio::{Product, Ratio};

/// Probabilities are in units of 2^-126, which is exact up to 126 units. Beyond that they are
/// rounded up, which can only widen an interval.
pub(super) const CERTAIN: u128 = 1 << 126;

/// The chance that a one-sided bound is wrong.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct ErrorRate {
    one_in: u128,
}

impl ErrorRate {
    pub(super) const FIVE_PERCENT: Self = Self { one_in: 20 };

    pub(super) fn divided(self, parts: u128) -> Self {
        Self { one_in: self.one_in * parts.max(1) }
    }

    /// The bound is wrong at most once in this many times.
    pub fn one_in(self) -> u128 {
        self.one_in
    }

    /// The fewest units that give a bound at all. With fewer, even winning every one of them
    /// could be luck.
    pub fn units_needed(self) -> u32 {
        self.one_in.next_power_of_two().ilog2()
    }

    /// How far in from either end of the Walsh averages the bounds lie: the number of values `w`
    /// for which P(W ≤ w) is within this rate, where W is the signed-rank statistic.
    pub(super) fn depth(self, units: usize) -> usize {
        // The distribution is symmetric and the rate is below a half, so the lower half will do.
        let half = units * (units + 1) / 4;
        let mut chance = vec![0_u128; half + 1];
        chance[0] = CERTAIN;
        for rank in 1..=units {
            let reachable = (rank * (rank + 1) / 2).min(half);
            for sum in (0..=reachable).rev() {
                let with_rank = sum.checked_sub(rank).map_or(0, |rest| chance[rest]);
                chance[sum] = (chance[sum] + with_rank).div_ceil(2);
            }
        }
        self.lower_tail(&chance)
    }

    /// How many of the first outcomes have, between them, a chance within this rate.
    pub(super) fn lower_tail(self, chance: &[u128]) -> usize {
        let mut tail = 0;
        let within_rate = |chance: &&u128| {
            tail += **chance;
            tail <= CERTAIN / self.one_in
        };
        chance.iter().take_while(within_rate).count()
    }
}

/// The geometric mean of every pair of ratios, each with itself too, in order. Never empty.
pub(super) struct WalshAverages(Vec<Product>);

impl WalshAverages {
    pub(super) fn of(ratios: &[Ratio]) -> Option<Self> {
        let mut products: Vec<_> = (ratios.iter().enumerate())
            .flat_map(|(index, first)| ratios[index..].iter().map(|second| first.times(*second)))
            .collect();
        products.sort_unstable();
        (!products.is_empty()).then_some(Self(products))
    }

    pub(super) fn median(&self) -> Ratio {
        let count = self.0.len();
        self.0[(count - 1) / 2].root().times(self.0[count / 2].root()).root()
    }

    /// The lower and the upper bound at `depth`, or none at depth zero.
    pub(super) fn bounds(&self, depth: usize) -> Option<(Ratio, Ratio)> {
        let lower = self.0.get(depth.checked_sub(1)?)?;
        Some((lower.root(), self.0[self.0.len() - depth].root()))
    }
}
