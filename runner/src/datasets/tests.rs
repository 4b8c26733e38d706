use proptest::prelude::*;
use proptest::test_runner::RngSeed;

use super::*;

/// Each row's number, input and label, or the message.
fn read(name: &str, text: impl AsRef<[u8]>) -> Result<Vec<(u32, String, String)>, String> {
    let folder = tempfile::tempdir().unwrap();
    let (path, mut lines) = (folder.path().join(name), Vec::new());
    std::fs::write(&path, text).unwrap();
    let spec = DatasetSpec {
        path: name.into(),
        input_field: "text".into(),
        label_field: Some("label".into()),
        family_field: None,
    };
    import(&path, &spec, None, &mut lines).map_err(|error| error.to_string())?;
    let rows = serde_json::Deserializer::from_slice(&lines).into_iter::<Row>().map(Result::unwrap);
    Ok(rows.map(|row| (row.row, row.input, row.label.unwrap())).collect())
}

fn rows(numbers: [u32; 2]) -> Vec<(u32, String, String)> {
    vec![(numbers[0], "a, \"b\"\nc".into(), "1".into()), (numbers[1], "é".into(), "no".into())]
}

#[test]
fn a_table_has_the_same_rows_however_it_was_saved() {
    let clean = "text,label\n\"a, \"\"b\"\"\nc\",1\né,no\n";
    let with = |separator: &str| {
        clean
            .replace(",l", &format!("{separator}l"))
            .replace("\",", &format!("\"{separator}"))
            .replace("é,", &format!("é{separator}"))
    };
    for (text, numbers) in [
        (clean.to_owned(), [2, 3]),
        (with(";"), [2, 3]),
        (with("\t"), [2, 3]),
        (with("|"), [2, 3]),
        (format!("\u{feff}{}", clean.replace('\n', "\r\n")), [2, 3]),
        (clean.replace("text,label", " TEXT ,Label,").replace(",no\n", ", no ,,"), [2, 3]),
        (clean.replace("\né", "\n\n,\né") + "\n\n", [2, 5]),
        (format!("Reviews, \"as of May\n\n{clean}"), [4, 5]),
        (format!("sep=;\r\n{}", with(";").replace("\né", "\r\n\r\né")), [3, 5]),
        (clean.replace("\né", "\ntext,label\né"), [2, 4]),
    ] {
        assert_eq!(read("a.csv", &text), Ok(rows(numbers)), "{text}");
    }
    let jsonl = "\u{feff}\r\n{\"Text\": \"a, \\\"b\\\"\\nc\", \"label\": 1}\r\n\r\n {\"label\": \"no\", \"text\": \"\\u00e9\"}";
    assert_eq!(read("a.txt", jsonl), Ok(rows([2, 4])));
}

#[test]
fn a_value_that_is_not_text_is_sent_as_json() {
    let row = (1, r#"{"n": [1.50, null]}"#.into(), "true".into());
    assert_eq!(read("a.jsonl", r#"{"text": {"n": [1.50, null]}, "label": true}"#), Ok(vec![row]));
}

#[test]
fn quotes_in_a_tsv_that_a_program_wrote_swallow_no_rows() {
    for (first, second) in [("\"great", "fine"), ("\"so\" good", "bad"), ("\"opens", "closes\"")] {
        let read = read("a.tsv", format!("text\tlabel\n{first}\t1\n{second}\t0\n")).unwrap();
        assert_eq!(read, [(2, first.into(), "1".into()), (3, second.into(), "0".into())]);
    }
}

#[test]
fn a_fault_is_named_with_its_row() {
    for (name, text, message) in [
        (
            "a.csv",
            &b"text,label\na,1\n\"b,0\nc,1\n"[..],
            "a.csv, row 3: a double quote is not closed",
        ),
        ("a.csv", b"text,label\na, \"1\"\n", "row 2: a double quote"),
        ("a.csv", b"text,label\na,1\n\nb,c,0\n", "row 4: it has 3 cells, and the header 2"),
        ("a.csv", b"text,label\na,1\nTotal\n", "row 3: it has 1 cell,"),
        ("a.csv", b"text,label\na, \n", "row 2: its label, in `label`, is empty"),
        ("a.csv", b"text,label\na,1\ncaf\xe9,0\n", "row 3: this is not UTF-8"),
        (
            "a.csv",
            b"Title\nreview;stars\na;1\n",
            "row 2: there is no field `text`, only `review`, `stars`",
        ),
        ("a.csv", b"text,Label,LABEL\n", "row 1: two fields are named `label`"),
        ("a.csv", b"text,label\n", "a.csv: it has no rows"),
        ("a.csv", b"", "a.csv: it has no rows"),
        ("a.tsv", b"\xff\xfet\0e\0", "UTF-16"),
        ("a.xlsx", b"PK\x03\x04\x14\0", "it is not text"),
        ("a.json", b"[{\"text\": 1}]", "one JSON array"),
        (
            "a.jsonl",
            b"{\"text\": 1, \"label\": 1}\n{\"text\": 2,\n",
            "row 2: this line is not one JSON object",
        ),
        (
            "a.jsonl",
            b"Title\n{\"text\": 1, \"label\": 1}\n",
            "row 1: this line is not one JSON object",
        ),
        ("a.jsonl", b"{\"text\": 1, \"label\": null}\n", "row 1: its label"),
        ("a.jsonl", b"\n{\"text\": 1}\n", "row 2: there is no field `label`, only `text`"),
    ] {
        let said = read(name, text).unwrap_err();
        assert!(said.contains(message), "{said}");
    }
}

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..ProptestConfig::with_cases(400) })]

    #[test]
    fn what_a_spreadsheet_writes_is_read_back(
        inputs in prop::collection::vec("[a,;|\"\n é]{0,6}", 1..5),
        separator in "[,;\t]",
        end in "\n|\r\n|\r",
    ) {
        let cell = |text: &str| match text.contains(['"', '\n']) || text.contains(&separator) {
            true => format!("\"{}\"", text.replace('"', "\"\"")),
            false => text.to_owned(),
        };
        let body: String = inputs.iter().map(|input| format!("{}{separator}x{end}", cell(input))).collect();
        let expected = (2..).zip(inputs).map(|(row, input)| (row, input, "x".to_owned()));
        prop_assert_eq!(read("a.csv", format!("text{separator}label{end}{body}")), Ok(expected.collect()));
    }

    #[test]
    fn any_text_gives_rows_in_order_or_a_message(text in r#"(text|label|[a,\t"\r\n{}: ]){0,24}"#, has_header: bool) {
        let header = if has_header { "text,label\n" } else { "" };
        let rows = read("a", format!("{header}{text}")).unwrap_or_default();
        prop_assert!(rows.is_sorted_by(|one, next| one.0 < next.0));
    }
}
