//! Each limit of a run, at each level.

use crate::support::Lab;

#[track_caller]
fn assert_breaks(candidate: &str, limit: &[&str], gate: &str, cause: &str) {
    Lab::at_every_level(|lab, level| {
        lab.add_probe();
        let result = lab.compare(&[&["true", candidate], limit, level]).exits(5).json();
        let failure = serde_json::json!([{"system": "candidate", "gate": gate, "cause": cause}]);
        assert_eq!(result["failures"], failure);
    });
}

#[test]
fn time() {
    assert_breaks("sleep 30", &["--timeout", "1s"], "time", "time");
}

#[test]
fn memory_of_one_process() {
    assert_breaks("./probe hold-mib 128", &["--memory", "64MiB"], "memory", "memory");
}

#[test]
fn memory_spread_over_processes() {
    let several = "for each in 1 2 3 4; do ./probe hold-mib 30 & done; wait";
    assert_breaks(several, &["--memory", "64MiB"], "memory", "memory");
}

#[test]
fn output_on_either_stream() {
    for flood in ["head -c 9000000 /dev/zero", "head -c 9000000 /dev/zero >&2"] {
        assert_breaks(flood, &["--max-output", "1MiB"], "output_size", "output");
    }
}

#[test]
fn scratch() {
    let filler = "head -c 40000000 /dev/zero > $TMPDIR/full";
    assert_breaks(filler, &["--memory", "16MiB"], "output_size", "scratch");
}

#[test]
fn threads() {
    assert_breaks("./probe threads 40", &["--max-processes", "16"], "processes", "processes");
}

#[test]
fn a_crash_is_a_failure_of_correctness() {
    needs!("kill");
    assert_breaks("kill -SEGV $$", &[], "correctness", "signal");
}

#[test]
fn a_run_that_the_kernel_refuses_a_process_is_past_the_limit_however_soon_it_ends() {
    Lab::at_every_level(|lab, level| {
        if level.contains(&"namespaces") {
            // In the first, a sample may happen to see the processes. In the second, none can.
            for refused in ["sleep 9 | sleep 9 | sleep 9 | sleep 9", "echo Cannot fork >&2; exit 2"]
            {
                let outcome = lab.compare(&[&["true", refused, "--max-processes", "2"], level]);
                assert_eq!(outcome.exits(5).json()["failures"][0]["cause"], "processes");
            }
        }
    });
}
