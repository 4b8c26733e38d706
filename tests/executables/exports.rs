//! CSV, JUnit and BMF, as other people's readers see them.

use serde_json::{Value, json};

use crate::history::{commit, history};
use crate::support::{BY_SIZE, Lab, MARKS, Outcome, padded, readers};

const FILES: [&str; 6] =
    ["--export-csv", "out.csv", "--export-junit", "out.xml", "--export-bmf", "out.json"];

const READ: &str = r#"
import csv, json, junitparser
suite, = junitparser.JUnitXml.fromfile("out.xml")
stated = [suite.tests, suite.failures, suite.errors, suite.skipped]
suite.update_statistics()
assert stated == [suite.tests, suite.failures, suite.errors, suite.skipped]
print(json.dumps({
    "rows": list(csv.DictReader(open("out.csv", newline="", encoding="utf-8"), strict=True)),
    "cases": [[case.name, [type(each).__name__ for each in case.result]] for case in suite],
}))
"#;

/// Holds the BMF to what Bencher documents: named benchmarks of named measures, each with a number.
fn bmf(lab: &Lab) -> Value {
    let number = json!({"type": "number"});
    let measure = json!({"type": "object", "required": ["value"], "additionalProperties": false,
        "properties": {"value": number, "lower_value": number, "upper_value": number}});
    let named = |most: u32, each: Value| json!({"type": "object", "propertyNames": {"minLength": 1, "maxLength": most}, "additionalProperties": each});
    let (mut compiler, mut schemas, file) =
        (boon::Compiler::new(), boon::Schemas::new(), lab.read_json("out.json"));
    compiler.add_resource("urn:bmf", named(1024, named(64, measure))).unwrap();
    let schema = compiler.compile("urn:bmf", &mut schemas).unwrap();
    schemas.validate(&file, schema).unwrap();
    file
}

/// The rows of the CSV, and the test cases with their outcomes.
fn read(lab: &Lab, python: &str) -> Value {
    Outcome::of(lab.command(python).args(["-c", READ])).exits(0).json()
}

#[test]
fn a_comparison_has_the_same_figures_in_each_format() {
    let lab = Lab::new();
    let result = lab
        .compare(&[
            &["sleep 0.05; cat", "cat", "--generate", "echo {seed}", "--max-units", "12"],
            &FILES,
        ])
        .exits(0)
        .json();
    let (usage, ratio) =
        (&result["systems"]["current"]["usage"], &result["comparisons"]["current"]);
    let file = bmf(&lab);
    let current =
        file.as_object().unwrap().iter().find(|(name, _)| name.starts_with("current: ")).unwrap().1;
    for (key, own) in [("value", "median_ns"), ("lower_value", "min_ns"), ("upper_value", "max_ns")]
    {
        assert_eq!(current["latency"][key].as_f64(), usage[own].as_f64());
    }
    let speedup = ratio["speedup_bps"].as_f64().unwrap() / 10_000.0;
    assert_eq!(file["candidate: cat"]["speedup"]["value"], speedup);
    let id = result["request_id"].as_str().unwrap();
    for (ending, first) in [("CSV", "out.csv"), ("xml", "out.xml"), ("bmf", "out.json")] {
        lab.json(&["report", id, "--output", &format!("again.{ending}")]).exits(0);
        assert_eq!(lab.read(&format!("again.{ending}")), lab.read(first));
    }

    let Some(python) = readers() else { return };
    let read = read(&lab, &python);
    assert_eq!(read["cases"], json!([["candidate: cat", []]]));
    assert_eq!(read["rows"][0]["median"], usage["median_ns"].to_string());
    assert_eq!(read["rows"][1]["speedup"].as_str().unwrap().parse(), Ok(speedup));
    assert_eq!(read["rows"][1]["verdict"], "LOCAL_ADVANTAGE");
}

