use successor_protocol::mission::Equality::Bytes;

use crate::{LONG, assert_different, assert_same};

#[test]
fn every_byte_counts() {
    assert_same(&Bytes, &[("", ""), ("a\0b\n", "a\0b\n")]);
    assert_different(&Bytes, &[("", "\n"), ("a", "a\n"), ("a\n", "a\r\n"), ("a", "b")]);
}

#[test]
fn a_long_output_is_compared_to_its_end() {
    let long = "x".repeat(LONG);
    assert_same(&Bytes, &[(&long, &long)]);
    let (with_a, with_b) = (format!("{long}a"), format!("{long}b"));
    assert_different(&Bytes, &[(&with_a, &with_b), (&with_a, &long), (&long, &long[..1 << 16])]);
}
