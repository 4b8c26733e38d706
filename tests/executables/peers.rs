//! A peer that breaks the protocol, dies or hangs.

use std::fs;

use assert_cmd::Command;

use crate::support::processes::{marked, wait_until};
use crate::support::{Lab, Outcome};

/// Stands a script in for each peer in turn. `$linger` keeps its channel open.
#[track_caller]
fn assert_blamed(script: &str, patience: &str, words: &str) {
    for party in ["evaluator", "custodian"] {
        let lab = Lab::with_own_executables();
        lab.add_probe();
        let linger = format!("exec {} sleep {}", lab.path("probe").display(), lab.marker());
        let script = format!("#!/bin/sh\n{}\n", script.replace("$linger", &linger));
        lab.write_executable(&lab.executable(&format!("successor-{party}")), &script);
        if party == "custodian" {
            // Or the operator could lose patience with the evaluator first.
            let (wrapper, real) = (lab.executable("successor-evaluator"), lab.executable("real"));
            fs::rename(&wrapper, &real).unwrap();
            let start = format!("SUCCESSOR_PEER_TIMEOUT={patience} exec {} \"$@\"", real.display());
            lab.write_executable(&wrapper, &format!("#!/bin/sh\n{start}\n"));
        }
        let mut compare = lab.successor(&["--json", "compare", "cat", "cat", "--output", "out"]);
        if party == "evaluator" {
            compare.env("SUCCESSOR_PEER_TIMEOUT", patience);
        }
        Outcome::of(&mut compare).refuses("PEER_FAILED", &format!("the {party} {words}"));
        wait_until("the stand-in is gone", || marked(&lab.marker()).is_empty());
        assert!(!lab.path("out").exists());
    }
}

#[test]
fn an_oversize_frame_is_refused_from_its_header_alone() {
    assert_blamed(r"printf '\0\20\0\1\1'; read -r line", "20s", "sent a frame or blob larger");
}

#[test]
fn a_frame_out_of_turn_is_refused() {
    assert_blamed(r"printf '\0\0\0\1\2x'; read -r line", "20s", "sent a frame out of turn");
}

#[test]
fn a_message_that_is_not_canonical_is_refused() {
    assert_blamed(r"printf '\0\0\0\3\1{ }'; read -r line", "20s", "sent a malformed frame");
}

#[test]
fn a_banner_is_called_by_its_name() {
    assert_blamed("echo Welcome to the cluster; read -r line", "20s", "sent text instead");
}

#[test]
fn a_peer_that_dies_is_named() {
    assert_blamed("exit 0", "20s", "ended before");
}

#[test]
fn a_peer_that_hangs_is_named_and_ended() {
    assert_blamed("$linger", "1s", "stopped answering");
}

#[test]
fn a_missing_peer_is_named() {
    for party in ["evaluator", "custodian"] {
        let lab = Lab::with_own_executables();
        fs::remove_file(lab.executable(&format!("successor-{party}"))).unwrap();
        lab.compare(&[&["cat", "cat"]]).refuses("PEER_FAILED", &format!("{party} could not be"));
    }
}

#[test]
fn the_servers_answer_a_bad_client_with_a_fixed_code() {
    for server in ["successor-evaluator", "successor-custodian"] {
        for (input, code) in
            [(&b"\xff\xff\xff\xff\x01"[..], "oversize"), (b"\0\0\0\x01\x02x", "out_of_turn")]
        {
            let lab = Lab::new();
            let mut command = Command::from_std(lab.command(lab.executable(server)));
            let outcome = Outcome(command.arg("--stdio").write_stdin(input).output().unwrap());
            assert_eq!(outcome.exits(1).says(&format!("\"{code}\"]}}}}")).stderr(), "");
        }
    }
}
