//! CPU time, memory and size as the measure, and guards. Every effect is many times the noise.

use serde_json::{Value, json};

use crate::support::{BRIEF, Lab, ONE_LOOK, SEEDED};

const ANY_SIZE: [&str; 4] = ["--metric", "size", "--equal", "none"];

fn usage(result: &Value, system: &str, key: &str) -> u64 {
    result["systems"][system]["usage"][key].as_u64().unwrap()
}

#[test]
#[ignore = "it is slow, so only CI runs it"]
fn memory_is_that_of_the_whole_tree_with_its_scratch_files() {
    Lab::at_every_level(|lab, level| {
        // Each holds its buffer until the pipe's reader ends.
        let children = "for i in 1 2 3 4; do dd if=/dev/zero bs=60M count=1 | sleep 1 & done; wait";
        let scratch = "head -c 100M /dev/zero > $TMPDIR/file; sleep 0.3";
        let flags = [children, scratch, "--metric", "memory"];
        let result = lab.compare(&[&flags, level, &BRIEF]).exits(0).json();
        let [tree, file] =
            ["current", "candidate"].map(|it| usage(&result, it, "peak_bytes") >> 20);
        assert!((240..280).contains(&tree) && (100..130).contains(&file), "{tree} and {file} MiB");
    });
}

#[test]
#[ignore = "it is slow, so only CI runs it"]
fn cpu_time_counts_the_children_that_nobody_waits_for() {
    Lab::at_every_level(|lab, level| {
        // Each child is gone before a sample could see it.
        let work = "for (1..40) { if (!fork) { $x++ for 1..60000; exit } wait }";
        let [waits, ignores] =
            ["", "$SIG{CHLD} = \"IGNORE\";"].map(|first| format!("perl -e '{first}{work}'"));
        let result =
            lab.compare(&[&[&waits, &ignores, "--metric", "cpu"], level, &BRIEF]).exits(0).json();
        let [waited, ignored] =
            ["current", "candidate"].map(|it| usage(&result, it, "median_cpu_ns"));
        assert!(ignored > waited / 2 && ignored < waited * 2, "{waited} and {ignored} ns");
    });
}

#[test]
fn a_file_without_a_name_counts_against_the_scratch_limit() {
    Lab::at_every_level(|lab, level| {
        let hoard = "exec 3>$TMPDIR/file; rm $TMPDIR/file; head -c 40M /dev/zero >&3; sleep 5";
        let result = lab.compare(&[&["true", hoard, "--memory", "32MiB"], level, &BRIEF]).exits(5);
        assert_eq!(result.json()["failures"][0]["cause"], "scratch");
    });
}

#[test]
#[ignore = "it is slow, so only CI runs it"]
fn a_sleeper_wins_on_cpu_time_and_is_reported_in_those_words() {
    let lab = Lab::new();
    lab.add_probe();
    let systems = ["compare", "./probe spin 40000000", "sleep 0.05; echo done", "--metric", "CPU"];
    lab.run(&[&systems[..], &SEEDED, &ONE_LOOK].concat()).exits(0).says("takes less CPU time");
}

#[test]
fn a_smaller_answer_wins_and_every_report_speaks_in_bytes() {
    let lab = Lab::new();
    let systems = ["cat; head -c 3000 /dev/zero", "cat; head -c 1500 /dev/zero"];
    let outputs = ["--output", "out", "--export-markdown", "report.md"];
    let result = lab.compare(&[&systems, &ANY_SIZE, &SEEDED, &ONE_LOOK, &outputs]).exits(0).json();
    assert_eq!(
        (&result["metric"], &result["local_verdict"]),
        (&json!("size"), &json!("LOCAL_ADVANTAGE"))
    );
    let ratio = result["comparisons"]["current"]["speedup_bps"].as_u64().unwrap();
    assert!((19_800..20_000).contains(&ratio), "{ratio}");
    for file in ["out/REPORT.txt", "out/report.html", "report.md"] {
        let text = lab.read(file);
        assert!(
            text.contains("1.5 KiB") && !text.contains("as fast") && !text.contains("faster"),
            "{file}"
        );
    }
    lab.json(&["verify", "out/result.json", "--request", "out/request.json"]).exits(0);
    lab.compare(&[&systems, &ANY_SIZE[..2]]).refuses("USAGE", "--check");
}

#[test]
#[ignore = "it is slow, so only CI runs it"]
fn a_win_needs_every_guard_to_hold() {
    let compare = |systems: [&str; 2], flags: &[&str]| {
        Lab::new().compare(&[
            &systems,
            &ANY_SIZE,
            &SEEDED,
            &ONE_LOOK,
            &["--guard", "time=10%"],
            flags,
        ])
    };
    let held = compare(["sleep 0.1; echo long", "echo"], &[]).exits(0).json();
    assert_eq!(
        (&held["guards"][0]["metric"], &held["guards"][0]["held"]),
        (&json!("time"), &json!(true))
    );
    for expect in ["advantage", "no-regression"] {
        let broken =
            compare(["echo long", "sleep 0.1; echo"], &["--expect", expect]).exits(3).json();
        let guard = &broken["guards"][0];
        assert_eq!(
            (&broken["local_verdict"], &guard["held"]),
            (&json!("RETAIN_INCUMBENT"), &json!(false))
        );
        assert!(guard["interval_bps"][0].as_u64().unwrap() > 11_000, "{guard}");
    }
}

#[test]
fn a_mission_has_metrics_and_guards_and_calibrates_in_their_units() {
    let lab = Lab::with_mission(
        "name = 'small'\n[workloads]\ngenerate = 'echo {seed}'\n[systems.current]\nrun = 'seq 900'\n\
         [check]\nequal = 'none'\n[measure]\nmetric = 'Size'\nguard = 'memory = 900%'\nmax_units = 12",
    );
    lab.run(&["calibrate", ".", "--units", "8"]).exits(0).says("3.4 KiB");
    lab.run(&["try", ".", "seq 9"]).exits(0).says("size of Current's answers");
    assert_eq!(lab.examine("seq 9", &[]).exits(0).json()["guards"][0]["held"], true);
    lab.compare(&[&["a", "b", "--guard", "time=1%", "--guard", "time=2%"]])
        .refuses("USAGE", "twice");
}
