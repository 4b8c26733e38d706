//! `consent`.

use serde_json::{Value, json};
use successor_protocol::Digest;

use crate::support::{Lab, MARKS, Outcome};

fn propose(lab: &Lab, approver: &str, flags: &[&str]) -> Outcome {
    let fixed = [
        "consent",
        "propose",
        "--target",
        "the archive",
        "--reason",
        "to keep\x1b[2J",
        "--approver",
    ];
    lab.json(&[&fixed[..], &[approver], flags].concat())
}

fn rule(lab: &Lab, verb: &str, proposal: &Value, approver: &str, flags: &[&str]) -> Outcome {
    lab.json(
        &[&["consent", verb, proposal["hash"].as_str().unwrap(), "--approver", approver], flags]
            .concat(),
    )
}

fn lab() -> Lab {
    let lab = Lab::with_mission(MARKS);
    lab.json(&["init"]).exits(0);
    lab.write("out/report", "text");
    lab
}

#[test]
fn a_manifest_is_ruled_on_once_by_its_hash_and_by_the_one_it_names() {
    let lab = lab();
    let proposal = propose(&lab, "board", &["out", "--redaction", "names"]).exits(0).json();
    assert_eq!(json!(Digest::of("consent", &proposal["manifest"]).unwrap()), proposal["hash"]);
    let sha256 = Digest::of_stream(&b"text"[..]).unwrap();
    assert_eq!(
        proposal["manifest"]["files"],
        json!([{"name": "out/report", "size": 4, "sha256": sha256}])
    );
    rule(&lab, "approve", &json!({"hash": "0".repeat(64)}), "board", &[])
        .refuses("UNKNOWN_ID", "no manifest");
    rule(&lab, "approve", &proposal, "intern", &[]).refuses("CONSENT_REFUSED", "for `board`");
    assert_eq!(rule(&lab, "reject", &proposal, "board", &[]).exits(0).json()["status"], "rejected");
    rule(&lab, "approve", &proposal, "board", &[]).refuses("CONSENT_REFUSED", "rejected already");
    let late = propose(&lab, "board", &["out", "--expires", "1ms"]).exits(0).json();
    rule(&lab, "approve", &late, "board", &[]).refuses("CONSENT_REFUSED", "expired");
    assert!(
        !lab.run(&["consent", "list"])
            .exits(0)
            .says("rejected")
            .says("expired")
            .stdout()
            .contains('\x1b')
    );
}

#[test]
fn a_principal_rules_only_with_its_key() {
    let lab = lab();
    let key = lab.json(&["keygen", "--output", "board.key"]).json()["public_key"].take();
    lab.json(&["keygen", "--output", "other.key"]).exits(0);
    lab.json(&[
        "trust",
        "add",
        "board",
        "--role",
        "authority",
        "--public-key",
        key.as_str().unwrap(),
    ])
    .exits(0);
    let proposal = propose(&lab, "board", &["out/report"]).exits(0).json();
    for flags in [&[][..], &["--key", "other.key"]] {
        rule(&lab, "approve", &proposal, "board", flags).refuses("CONSENT_REFUSED", "their --key");
    }
    assert_eq!(
        rule(&lab, "approve", &proposal, "board", &["--key", "board.key"]).exits(0).json()["status"],
        "approved"
    );
    lab.record_and_audit("record").exits(0).says(" given");
}

#[test]
fn improvements_are_drawn_from_failed_jobs_denials_and_drills() {
    let lab = lab();
    propose(&lab, "board", &["--improvements"]).exits(1).says("nothing has failed");
    lab.examine("echo word", &[]).exits(1);
    let [winner, _] = lab.win("echo 2");
    let grant = lab.promote(&winner);
    lab.json(&["revoke", &grant, "--reason", "no"]).exits(0);
    (0..2).for_each(|_| drop(lab.act("", &[]).exits(125)));
    lab.json(&["pack", "drill"]).exits(1);
    let proposal = propose(&lab, "board", &["--improvements"]).exits(0).json();
    let found = proposal["manifest"]["improvements"].as_array().unwrap().iter();
    assert_eq!(
        Value::from_iter(found.map(|it| json!([it["source"], it["code"], it["count"]]))),
        json!([
            ["job", "NO_SCORE", 1],
            ["denial", "GRANT_REVOKED", 2],
            ["drill", "RECOVERY_KEY_UNAVAILABLE", 1]
        ])
    );
    assert_eq!(proposal["status"], "pending");
}
