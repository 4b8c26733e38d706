//! Everything random about a draw, derived from both sides' contributions.

use hkdf::Hkdf;
use rand_chacha::ChaCha20Rng;
use sha2::Sha256;
use successor_protocol::Digest;

use crate::datasets::Table;
use crate::random::Random;

/// HKDF-SHA256 of the custodian's entropy, salted with the freeze's digest and the operator's
/// nonce. No derived value says anything about another.
pub struct Seeds(Hkdf<Sha256>);

impl Seeds {
    /// The seeds of one examination.
    pub fn new(entropy: &[u8; 32], freeze: &Digest, nonce: &Digest) -> Self {
        Self(Hkdf::new(Some(&[*freeze.as_bytes(), *nonce.as_bytes()].concat()), entropy))
    }

    /// What the generator is given for draw `index`.
    pub fn seed(&self, index: u32) -> Digest {
        self.derive("seed", index)
    }

    /// The salt of the commitment to draw `index`.
    pub fn salt(&self, index: u32) -> Digest {
        self.derive("salt", index)
    }

    /// Puts the systems in the order in which they run on draw `index`.
    pub fn order<T>(&self, index: u32, systems: &mut [T]) {
        self.random("order", index).shuffle(systems);
    }

    /// Puts a corpus's files in the order in which they are drawn.
    pub fn shuffle_corpus<T>(&self, files: &mut [T]) {
        self.random("corpus", 0).shuffle(files);
    }

    /// Deals a table's rows out to workloads.
    #[doc(hidden)]
    pub fn arrange_table(&self, table: &mut Table) {
        table.arrange(&mut self.random("corpus", 0));
    }

    fn random(&self, purpose: &str, index: u32) -> Random<ChaCha20Rng> {
        Random::chacha20(*self.derive(purpose, index).as_bytes())
    }

    fn derive(&self, purpose: &str, index: u32) -> Digest {
        let mut bytes = [0; 32];
        let expanded = self.0.expand(format!("successor/{purpose}/{index}").as_bytes(), &mut bytes);
        assert!(expanded.is_ok(), "HKDF gives up to 255 blocks, and this is one");
        Digest::from_bytes(bytes)
    }
}

/// The index that gives the salt and the order of the earlier failure served at `position`. No
/// draw reaches it.
#[doc(hidden)]
pub fn earlier_index(position: usize) -> u32 {
    u32::MAX - u32::try_from(position).unwrap_or(0)
}

/// The `{seed}` of the public workload on which programs are tried before an attempt. It is as
/// large as a hidden seed, and no multiple of a small number.
#[doc(hidden)]
pub const TRIAL_SEED: u64 = 6_364_136_223_846_795_767;

/// A public 256-bit seed that a generator's `{seed}` shows as `decimal`.
#[doc(hidden)]
pub fn public_seed(decimal: u64) -> Digest {
    let mut bytes = *Digest::of_encoded("development-seed", &decimal.to_be_bytes()).as_bytes();
    bytes[..8].copy_from_slice(&(decimal << 1).to_be_bytes());
    Digest::from_bytes(bytes)
}

/// The family or the file of draw `index`. Draw 1 takes the first item, so the warm-up takes the
/// last: the one least likely to be a unit.
pub fn in_turn<T>(items: &[T], index: u32) -> Option<&T> {
    items.get((index as usize + items.len()).checked_sub(1)?.checked_rem(items.len())?)
}

#[cfg(test)]
mod tests {
    use std::collections::BTreeSet;

    use super::*;
    use crate::judging::Generator;

    fn seeds([entropy, freeze, nonce]: [u8; 3]) -> Seeds {
        let digest = |byte| Digest::from_bytes([byte; 32]);
        Seeds::new(&[entropy; 32], &digest(freeze), &digest(nonce))
    }

    #[test]
    fn every_contribution_changes_every_value() {
        let mut values = BTreeSet::new();
        for seeds in [[1, 2, 3], [9, 2, 3], [1, 9, 3], [1, 2, 9], [1, 3, 2]].map(seeds) {
            for index in 0..3 {
                values.extend([seeds.seed(index).to_string(), seeds.salt(index).to_string()]);
            }
        }
        assert_eq!(values.len(), 5 * 3 * 2);
    }

    #[test]
    fn each_system_runs_first_about_as_often() {
        let seeds = seeds([1, 2, 3]);
        let mut first = [0; 3];
        for index in 0..3000 {
            let mut systems = [0, 1, 2];
            seeds.order(index, &mut systems);
            first[systems[0]] += 1;
        }
        assert!(first.iter().all(|count| (900..1100).contains(count)), "{first:?}");
    }

    #[test]
    fn the_decimal_seed_fits_a_signed_integer() {
        assert_eq!(Generator::decimal(&Digest::from_bytes([0xff; 32])), i64::MAX.unsigned_abs());
    }
}