#[test]
fn a_group_keeps_its_failures_and_errors_and_negative_numbers() {
    let Some(python) = readers() else { return };
    let lab = Lab::with_mission(MARKS);
    let long = format!("echo 2 # {}", "é".repeat(1100));
    lab.json(&[&["examine", ".", "echo 0", &long, "false", "echo words"], &FILES[..]].concat())
        .exits(0);
    let read = read(&lab, &python);
    let outcomes: Vec<_> = read["cases"].as_array().unwrap().iter().map(|case| &case[1]).collect();
    assert_eq!(json!(outcomes), json!([[], ["Failure"], ["Failure"], ["Error"]]));
    assert_eq!(read["rows"][2]["difference"], "-1.0");
    assert_eq!(bmf(&lab).as_object().unwrap().len(), 3);
}

#[test]
fn text_that_a_spreadsheet_or_xml_would_obey_stays_text() {
    let Some(python) = readers() else { return };
    let lab = Lab::new();
    commit(&lab, &padded(100));
    let subjects =
        ["=1+1", "@SUM(A1)", "-2+3", "+1;=2+2", "a \"quoted\", <b>]]>&amp;\u{1b}\u{ffff}"];
    for (subject, script) in
        subjects.iter().zip([padded(100), padded(900), String::new(), padded(900), padded(900)])
    {
        commit(&lab, &script);
        lab.write(".git/subject", subject);
        lab.sh("git commit -q --amend --allow-empty -F .git/subject");
    }
    history(&lab, "HEAD~5", &FILES).exits(0);
    let read = read(&lab, &python);
    let cells: Vec<_> = read["rows"]
        .as_array()
        .unwrap()
        .iter()
        .map(|row| row["subject"].as_str().unwrap())
        .collect();
    assert_eq!(cells[1..5], ["'=1+1", "'@SUM(A1)", "'-2+3", "'+1;'=2+2"]);
    assert!(cells[5].starts_with("a \"quoted\", <b>]]>&amp;\\u{1b}"));
    let outcomes: Vec<_> = read["cases"].as_array().unwrap().iter().map(|case| &case[1]).collect();
    assert_eq!(json!(outcomes), json!([[], ["Failure"], ["Skipped"], [], []]));
    assert!(read["cases"][4][0].as_str().unwrap().contains("<b>]]>&amp;"));
    assert_eq!(bmf(&lab).as_object().unwrap().len(), 5);
}

#[test]
fn a_page_s_title_and_heading_have_no_control_characters() {
    needs!("git");
    let lab = Lab::new();
    [100, 900].into_iter().for_each(|spaces| drop(commit(&lab, &padded(spaces))));
    let words =
        ["history", "--git", "HEAD~1", "sh source.sh 'a\u{1b}b\u{202e}c'", "--output", "out"];
    lab.run(&[&words[..], &BY_SIZE].concat()).exits(0);
    assert!(!lab.read("out/report.html").contains(['\u{1b}', '\u{202e}']));
}

#[test]
fn a_file_is_never_given_another_format_than_its_name_says() {
    let lab = Lab::with_mission(MARKS);
    let id = lab.examine("echo 2", &[]).exits(0).text("request_id");
    for name in ["x.pdf", "x.PDF", "x.xlsx", "x.png", "x.json", "x.docx"] {
        lab.json(&["report", &id, "--output", name]).refuses("USAGE", "cannot be written as");
        assert!(!lab.path(name).exists());
    }
    lab.json(&["report", &id, "--output", "tmp.Xa41"]).exits(0);
    assert!(lab.read("tmp.Xa41").starts_with("<!doctype html>"));
    lab.json(&["record", "--output", "record"]).exits(0);
    lab.audit("record", &["--output", "audit.csv"]).refuses("USAGE", "end its name with .html");
    // Both are refused before an attempt is spent.
    lab.compare(&[&["cat", "tac", "--export-csv", "x", "--export-bmf", "./x"], &BY_SIZE])
        .refuses("USAGE", "twice");
    lab.compare(&[&["cat", "tac", "--output", "out", "--export-html", "out/report.html"]])
        .refuses("USAGE", "twice");
}
