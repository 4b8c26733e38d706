//! `verify` refuses whatever was changed, in a result or in a home.

use std::fs;

use serde_json::{Value, json};
use successor_protocol::envelope::{Envelope, request_hash};
use successor_protocol::fault::Party;
use successor_protocol::{SecretKey, canonical};
use successor_store::Home;

use crate::support::changes::changes;
use crate::support::{BRIEF, Lab, Outcome, SEEDED, files_under};

fn lab_with_result() -> (Lab, Value) {
    let lab = Lab::new();
    lab.compare(&[&["cat", "cat -", "--output", "out"], &SEEDED, &BRIEF]).exits(0);
    let result = serde_json::from_str(&lab.read("out/result.json")).unwrap();
    (lab, result)
}

fn verify(lab: &Lab, result: &Value, flags: &[&str]) -> Outcome {
    lab.write("changed.json", result.to_string());
    lab.json(&[&["verify", "changed.json"], flags].concat())
}

/// `verify` blames the result itself, where any other error would exit with 1 too.
#[track_caller]
fn require_disbelief(lab: &Lab, result: &Value) {
    let error: Value = serde_json::from_str(&verify(lab, result, &[]).exits(1).stderr()).unwrap();
    // An added field or a higher version is what a newer successor would write.
    assert!(
        ["NOT_AUTHENTIC", "MALFORMED", "NEWER_VERSION"].contains(&error["error"].as_str().unwrap()),
        "{error}\n{result}"
    );
}

#[test]
fn any_change_to_a_result_is_refused() {
    let (lab, result) = lab_with_result();
    verify(&lab, &result, &[]).exits(0);
    let changed = changes(&result);
    assert!(changed.len() > 300);
    for changed in changed {
        require_disbelief(&lab, &changed);
    }
    let mut unsigned = result;
    unsigned["signature"] = Value::Null;
    verify(&lab, &unsigned, &[]).refuses("NOT_AUTHENTIC", "not signed by the operator");
}

fn sealed(evidence: &Value, key: &SecretKey) -> Option<Value> {
    canonical::to_value(&Envelope::seal(evidence, key).ok()?).ok()
}

#[test]
#[ignore = "it is slow, so only CI runs it"]
fn the_operators_own_key_cannot_change_a_result_either() {
    let (lab, result) = lab_with_result();
    let home = Home::open(&lab.home(), Party::Operator).unwrap();
    assert_eq!(sealed(&result["evidence"], home.key()).unwrap(), result);
    let forgeries =
        changes(&result["evidence"]).into_iter().filter_map(|it| sealed(&it, home.key()));
    let forgeries: Vec<_> = forgeries.collect();
    assert!(forgeries.len() > 300);
    for forgery in forgeries {
        require_disbelief(&lab, &forgery);
    }
}

#[test]
fn an_examination_cannot_be_passed_off_as_the_answer_to_another_request() {
    let (lab, mut result) = lab_with_result();
    let evidence = &mut result["evidence"];
    evidence["request"]["systems"]["candidate"]["run"] = json!("tac");
    evidence["request_hash"] = json!(request_hash(&evidence["request"]).unwrap());
    let home = Home::open(&lab.home(), Party::Operator).unwrap();
    let forgery = sealed(evidence, home.key()).unwrap();
    verify(&lab, &forgery, &[]).refuses("NOT_AUTHENTIC", "the freeze is for another request");
}

#[test]
fn a_result_signed_anew_by_a_stranger_is_refused() {
    let (lab, result) = lab_with_result();
    let forgery = sealed(&result["evidence"], &SecretKey::from_seed(&[7; 32])).unwrap();
    verify(&lab, &forgery, &[]).refuses("NOT_AUTHENTIC", "not signed by the operator");
}

#[test]
fn each_signer_can_be_pinned() {
    let (lab, result) = lab_with_result();
    let keys = lab.json(&["init"]).json();
    let stranger = SecretKey::from_seed(&[7; 32]).public().to_string();
    for (index, name) in ["public", "verifier", "custodian"].into_iter().enumerate() {
        let (flag, key) = (format!("--{name}-key"), keys[format!("{name}_key")].as_str().unwrap());
        let verified = verify(&lab, &result, &[&flag, key]).exits(0).json();
        let pinned = [0, 1, 2].map(|signer| verified["signers"][signer]["pinned"] == true);
        assert_eq!(pinned, [0, 1, 2].map(|signer| signer == index));
        assert_eq!(verified["authentication"] == "trusted-local-signer", index == 0);
        verify(&lab, &result, &[&flag, &stranger]).refuses("WRONG_SIGNER", key);
    }
    lab.run(&["verify", "out/result.json"]).exits(0).says("the result may be anyone's");
}

