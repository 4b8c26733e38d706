//! Whether two outputs count as the same. Outputs are streamed, never held whole.

mod json;
mod lines;
mod tokens;

use std::io::{self, BufRead, BufReader, Read};

use successor_protocol::mission::Equality;

use crate::Spool;

const BUFFER_BYTES: usize = 64 << 10;

/// Whether `actual` equals `expected` in the sense of `equality`.
///
/// Text that is not JSON equals nothing under [`Equality::Json`], not even itself.
pub fn equal(equality: &Equality, expected: impl Read, actual: impl Read) -> io::Result<bool> {
    let expected = BufReader::with_capacity(BUFFER_BYTES, expected);
    let actual = BufReader::with_capacity(BUFFER_BYTES, actual);
    match equality {
        Equality::Bytes => same_bytes(expected, actual),
        Equality::Lines => lines::same(expected, actual),
        Equality::Tokens { tolerance } => tokens::same(expected, actual, *tolerance),
        Equality::Json => json::same(expected, actual),
    }
}

/// Like [`equal`], for answers that may be folders. Those are equal if they have the same names,
/// and each file is equal.
pub(crate) fn same_answers(
    equality: &Equality,
    expected: &Spool,
    actual: &Spool,
) -> io::Result<bool> {
    match (expected.is_folder(), actual.is_folder()) {
        (false, false) => equal(equality, expected.reopened()?, actual.reopened()?),
        (true, true) => {
            let (expected, actual) = (expected.listing()?, actual.listing()?);
            Ok(expected.differences(&actual, equality, 1)?.is_empty())
        }
        _ => Ok(expected.size()? == 0 && actual.size()? == 0),
    }
}

fn same_bytes(mut expected: impl BufRead, mut actual: impl BufRead) -> io::Result<bool> {
    loop {
        let (left, right) = (expected.fill_buf()?, actual.fill_buf()?);
        let common = left.len().min(right.len());
        if common == 0 || left[..common] != right[..common] {
            return Ok(left.is_empty() && right.is_empty());
        }
        expected.consume(common);
        actual.consume(common);
    }
}
