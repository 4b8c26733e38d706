//! The exact sign test, and the normal quantile that follows from the same counts.

use super::signed_rank::{CERTAIN, ErrorRate};

/// Tosses enough for their sum to be normal to within a sixteenth of its deviation.
const TOSSES: usize = 1024;
/// The deviation of heads less tails in that many.
pub(super) const QUANTILE_UNIT: u128 = 32;

impl ErrorRate {
    /// The number of values `k` for which P(at most `k` heads in `tosses`) is within this rate.
    fn rare_counts(self, tosses: usize) -> usize {
        let mut chance = vec![0_u128; tosses / 2 + 1];
        chance[0] = CERTAIN;
        for _ in 0..tosses {
            for heads in (0..chance.len()).rev() {
                let with_a_head = heads.checked_sub(1).map_or(0, |fewer| chance[fewer]);
                chance[heads] = (chance[heads] + with_a_head).div_ceil(2);
            }
        }
        self.lower_tail(&chance)
    }

    /// Whether winning `won` units and losing `lost` is too one-sided to be luck.
    pub(super) fn shows_more(self, won: usize, lost: usize) -> bool {
        lost < self.rare_counts(won + lost)
    }

    /// The normal quantile of this rate, rounded up, times [`QUANTILE_UNIT`].
    pub(super) fn quantile(self) -> u128 {
        (TOSSES + 2 - 2 * self.rare_counts(TOSSES)) as u128
    }
}
