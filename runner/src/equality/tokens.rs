//! The same words in the same order, with a tolerance for numbers.

use std::io::{self, BufRead};

use successor_protocol::limits::JSON_INTEGER;
use successor_protocol::mission::Tolerance;

/// A longer word is compared in pieces, byte for byte.
const PIECE_BYTES: usize = 4096;

pub(super) fn same(
    expected: impl BufRead,
    actual: impl BufRead,
    tolerance: Tolerance,
) -> io::Result<bool> {
    let (mut expected, mut actual) = (Words::new(expected), Words::new(actual));
    loop {
        let continues_a_word = expected.is_cut();
        expected.advance()?;
        actual.advance()?;
        let is_whole = !continues_a_word && !expected.is_cut() && !actual.is_cut();
        if expected.piece != actual.piece
            && !(is_whole && is_close(&expected.piece, &actual.piece, tolerance))
        {
            return Ok(false);
        }
        if expected.piece.is_empty() && !continues_a_word {
            return Ok(true);
        }
    }
}

fn is_close(expected: &[u8], actual: &[u8], tolerance: Tolerance) -> bool {
    let number = |word| str::from_utf8(word).ok()?.parse::<f64>().ok();
    let Some((wanted, given)) = number(expected).zip(number(actual)) else { return false };
    let is_integer = |word: &[u8]| !word.iter().any(|byte| matches!(byte, b'.' | b'e' | b'E'));
    if !is_integer(expected) {
        return tolerance.allows(wanted, given);
    }
    // A count or an id that is off by one is wrong, however large it is and however it is written.
    // But awk and JavaScript print a float without its point whenever it happens to be whole.
    let zeros = actual.iter().rev().take_while(|byte| **byte == b'0').count();
    let rounds_to_it = wanted.abs() < JSON_INTEGER as f64 && (wanted - given).abs() < 0.5;
    actual[..actual.len() - zeros].strip_suffix(b".") == Some(expected)
        // Rounding a tiny negative number prints it with its sign.
        || matches!((expected, actual), (b"0", b"-0") | (b"-0", b"0"))
        || (!is_integer(actual) && rounds_to_it && tolerance.allows(wanted, given))
}

struct Words<R> {
    bytes: io::Bytes<R>,
    piece: Vec<u8>,
}

impl<R: BufRead> Words<R> {
    fn new(text: R) -> Self {
        Self { bytes: text.bytes(), piece: Vec::new() }
    }

    fn is_cut(&self) -> bool {
        self.piece.len() == PIECE_BYTES
    }

    /// Reads the next word, or the next piece of a long one.
    fn advance(&mut self) -> io::Result<()> {
        let within_word = self.is_cut();
        self.piece.clear();
        while !self.is_cut() {
            match self.bytes.next().transpose()? {
                Some(byte) if !byte.is_ascii_whitespace() => self.piece.push(byte),
                Some(_) if self.piece.is_empty() && !within_word => {}
                _ => break,
            }
        }
        Ok(())
    }
}
