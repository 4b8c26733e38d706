//! `--serve lines`: programs that start once, and answer each line of a workload.

use serde_json::{Value, json};

use crate::replay::{hand_over, replay};
use crate::servers::lab_for_servers;
use crate::support::{BRIEF, Lab, Outcome};

pub(crate) const LINES: [&str; 4] = ["--serve", "lines", "--generate", "seq 4 | sed s/^/{seed}-/"];

/// A shell loop that does `work` for each `$line`.
pub(crate) fn each_line(work: &str) -> String {
    format!("while read -r line; do {work}; done")
}

#[track_caller]
pub(crate) fn fails(outcome: Outcome, cause: &str) -> Value {
    let result = outcome.exits(5).json();
    let failures: Vec<_> = result["failures"]
        .as_array()
        .unwrap()
        .iter()
        .map(|each| [&each["system"], &each["cause"]])
        .collect();
    assert_eq!(json!(failures), json!([["candidate", cause]]));
    result
}

#[test]
fn requests_are_timed_without_the_start_up() {
    Lab::at_every_level(|lab, level| {
        let (current, candidate) = (each_line("sleep 0.02; echo $line"), "sleep 0.1; exec cat");
        let result = lab.compare(&[&[&current, candidate], &LINES, &BRIEF, level]).exits(0).json();
        let figure = |system: &str, key: &str| {
            result["systems"][system]["usage"][key].as_u64().unwrap() / 1_000_000
        };
        // One of the four requests is the warm-up.
        assert!(
            figure("current", "median_ns") >= 60
                && figure("current", "p99_ns") >= figure("current", "p50_ns")
        );
        assert!(figure("current", "p50_ns") >= 20 && figure("candidate", "start_ns") >= 100);
        assert!(figure("candidate", "median_ns") < 100, "{result}");
    });
}

#[test]
fn a_workload_of_one_request_is_timed_without_the_start_up_too() {
    let flags = ["--serve", "lines", "--generate", "echo {seed}", "--guard", "cpu=999900%"];
    let result =
        Lab::new().compare(&[&["cat", "sleep 0.1; exec cat"], &flags, &BRIEF]).exits(0).json();
    let usage = &result["systems"]["candidate"]["usage"];
    assert!(
        usage["start_ns"].as_u64() > Some(90_000_000)
            && usage["p50_ns"].as_u64() < Some(90_000_000),
        "{usage}"
    );
}

#[test]
fn an_answer_may_come_in_pieces_and_a_request_may_be_larger_than_a_pipe() {
    let lab = Lab::new();
    let pieces = each_line("printf %s $line; sleep 0.01; echo");
    lab.compare(&[&["cat", &pieces], &LINES, &BRIEF]).exits(0);
    lab.write("corpus/long", format!("{}\n", "x".repeat(300_000)).repeat(3));
    lab.compare(&[&["cat", "cat -u", "--serve", "lines", "--corpus", "corpus"], &BRIEF]).exits(0);
}

#[test]
fn every_answer_is_held_to_the_one_for_its_own_request() {
    let lab = Lab::new();
    // Under `--equal lines`, whole outputs could be in any order.
    let answers = |order| format!("for answer in {order}; do read line; echo $answer; done");
    fails(
        lab.compare(&[&[&answers("1 2 3 4"), &answers("1 2 4 3"), "--equal", "lines"], &LINES]),
        "wrong_output",
    );
    fails(lab.compare(&[&[&answers("1 2 3 4"), &answers("0 2 3 4")], &LINES]), "wrong_output");
    let json = |text| each_line(&format!("echo \"{text}\""));
    lab.compare(&[
        &[&json("[1, ${#line}]"), &json("[1,${#line}]"), "--equal", "json"],
        &LINES,
        &BRIEF,
    ])
    .exits(0);
}

#[test]
fn each_failure_names_its_cause() {
    needs!("kill");
    let lab = Lab::new();
    for (candidate, cause, words) in [
        ("sed s/x/y/", "buffered", "flush=True"),
        (&each_line("echo $line; echo $line"), "unasked", "answered twice"),
        ("cat; echo done", "unasked", "logs go to stderr"),
        (
            "read line; echo $line; echo oops >&2; exit 3",
            "exit_status",
            "status 3 before it had answered every request",
        ),
        ("read line; echo $line; kill -9 $$", "signal", "before it had answered every request"),
        ("read line; echo $line", "quit", "one line after another"),
        ("sleep 60", "time", "left a request unanswered"),
    ] {
        let limit = if matches!(cause, "buffered" | "time") { "1s" } else { "10s" };
        let outcome = lab.compare(&[&["cat", candidate, "--timeout", limit], &LINES]);
        let id = fails(outcome, cause)["request_id"].as_str().unwrap().to_owned();
        match cause {
            "exit_status" => lab
                .run(&[&["compare", "cat", candidate][..], &LINES].concat())
                .says("oops")
                .says(words),
            _ => lab.run(&["show", &id]).says(words),
        };
    }
    fails(lab.compare(&[&["cat", "cat /dev/zero", "--max-output", "1MiB"], &LINES]), "output");
}

