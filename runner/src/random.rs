//! Seeded ranges and shuffles whose results never change.
//!
//! An auditor makes an old draw again from its seed, and `rand` does not promise to keep the
//! algorithms of its own ranges and shuffles. So every seeded choice goes through this module,
//! which takes only ChaCha's key stream from a library. `docs/formats.md` gives the algorithms.

use rand_chacha::rand_core::{Rng, SeedableRng};
use rand_chacha::{ChaCha8Rng, ChaCha20Rng};

/// Choices that depend on a seed alone.
pub struct Random<Stream = ChaCha8Rng>(Stream);

impl Random<ChaCha20Rng> {
    pub(crate) fn chacha20(key: [u8; 32]) -> Self {
        Self(ChaCha20Rng::from_seed(key))
    }
}

impl Random {
    pub(crate) fn chacha8(key: [u8; 32]) -> Self {
        Self(ChaCha8Rng::from_seed(key))
    }

    /// For choices that need not be secret. PCG32 (XSH RR) expands `number` into a key.
    pub fn from_number(number: u64) -> Self {
        let (mut key, mut state) = ([0; 32], number);
        for word in key.as_chunks_mut().0 {
            state = state.wrapping_mul(0x5851_f42d_4c95_7f2d).wrapping_add(0xa176_54e4_6fbe_17f3);
            let mixed = ((state ^ state >> 18) >> 27 & 0xffff_ffff) as u32;
            *word = mixed.rotate_right((state >> 59) as u32).to_le_bytes();
        }
        Self::chacha8(key)
    }
}

impl<Stream: Rng> Random<Stream> {
    /// A number below `bound`, made from 32-bit words. `bound` must be from 1 to 2³² − 1.
    pub fn below(&mut self, bound: usize) -> usize {
        scale(bound as u128, 32, || self.0.next_u32().into()) as usize
    }

    /// A number below `bound`, made from 64-bit words. `bound` must not be 0.
    #[expect(clippy::cast_possible_truncation, reason = "the result is below `bound`")]
    pub(crate) fn below_u64(&mut self, bound: u64) -> u64 {
        scale(bound.into(), 64, || self.next_u64().into()) as u64
    }

    /// The next eight bytes of the key stream, little-endian.
    pub(crate) fn next_u64(&mut self) -> u64 {
        u64::from(self.0.next_u32()) | u64::from(self.0.next_u32()) << 32
    }

    /// One of `items`, unless there are none.
    pub fn choose<'a, T>(&mut self, items: &'a [T]) -> Option<&'a T> {
        (!items.is_empty()).then(|| &items[self.below(items.len())])
    }

    /// The Fisher–Yates shuffle, from the front. One random number serves a batch of steps: its
    /// digits in a mixed radix are the places to swap with.
    pub fn shuffle<T>(&mut self, items: &mut [T]) {
        let mut first = 2;
        while first <= items.len() {
            let (mut last, mut product) = (first, first);
            while product.checked_mul(last + 1).is_some_and(|next| u32::try_from(next).is_ok()) {
                last += 1;
                product *= last;
            }
            let mut digits = self.below(product);
            for count in first..=last.min(items.len()) {
                items.swap(count - 1, digits % count);
                digits /= count;
            }
            first = last + 1;
        }
    }
}

/// Reads words of `bits` bits as a fraction of 1, and returns the whole part of that fraction times
/// `bound`. A second word is read only if it could carry into the whole part (Canon's method).
fn scale(bound: u128, bits: u32, mut next_word: impl FnMut() -> u128) -> u128 {
    let (product, one) = (next_word() * bound, 1 << bits);
    let could_carry = product % one + bound > one;
    (product + if could_carry { (next_word() * bound) >> bits } else { 0 }) >> bits
}
