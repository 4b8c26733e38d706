//! A quick run of each target, on seeded changes to its sound files.

use rand::seq::IndexedRandom;
use rand::{RngExt, SeedableRng};
use rand_chacha::ChaCha8Rng;

use super::TARGETS;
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

/// Gives the number of changed files that were refused.
fn fuzz((name, Target { seeds, read }): (&str, Target), rounds: usize) -> usize {
    let (seeds, mut random) = (seeds(), ChaCha8Rng::seed_from_u64(9));
    for (number, seed) in seeds.iter().enumerate() {
        assert!(read(seed).is_some(), "{name}: the sound file {number} is refused");
    }
    let changed = (0..rounds).filter_map(|_| {
        let mut bytes = seeds.choose(&mut random)?.clone();
        change(&mut bytes, &mut random);
        Some(bytes)
    });
    changed.filter(|bytes| read(bytes).is_none()).count()
}

// One test, because the targets write into one folder.
#[test]
fn no_change_to_a_sound_file_makes_its_reader_panic() {
    let rounds = if std::env::var_os("SUCCESSOR_EVERY_FAULT").is_some() { 3000 } else { 100 };
    let refusals = TARGETS.map(|target| (target.0, fuzz(target, rounds)));
    // Release 0.1.0 has files only for the first four targets: results, records, packages and packs.
    let is_latest = std::env::var_os("SUCCESSOR_FIXTURE").is_none();
    let checked = &refusals[..if is_latest { refusals.len() } else { 4 }];
    assert!(checked.iter().all(|(_, count)| *count > 0), "{refusals:?}");
}
