//! Other people's tools, on what `attest` writes.

use crate::support::{Lab, MARKS, Outcome};

/// With `envelope.json` for `new.sh`, a copy with another statement in it, and a stranger's key.
fn attested() -> Lab {
    let lab = Lab::with_mission(&MARKS.replace("\"echo 1\"", "\"sh old.sh\""));
    lab.write("old.sh", "echo 1");
    lab.write("new.sh", "echo 2");
    for (home, file) in [("../home", "envelope.json"), ("../other", "stranger.json")] {
        let result = lab.examine("sh new.sh", &["--home", home]).exits(0).json();
        lab.json(&[
            "--home",
            home,
            "attest",
            result["request_id"].as_str().unwrap(),
            "--output",
            file,
        ])
        .exits(0);
    }
    let mut changed = lab.read_json("envelope.json");
    changed["payload"] = lab.read_json("stranger.json")["payload"].take();
    lab.write("changed.json", changed.to_string());
    lab
}

fn tool(lab: &Lab, variable: &str, arguments: &[&str]) -> Outcome {
    Outcome::of(lab.command(std::env::var(variable).unwrap()).args(arguments))
}

#[test]
fn cosign_accepts_it_for_the_candidate_alone() {
    let lab = attested();
    let verify = |envelope, key, file| {
        let fixed = [
            "verify-blob-attestation",
            "--insecure-ignore-tlog",
            "--type",
            "urn:successor:examination:v1",
        ];
        tool(&lab, "COSIGN", &[&fixed[..], &["--key", key, "--signature", envelope, file]].concat())
    };
    verify("envelope.json", "envelope.pem", "new.sh").exits(0).says("Verified OK");
    verify("envelope.json", "envelope.pem", "old.sh").exits(1);
    verify("envelope.json", "stranger.pem", "new.sh").exits(1);
    verify("changed.json", "envelope.pem", "new.sh").exits(1);
}

#[test]
fn securesystemslib_accepts_it() {
    let lab = attested();
    let verify = |envelope, key| {
        tool(
            &lab,
            "PYTHON",
            &[concat!(env!("CARGO_MANIFEST_DIR"), "/tests/deployment/accept.py"), envelope, key],
        )
    };
    verify("envelope.json", "envelope.pem").exits(0);
    verify("envelope.json", "stranger.pem").exits(1).says("VerificationError");
    verify("changed.json", "envelope.pem").exits(1).says("VerificationError");
}
