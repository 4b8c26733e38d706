//! The exact sign test, and the normal quantile that follows from the same counts.

use std::sync::LazyLock;

use super::signed_rank::{CERTAIN, ErrorRate};
use crate::limits;

/// Tosses enough for their sum to be normal to within a sixteenth of its deviation.
const TOSSES: usize = 1024;
/// The standard deviation of heads less tails in [`TOSSES`] tosses.
pub(super) const QUANTILE_UNIT: u128 = 32;

/// The chance of each number of heads in `tosses`, up to half of them.
fn chances(tosses: usize) -> Vec<u128> {
    let mut chance = vec![0_u128; tosses / 2 + 1];
    chance[0] = CERTAIN;
    for _ in 0..tosses {
        for heads in (0..chance.len()).rev() {
            let with_a_head = heads.checked_sub(1).map_or(0, |fewer| chance[fewer]);
            chance[heads] = (chance[heads] + with_a_head).div_ceil(2);
        }
    }
    chance
}

/// Like [`chances`], in time that grows only as `tosses` does. Each chance is rounded up.
fn chances_of_many(tosses: usize) -> Vec<u128> {
    // Each weight follows from the one above it, starting in the middle.
    let weights = |divide: fn(u128, u128) -> u128| {
        let mut weights = vec![1 << 80; tosses / 2 + 1];
        for heads in (1..weights.len()).rev() {
            weights[heads - 1] =
                divide(weights[heads] * heads as u128, (tosses - heads + 1) as u128);
        }
        weights
    };
    let least = weights(|product, divisor| product / divisor);
    let whole = 2 * least.iter().sum::<u128>() - if tosses.is_multiple_of(2) { 1 << 80 } else { 0 };
    weights(u128::div_ceil).into_iter().map(|weight| weight * CERTAIN.div_ceil(whole)).collect()
}

impl ErrorRate {
    /// Whether winning `won` units and losing `lost` is too one-sided to be luck.
    pub(super) fn shows_more(self, won: usize, lost: usize) -> bool {
        let tosses = won + lost;
        let is_few = tosses <= limits::UNITS as usize;
        lost < self.lower_tail(&if is_few { chances(tosses) } else { chances_of_many(tosses) })
    }

    /// The normal quantile of this rate, rounded up, times [`QUANTILE_UNIT`].
    pub(super) fn quantile(self) -> u128 {
        static NEARLY_NORMAL: LazyLock<Vec<u128>> = LazyLock::new(|| chances(TOSSES));
        (TOSSES + 2 - 2 * self.lower_tail(&NEARLY_NORMAL)) as u128
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_quick_chances_give_the_same_tails_as_the_exact_ones() {
        for tosses in [2049, 3000] {
            let (exact, quick) = (chances(tosses), chances_of_many(tosses));
            for rate in [1, 2, 440, 1 << 30].map(|parts| ErrorRate::FIVE_PERCENT.divided(parts)) {
                assert_eq!(rate.lower_tail(&quick), rate.lower_tail(&exact));
            }
        }
    }

    #[test]
    fn a_lead_among_100_000_rows_must_be_as_large_as_the_normal_curve_says() {
        // 1.645 standard deviations of 158.1 are 260 heads.
        assert!(ErrorRate::FIVE_PERCENT.shows_more(50_261, 49_739));
        assert!(!ErrorRate::FIVE_PERCENT.shows_more(50_260, 49_740));
    }
}
