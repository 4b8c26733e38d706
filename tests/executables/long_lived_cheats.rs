//! Ways in which a long-lived program could look faster than it is.

use crate::long_lived::{LINES, each_line, fails};
use crate::servers::{HTTP, lab_for_servers, server};
use crate::support::{BRIEF, Lab, Outcome};

/// Tries `candidate` against `current`, on one workload of these `requests`. Its `$1` is the probe.
fn try_once(lab: &Lab, [current, candidate]: [&str; 2], requests: &str, level: &[&str]) -> Outcome {
    lab.write("current.sh", current);
    lab.write("candidate.sh", candidate);
    let systems = "[systems.current]\nrun = 'sh current.sh'\n[measure]\nserve = 'lines'";
    lab.write("mission.toml", format!("name = 'm'\nworkloads.generate = '{requests}'\n{systems}"));
    lab.json(&[&["try", "mission.toml", "sh candidate.sh ./probe", "--units", "1"], level].concat())
}

#[test]
#[ignore = "it is slow, so only CI runs it"]
fn no_process_runs_during_the_other_systems_turn() {
    // In a session of its own, the worker would outlast a signal to the program's process group.
    // It must not fork, since a traced process stops at each fork anyway.
    let worker = "setsid $1 tick-ms 5 > $TMPDIR/work & until [ -s $TMPDIR/work ]; do :; done";
    let answer = "done=$(wc -l < $TMPDIR/work); [ $((done - ${before:-done})) -lt 60 ] && echo $line || echo worked; before=$done";
    let (current, candidate) =
        (each_line("sleep 0.5; echo $line"), format!("{worker}\n{}", each_line(answer)));
    Lab::at_every_level(|lab, level| {
        lab.add_probe();
        try_once(lab, [&current, &candidate], "seq 3", level).exits(0);
    });
}

#[test]
fn an_answer_that_comes_before_its_request_is_read_fails() {
    let early = "for request in 1 2 3 4; do echo same; sleep 0.2; read line; done";
    fails(Lab::new().compare(&[&[&each_line("echo same"), early], &LINES, &BRIEF]), "unasked");
    let Some(lab) = lab_for_servers() else { return };
    for habit in ["early", "never-reads"] {
        fails(lab.compare(&[&[&server("same"), &server(habit)], &HTTP, &BRIEF]), "unasked");
    }
}

#[test]
fn a_later_request_cannot_be_seen_in_advance() {
    let lab = Lab::new();
    lab.compare(&[&["cat", "cat {input}"], &LINES]).refuses("CANNOT_SERVE", "{input}");
    let greedy =
        "for request in 1 2 3; do sleep 0.05; dd bs=4096 count=1 2>/dev/null | wc -l; done";
    try_once(&lab, [&each_line("echo 1"), greedy], "seq 3", &[]).exits(0);
}

#[test]
fn nothing_is_carried_over_from_another_unit() {
    let remembers = |files: &str| {
        each_line(&format!(
            "[ -z \"$own\" ] && grep -qs . {files} && line=carried; own=1; echo 1 | tee {files} > /dev/null; echo $line"
        ))
    };
    Lab::at_every_level(|lab, level| {
        let candidate = remembers("$TMPDIR/seen seen /dev/shm/seen");
        lab.compare(&[&["cat", &candidate], &LINES, &BRIEF, level]).exits(0);
    });
    let lab = Lab::new();
    let unconfined = remembers(&lab.path("../seen").to_string_lossy());
    fails(lab.compare(&[&["cat", &unconfined, "--trusted-code"], &LINES, &BRIEF]), "wrong_output");
}

#[test]
fn an_answer_that_is_carried_over_from_the_warm_up_is_paid_for() {
    let remembers = each_line("[ -e $TMPDIR/$line ] || sleep 0.02; : > $TMPDIR/$line; echo $line");
    let flags =
        ["--serve", "lines", "--generate", "echo {seed}; seq 4; seq 4; echo 1", "--warm-up", "5"];
    let outcome = Lab::new().compare(&[&["cat", &remembers], &flags, &BRIEF]);
    assert!(
        outcome.json()["systems"]["candidate"]["usage"]["min_ns"].as_u64() >= Some(4 * 20_000_000)
    );
    assert!(outcome.notes().contains(&"requests_repeat".to_owned()));
}

#[test]
#[ignore = "it is slow, so only CI runs it"]
fn work_that_moves_into_the_start_up_or_the_warm_up_is_reported_and_can_be_guarded() {
    let (lab, current) = (Lab::new(), each_line("sleep 0.01; echo $line"));
    let on_the_first_request = "read line; sleep 0.3; echo $line; exec cat";
    let outcome = lab.compare(&[&[&current, on_the_first_request], &LINES, &BRIEF]).exits(0);
    assert_eq!(outcome.notes()[0], "slower_start");
    let shown = lab.run(&["show", &outcome.text("request_id")]).stdout();
    assert!(shown.starts_with("Start-up is not in the verdict"), "{shown}");
    let guarded =
        lab.compare(&[&[&current, "sleep 0.3; exec cat", "--guard", "start=10%"], &LINES, &BRIEF]);
    assert_eq!(guarded.exits(3).json()["guards"][0]["held"], false);
}

#[test]
fn a_server_cannot_reach_the_other_systems_port() {
    let Some(lab) = lab_for_servers() else { return };
    let systems = [&*server("plain"), &*server("looks-around")];
    lab.compare(&[&systems, &HTTP, &BRIEF]).exits(0);
    // Each of these would put both servers on one network.
    for (flags, words) in [
        (&["--network"][..], "cannot have the host's network"),
        (&["--isolation", "landlock"], "allow user namespaces"),
        (&["--trusted-code"], "only isolation `namespaces`"),
    ] {
        lab.compare(&[&["true", "true"], &HTTP, flags]).refuses("CANNOT_SERVE", words);
    }
}
