//! Ratios in fixed point. The mean of two logarithms orders like the product of the two ratios,
//! so the rule needs no `ln`, whose last digit differs between machines.

use crate::rule::EQUAL_BPS;

const FRACTION_BITS: u32 = 32;

/// A comparator's figure over the candidate's, times 2^32.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct Ratio(u64);

impl Ratio {
    pub(super) fn new(comparator: u128, candidate: u128) -> Self {
        Self::saturating((comparator.max(1) << FRACTION_BITS) / candidate.max(1))
    }

    fn saturating(scaled: u128) -> Self {
        Self(u64::try_from(scaled).unwrap_or(u64::MAX))
    }

    pub(super) fn times(self, other: Self) -> Product {
        Product(u128::from(self.0) * u128::from(other.0))
    }

    pub(super) fn floor_bps(self) -> u64 {
        self.bps(0)
    }

    pub(super) fn nearest_bps(self) -> u64 {
        self.bps(1 << (FRACTION_BITS - 1))
    }

    pub(super) fn ceiling_bps(self) -> u64 {
        self.bps((1 << FRACTION_BITS) - 1)
    }

    fn bps(self, rounding: u128) -> u64 {
        Self::saturating((u128::from(self.0) * u128::from(EQUAL_BPS) + rounding) >> FRACTION_BITS).0
    }
}

/// The product of two ratios.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct Product(u128);

impl Product {
    /// The geometric mean of the two factors.
    pub(super) fn root(self) -> Ratio {
        Ratio::saturating(self.0.isqrt())
    }
}
