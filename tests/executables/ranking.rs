//! Several candidates in one `compare`.

use serde_json::{Value, json};

use crate::support::{BRIEF, BY_SIZE, Lab, MARKS, SEEDED, padded};

fn column<'a>(rows: &'a Value, key: &str) -> Vec<&'a Value> {
    rows.as_array().unwrap().iter().map(|row| &row[key]).collect()
}

#[test]
fn candidates_are_ranked_in_one_table_and_one_chart_for_one_attempt() {
    let lab = Lab::new();
    let commands = [padded(400), "false".into(), padded("{n}")];
    let flags = ["-L", "n", "900, 100,200", "--output", "out"];
    let group =
        lab.compare(&[&commands.each_ref().map(String::as_str), &flags, &BY_SIZE]).exits(0).json();
    let ranking = &group["ranking"];
    assert_eq!(
        column(ranking, "command"),
        [&json!(padded(100)), &json!(padded(200)), &json!(padded(900)), &json!("false")]
    );
    assert_eq!(column(ranking, "rank"), [&json!(1), &json!(2), &json!(3), &json!(null)]);
    assert!((34_000..36_000).contains(&ranking[0]["speedup_bps"].as_u64().unwrap()));
    assert_eq!(group["winners"], json!([ranking[0]["release"], ranking[1]["release"]]));
    assert_eq!(column(&group["results"], "attempt")[1..], [1, 1, 1]);

    let text = lab.read("out/REPORT.txt");
    assert!(text.starts_with(&format!("2 of 4 candidates win: `{}`", padded(100))), "{text}");
    assert!(text.contains("shared by 4 candidates: a false win has at most 1 chance in 160"));
    assert!(!text.contains("too close"));
    let order = ["%100s", "%200s", "%400s", "%900s", "false"]
        .map(|words| text.lines().skip(1).position(|line| line.contains(words)));
    assert!(order.is_sorted() && order[0].is_some(), "{text}");
    assert_eq!(lab.read("out/report.html").matches("class=\"dot\"").count(), 3);
    lab.json(&["verify", "out/3/result.json", "--request", "out/3/request.json"]).exits(0);
    assert_eq!(
        lab.compare(&[&[&padded(400), &padded(50)], &BY_SIZE]).exits(0).json()["attempt"],
        2
    );
    lab.record_and_audit("record").exits(0);
}

#[test]
fn with_one_command_the_first_value_is_current() {
    let scan = ["-P", "n", "100", "300", "-D", "100"];
    let group = Lab::new().compare(&[&[&padded("{n}")], &scan, &BY_SIZE]).exits(3).json();
    assert_eq!(group["results"][0]["systems"]["current"]["command"], padded(100));
    assert_eq!(column(&group["ranking"], "command"), [&json!(padded(200)), &json!(padded(300))]);
}

#[test]
fn the_lowest_score_ranks_first_where_lower_is_better() {
    let lab = Lab::with_mission(&MARKS.replace("\"max\"", "\"min\""));
    let group = lab.json(&["examine", ".", "echo 5", "echo 0", "echo 3"]).exits(0).json();
    assert_eq!(column(&group["ranking"], "command"), ["echo 0", "echo 3", "echo 5"]);
}

#[test]
fn a_parameter_that_would_do_nothing_or_too_much_is_refused() {
    let lab = Lab::new();
    for (arguments, words) in [
        (&["cat", "tac", "-L", "n", "1,2"][..], "no candidate has {n}"),
        (&["echo {n}", "echo {n}", "-L", "n", "1,2"], "the first command is the same for all"),
        (&["cat", "echo {n}", "-L", "n", "1,2", "--prepare", "echo {n}"], "--prepare is the same"),
        (&["cat", "cat {input}", "-L", "input", "a,b"], "has a meaning already"),
        (&["cat", "echo {n}", "-L", "n", "1", "-P", "n", "1", "2"], "has a meaning already"),
        (&["cat", "echo {n}", "-L", "n", "1,1"], "one and the same"),
        (&["echo {n}", "-L", "n", "1"], "nothing to compare"),
        (&["cat", "echo {n}", "-P", "n", "9", "1"], "smaller number first"),
        (&["cat", "echo {n}", "-P", "n", "1", "9000000000000"], "more than 256"),
        (&["cat", "echo {n} {m}", "-P", "n", "1", "20", "-P", "m", "1", "20"], "more than 256"),
    ] {
        lab.compare(&[arguments]).refuses("USAGE", words);
    }
}

#[test]
fn a_note_with_one_candidates_figures_names_that_candidate() {
    let lab = Lab::new();
    let commands = ["cat", &padded(1000), &padded(9000), "--equal", "tokens"];
    let page = lab.run(&[&["compare"], &commands[..], &SEEDED, &BRIEF].concat()).exits(0).stdout();
    let note = page.lines().find(|line| line.contains("the output size")).unwrap();
    assert!(note.starts_with("Note: For `cat; printf") && note.ends_with("for 1 more."), "{note}");
}

#[test]
fn a_command_without_its_quotes_is_told_so() {
    Lab::new()
        .compare(&[&["sleep", "0.1", "sleep", "0.2"]])
        .refuses("INVALID_PROGRAM", "in quotes");
}
