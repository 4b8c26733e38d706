//! Each verdict with its exit status, and the budget of attempts.

use serde_json::json;

use crate::support::{BRIEF, CAT_FAILS_LATE, Lab, MARKS, ONE_LOOK, SEEDED, SLOW_CAT, after_trial};

#[test]
fn a_faster_program_wins_and_its_result_verifies_without_a_home() {
    for lab in Lab::for_each_account() {
        let flags = [SLOW_CAT, "cat", "--output", "out"];
        let result = lab.compare(&[&flags, &SEEDED, &ONE_LOOK]).exits(0).json();
        assert_eq!(result["local_verdict"], "LOCAL_ADVANTAGE");
        let against = &result["comparisons"]["current"];
        let [lower, estimate, upper] =
            [&against["interval_bps"][0], &against["speedup_bps"], &against["interval_bps"][1]]
                .map(|bps| bps.as_u64().unwrap());
        assert!(10_000 < lower && lower <= estimate && estimate <= upper, "{against}");
        for (key, value) in [
            ("attempt", json!(1)),
            ("units", json!(12)),
            ("failures", json!([])),
            ("hidden_workloads", json!(true)),
            ("qualification", json!("HOLD")),
            ("production_authority", json!(false)),
            ("custody", json!("same-operator custody")),
            ("public_key", json!(lab.read("out/public-key.txt").trim_end())),
        ] {
            assert_eq!(result[key], value, "{key}");
        }

        std::fs::remove_dir_all(lab.home()).unwrap();
        let verify = ["verify", "out/result.json", "--public-key", "out/public-key.txt"];
        let verified = lab.json(&verify).exits(0).json();
        assert_eq!(verified["authentication"], "trusted-local-signer");
        assert_eq!(verified["local_verdict"], "LOCAL_ADVANTAGE");
        assert!(!lab.home().exists());
    }
}

#[test]
fn a_slower_program_loses() {
    let result = Lab::new().compare(&[&["cat", SLOW_CAT], &SEEDED, &ONE_LOOK]).exits(3).json();
    assert_eq!(result["local_verdict"], "RETAIN_INCUMBENT");
}

#[test]
fn a_wrong_program_fails_at_once_and_gets_no_ratio() {
    let result = Lab::new().compare(&[&[SLOW_CAT, "echo 1"], &SEEDED]).exits(5).json();
    assert_eq!(result["local_verdict"], "FAIL");
    let failure = json!({"system": "candidate", "gate": "correctness", "cause": "wrong_output"});
    assert_eq!(result["failures"], json!([failure]));
    assert_eq!((&result["units"], &result["comparisons"]), (&json!(0), &json!({})));
}

#[test]
fn a_program_that_is_wrong_on_one_family_fails() {
    let workloads = ["--generate", "echo {family} {seed}", "--family", "plain", "--family", "odd"];
    let result = Lab::new().compare(&[&["cat", "sed s/odd/even/"], &workloads]).exits(5).json();
    assert_eq!(result["failures"][0]["cause"], "wrong_output");
}

#[test]
#[ignore = "it is slow, so only CI runs it"]
fn scores_within_the_default_margin_tie_and_those_just_beyond_it_do_not() {
    let mission = MARKS.replace("echo 1", "echo 100").replace("max_units = 10", "max_units = 24");
    for (candidate, status, verdict) in [
        ("echo 94", 3, "RETAIN_INCUMBENT"),
        ("echo 97", 3, "TIE"),
        ("echo 103", 3, "TIE"),
        ("echo 106", 0, "LOCAL_ADVANTAGE"),
    ] {
        let result = Lab::with_mission(&mission).examine(candidate, &[]).exits(status).json();
        assert_eq!(result["local_verdict"], verdict, "{candidate}");
    }
}

#[test]
#[ignore = "it is slow, so only CI runs it"]
fn the_margin_decides_whether_a_faster_program_wins_or_ties() {
    // About three times as fast, which lies far from both margins even on a busy host.
    let systems = ["sleep 0.3; cat", "sleep 0.1; cat"];
    for (margin, status, verdict) in [("5%", 0, "LOCAL_ADVANTAGE"), ("900%", 3, "TIE")] {
        let result = Lab::new().compare(&[&systems, &["--margin", margin], &SEEDED, &ONE_LOOK]);
        assert_eq!(result.exits(status).json()["local_verdict"], verdict);
    }
}

#[test]
#[ignore = "it is slow, so only CI runs it"]
fn beating_current_is_not_enough_when_beta_is_better() {
    let systems = ["sleep 0.4; cat", SLOW_CAT, "--beta", "cat"];
    let result = Lab::new().compare(&[&systems, &SEEDED, &ONE_LOOK]).exits(3).json();
    assert_eq!(result["local_verdict"], "RETAIN_ALTERNATIVE");
    assert!(result["comparisons"]["beta"]["speedup_bps"].as_u64().unwrap() < 10_000);
}

