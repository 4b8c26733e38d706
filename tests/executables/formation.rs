//! The formation process, and what bounds and changes its search.

use std::fs::{self, File};
use std::os::unix::fs::FileExt;

use nix::unistd::Pid;
use serde_json::Value;
use successor_store::private;

use crate::support::processes::{command_line, descendants};
use crate::support::turnstile::Turnstile;
use crate::support::{Lab, SMALL_DEMO, files_under, has};

fn study(candidates: &str) -> Value {
    let lab = Lab::new();
    lab.json(&["demo", "--output", "out", "--max-events", "64", "--max-candidates", candidates])
        .exits(0);
    lab.read_json("out/result.json")["evidence"]["study"].take()
}

fn programs<'a>(generation: &'a Value, list: &str) -> Vec<&'a Value> {
    generation["formation"][list].as_array().unwrap().iter().map(|it| &it["program"]).collect()
}

#[test]
fn the_budget_bounds_the_search_and_the_predictions_order_it() {
    for (budget, tried) in [("2", 2), ("5", 5), ("12", 8)] {
        let first = &study(budget)["generation_one"];
        assert_eq!(programs(first, "attempts"), programs(first, "predictions")[..tried]);
        let attempts = first["formation"]["attempts"].as_array().unwrap();
        let best = attempts.iter().rev().max_by_key(|it| it["speedup_bps"].as_u64()).unwrap();
        assert_eq!(
            first["freeze"]["systems"]["candidate"]["implementation"]["engine"]["grammar"],
            best["program"]
        );
    }
}

#[test]
fn memory_changes_the_search_on_equal_seeds_and_allowances() {
    let study = study("3");
    let (first, trials) =
        (&study["generation_one"], study["generation_two"]["trials"].as_array().unwrap());
    let best = &first["freeze"]["systems"]["candidate"]["implementation"]["engine"]["grammar"];
    assert_eq!(Vec::from_iter(trials.iter().map(|it| &it["first"])), ["memory", "control"]);
    for trial in trials {
        let [with, without] = ["memory", "control"].map(|arm| programs(&trial[arm], "attempts"));
        assert_ne!(with, without);
        assert_eq!(with[0], best);
        assert!(with[1..].iter().all(|program| !programs(first, "attempts").contains(program)));
        let [mut with, without] =
            ["memory", "control"].map(|arm| trial[arm]["formation"]["commission"].clone());
        assert!(with["memory"].take().is_string());
        assert_eq!(with, without);
    }
}

/// Whether the writable memory of `process` holds any of `secrets`.
fn holds_any(process: Pid, secrets: &[Vec<u8>]) -> bool {
    let memory = File::open(format!("/proc/{process}/mem")).unwrap();
    let maps = fs::read_to_string(format!("/proc/{process}/maps")).unwrap();
    maps.lines().filter(|line| line.contains(" rw")).any(|line| {
        let mut bounds = line.split([' ', '-']).map(|it| u64::from_str_radix(it, 16).unwrap());
        let (start, end) = (bounds.next().unwrap(), bounds.next().unwrap());
        let mut bytes = vec![0; usize::try_from(end - start).unwrap()];
        memory.read_exact_at(&mut bytes, start).unwrap();
        secrets.iter().any(|secret| bytes.windows(secret.len()).any(|window| window == secret))
    })
}

#[test]
fn the_formation_process_holds_no_key_and_no_descriptor_but_its_channel() {
    let lab = Lab::new();
    let is_confined = lab.json(&["init"]).json()["isolation_levels"].get(0).is_some();
    let formation = |operator| {
        Vec::from_iter(
            descendants(operator)
                .into_iter()
                .filter(|it| command_line(*it).starts_with("successor-formation")),
        )
    };
    // A descriptor that the operator inherits by accident must not reach it either.
    let _stray = nix::unistd::dup(File::open(lab.home().join("identity.key")).unwrap()).unwrap();
    let mut running = Turnstile::start(&lab, &SMALL_DEMO);
    running.run_until(|it| !formation(it.operator).is_empty());
    // Its predictions are made, and nothing has been timed.
    assert_eq!(lab.events("formation"), [Value::Null; 0]);

    let processes = formation(running.operator);
    let status = fs::read_to_string(format!("/proc/{}/status", processes.last().unwrap())).unwrap();
    assert!(!has(is_confined, "a confining level") || status.contains("Seccomp:\t2"));
    let may_look = processes.iter().all(|it| File::open(format!("/proc/{it}/mem")).is_ok());
    if !has(may_look, "the right to look into a confined process") {
        return;
    }
    let keys = files_under(&lab.home())
        .into_iter()
        .filter(|it| it.extension().is_some_and(|it| it == "key"));
    let both_forms = |key: std::path::PathBuf| {
        [private::read_secret(&key).unwrap().to_vec(), fs::read(key).unwrap()[7..71].to_vec()]
    };
    let secrets: Vec<_> = keys.flat_map(both_forms).collect();
    assert_eq!(secrets.len(), 2 * 5);
    assert!(holds_any(running.operator, &secrets));
    for process in processes {
        assert!(!holds_any(process, &secrets));
        assert_eq!(fs::read(format!("/proc/{process}/environ")).unwrap(), b"");
        for descriptor in fs::read_dir(format!("/proc/{process}/fd")).unwrap().map(Result::unwrap) {
            assert!(
                ["0", "1"].contains(&descriptor.file_name().to_str().unwrap()),
                "{descriptor:?}"
            );
            assert!(
                fs::read_link(descriptor.path()).unwrap().to_str().unwrap().starts_with("pipe:")
            );
        }
    }
    running.finish().exits(0);
}
