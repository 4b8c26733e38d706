use proptest::collection::{btree_map, vec};
use proptest::prelude::*;
use serde_json::{Value, json};
use successor_protocol::Digest;
use successor_protocol::canonical::{Error, from_canonical_bytes, from_file_bytes, to_bytes};
use successor_protocol::limits::{JSON_BYTES, JSON_DEPTH, JSON_VALUES};
use successor_protocol::trust::Trust;

use crate::support::seeded;

const LARGEST: i64 = (1 << 53) - 1;

fn read(text: impl AsRef<[u8]>) -> Result<Value, Error> {
    from_file_bytes(text.as_ref())
}

fn written(value: &Value) -> String {
    String::from_utf8(to_bytes(value).unwrap()).unwrap()
}

fn documents() -> impl Strategy<Value = Value> {
    let scalar = prop_oneof![
        Just(Value::Null),
        any::<bool>().prop_map(Value::from),
        (-LARGEST..=LARGEST).prop_map(Value::from),
        vec(any::<char>(), 0..8).prop_map(|text| String::from_iter(text).into()),
    ];
    scalar.prop_recursive(4, 40, 6, |inner| {
        prop_oneof![
            vec(inner.clone(), 0..6).prop_map(Value::from),
            btree_map("[ -~]{1,4}", inner, 0..6).prop_map(Value::from_iter),
        ]
    })
}

/// An object that gives out its members as they are listed.
struct InOrder(Vec<(String, Value)>);

impl serde::Serialize for InOrder {
    fn serialize<S: serde::Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_map(self.0.iter().map(|(key, value)| (key, value)))
    }
}

