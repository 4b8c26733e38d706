//! The same words in the same order, with a tolerance for numbers.

use std::io::{self, BufRead};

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
    let is_integer =
        |word: &[u8]| word.iter().all(|byte| matches!(byte, b'0'..=b'9' | b'+' | b'-'));
    let number = |word| str::from_utf8(word).ok()?.parse::<f64>().ok();
    // A count or an id that is off by one is wrong, however large it is and however it is written.
    let exact = |word: &[u8]| {
        let zeros = word.iter().rev().take_while(|byte| **byte == b'0').count();
        word[..word.len() - zeros].strip_suffix(b".").unwrap_or(word).to_owned()
    };
    if is_integer(expected) {
        return exact(actual) == expected;
    }
    number(expected).zip(number(actual)).is_some_and(|(left, right)| tolerance.allows(left, right))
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
