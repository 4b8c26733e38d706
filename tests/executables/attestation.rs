//! What `attest` says. `tests/deployment` has other tools check its signature.

use base64::Engine as _;
use serde_json::{Value, json};
use successor_protocol::Digest;

use crate::support::{Lab, MARKS};

#[test]
fn only_the_candidates_own_files_are_subjects_and_the_verdict_is_stated() {
    let lab = Lab::with_mission(&MARKS.replace("\"echo 1\"", "\"sh old.sh shared\""));
    for (file, text) in [("old.sh", "echo 1"), ("new.sh", "echo 0"), ("shared", "data")] {
        lab.write(file, text);
    }
    let result = lab.examine("sh new.sh shared", &[]).exits(3).json();
    let attest = ["attest", result["request_id"].as_str().unwrap(), "--output", "envelope.json"];
    lab.json(&attest).exits(0);
    let payload = base64::prelude::BASE64_STANDARD
        .decode(lab.read_json("envelope.json")["payload"].as_str().unwrap());
    let statement: Value = serde_json::from_slice(&payload.unwrap()).unwrap();
    let subjects = json!([
        {"name": "new.sh", "digest": {"sha256": Digest::of_stream(&b"echo 0"[..]).unwrap()}},
        {"name": "release", "digest": {"sha256": result["release"]}},
    ]);
    assert_eq!(
        (&statement["subject"], &statement["predicate"]["local_verdict"]),
        (&subjects, &json!("RETAIN_INCUMBENT"))
    );
    assert!(lab.read("envelope.pem").starts_with("-----BEGIN PUBLIC KEY-----\n"));
    lab.json(&attest).refuses("ALREADY_EXISTS", "envelope.json");
}
