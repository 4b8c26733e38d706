use proptest::prelude::*;
use successor_protocol::mission::Equality::Json;

use crate::{LONG, assert_different, assert_same, same, seeded};

#[test]
fn spacing_escapes_and_the_order_of_keys_do_not_matter() {
    assert_same(
        &Json,
        &[
            (
                r#"{"a":[1,{"x":null,"y":true}],"b":2}"#,
                "{\"b\": 2,\r\n \"a\": [1, {\"y\": true, \"x\": null}]}\n",
            ),
            (r#"{"é":"😀/"}"#, r#"{"\u00e9":"\ud83d\ude00\/"}"#),
        ],
    );
}

#[test]
fn types_structure_and_the_order_of_items_do() {
    assert_different(
        &Json,
        &[
            ("[1,2]", "[2,1]"),
            ("1", r#""1""#),
            ("true", "false"),
            ("null", r#""n""#),
            ("[]", "{}"),
            ("[[1],2]", "[[1,2]]"),
            (r#"["a","b"]"#, r#"["ab"]"#),
            (r#"{"a":null}"#, "{}"),
            (r#"{"a":1}"#, r#"{"b":1}"#),
            (r#"{"a":1,"b":2}"#, r#"{"a":2,"b":1}"#),
        ],
    );
}

#[test]
fn numbers_are_equal_by_their_exact_decimal_value() {
    let pairs = [("1", "1.0"), ("1.50", "15e-1"), ("100", "1E+2"), ("0.01", "1e-2"), ("0", "-0.0")];
    assert_same(&Json, &pairs);
    assert_different(
        &Json,
        &[
            ("1", "-1"),
            ("1", "10"),
            ("0.1", "0.01"),
            ("0.3", "0.30000000000000004"),
            ("9007199254740993", "9007199254740992"),
            ("1e999", "2e999"),
        ],
    );
}

#[test]
fn a_repeated_key_keeps_its_order_because_readers_take_the_first_or_the_last() {
    assert_same(&Json, &[(r#"{"a":1,"b":0,"a":2}"#, r#"{"b":0,"a":1,"a":2}"#)]);
    assert_different(&Json, &[(r#"{"a":1,"a":2}"#, r#"{"a":2,"a":1}"#)]);
}

#[test]
fn json_lines_are_a_sequence_of_values() {
    assert_same(&Json, &[("{\"a\":1}\n{\"a\":2}\n", r#"{"a": 1}{"a": 2}"#), ("1\n2\n", "1 2")]);
    assert_different(
        &Json,
        &[("1\n2\n", "2\n1\n"), ("1\n2\n", "[1,2]"), ("1\n2\n", "1\n"), ("1 2", "12")],
    );
}

#[test]
fn a_filter_that_matches_nothing_gives_an_empty_sequence() {
    assert_same(&Json, &[("", ""), ("", &" \r\n\t".repeat(LONG))]);
    assert_different(&Json, &[("", "null"), ("", "[]"), ("", "oops")]);
}

#[test]
fn what_is_not_json_equals_nothing_not_even_itself() {
    let texts: [&[u8]; 9] =
        [b"{", b"[1,]", b"1 x", b"[1]]", b"1,2", b"NaN", b"{'a':1}", b"// note\n1", b"\"\xff\""];
    for text in texts {
        assert!(!same(&Json, text, text), "{}", text.escape_ascii());
    }
}

#[test]
fn deep_nesting_is_read_and_bottomless_nesting_is_refused() {
    let nested = |depth| format!("{}1{}", r#"{"a":"#.repeat(depth), "}".repeat(depth));
    assert_same(&Json, &[(&nested(512), &nested(512))]);
    assert_different(&Json, &[(&nested(LONG), &nested(LONG))]);
}

#[test]
fn a_long_string_is_compared_to_its_end() {
    let ending = |last: &str| format!("\"{}{last}\"", "é".repeat(LONG));
    assert_same(&Json, &[(&ending("a"), &ending(r"\u0061"))]);
    assert_different(&Json, &[(&ending("a"), &ending("b"))]);
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 5000, ..seeded() })]

    #[test]
    fn spacing_around_any_text_changes_nothing(text in r#"[\[\]{}:,"\\01eE.u -]{0,8}"#) {
        prop_assert_eq!(same(&Json, &text, format!("\n{text}\n")), same(&Json, &text, &text));
    }
}
