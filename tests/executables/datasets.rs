//! `--dataset`, and the missions and private corpora that are tables.

use serde_json::{Value, json};

use crate::long_lived::{each_line, fails};
use crate::replay::{hand_over, replay};
use crate::support::{BRIEF, Lab, Outcome, files_under};

const FIELDS: [&str; 6] =
    ["--input-field", "text", "--label-field", "label", "--family-field", "kind"];
const SERVED: [&str; 2] = ["--serve", "lines"];
/// Right unless the number ends in 0, 1, 2 or 3.
const CURRENT: &str = "sed -u -e s/.*[0-3]$/no/ -e s/canary//";
/// Right unless the number ends in 15.
const CANDIDATE: &str = "sed -u -e s/.*15$/no/ -e s/canary//";

/// Row `n + 1` has the input `canary{n}`, and the label `n`.
fn table(rows: u32) -> String {
    let row =
        |number| format!("canary{number},{number},{}\n", ["even", "ödd/1"][number as usize % 2]);
    "text,label,kind\n".to_owned() + &(1..=rows).map(row).collect::<String>()
}

fn compare(lab: &Lab, systems: [&str; 2], flags: &[&str]) -> Outcome {
    lab.compare(&[&systems, &["--dataset", "rows.csv"], &FIELDS, flags])
}

fn lab(rows: u32) -> Lab {
    let lab = Lab::new();
    lab.write("rows.csv", table(rows));
    lab
}

fn accuracies(result: &Value) -> [&Value; 2] {
    ["current", "candidate"].map(|system| &result["systems"][system]["mean_score"])
}

#[test]
fn accuracy_is_over_every_row_with_each_family_and_the_regressions() {
    let lab = lab(3000);
    // One start is timed, so Current is slowed until no noise can make the candidate look worse.
    let slow = CURRENT.to_owned() + &" | sed -u s/x/x/".repeat(5);
    let outcome =
        compare(&lab, [&slow, CANDIDATE], &["--serve", "lines", "--output", "out"]).exits(0);
    let (result, regressions) = (outcome.json(), Vec::from_iter((16..3000).step_by(100)));
    assert_eq!(
        (accuracies(&result), &result["units"]),
        ([&json!("0.6"), &json!("0.99")], &json!(3000))
    );
    assert_eq!(
        result["rows"],
        json!({"scored": 3000, "repeats": 0, "only_candidate_right": 1200, "only_current_right": 30, "regressions": regressions})
    );
    assert_eq!(
        result["comparisons"]["current"]["families"]["ödd/1"],
        json!({"units": 1500, "difference": "0.38", "mean_scores": {"current": "0.6", "candidate": "0.98"}})
    );
    assert_eq!(outcome.notes(), ["one_start"]);
    for page in ["out/REPORT.txt", "out/report.html"] {
        assert!(
            ["60.00%", "98.00%", "ödd/1", "rows 16, 116,"]
                .iter()
                .all(|words| lab.read(page).contains(words)),
            "{page}"
        );
    }
    let verified = lab.json(&["verify", "out/result.json", "--public-key", "out/public-key.txt"]);
    assert_eq!(verified.exits(0).json()["verdict_recomputed"], true);
    hand_over(&lab);
    assert_eq!(replay(&lab, &[]).exits(0).json()["reproduced"], true);
}

#[test]
fn without_serve_each_row_gets_a_process_and_its_text_as_it_is() {
    let lab = Lab::new();
    let rows = (0..10).map(|count| {
        json!({"text": "a\n".repeat(count) + "b", "label": 2 * count + 1, "kind": null}).to_string()
            + "\n"
    });
    lab.write("rows.csv", rows.collect::<String>());
    assert_eq!(accuracies(&compare(&lab, ["echo 1", "wc -c"], &[]).exits(0).json()), ["0.1", "1"]);
    compare(&lab, ["cat", "cat"], &SERVED)
        .refuses("CORPUS_UNUSABLE", "rows.csv, row 2: it has a line break");
    // A checker decides which answers are right, and a wrong one breaks no gate.
    let at_most = ["--check", "test $(cat {output}) -le $(cat {expected})", "--max-units", "10"];
    assert_eq!(accuracies(&compare(&lab, ["echo 17", "echo 1"], &at_most).json()), ["0.2", "1"]);
}

#[test]
fn repeated_rows_count_in_the_accuracy_and_are_no_evidence() {
    let lab = Lab::new();
    lab.write(
        "rows.csv",
        table(9).replace("canary2,2,even\ncanary3,3,ödd/1\n", &"canary1,1,ödd/1\n".repeat(93)),
    );
    let outcome = compare(&lab, [CURRENT, CANDIDATE], &SERVED).exits(4);
    assert_eq!(
        (accuracies(&outcome.json()), &outcome.json()["units"]),
        ([&json!("0.06"), &json!("1")], &json!(7))
    );
    assert!(outcome.notes().contains(&"rows_repeat".to_owned()));
}

