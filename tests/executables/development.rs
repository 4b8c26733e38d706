//! `new`, `try`, `check` and `calibrate`, none of which spends an attempt.

use serde_json::{Value, json};

use crate::support::{FAILS_LATE, Lab, MARKS};

fn mission(generator: &str, current: &str, more: &str) -> Lab {
    Lab::with_mission(&format!(
        "name = 'm'\n[workloads]\ngenerate = '{generator}'\n[systems.current]\nrun = '{current}'\n{more}"
    ))
}

fn findings(lab: &Lab, status: i32) -> Vec<String> {
    let checked = lab.json(&["check", "mission.toml"]).exits(status).json();
    assert!(!lab.home().exists());
    let line =
        |finding: &Value| format!("{} {}", finding["code"].as_str().unwrap(), finding["message"]);
    checked["findings"].as_array().unwrap().iter().map(line).collect()
}

#[test]
fn a_new_mission_works_as_it_is_and_overwrites_nothing() {
    let lab = Lab::new();
    let started = lab.json(&["new", "my sums"]).exits(0).json();
    assert_eq!(started["name"], "my-sums");
    for step in &started["next_steps"].as_array().unwrap()[..2] {
        lab.paste(step["command"].as_str().unwrap()).exits(0);
    }
    lab.write("taken/current.sh", "mine");
    lab.json(&["new", "taken"]).refuses("ALREADY_EXISTS", "current.sh");
    assert!(!lab.path("taken/mission.toml").exists() && !lab.home().exists());
}

#[test]
fn try_shows_the_seed_the_diff_and_stderr_and_bars_nobody() {
    let lab = mission("echo {seed}", "cat", crate::support::QUICK);
    let candidate = r"printf 'careful\033[2J' >&2; sed s/^43$/wrong/";
    let shown = lab.run(&["try", "mission.toml", candidate, "--seed", "40"]).exits(5);
    assert!(
        !shown.says("on seed 43").says("-43\n  +wrong").says("careful").stdout().contains('\x1b')
    );
    let passed = lab.json(&["try", "mission.toml", candidate]).exits(0).json();
    assert_eq!((&passed["units"], &passed["hidden_workloads"]), (&json!(8), &json!(false)));
    assert!(!lab.home().exists());
    lab.examine(candidate, &["--expect", "no-regression"]).exits(0);
}

#[test]
fn try_runs_in_the_sandbox() {
    Lab::at_every_level(|lab, level| {
        lab.write("mission.toml", MARKS);
        lab.write("peek.sh", format!("cat {}", lab.write("answer.txt", "2").display()));
        let peek = ["try", "mission.toml", "sh peek.sh", "--units", "1"];
        lab.json(&[&peek[..], &["--trusted-code"]].concat()).exits(0);
        lab.json(&[&peek, level].concat()).exits(5);
    });
}

#[test]
#[ignore = "it is slow, so only CI runs it"]
fn check_tries_each_kind_of_junk_on_the_checker() {
    let reversed = |checker: &str| {
        mission("echo {seed}7 x", "sed s/x/y/", &format!("[check]\nrun = '{checker}'"))
    };
    assert_eq!(findings(&reversed("cmp -s {output} {expected}"), 0), [""; 0]);
    for (checker, junk) in [
        ("cmp -s {output} {expected} || test ! -s {output}", "an empty output"),
        ("cmp -s {output} {expected} || grep -qx 0 {output}", "a constant output"),
        ("cmp -s {output} {expected} || cmp -s {output} {input}", "the input, echoed"),
        ("grep -q 7.y {output}", "another workload's output"),
        ("cmp -s {output} {expected} || grep -q ^00*.y {output}", "every digit set to zero"),
    ] {
        let found = findings(&reversed(checker), 1);
        assert!(
            found.len() == 1 && found[0].starts_with("WEAK_CHECK") && found[0].contains(junk),
            "{found:?}"
        );
    }
    let fragile = findings(&reversed("test -s {output} || exit 2; cmp -s {output} {expected}"), 1);
    assert!(fragile[0].starts_with("FRAGILE_CHECKER"), "{fragile:?}");
}

#[test]
fn check_finds_a_tolerance_or_a_score_that_rewards_no_work() {
    let loose =
        mission("echo {seed}", "sed s/^/0.0000/", "[check]\nequal = 'tokens'\ntolerance = 0.01");
    assert!(findings(&loose, 1).iter().any(|it| it.contains("set to zero")));
    let shortest = mission(
        "echo {seed}",
        "cat",
        "[check]\nrun = 'wc -c < {output}'\n[measure]\nmetric = 'score'\ndirection = 'min'",
    );
    assert!(findings(&shortest, 1)[0].contains("scores an empty output"));
}

#[test]
fn check_warns_of_a_generator_that_ignores_its_seed() {
    assert!(findings(&mission("echo same", "rev", ""), 0)[0].starts_with("GENERATOR_IGNORES_SEED"));
    assert!(
        findings(&mission("od -N8 /dev/urandom", "cat", ""), 0)
            .iter()
            .any(|it| it.starts_with("GENERATOR_UNSTEADY"))
    );
}

#[test]
fn check_finds_what_would_waste_an_attempt() {
    assert!(
        findings(&mission("echo {seed}", "cat", "[measure]\nmax_units = 5"), 1)[0]
            .starts_with("UNWINNABLE")
    );
    let check = ["check", "mission.toml"];
    mission("echo {seed}", "echo no such table >&2; exit 3", "")
        .run(&check)
        .exits(1)
        .says("Current exited")
        .says("no such table");
    mission("echo {seed}", "cat", "[systems.beta]\nrun = 'echo 0'")
        .run(&check)
        .exits(1)
        .says("Beta gave other bytes");
    mission("echo {seed}", "od -N8 /dev/urandom", "")
        .run(&check)
        .exits(1)
        .says("two different outputs");
    mission("echo broken >&2; exit 4", "cat", "")
        .json(&check)
        .refuses("GENERATOR_FAILED", "broken");
}

#[test]
fn calibrate_gives_the_noise_and_the_least_gain_for_the_next_attempt() {
    let lab = Lab::with_mission(MARKS);
    lab.examine(FAILS_LATE, &[]).exits(5);
    let calibrate = || lab.json(&["calibrate", "mission.toml", "--units", "16"]).exits(0).json();
    let steady = calibrate();
    assert_eq!((&steady["noise_bps"], &steady["next_attempt"]), (&json!(0), &json!(2)));
    assert!((500..=550).contains(&steady["detectable_gain_bps"].as_u64().unwrap()), "{steady}");
    lab.write("mission.toml", MARKS.replace("echo 1", "od -An -N2 -tu2 /dev/urandom"));
    let noisy = calibrate();
    assert!(
        noisy["noise_bps"].as_u64().unwrap() > 1000
            && noisy["detectable_gain_bps"].as_u64().unwrap() > 1000,
        "{noisy}"
    );
    assert_eq!(lab.status()["attempts"], 1);
}

#[test]
fn the_last_words_of_a_long_complaint_are_shown() {
    let lab = Lab::with_mission(crate::support::MARKS);
    lab.write("noisy.sh", "yes noise | head -c 1500000 >&2; echo the real cause >&2; exit 3");
    lab.run(&["try", ".", "sh noisy.sh"]).says("the real cause").says("exited with status 3");
}
