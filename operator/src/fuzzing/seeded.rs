//! A quick run of each target, on seeded changes to its sound files.

use rand::seq::IndexedRandom;
use rand::{RngExt, SeedableRng};
use rand_chacha::ChaCha8Rng;

use super::{PACKAGES, PACKS, RECORDS, RESULTS};
use crate::fixture::Target;

const EXTREMES: [&str; 8] =
    ["0", "1", "-1", "4294967295", "9007199254740991", "-9007199254740991", "null", "[]"];

fn change(bytes: &mut Vec<u8>, random: &mut ChaCha8Rng) {
    let at = random.random_range(0..bytes.len());
    let end = bytes.len().min(at + random.random_range(1..400));
    // Most other changes are only bad syntax, so numbers get most turns.
    let number = (at.max(1)..bytes.len())
        .find(|&index| bytes[index - 1] == b':' && bytes[index].is_ascii_digit());
    match (random.random_range(0..8), number) {
        (0, _) => bytes.truncate(at),
        (1, _) => drop(bytes.drain(at..end)),
        (2, _) | (_, None) => bytes[at] ^= 1 << random.random_range(0..8),
        (_, Some(start)) => {
            let digits = bytes[start..].iter().take_while(|byte| byte.is_ascii_digit()).count();
            bytes.splice(start..start + digits, EXTREMES.choose(random).unwrap().bytes());
        }
    }
}

fn fuzz(Target { seeds, read }: Target, rounds: usize) {
    let (seeds, mut random) = (seeds(), ChaCha8Rng::seed_from_u64(9));
    for (number, seed) in seeds.iter().enumerate() {
        assert!(read(seed).is_some(), "the sound file {number} is refused");
    }
    let changed = (0..rounds).map(|_| {
        let mut bytes = seeds.choose(&mut random).unwrap().clone();
        change(&mut bytes, &mut random);
        bytes
    });
    assert!(changed.filter(|bytes| read(bytes).is_none()).count() > rounds / 10);
}

// One test, because the targets write into one folder.
#[test]
fn no_change_to_a_sound_file_makes_its_reader_panic() {
    let rounds = if std::env::var_os("SUCCESSOR_EVERY_FAULT").is_some() { 3000 } else { 150 };
    [RESULTS, RECORDS, PACKAGES, PACKS].into_iter().for_each(|target| fuzz(target, rounds));
}
