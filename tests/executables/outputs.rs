//! What programs are given and how their outputs are judged, where a slip would mislead.

use serde_json::json;

use crate::support::{BRIEF, Lab, MARKS, ONE_LOOK, SEEDED, has};

#[test]
fn doing_nothing_is_said_to_be_unchecked_on_the_first_line_and_keeps_its_exit_status() {
    let lab = Lab::new();
    let files = ["--output", "out", "--export-markdown", "out.md"];
    let arguments = [
        &["compare", "sleep 0.2; cp {input} $TMPDIR/copy", "true"],
        &SEEDED[..],
        &ONE_LOOK,
        &files,
    ]
    .concat();
    let text = lab.run(&arguments).exits(0).stdout();
    for report in [text, lab.read("out/REPORT.txt"), lab.read("out.md")] {
        assert!(report.lines().next().unwrap().contains("Outputs not checked"), "{report}");
    }
    assert!(lab.read("out/report.html").contains("Outputs not checked"));
    assert_eq!(
        lab.compare(&[&["sleep 0.2", "sleep 0"], &ONE_LOOK]).exits(0).json()["outputs_checked"],
        false
    );
}

#[test]
fn outputs_are_unchecked_exactly_when_an_empty_one_would_pass() {
    for (programs, check, is_checked) in [
        (["echo", "echo ' '"], &["--equal", "tokens"][..], false),
        (["cat", "cat -"], &["--check", "true"], false),
        (["cat", "cat -"], &["--check", "cmp -s {output} {expected}"], true),
        (["cat", "cat -"], &[], true),
    ] {
        let result = Lab::new().compare(&[&programs, check, &SEEDED, &BRIEF]).exits(0).json();
        assert_eq!(result["outputs_checked"], is_checked, "{programs:?} {check:?}");
    }
    let constant = Lab::new().compare(&[&["echo done", "echo  done"], &SEEDED, &BRIEF]).exits(0);
    assert_eq!(constant.notes()[0], "outputs_constant");
}

#[test]
fn a_win_with_unchecked_outputs_admits_nothing() {
    let mission = "name = 'marks'\n[workloads]\ngenerate = 'echo {seed}'\n[systems.current]\nrun = 'sleep 0.2'\n[measure]\nmax_units = 12";
    let lab = Lab::with_mission(mission);
    let won = lab.examine("true", &[]).exits(0);
    assert!(!won.stdout().contains(" admit "));
    lab.json(&["admit", &won.text("release"), "--reason", "reviewed"])
        .refuses("NO_PROOF", "checked outputs");
}

/// The extension and the text of a case's label.
type Saving = fn(usize) -> (String, String);

/// A private corpus whose case `N.in` holds `N x`, and whose label is `N`, saved as `save` says.
fn labelled(labels: &str, current: &str, save: Saving) -> Lab {
    let lab = Lab::with_mission(&format!(
        "name = 'marks'\n[workloads]\ncorpus = 'held'\n[systems.current]\nrun = \"{current}\"\n[measure]\nmetric = 'score'\ndirection = 'max'\nmax_units = 10"
    ));
    for number in 0..12 {
        let (ending, text) = save(number);
        lab.write(&format!("cases/{number}.in"), format!("{number} x\n"));
        lab.write(&format!("{labels}/{number}.{ending}"), text);
    }
    lab.custodian(&["corpus", "add", "held", "cases", "--labels", labels]).exits(0);
    lab.custodian(&["approve", "mission.toml"]).exits(0);
    lab
}

const SOLVER: &str = "cut -d' ' -f1";

#[test]
fn labels_as_people_save_them_give_the_result_of_clean_ones() {
    let ways: [(_, Saving); 4] = [
        ("labels", |number| ("out".into(), format!("{number}\r\n"))),
        ("labels", |number| ("out".into(), format!("\u{feff}{number} \r\n\r\n"))),
        ("labels", |number| ("out".into(), format!("{number}"))),
        ("cases", |number| ("ans".into(), format!("{number}\n"))),
    ];
    for (labels, save) in ways {
        let lab = labelled(labels, "cat", save);
        let won = lab.examine(SOLVER, &[]).exits(0);
        let mean = |system| won.json()["systems"][system]["mean_score"].clone();
        assert_eq!([mean("current"), mean("candidate")], ["0", "1"]);
        assert!(won.notes().contains(&"current_scores_nothing".to_owned()));
    }
    let lab = labelled("labels", "cat", |number| ("out".into(), format!("{number}\rx\r")));
    assert_eq!(
        lab.examine("tr ' ' '\\n'", &[]).exits(0).json()["systems"]["candidate"]["mean_score"],
        "1"
    );
    let lab = labelled("labels", SOLVER, ways[0].1);
    lab.examine("echo garbage", &["--expect", "no-regression"]).exits(3);
}