#[test]
fn a_comparator_that_fails_is_no_win_for_the_candidate() {
    let result = Lab::new().compare(&[&["false", "cat"], &SEEDED]).exits(4).json();
    assert_eq!(result["local_verdict"], "INSUFFICIENT_EVIDENCE");
    assert_eq!(result["failures"][0]["system"], "current");
}

#[test]
fn a_spent_time_budget_is_insufficient_evidence() {
    let flags = [SLOW_CAT, "cat", "--time-budget", "1s"];
    Lab::new().compare(&[&flags, &SEEDED]).exits(4).says("Raise --time-budget");
}

#[test]
#[ignore = "it is slow, so only CI runs it"]
fn no_regression_holds_or_not_and_spends_no_attempt() {
    let (lab, expect) = (Lab::new(), ["--expect", "no-regression"]);
    for (systems, status) in [([SLOW_CAT, "cat"], 0), (["cat", SLOW_CAT], 3)] {
        let result = lab.compare(&[&systems, &SEEDED, &ONE_LOOK, &expect]).exits(status).json();
        assert_eq!(result["attempt"], json!(null));
    }
    assert_eq!(lab.compare(&[&["cat", CAT_FAILS_LATE], &SEEDED]).exits(5).json()["attempt"], 1);
}

#[test]
fn attempts_count_against_the_incumbent_whatever_else_changes() {
    let lab = Lab::new();
    lab.write("extra.txt", "x");
    let attempt =
        |flags: &[&str]| lab.compare(&[flags, &SEEDED]).exits(5).json()["attempt"].clone();
    assert_eq!(attempt(&["cat", CAT_FAILS_LATE]), 1);
    assert_eq!(attempt(&["cat", &format!("{CAT_FAILS_LATE} -e renamed")]), 2);
    assert_eq!(attempt(&["  cat ", CAT_FAILS_LATE, "--margin", "1%", "--equal", "lines"]), 3);
    assert_eq!(attempt(&["cat", CAT_FAILS_LATE, "--include", "extra.txt"]), 4);
    assert_eq!(attempt(&["sort", CAT_FAILS_LATE]), 1);
}

#[test]
fn a_draw_that_could_not_be_won_is_refused_and_not_counted() {
    let lab = Lab::new();
    let refusal = lab.compare(&[&["cat", CAT_FAILS_LATE, "--max-units", "5"], &SEEDED]);
    refusal.refuses("UNWINNABLE", "at least 6 units");
    assert_eq!(lab.compare(&[&["cat", CAT_FAILS_LATE], &SEEDED]).exits(5).json()["attempt"], 1);
}

#[test]
fn a_release_that_was_wrong_once_stays_barred() {
    let (lab, systems) = (Lab::new(), ["cat", &after_trial("cat", "echo wrong")]);
    lab.compare(&[&systems, &SEEDED]).exits(5);
    let again = lab.compare(&[&systems, &SEEDED, &BRIEF]).exits(5).json();
    assert_eq!(again["failures"][0]["cause"], "barred");
    lab.paste(again["next_steps"][0]["command"].as_str().unwrap()).exits(0).says("input");
}

#[test]
fn an_incumbent_that_disagrees_with_itself_bars_nobody() {
    let random = "od -An -N8 -tx8 /dev/urandom";
    let result = Lab::new().compare(&[&[random, "cat"], &SEEDED]).exits(4).json();
    assert_eq!(result["failures"][0]["cause"], "unsteady");
}

#[test]
fn each_kind_of_equality_accepts_what_bytes_would_not() {
    for (kind, current, candidate) in [
        ("lines", r"printf 'a\nb\n'", r"printf 'b\na\n'"),
        ("TOKENS", "echo 1.0 x", "echo ' 1.0000000000001   x'"),
        ("json", r#"echo '{"a":1,"b":2}'"#, r#"echo '{"b": 2, "a": 1.0}'"#),
    ] {
        let lab = Lab::new();
        lab.compare(&[&[current, candidate], &BRIEF]).exits(5);
        lab.compare(&[&[current, candidate, "--equal", kind], &BRIEF]).exits(0);
    }
}

#[test]
fn a_checker_gets_the_input_the_output_and_the_incumbents_output() {
    let lab = Lab::new();
    let seed = r#"seed=$(cat "$1"); [ "$(cat "$3")" = "old $seed" ] || exit 9"#;
    lab.write("check.sh", format!("{seed}\ngrep -q \" $seed$\" \"$2\""));
    let check = ["--check", "sh check.sh {input} {output} {expected}"];
    let old = "sed 's/^/old /'";
    lab.compare(&[&[old, "sed 's/^/new /'"], &check, &SEEDED, &BRIEF]).exits(0);
    lab.compare(&[&[old, "echo new 0"], &check, &SEEDED, &BRIEF]).exits(5);
}
