//! The same lines, as often, in any order.

use std::hash::{BuildHasher, Hasher, RandomState};
use std::io::{self, BufRead, Read};

/// A long line is hashed in pieces of this size.
const PIECE_BYTES: u64 = 64 << 10;

/// Sums a keyed hash of each line, which needs no sorting and no memory. The keys are new for
/// each comparison and drawn after both outputs exist, so no program can aim at a collision.
pub(super) fn same(expected: impl BufRead, actual: impl BufRead) -> io::Result<bool> {
    let keys = [RandomState::new(), RandomState::new()];
    Ok(sums(expected, &keys)? == sums(actual, &keys)?)
}

fn sums(mut text: impl BufRead, keys: &[RandomState; 2]) -> io::Result<[u128; 2]> {
    let mut sums = [0; 2];
    let mut piece = Vec::new();
    while !text.fill_buf()?.is_empty() {
        let mut hashers = keys.each_ref().map(RandomState::build_hasher);
        loop {
            piece.clear();
            text.by_ref().take(PIECE_BYTES).read_until(b'\n', &mut piece)?;
            let line_ends = piece.pop_if(|last| *last == b'\n').is_some() || piece.is_empty();
            hashers.iter_mut().for_each(|hasher| hasher.write(&piece));
            if line_ends {
                break;
            }
        }
        for (sum, hasher) in sums.iter_mut().zip(hashers) {
            *sum += u128::from(hasher.finish());
        }
    }
    Ok(sums)
}