#[test]
fn labels_that_cannot_be_told_from_cases_are_refused_with_the_cause() {
    let lab = Lab::new();
    for (name, text) in [
        ("pairs/1.foo", "a"),
        ("pairs/1.bar", "b"),
        ("mixed/1.in", "a"),
        ("mixed/1.ans", "b"),
        ("one/1", "a"),
        ("same/1", "a"),
    ] {
        lab.write(name, text);
    }
    lab.write("wide/1", b"\xff\xfea\0");
    for (cases, labels, cause) in [
        ("pairs", "pairs", "the other's label"),
        ("one", "same", "`cat` would be right"),
        ("one", "wide", "UTF-16"),
    ] {
        lab.custodian(&["corpus", "add", "held", cases, "--labels", labels]).exits(1).says(cause);
    }
    lab.custodian(&["corpus", "add", "held", "mixed"]).says("1.ans").says("--labels");
}

#[test]
fn wrong_answers_to_labels_are_never_reported_as_correct() {
    let lab = labelled("labels", "echo none", |number| ("out".into(), format!("{number}\n")));
    let text = lab
        .run(&[
            "examine",
            "mission.toml",
            "cut -c1",
            "--output",
            "out",
            "--export-markdown",
            "out.md",
        ])
        .exits(0);
    assert_eq!(text.stdout().matches("  Score ").count(), 2);
    assert!(lab.read("out/report.html").contains("answers are scored"));
    assert!(!lab.read("out.md").contains("withheld"));
}

#[test]
fn python_gets_bytecode_from_its_sources_and_never_from_the_program() {
    needs!("python3");
    let lab = Lab::new();
    let main = "import os, part\nprint(part.WORD, os.path.exists(part.__cached__))";
    lab.write("tree/main.py", main);
    lab.write("tree/part.py", "WORD = 'stale'");
    let compile = ["-m", "compileall", "-q", "--invalidation-mode", "unchecked-hash", "tree"];
    crate::support::Outcome::of(lab.command("python3").args(compile)).exits(0);
    lab.write("tree/part.py", "WORD = 'fresh'");
    let compare = |flags: &[&str]| {
        lab.compare(&[
            &["echo fresh True", "python3 main.py", "--candidate-root", "tree"],
            flags,
            &BRIEF,
        ])
        .exits(0)
        .text("release")
    };
    let release = compare(&[]);
    std::fs::remove_dir_all(lab.path("tree/__pycache__")).unwrap();
    assert_eq!(compare(&[]), release);
    if has(lab.json(&["init"]).stdout().contains("landlock"), "isolation `landlock`") {
        compare(&["--isolation", "landlock"]);
    }
}

#[test]
fn an_input_has_its_extension_wherever_a_program_gets_it() {
    let lab = Lab::new();
    let needs = |ending: &str| format!("case {{input}} in *{ending}) cat;; *) exit 1;; esac");
    (0..8).for_each(|number| {
        drop(lab.write(&format!("corpus/{number}.tar.gz"), format!("{number}")))
    });
    lab.compare(&[&["cat", &needs(".tar.gz"), "--corpus", "corpus"], &BRIEF]).exits(0);
    for typed in ["c", ".c"] {
        lab.compare(&[&["cat", &needs(".c"), "--extension", typed], &SEEDED, &BRIEF]).exits(0);
    }
    lab.compare(&[&["cat", &needs(".c")], &SEEDED, &BRIEF]).exits(5);
    lab.compare(&[&["cat", "cat", "--extension", "c; rm"]]).refuses("USAGE", "extension");

    lab.write(
        "mission.toml",
        MARKS.replace("[systems.current]", "extension = 'c'\n[systems.current]"),
    );
    let candidate = "case {input} in *.c) echo 2;; *.h) echo 3;; *) exit 1;; esac";
    lab.json(&["try", "mission.toml", candidate]).exits(0);
    lab.promote(&lab.win(candidate)[0]);
    assert_eq!(
        [lab.act("", &[]).stdout(), lab.act("", &["--extension", "h"]).stdout()],
        ["2\n", "3\n"]
    );
}

#[test]
fn check_finds_a_generator_that_saturates_on_large_seeds() {
    let mission = "name = 'marks'\n[workloads]\ngenerate = 'sh draw.sh {seed}'\n[systems.current]\nrun = 'rev'";
    let lab = Lab::with_mission(mission);
    lab.write("draw.sh", "echo $(($1 < 2147483647 ? $1 : 2147483647))x");
    lab.run(&["check", "mission.toml"]).exits(1).says("ignores its seed if that is large");
    lab.write("draw.sh", "echo $(($1 % 2147483647))x");
    assert_eq!(lab.json(&["check", "mission.toml"]).exits(0).json()["findings"], json!([]));
}

#[test]
fn answers_that_users_mean_as_equal_pass_and_the_next_ones_fail() {
    let tokens = ["--equal", "tokens", "--tolerance", "0.01"];
    for (flags, current, candidate, status) in [
        (&tokens[..], "0.12", "0.13", 0),
        (&tokens, "0.12", "0.1301", 5),
        (&["--equal", "json"], r#"{"a":"b","a":"c"}"#, r#"{"a":"c"}"#, 0),
        (&["--equal", "json"], r#"{"a":"b","a":"c"}"#, r#"{"a":"b"}"#, 5),
    ] {
        let programs = [current, candidate].map(|text| format!("echo '{text}'"));
        Lab::new().compare(&[&[&programs[0], &programs[1]], flags, &BRIEF]).exits(status);
    }
}