#[test]
fn a_family_is_one_in_any_case() {
    let lab = Lab::new();
    let rows = (0..12).map(|row| format!("{row},{row},{}\n", ["Long", "LONG ", "long"][row % 3]));
    lab.write("rows.csv", format!("text,label,kind\n{}", String::from_iter(rows)));
    let flags = [
        "--dataset",
        "rows.csv",
        "--input-field",
        "text",
        "--label-field",
        "label",
        "--family-field",
        "kind",
    ];
    let result = lab.compare(&[&["cat", "cat", "--serve", "lines"], &flags]).json();
    assert_eq!(result["comparisons"]["current"]["families"]["Long"]["units"], 12);
}

#[test]
fn a_family_that_got_worse_withholds_the_win() {
    let lab = Lab::new();
    lab.write(
        "rows.csv",
        table(200)
            + &(1..=9)
                .map(|number| format!("{number}915,{number}915,rare kind\n"))
                .collect::<String>(),
    );
    let outcome = compare(&lab, [CURRENT, CANDIDATE], &SERVED).exits(4);
    assert!(outcome.json()["notes"].to_string().contains("Current on `rare kind`"));
}

#[test]
fn a_sample_says_so_and_a_guard_is_tested_over_fresh_processes() {
    let flags =
        ["--serve", "lines", "--min-units", "8", "--max-units", "100", "--guard", "start=999900%"];
    let outcome = compare(&lab(500), [CURRENT, CANDIDATE], &flags).exits(0);
    assert_eq!(
        (&outcome.json()["units"], &outcome.json()["guards"][0]["held"]),
        (&json!(100), &json!(true))
    );
    assert_eq!(outcome.notes(), ["rows_sampled"]);
}

#[test]
fn a_crash_names_its_row_and_shows_its_stderr() {
    let lab = lab(12);
    let crashes = "while read -r line || [ -n \"$line\" ]; do [ $line = canary7 ] && echo oops >&2 && exit 3; echo 0; done";
    for flags in [&SERVED[..], &[]] {
        let result = fails(compare(&lab, [CURRENT, crashes], flags), "exit_status");
        assert_eq!(
            (&result["failures"][0]["row"], &result["failure_details"][0]["stderr"]),
            (&json!(8), &json!("oops"))
        );
    }
}

#[test]
fn no_program_can_read_the_labels() {
    let lab = lab(8);
    compare(&lab, ["cat", "cat rows.csv"], &[]).refuses("INVALID_PROGRAM", "is the dataset");
    lab.write(
        "peek.sh",
        each_line("grep -sh \"^$line,\" *.csv | cut -d, -f2 | grep . || echo unseen"),
    );
    let peeking =
        compare(&lab, ["cat", "sh peek.sh"], &["--serve", "lines", "--candidate-root", "."]);
    assert_eq!(accuracies(&peeking.json()), ["0", "0"]);
}

#[test]
fn for_a_timing_rows_are_workloads_and_a_failing_one_is_met_again() {
    let lab = lab(60);
    let right = "sed -u s/canary//";
    for serve in [&SERVED[..], &[]] {
        let flags = [serve, &["--metric", "time"], &BRIEF].concat();
        let result = compare(&lab, [right, right], &flags).exits(0).json();
        assert_eq!(result["units"], 5);
        assert!(
            result["comparisons"]["current"]["families"]
                .as_object()
                .is_some_and(|families| !families.is_empty())
        );
    }
    hand_over(&lab);
    assert_eq!(replay(&lab, &[]).exits(0).json()["reproduced"], true);
    let flags =
        ["--serve", "lines", "--metric", "time", "--min-units", "60", "--expect", "no-regression"];
    for earlier_failures in [0, 1] {
        let result = fails(
            compare(&lab, [right, "sed -u -e /canary7$/Q3 -e s/canary//"], &flags),
            "exit_status",
        );
        assert_eq!(result["earlier_failures"], earlier_failures);
    }
}

fn mission(workloads: &str) -> String {
    format!(
        "name = 'marks'\n[workloads]\n{workloads}\n[systems.current]\nrun = 'sh old.sh'\n[measure]\nserve = 'lines'\nmetric = 'accuracy'\nmin_units = 10\n"
    )
}

