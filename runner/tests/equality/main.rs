//! When two outputs count as the same.

#![cfg(test)]

mod bytes;
mod json;
mod lines;
mod streams;
mod tokens;

use proptest::test_runner::{Config, RngSeed};
use successor_protocol::mission::Equality;
use successor_runner::equality::equal;

/// More bytes than any buffer or piece that a comparison uses.
const LONG: usize = 200_000;

/// The same cases on every run.
fn seeded() -> Config {
    Config { rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Config::default() }
}

fn same(equality: &Equality, expected: impl AsRef<[u8]>, actual: impl AsRef<[u8]>) -> bool {
    equal(equality, expected.as_ref(), actual.as_ref()).unwrap()
}

/// Checks each pair in both directions.
#[track_caller]
fn assert_pairs(equality: &Equality, are_same: bool, pairs: &[(&str, &str)]) {
    for (left, right) in pairs {
        let found = [same(equality, left, right), same(equality, right, left)];
        assert_eq!(found, [are_same; 2], "`{left:.60}` and `{right:.60}`");
    }
}

#[track_caller]
fn assert_same(equality: &Equality, pairs: &[(&str, &str)]) {
    assert_pairs(equality, true, pairs);
}

#[track_caller]
fn assert_different(equality: &Equality, pairs: &[(&str, &str)]) {
    assert_pairs(equality, false, pairs);
}
