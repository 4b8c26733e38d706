//! The exact sign test, and the normal quantile that follows from the same counts.

use std::sync::LazyLock;

use super::signed_rank::{CERTAIN, ErrorRate};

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

impl ErrorRate {
    /// Whether winning `won` units and losing `lost` is too one-sided to be luck.
    pub(super) fn shows_more(self, won: usize, lost: usize) -> bool {
        lost < self.lower_tail(&chances(won + lost))
    }

    /// The normal quantile of this rate, rounded up, times [`QUANTILE_UNIT`].
    pub(super) fn quantile(self) -> u128 {
        static NEARLY_NORMAL: LazyLock<Vec<u128>> = LazyLock::new(|| chances(TOSSES));
        (TOSSES + 2 - 2 * self.lower_tail(&NEARLY_NORMAL)) as u128
    }
}