#[test]
fn files_verify_as_editors_save_them() {
    let (lab, result) = lab_with_result();
    let saved = |text: String| format!("\u{feff}{}\r\n\r\n", text.replace('\n', "\r\n"));
    lab.write("result.json", saved(format!("{result:#}")));
    lab.write("request.json", saved(format!("{:#}", result["evidence"]["request"])));
    lab.write("key.txt", saved(format!(" {}", lab.read("out/public-key.txt").to_uppercase())));
    let flags = ["verify", "result.json", "--request", "request.json", "--public-key", "key.txt"];
    assert_eq!(lab.json(&flags).exits(0).json()["request_matched"], true);

    lab.write("request.json", lab.read("out/request.json").replace("cat -", "tac"));
    lab.json(&flags).refuses("WRONG_REQUEST", "request.json");
    lab.write("key.txt", "12ab");
    lab.json(&flags).refuses("INVALID_KEY", "64 hex digits");
}

#[test]
fn a_rehearsal_of_another_program_verifies_without_its_verdict() {
    let (lab, key) = (Lab::new(), SecretKey::from_seed(&[7; 32]));
    let id = "00000000-0000-4000-8000-000000000001";
    let request = json!({
        "schema_version": 1, "kind": "successor-rehearsal", "request_id": id, "seed": 42,
        "mission": "streaming-metrics-v1", "max_candidates": 4, "formation_trials": 2,
        "max_events": 1000, "language": "en",
    });
    let hash = request_hash(&request).unwrap();
    let evidence =
        json!({"request": request, "request_hash": hash, "scope": "local-native-rehearsal"});
    lab.write("request.json", json!({"request_id": id}).to_string());
    let verified = verify(&lab, &sealed(&evidence, &key).unwrap(), &["--request", "request.json"]);
    assert_eq!(verified.exits(0).json()["verdict_recomputed"], false);
}

#[test]
fn a_comparison_cannot_dodge_the_checks_under_another_scope() {
    let (lab, mut result) = lab_with_result();
    result["evidence"]["scope"] = json!("local-native-rehearsal");
    let forgery = sealed(&result["evidence"], &SecretKey::from_seed(&[7; 32])).unwrap();
    verify(&lab, &forgery, &[]).refuses("NOT_AUTHENTIC", "scope");
}

#[test]
fn a_checkpoint_shows_a_rollback_and_a_rewritten_history() {
    let (lab, _) = lab_with_result();
    let journal = lab.home().join("journal.redb");
    let older = fs::read(&journal).unwrap();
    let grow = || lab.compare(&[&["cat", "false"]]).exits(5);
    let check = || lab.json(&["verify", "--checkpoint", "kept.json"]);
    grow();
    lab.run(&["checkpoint", "--output", "kept.json"]).exits(0);
    grow();
    assert_eq!(check().exits(0).json()["receipts"], 3);

    fs::write(&journal, older).unwrap();
    lab.json(&["verify"]).exits(0);
    check().refuses("CHECKPOINT_MISMATCH", "rolled back");
    grow();
    check().refuses("CHECKPOINT_MISMATCH", "rewritten");
}

#[test]
fn a_changed_result_in_the_home_is_neither_verified_nor_exported() {
    let (lab, result) = lab_with_result();
    let original = lab.read("out/result.json");
    let mut blobs = files_under(&lab.home().join("blobs")).into_iter();
    let blob = blobs.find(|blob| fs::read(blob).unwrap() == original.as_bytes()).unwrap();
    fs::write(blob, original + " ").unwrap();
    lab.json(&["verify"]).refuses("HOME_DAMAGED", "a result is missing");
    let id = result["evidence"]["request"]["request_id"].as_str().unwrap();
    lab.json(&["export", id, "--output", "copy.json"]).refuses("HOME_DAMAGED", "damaged");
    assert!(!lab.path("copy.json").exists());
}
