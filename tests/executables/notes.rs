//! What a report must say beside its verdict.

use std::process::{Child, Command};

use serde_json::json;

use crate::support::{BRIEF, Lab, MARKS, ONE_LOOK, SEEDED, SLOW_CAT};

#[test]
fn each_family_has_its_figure_in_every_form_of_report() {
    let workloads = "echo {family} {seed}\"\nfamilies = ['plain', 'odd']\n";
    let lab = Lab::with_mission(&MARKS.replace("echo {seed}\"\n", workloads));
    let files = ["--output", "out", "--export-markdown", "out.md"];
    let result = lab.examine("grep -q plain && echo 8.5 || echo 3.25", &files).exits(0).json();
    let families = json!({"plain": {"units": 5, "difference": "7.5"}, "odd": {"units": 5, "difference": "2.25"}});
    assert_eq!(result["comparisons"]["current"]["families"], families);
    for file in ["out/REPORT.txt", "out/report.html", "out.md"] {
        assert!(lab.read(file).contains("+7.5") && lab.read(file).contains("+2.25"), "{file}");
    }

    let workloads = ["--generate", "echo {family} {seed}", "--family", "plain", "--family", "odd"];
    let slow_on_plain = "grep -q plain {input} && sleep 0.3; cat";
    let timed = lab.compare(&[&[slow_on_plain, "cat"], &workloads, &ONE_LOOK]).json();
    let speed = |family| {
        timed["comparisons"]["current"]["families"][family]["speedup_bps"].as_u64().unwrap()
    };
    assert!(speed("plain") > 2 * speed("odd"), "{timed}");
}

#[test]
#[ignore = "it is slow, so only CI runs it"]
fn a_winner_that_is_much_worse_on_another_measure_is_said_to_be() {
    let lab = Lab::new();
    let first_line = ["--check", "grep -q . {output}"];
    let larger = lab.run(
        &[&["compare", "sleep 0.2; seq 1000", "seq 1200"], &first_line[..], &SEEDED, &ONE_LOOK]
            .concat(),
    );
    larger.exits(0).says("1.26× the output size");
    let hungry = "head -c 60000000 /dev/zero | tail -c 50000000 >/dev/null; cat {input}";
    lab.run(&[&["compare", "cat", hungry], &SEEDED[..], &BRIEF].concat())
        .exits(0)
        .says("the memory (");
    let fair = lab.compare(&[&[SLOW_CAT, "cat"], &SEEDED, &ONE_LOOK]).exits(0);
    assert!(!fair.stdout().contains("the memory") && !fair.stdout().contains("the output size"));
}

#[test]
fn start_up_is_named_even_if_a_program_refuses_an_empty_input() {
    let refuses_nothing = "sleep 0.2; grep .";
    let result =
        Lab::new().compare(&[&[refuses_nothing, "sleep 0.2; grep . -"], &SEEDED, &BRIEF]).exits(0);
    assert!(result.notes().contains(&"start_up_dominates".to_owned()));
}

/// Loops that want every processor, at the lowest priority, so that they slow no other test.
struct Load(Vec<Child>);

impl Drop for Load {
    fn drop(&mut self) {
        for child in &mut self.0 {
            child.kill().and_then(|()| child.wait()).unwrap();
        }
    }
}

#[test]
#[ignore = "it loads the whole host, so only CI runs it"]
fn an_undecided_result_on_a_busy_host_says_so() {
    let stat = std::fs::read_to_string("/proc/stat").unwrap();
    let processors = stat.lines().filter(|line| line.starts_with("cpu")).count().min(256);
    let spin = |_| {
        Command::new("nice").args(["-n", "19", "sh", "-c", "while :; do :; done"]).spawn().unwrap()
    };
    let _load = Load((0..processors).map(spin).collect());
    let flags = ["compare", SLOW_CAT, "cat", "--time-budget", "3s"];
    Lab::new().run(&[&flags[..], &SEEDED].concat()).exits(4).says("The host was too busy");
}
