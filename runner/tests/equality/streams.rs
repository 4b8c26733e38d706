//! What holds for every kind of equality.

use std::io::{self, Read};

use successor_protocol::mission::{Equality, Tolerance};
use successor_runner::equality::equal;

const TEXT: &[u8] = " [1.5, \"é\"]\n{\"a\": true}\n".as_bytes();

fn equalities() -> [Equality; 4] {
    let tokens = Equality::Tokens { tolerance: Tolerance::default() };
    [Equality::Bytes, Equality::Lines, tokens, Equality::Json]
}

/// Gives one byte at a time.
struct Drip(&'static [u8]);

impl Read for Drip {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        self.0.by_ref().take(1).read(buffer)
    }
}

struct Broken;

impl Read for Broken {
    fn read(&mut self, _: &mut [u8]) -> io::Result<usize> {
        Err(io::Error::other("the disk failed"))
    }
}

#[test]
fn the_size_of_reads_does_not_matter() {
    for equality in equalities() {
        assert!(equal(&equality, TEXT, Drip(TEXT)).unwrap(), "{equality:?}");
        assert!(equal(&equality, Drip(TEXT), TEXT).unwrap(), "{equality:?}");
    }
}

#[test]
fn a_failed_read_is_an_error_and_never_a_wrong_output() {
    for equality in equalities() {
        for cut in 0..=TEXT.len() {
            let broken = || TEXT[..cut].chain(Broken);
            for outcome in [equal(&equality, TEXT, broken()), equal(&equality, broken(), TEXT)] {
                let outcome = outcome.map_err(|error| error.to_string());
                assert_eq!(outcome, Err("the disk failed".to_owned()), "{equality:?} at {cut}");
            }
        }
    }
}

#[test]
fn output_need_not_be_utf_8_unless_it_is_json() {
    for equality in &equalities()[..3] {
        assert!(equal(equality, &b"\xff\xfe"[..], &b"\xff\xfe"[..]).unwrap(), "{equality:?}");
        assert!(!equal(equality, &b"\xff\xfe"[..], &b"\xff\xfd"[..]).unwrap(), "{equality:?}");
    }
}