#[test]
fn what_does_not_suit_a_long_lived_program_is_refused() {
    let lab = Lab::new();
    let refuses =
        |flags: &[&str], code, words| lab.compare(&[&["cat", "cat"], flags]).refuses(code, words);
    refuses(&["--serve", "lines"], "USAGE", "--serve needs requests");
    refuses(&["--guard", "p99=5%"], "INVALID_TERMS", "add --serve");
    refuses(&["--serve", "lines", "--generate", "true"], "CANNOT_SERVE", "has no request");
    refuses(&[&LINES[..], &["--connections", "2"]].concat(), "USAGE", "only an HTTP server");
    refuses(&[&LINES[..], &["--warm-up", "1s"]].concat(), "INVALID_TERMS", "a number of requests");
    refuses(&[&LINES[..], &["--exit", "same"]].concat(), "INVALID_TERMS", "no exit status");
    let slow = each_line("sleep 0.1; echo $line");
    lab.compare(&[&["cat", &slow, "--time-budget", "100ms"], &LINES])
        .refuses("CANNOT_SERVE", "--time-budget");
}

/// The more of a request's copies an answer has, the higher it scores. No clock decides.
const MISSION: &str = r#"
name = "marks"
[workloads]
generate = "echo {seed}; echo 7"
[systems.current]
run = "sh answer.sh"
[check]
run = "wc -w < {output}"
[measure]
serve = "lines"
warm_up = 3
metric = "score"
direction = "max"
max_units = 10
"#;

#[test]
fn a_mission_is_formed_examined_at_a_verifier_served_and_replayed() {
    let lab = Lab::with_mission(MISSION);
    lab.write("answer.sh", each_line("echo $line"));
    let twice = each_line("echo $line $line");
    lab.json(&["try", "mission.toml", &twice, "--units", "1"]).exits(0);
    lab.judge(&["approve", "mission.toml"]).exits(0);
    lab.reach_judge(&lab.judges_launcher());
    lab.ask_judge(&twice, &[]).exits(0);

    let supplier = "grep -q 'flushed line' && sed -i 's/echo $line/& $line $line/' answer.sh";
    let formed = lab
        .json(&["form", "mission.toml", "--supplier", supplier, "--rounds", "1", "--units", "2"])
        .exits(0);
    lab.clear(&formed.text("incumbent_release"), "runs=1");
    lab.promote(&formed.text("release"));
    assert_eq!(lab.act("a\r\nb\n", &[]).exits(0).stdout(), "a a a\nb b b\n");
    hand_over(&lab);
    assert_eq!(replay(&lab, &[]).exits(0).json()["reproduced"], true);
}

#[test]
fn single_threads_share_a_processor_and_a_program_that_spawns_has_all() {
    // The loop reads its own status with shell built-ins alone.
    let allowed = "while read -r key list; do [ $key = Cpus_allowed_list: ] && break; done < /proc/self/status";
    let counts = format!("{allowed}; case $list in *[-,]*) echo several;; *) echo one;; esac");
    let is_wide = std::thread::available_parallelism().is_ok_and(|count| count.get() > 1);
    let Some(lab) = lab_for_servers().filter(|_| is_wide) else { return };
    let expect = |answers: &str, candidate: &str| {
        let current = format!("for answer in {answers}; do read line; echo $answer; done");
        lab.compare(&[&[&current, candidate], &LINES, &BRIEF]).exits(0);
    };
    expect("several one one one", &each_line(&counts));
    expect(
        "several one several several",
        &each_line(&format!("case $line in *-3) (:);; esac; {counts}")),
    );
}

#[test]
fn a_long_lived_program_is_held_to_the_memory_limit() {
    let lab = Lab::new();
    lab.add_probe();
    let grows = each_line("./probe hold-mib 30 > /dev/null & sleep 0.2; echo $line");
    fails(lab.compare(&[&["cat", &grows, "--memory", "64MiB"], &LINES]), "memory");
}
