use proptest::collection::vec;
use proptest::prelude::*;
use successor_protocol::mission::Equality::Lines;

use crate::{LONG, assert_different, assert_same, same, seeded};

#[test]
fn order_and_a_final_newline_do_not_matter() {
    assert_same(&Lines, &[("", ""), ("a\nb\n", "b\na\n"), ("a\nb", "b\na\n"), ("a\n\n", "\na")]);
}

#[test]
fn each_line_must_come_as_often() {
    assert_different(&Lines, &[("a\na\nb\n", "a\nb\nb\n"), ("a\na\n", ""), ("a\na\n", "b\nb\n")]);
}

#[test]
fn blank_lines_spaces_and_carriage_returns_count() {
    assert_different(&Lines, &[("", "\n"), ("a\n", "a\n\n"), ("a\n", "a \n"), ("a\n", "a\r\n")]);
}

#[test]
fn a_long_line_is_one_line() {
    for length in [(1 << 16) - 1, 1 << 16, (1 << 16) + 1, LONG] {
        let long = "x".repeat(length);
        assert_same(&Lines, &[(&format!("{long}\na\n"), &format!("a\n{long}"))]);
        assert_different(&Lines, &[(&format!("{long}a\nb"), &format!("{long}b\na"))]);
        assert_different(&Lines, &[(&format!("{long}a"), &format!("{long}\na"))]);
    }
}

proptest! {
    #![proptest_config(seeded())]

    #[test]
    fn it_agrees_with_sorting(mut left in vec("[ab]?\n", 0..4), mut right in vec("[ab]?\n", 0..4)) {
        let found = same(&Lines, left.concat(), right.concat());
        left.sort();
        right.sort();
        prop_assert_eq!(found, left == right);
    }
}
