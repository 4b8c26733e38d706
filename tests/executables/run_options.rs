//! `--exit`, `--prepare`, `--warm-up`, `--equal none`, `--network`, `--pass-env` and `--keep-going`.

use std::net::TcpListener;

use serde_json::json;

use crate::support::{BRIEF, Lab, MARKS, Outcome, SEEDED};

#[test]
fn with_exit_same_a_status_is_part_of_the_answer() {
    needs!("kill");
    let lab = Lab::new();
    let compare =
        |candidate, flags: &[&str]| lab.compare(&[&["grep 00", candidate], &SEEDED, &BRIEF, flags]);
    compare("grep -e 00", &[]).says("--exit same");
    assert_eq!(compare("grep -e 00", &["--exit", "same"]).exits(0).json()["units"], 5);
    for (candidate, cause) in [
        ("grep 00; true", "exit_status"),
        ("grep 00; exit 2", "exit_status"),
        ("kill -9 $$", "signal"),
    ] {
        assert_eq!(
            compare(candidate, &["--exit", "same"]).exits(5).json()["failures"][0]["cause"],
            cause
        );
    }
}

#[test]
#[ignore = "it is slow, so only CI runs it"]
fn prepare_runs_before_each_run_in_its_sandbox_and_off_the_clock() {
    Lab::at_every_level(|lab, level| {
        let prepare = "cat {input} >> copy; echo made >> $TMPDIR/made; echo noise";
        let systems = ["cat; echo made", "cat copy $TMPDIR/made", "--prepare", prepare];
        lab.compare(&[&systems, &SEEDED, level, &BRIEF]).exits(0);
    });
    let lab = Lab::new();
    let result =
        lab.compare(&[&["true", "true", "--prepare", "sleep 0.3"], &BRIEF]).exits(0).json();
    assert!(result["systems"]["current"]["usage"]["min_ns"].as_u64().unwrap() < 300_000_000);
    lab.run(&["compare", "true", "true", "--prepare", "echo why$((6*7)) >&2; false"])
        .exits(5)
        .says("`prepare`")
        .says("why42");
}

#[test]
fn a_missions_prepare_is_part_of_the_release_that_acts() {
    let lab = Lab::with_mission(
        &MARKS.replace("run = \"echo 1\"", "run = 'echo 1'\nprepare = 'echo 2 > made'"),
    );
    lab.promote(&lab.win("cat made")[0]);
    assert_eq!(lab.act("", &[]).exits(0).stdout(), "2\n");
}

#[test]
fn the_warm_up_is_as_long_as_it_is_asked_to_be() {
    // How many workloads the candidate met, and how often it ran on the one after the trial run's.
    // A plain count would vary, since a unit that looks lost is timed again.
    let runs = |warm_up| {
        let lab = Lab::new();
        lab.sh("touch runs; chmod 666 runs");
        let counted =
            format!("read seed; echo $seed; echo $seed >> {}", lab.path("runs").display());
        lab.compare(&[&["cat", &counted, "--trusted-code", "--warm-up", warm_up], &SEEDED, &BRIEF])
            .exits(0);
        let distinct: usize = lab.sh("sort -u runs | grep -c .").parse().unwrap();
        let second: usize = lab.sh("uniq -c runs | awk 'NR == 2 { print $1 }'").parse().unwrap();
        (distinct, second)
    };
    assert_eq!(runs("0").0, 6);
    assert_eq!([runs("1"), runs("4")], [(7, 1), (7, 4)]);
    let started = std::time::Instant::now();
    assert!(runs("1s").0 == 7 && started.elapsed().as_secs() >= 1);
    Lab::new().run(&["compare", "a", "b", "--warm-up", "1001"]).exits(2).says("1000");
}

#[test]
fn with_equal_none_any_output_passes_and_nothing_is_proved() {
    let lab = Lab::with_mission(
        "name = 'marks'\n[workloads]\ngenerate = 'echo {seed}'\n[systems.current]\nrun = 'cat; seq 99'\n\
         [check]\nequal = 'none'\n[measure]\nmetric = 'size'\nmax_units = 10",
    );
    let result = lab.examine("echo", &[]).exits(0);
    assert_eq!(result.json()["outputs_checked"], false);
    lab.json(&["admit", &result.text("release"), "--reason", "small"]).exits(1);
    lab.examine("false", &[]).exits(5);
}

#[test]
fn the_network_and_a_variable_open_only_the_systems() {
    Lab::at_every_level(|lab, level| {
        let server = TcpListener::bind("127.0.0.1:0").unwrap();
        let look = format!("./probe tcp {}; echo ${{WORD-unset}}", server.local_addr().unwrap());
        lab.add_probe();
        let check = format!(
            "[ \"$(echo $({look}) $(cat {{input}} {{output}}))\" = 'refused unset refused unset done word' ]"
        );
        let compare = |flags: &[&str]| {
            let programs = [
                "--json",
                "compare",
                &look,
                &look,
                "--generate",
                &look,
                "--check",
                &check,
                "--include",
                "probe",
            ];
            Outcome::of(
                lab.successor(&[&programs, flags, level, &BRIEF].concat()).env("WORD", "word"),
            )
        };
        compare(&[]).exits(4);
        assert!(
            compare(&["--network", "--pass-env", "WORD"])
                .exits(0)
                .notes()
                .contains(&"openings".into())
        );
    });
    Lab::new()
        .compare(&[&["cat", "cat", "--pass-env", "NOT_SET"]])
        .refuses("VARIABLE_UNSET", "NOT_SET");
}

#[test]
fn keep_going_counts_every_workload_that_differs_and_is_still_a_failure() {
    let lab = Lab::new();
    (10..30).for_each(|number| drop(lab.write(&format!("cases/{number}"), format!("{number}\n"))));
    let systems = ["cat", "tr 7 8", "--corpus", "cases", "--keep-going", "--output", "out"];
    let result = lab.compare(&[&systems]).exits(5);
    assert_eq!(result.json()["survey"], json!({"workloads": 20, "differing": 2}));
    assert!(lab.read("out/REPORT.txt").contains("It fails on 2 of 20 workloads."));
    lab.run(&["reveal", &result.text("request_id")]).exits(0).says("cases/17.").says("cases/27.");
    lab.json(&["verify", "out/result.json", "--request", "out/request.json"]).exits(0);
    lab.record_and_audit("record.jsonl").exits(0);

    lab.write("mission.toml", "name = 'm'\n[workloads]\ngenerate = 'echo {seed}'\n[systems.current]\nrun = 'cat'\n[check]\nkeep_going = true");
    let tried = lab.json(&["try", ".", "tr 27 00"]).exits(5).json();
    assert_eq!(tried["failed_on"].as_array().unwrap().len(), 2);
}
