//! What the operator must never learn, and how the custodian gives it away on purpose.

use std::fs;
use std::os::unix::fs::PermissionsExt;
use std::path::Path;

use successor_protocol::Digest;

use crate::support::{BRIEF, Lab, Outcome, SEEDED, after_trial, files_under};

const CANARY: &str = "yellow-canary";
/// The generator's own text reaches the operator, so it only spells the canary in pieces.
const GENERATOR: [&str; 2] = ["--generate", r"printf '%s-%s %s\n' yellow canary {seed}"];

fn holds(bytes: &[u8], secret: &str) -> bool {
    bytes.windows(secret.len()).any(|window| window == secret.as_bytes())
}

fn any_file_holds(folder: &Path, secret: &str) -> bool {
    files_under(folder).iter().any(|file| holds(&fs::read(file).unwrap(), secret))
}

/// A lab in which everything that the evaluator sends is also copied to the file `wire`.
fn tapped_lab() -> Lab {
    let lab = Lab::with_own_executables();
    let (tap, real) = (lab.executable("successor-evaluator"), lab.executable("real-evaluator"));
    fs::rename(&tap, &real).unwrap();
    lab.write_executable(&tap, &format!("#!/bin/sh\n{} \"$@\" | tee -a wire\n", real.display()));
    lab
}

#[test]
fn a_canary_in_every_workload_reaches_the_operator_by_no_path() {
    let lab = tapped_lab();
    for number in 0..8 {
        lab.write(&format!("../corpus/{CANARY}-{number}"), format!("{CANARY} {number}"));
    }
    let noisy = "tee /dev/stderr";
    // The trial's seed is public, so these fail only on hidden ones.
    let failures = ["exit 7", "echo wrong", "tee /dev/tty /proc/1/fd/1 /proc/$PPID/fd/2 < {input}"];
    let [crashes, errs, pries] =
        failures.map(|then| after_trial("cat", &format!("{noisy}; {then}")));
    let failing_generator = format!("{} | {noisy}; exit 3", GENERATOR[1]);
    let cases: [(&str, &[&str], i32); 8] = [
        (noisy, &GENERATOR, 0),
        (noisy, &["--corpus", "../corpus"], 0),
        (&crashes, &GENERATOR, 5),
        (&errs, &GENERATOR, 5),
        (&pries, &GENERATOR, 5),
        ("tee /dev/stderr; exit 7", &["--corpus", "../corpus"], 5),
        (noisy, &[GENERATOR[0], GENERATOR[1], "--check", "tee /dev/stderr; exit 9"], 1),
        (noisy, &["--generate", &failing_generator], 1),
    ];
    let mut printed = Vec::new();
    for (number, (candidate, flags, status)) in cases.into_iter().enumerate() {
        let (folder, markdown) = (format!("out{number}"), format!("out{number}.md"));
        let files = ["--output", &folder, "--export-markdown", &markdown];
        let arguments = [&["compare", "cat", candidate], flags, &BRIEF, &files].concat();
        printed.push(lab.run(&arguments).exits(status));
    }
    for row in lab.json(&["list"]).json()["requests"].as_array().unwrap() {
        let show = ["show", row["request_id"].as_str().unwrap()];
        printed.extend([lab.run(&show).exits(0), lab.json(&show).exits(0)]);
    }

    // The canary was really there, and the tap really listened.
    assert!(any_file_holds(&lab.home().join("custodian"), CANARY));
    assert!(holds(&fs::read(lab.path("wire")).unwrap(), "same-operator custody"));
    fs::remove_dir_all(lab.home().join("custodian")).unwrap();
    assert!(!any_file_holds(&lab.home(), CANARY));
    assert!(!any_file_holds(&lab.path(""), CANARY));
    assert!(
        !printed.iter().any(|each: &Outcome| (each.stdout() + &each.stderr()).contains(CANARY))
    );
}

#[test]
fn neither_the_entropy_nor_a_plain_hash_of_a_workload_leaves_the_custodian() {
    let lab = tapped_lab();
    let result =
        lab.compare(&[&["cat", "cat -", "--output", "out"], &SEEDED, &BRIEF]).exits(0).json();
    let id = result["request_id"].as_str().unwrap();
    lab.custodian(&["reveal", id, "--output", "../draw"]).exits(0);
    let draw: serde_json::Value = serde_json::from_str(&lab.read("../draw/draw.json")).unwrap();

    let mut secrets = vec![draw["entropy"].as_str().unwrap().to_owned()];
    for file in files_under(&lab.path("../draw/workloads")) {
        secrets.push(Digest::of_stream(fs::File::open(&file).unwrap()).unwrap().to_string());
        secrets.push(fs::read_to_string(file).unwrap().trim().to_owned());
    }
    assert_eq!(secrets.len(), 1 + 2 * 6);
    fs::remove_dir_all(lab.home().join("custodian")).unwrap();
    for secret in secrets {
        assert!(!any_file_holds(&lab.home(), &secret) && !any_file_holds(&lab.path(""), &secret));
    }
    let salted = draw["workloads"][1]["commitment"].as_str().unwrap();
    assert!(lab.read("out/result.json").contains(salted));
}

#[test]
fn the_command_printed_after_a_fail_writes_the_input_and_both_outputs() {
    let lab = Lab::new();
    let arguments = [&["compare", "cat", "echo wrong; echo why >&2"], &SEEDED[..]].concat();
    let printed = lab.run(&arguments).exits(5).stdout();
    let command = printed.lines().find(|line| line.contains(" reveal ")).unwrap();
    lab.paste(command).exits(0);

    let file = |name| lab.read(&format!("{}/{name}", command.rsplit(' ').next().unwrap()));
    assert!(file("input").trim().parse::<u64>().is_ok());
    assert_eq!(file("current.stdout"), file("input"));
    assert_eq!([file("candidate.stdout"), file("candidate.stderr")], ["wrong\n", "why\n"]);
    lab.custodian(&["ledger"]).exits(0).says("FAIL").says("revealed");
}

#[test]
fn homes_and_outputs_are_private_whatever_the_umask() {
    let lab = Lab::new();
    let successor = lab.executable("successor");
    let script = format!("umask 0; {} compare cat 'echo 1' --output out", successor.display());
    Outcome::of(lab.command("sh").args(["-c", &script])).exits(5);
    let mode = |path: &Path| path.metadata().unwrap().permissions().mode() & 0o777;
    for file in [files_under(&lab.home()), files_under(&lab.path("out"))].concat() {
        assert_eq!((mode(&file), mode(file.parent().unwrap())), (0o600, 0o700), "{file:?}");
    }
}

#[test]
fn a_new_custodian_cannot_start_the_count_again() {
    let lab = Lab::new();
    lab.compare(&[&["cat", "false"]]).exits(5);
    fs::remove_dir_all(lab.home().join("custodian")).unwrap();
    lab.compare(&[&["cat", "false"]]).refuses("HOME_DAMAGED", "custodian's key");
}
