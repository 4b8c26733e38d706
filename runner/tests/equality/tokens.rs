use proptest::prelude::*;
use successor_protocol::mission::{Equality, Tolerance};

use crate::{LONG, assert_different, assert_same, same, seeded};

fn tokens() -> Equality {
    Equality::Tokens { tolerance: Tolerance::default() }
}

fn within(tolerance: &str) -> Equality {
    Equality::Tokens { tolerance: tolerance.parse().unwrap() }
}

#[test]
fn spacing_does_not_matter() {
    assert_same(&tokens(), &[("", " \n"), ("a b", " a\t\r\n b\n")]);
}

#[test]
fn words_their_order_and_their_number_do() {
    let pairs =
        [("a b", "b a"), ("a b", "ab"), ("a", "a a"), ("yes", "Yes"), ("", "0"), ("", "0.0")];
    assert_different(&tokens(), &pairs);
}

#[test]
fn a_fraction_may_be_rounded_or_written_otherwise() {
    let pairs =
        [("0.3", "0.30000000000000004"), ("1.50", "15e-1"), ("0.0", "-0.0"), ("1e-20", "0.0")];
    assert_same(&tokens(), &pairs);
    assert_different(&tokens(), &[("0.3", "0.300001"), ("0.3", "-0.3"), ("0.5", "0.5s")]);
}

#[test]
fn the_tolerance_is_absolute_below_one_and_relative_above() {
    assert_same(&within("1e-3"), &[("0.0001", "0.0009"), ("5000.0", "5004.0")]);
    assert_different(&within("1e-3"), &[("0.001", "0.003"), ("5000.0", "5006.0")]);
    assert_different(&within("0"), &[("0.3", "0.30000000000000004")]);
}

/// awk, JavaScript and `%g` print a float without its point whenever it happens to be whole.
#[test]
fn a_float_that_happens_to_be_whole_keeps_its_tolerance() {
    let pairs = [("3", "3.0"), ("3", "2.9999999999999996"), ("0", "-1e-17"), ("1000", "1e3")];
    assert_same(&tokens(), &pairs);
    assert_different(&tokens(), &[("3", "3.001")]);
}

#[test]
fn two_integers_must_be_written_alike() {
    let pairs =
        [("10000000000", "10000000001"), ("007", "7"), ("9007199254740993", "9007199254740992")];
    assert_different(&within("0.1"), &pairs);
}

#[test]
fn an_expected_integer_may_not_be_off_by_one_however_it_is_written() {
    for actual in ["10000000001.0", "10000000001.25", "1.0000000001e10"] {
        assert!(!same(&tokens(), "10000000000", actual), "{actual}");
    }
    assert!(!same(&tokens(), "9007199254740993", "9007199254740992.0"));
    assert!(same(&tokens(), "9007199254740993", "9007199254740993.00"));
}

#[test]
fn what_is_not_a_finite_number_is_compared_as_text() {
    assert_same(&tokens(), &[("nan inf", "nan inf")]);
    let pairs = [("nan", "1.0"), ("inf", "1e308"), ("1e999", "2e999"), ("2031-04", "2031-04.0")];
    assert_different(&tokens(), &pairs);
}

#[test]
fn a_long_word_is_one_word_and_no_part_of_it_is_a_number() {
    for length in [4095, 4096, 4097, LONG] {
        let long = "x".repeat(length);
        let after = |rest: &str| format!("{long}{rest}");
        assert_same(&tokens(), &[(&after(""), &after("\n")), (&after(" 1.0"), &after("\n\n1.00"))]);
        for (left, right) in [("a", " a"), (" a", " b"), ("", " a"), ("1.0", "1.00")] {
            assert_different(&tokens(), &[(&after(left), &after(right))]);
        }
    }
}

proptest! {
    #![proptest_config(seeded())]

    #[test]
    fn it_agrees_with_splitting(left in "[a \n]{0,5}", right in "[a \n]{0,5}") {
        let split_alike = left.split_whitespace().eq(right.split_whitespace());
        prop_assert_eq!(same(&tokens(), left, right), split_alike);
    }
}