proptest! {
    #![proptest_config(seeded())]

    #[test]
    fn a_document_survives_a_round_trip(document in documents()) {
        prop_assert_eq!(from_canonical_bytes(&to_bytes(&document)?), Ok(document));
    }

    // serde_json's own trees keep their keys in byte order, so they are a second opinion.
    #[test]
    fn members_that_come_in_any_order_are_written_as_a_tree_has_them(
        members in vec(("[ -#A\\\\a]{1,2}", documents()), 0..12)
    ) {
        let tree = Value::from_iter(members.clone());
        prop_assert_eq!(to_bytes(&[InOrder(members)])?, format!("[{tree}]").into_bytes());
    }

    #[test]
    fn a_reformatted_file_has_the_same_canonical_form(document in documents()) {
        let pretty = format!("{document:#}\n");
        prop_assert_eq!(written(&read(&pretty)?), written(&document));
        prop_assert_eq!(from_canonical_bytes::<Value>(pretty.as_bytes()), Err(Error::NotCanonical));
    }

    #[test]
    fn the_order_of_keys_in_a_file_does_not_matter(
        members in Just(vec![r#""b":1"#, r#""a":2"#, r#""B":3"#, r#""10":4"#, r#""2":5"#, r#""a ":6"#])
            .prop_shuffle()
    ) {
        let document = read(format!("{{{}}}", members.join(",")))?;
        prop_assert_eq!(written(&document), r#"{"10":4,"2":5,"B":3,"a":2,"a ":6,"b":1}"#);
    }

    #[test]
    fn arbitrary_bytes_are_refused_or_are_json(bytes in vec(any::<u8>(), 0..12)) {
        if let Ok(document) = read(&bytes) {
            prop_assert_eq!(serde_json::from_slice::<Value>(&bytes)?, document);
        }
    }

    #[test]
    fn a_changed_byte_never_gives_the_same_document(
        document in documents(),
        place: prop::sample::Index,
        change in 1..=u8::MAX,
    ) {
        let mut bytes = to_bytes(&document)?;
        *place.get_mut(&mut bytes) ^= change;
        prop_assert_ne!(from_canonical_bytes(&bytes), Ok(document));
    }
}

#[test]
fn the_fields_of_a_record_are_written_in_byte_order() {
    assert_eq!(to_bytes(&Trust::default()).unwrap(), br#"{"principals":{},"schema_version":1}"#);
}

#[test]
fn raw_json_is_made_canonical_and_a_number_of_any_size_can_be_a_key() {
    let raw = serde_json::value::RawValue::from_string(r#"{"b": 1, "a": [ ]}"#.into()).unwrap();
    let document = std::collections::BTreeMap::from([(u64::MAX, &raw), (2, &raw)]);
    let expected = r#"{"18446744073709551615":{"a":[],"b":1},"2":{"a":[],"b":1}}"#;
    assert_eq!(to_bytes(&document).unwrap(), expected.as_bytes());
    assert!(to_bytes(&u128::MAX).is_err() && to_bytes(&i128::MIN).is_err());
}

#[test]
fn only_quotes_backslashes_and_controls_are_escaped() {
    assert_eq!(written(&json!("\"\\\u{8}\t\n\u{c}\r\0\u{1f}")), r#""\"\\\b\t\n\f\r\u0000\u001f""#);
    let plain = "/\u{7f}\u{2028}\u{e9}e\u{301}😀";
    assert_eq!(written(&json!(plain)), format!("\"{plain}\""));
}

#[test]
fn another_spelling_is_a_file_but_not_canonical() {
    for text in [r#"{"b":1,"a":2}"#, "[1, 2]", "1\n", r#""\u0041""#, r#""\/""#, r#""\u001F""#] {
        assert!(read(text).is_ok(), "{text}");
        assert_eq!(from_canonical_bytes::<Value>(text.as_bytes()), Err(Error::NotCanonical));
    }
}

#[test]
fn a_file_may_have_a_byte_order_mark_and_crlf() {
    assert_eq!(read("\u{feff}{\r\n\t\"a\": 1\r\n}\r\n"), Ok(json!({"a": 1})));
    assert!(read("\u{feff}\u{feff}1").is_err());
    assert!(from_canonical_bytes::<Value>("\u{feff}1".as_bytes()).is_err());
}

#[test]
fn the_only_numbers_are_integers_that_every_reader_holds_exactly() {
    assert_eq!(read(format!("[{LARGEST},-{LARGEST},0]")), Ok(json!([LARGEST, -LARGEST, 0])));
    let too_large = ["9007199254740992", "-9007199254740992", "18446744073709551616"];
    for text in ["1.5", "1.0", "1e2", "-0"].into_iter().chain(too_large) {
        assert!(read(text).unwrap_err().to_string().contains("must be an integer"), "{text}");
    }
    for value in [json!(1.5), json!(1.0), json!(LARGEST + 1), json!(i64::MIN), json!(u64::MAX)] {
        assert!(matches!(to_bytes(&value), Err(Error::Syntax(_))), "{value}");
    }
}

#[test]
fn a_duplicate_key_is_refused_at_its_place_however_it_is_spelled() {
    let refusal = read("{\"a\": 1,\n\"\\u0061\": 1}").unwrap_err().to_string();
    assert!(refusal.starts_with("duplicate key `a` at line 2"), "{refusal}");
}

#[test]
fn a_key_is_non_empty_printable_ascii() {
    for key in ["", "é", "\n", "\u{7f}"] {
        let document = json!({ key: 1 });
        assert!(matches!(to_bytes(&document), Err(Error::Syntax(_))), "{key:?}");
        assert!(matches!(read(document.to_string()), Err(Error::Syntax(_))), "{key:?}");
    }
}

#[test]
fn what_is_not_one_json_document_is_refused() {
    let texts: [&[u8]; 8] =
        [b"", b"1 2", b"[1,]", b"{", b"NaN", br#""\ud800""#, br#""\udc00""#, b"\"\xff\""];
    for text in texts {
        assert!(matches!(read(text), Err(Error::Syntax(_))), "{}", text.escape_ascii());
    }
}

/// Reading and writing must agree on a limit, or we could store what we cannot read back.
fn assert_limit(limit: usize, document: impl Fn(usize) -> Value, refusal: &str) {
    let (at, past) = (document(limit), document(limit + 1));
    assert!(read(to_bytes(&at).unwrap()) == Ok(at));
    assert!(to_bytes(&past).is_err_and(|error| error.to_string().contains(refusal)));
    assert!(read(past.to_string()).is_err_and(|error| error.to_string().contains(refusal)));
}

#[test]
fn depth_is_limited() {
    assert_limit(JSON_DEPTH, |depth| (0..depth).fold(json!(0), |v, _| json!([v])), "32 deep");
    assert_limit(JSON_DEPTH, |depth| (0..depth).fold(json!(0), |v, _| json!({"a": v})), "32 deep");
    assert!(read("[".repeat(1_000_000)).is_err());
}

#[test]
fn the_number_of_values_is_limited() {
    assert_limit(JSON_VALUES, |values| json!(vec![0; values - 1]), "100000 values");
}

#[test]
fn size_is_limited() {
    assert_limit(JSON_BYTES, |bytes| json!("x".repeat(bytes - 2)), "2000000 bytes");
}

#[test]
fn an_unknown_field_or_version_is_named() {
    let refusal = |text: &str| from_file_bytes::<Trust>(text.as_bytes()).unwrap_err().to_string();
    let version = refusal(r#"{"schema_version": 2, "principals": {}}"#);
    assert!(version.starts_with("schema_version: unknown version 2"), "{version}");
    let field = refusal(r#"{"schema_version": 1, "principals": {"ada": {"rolls": []}}}"#);
    assert!(field.starts_with("principals.ada.rolls: unknown field"), "{field}");
}

#[test]
fn a_digest_covers_the_prefix_the_domain_and_the_canonical_form() {
    let spelled_out = Digest::of_stream(&b"successor-omega/v1:request\0{\"a\":1}"[..]).unwrap();
    assert_eq!(Digest::of("request", &json!({"a": 1})), Ok(spelled_out));
}

#[test]
fn the_digest_of_a_stream_is_plain_sha_256() {
    assert_eq!(
        Digest::of_stream(&b"abc"[..]).unwrap().to_string(),
        "ba7816bf8f01cfea414140de5dae2223b00361a396177a9cb410ff61f20015ad"
    );
}