#[test]
fn a_missions_own_dataset_is_tried_formed_and_examined_at_a_verifier_and_admits_nothing() {
    let lab = lab(200);
    lab.write(
        "mission.toml",
        mission("dataset = 'rows.csv'\ninput_field = 'text'\nlabel_field = 'label'"),
    );
    lab.write("old.sh", CURRENT);
    lab.json(&["check", "mission.toml"]).exits(0);
    let tried = lab.json(&["try", "mission.toml", CANDIDATE]).exits(0).json();
    assert_eq!(tried["comparisons"]["current"]["difference"], "0.39");
    // The verifier reviews its own copy, which was saved in another way.
    lab.sh("mkdir copy; cp mission.toml old.sh copy; sed 's/$/\\r/' rows.csv | tr , ';' > copy/rows.csv");
    lab.judge(&["approve", "copy/mission.toml"]).exits(0);
    lab.reach_judge(&lab.judges_launcher());
    let outcome = lab.ask_judge(CANDIDATE, &[]).exits(0);
    assert_eq!(
        (accuracies(&outcome.json()), &outcome.json()["hidden_workloads"]),
        ([&json!("0.6"), &json!("0.99")], &json!(false))
    );
    assert!(outcome.json()["notes"].to_string().contains("successor-custodian corpus add"));
    lab.json(&["admit", &outcome.text("release"), "--reason", "reviewed"]).exits(1);
    let supplier = "sed -i s/0-3/0/ old.sh";
    let formed = lab
        .json(&["form", "mission.toml", "--supplier", supplier, "--rounds", "1"])
        .exits(0)
        .json();
    assert_eq!(accuracies(&formed), ["0.6", "0.9"]);
}

#[test]
fn a_missions_own_folder_gives_its_files_and_admits_nothing() {
    let lab = Lab::with_mission(
        &crate::support::MARKS.replace("generate = \"echo {seed}\"", "folder = 'cases'"),
    );
    (0..10).for_each(|number| drop(lab.write(&format!("cases/{number}.txt"), number.to_string())));
    assert_eq!(lab.json(&["try", "mission.toml", "echo 2"]).exits(0).json()["units"], 8);
    lab.json(&["try", "mission.toml", "cat cases/1.txt"])
        .refuses("INVALID_PROGRAM", "no program may be given");
    let outcome = lab.examine("echo 2", &[]).exits(0);
    assert_eq!(outcome.notes(), ["workloads_readable"]);
    lab.json(&["admit", &outcome.text("release"), "--reason", "reviewed"]).exits(1);
    hand_over(&lab);
    assert_eq!(replay(&lab, &[]).exits(0).json()["reproduced"], true);
}

#[test]
fn a_private_table_is_spread_over_fresh_processes_names_no_row_and_can_admit() {
    let lab = lab(200);
    lab.write("mission.toml", mission("corpus = 'held'") + "max_units = 10");
    lab.write("old.sh", CURRENT);
    lab.json(&["init"]).exits(0);
    lab.custodian(&["corpus", "add", "held", "rows.csv"]).exits(1).says("--input-field");
    lab.custodian(&[&["corpus", "add", "held", "rows.csv"][..], &FIELDS].concat())
        .exits(0)
        .says("200 of 200 labelled");
    lab.custodian(&["approve", "mission.toml"]).exits(0);
    let outcome = lab.examine(CANDIDATE, &["--output", "out"]).exits(0);
    let result = outcome.json();
    assert_eq!(
        (accuracies(&result), &result["units"]),
        ([&json!("0.6"), &json!("0.99")], &json!(10))
    );
    assert_eq!(
        (&result["rows"]["only_current_right"], &result["rows"]["regressions"]),
        (&json!(2), &Value::Null)
    );
    assert_eq!(
        lab.read_json("out/result.json").to_string().matches(r#""regressions":[]"#).count(),
        1
    );
    let leaks = |file: &std::path::PathBuf| {
        std::fs::read_to_string(file).is_ok_and(|text| text.contains("canary1"))
    };
    assert!(!files_under(&lab.path("out")).iter().any(leaks));
    lab.json(&["admit", &outcome.text("release"), "--reason", "reviewed"]).exits(0);

    // A reveal shows the whole workload, so it retires all of its rows.
    let crashed = fails(lab.examine("sed -u /canary7$/Q3", &[]), "exit_status");
    assert_eq!(crashed["failures"][0].get("row"), None);
    lab.custodian(&["reveal", crashed["request_id"].as_str().unwrap(), "--output", "seen"])
        .exits(0);
    assert!(lab.read("seen/input").contains("\"canary7\""));
    lab.custodian(&["corpus", "retire", "held", "8"]).exits(1);
    // The nine units that are left need not be enough for a win.
    let mended = lab.examine("sed -u -e /canary7$/Q3 -e s/canary//", &[]).json();
    assert_eq!(mended["rows"]["scored"], 180);
}

#[test]
#[ignore = "it is slow, so only CI runs it"]
fn of_a_million_rows_100_000_are_scored_and_one_more_is_refused() {
    let lab = lab(1_000_000);
    let outcome = compare(&lab, [CURRENT, CANDIDATE], &SERVED).exits(0);
    assert_eq!(outcome.json()["units"], 100_000);
    assert!(outcome.notes().contains(&"rows_sampled".to_owned()));
    lab.write("rows.csv", table(1_000_001));
    compare(&lab, [CURRENT, CANDIDATE], &SERVED)
        .refuses("CORPUS_UNUSABLE", "row 1000002: a dataset can have 1000000 rows");
}
