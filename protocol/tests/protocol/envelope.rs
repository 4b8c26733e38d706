use serde_json::{Value, json};
use successor_protocol::envelope::{Envelope, Opened, request_hash};
use successor_protocol::examination::Mismatch;
use successor_protocol::{Digest, canonical};

use crate::support::{digest, key};

fn evidence() -> Value {
    let request = json!({"seed": 42});
    let hash = request_hash(&request).unwrap();
    json!({"request": request, "request_hash": hash, "scope": "local", "verdict": "TIE"})
}

fn sealed(evidence: &Value) -> Value {
    json!(Envelope::seal(evidence, &key(1)).unwrap())
}

fn open(result: &Value) -> Result<Opened, Mismatch> {
    canonical::from_value::<Envelope>(result)?.open()
}

fn refusal(result: &Value) -> String {
    open(result).unwrap_err().to_string()
}

#[test]
fn a_sealed_result_opens_and_names_its_signer() {
    let opened = open(&sealed(&evidence())).unwrap();
    assert_eq!((opened.evidence, opened.signer), (evidence(), Some(key(1).public())));
}

#[test]
fn a_signature_may_be_null_but_not_missing() {
    let mut result = sealed(&evidence());
    result["signature"] = Value::Null;
    assert_eq!(open(&result).unwrap().signer, None);
    result.as_object_mut().unwrap().remove("signature");
    assert_eq!(refusal(&result), "missing field `signature`");
}

#[test]
fn changed_evidence_is_refused_even_with_a_new_hash() {
    let mut result = sealed(&evidence());
    result["evidence"]["verdict"] = json!("LOCAL_ADVANTAGE");
    assert_eq!(refusal(&result), "the evidence does not match `evidence_hash`");
    result["evidence_hash"] = json!(Digest::of("evidence", &result["evidence"]).unwrap());
    assert_eq!(refusal(&result), "the signature does not match the evidence");
}

#[test]
fn the_unsigned_fields_must_agree_with_the_evidence() {
    for (field, value, reason) in [
        ("scope", json!("production"), "another scope"),
        ("request_hash", json!(digest("other")), "another request"),
    ] {
        let mut result = sealed(&evidence());
        result[field] = value;
        assert!(refusal(&result).contains(reason), "{field}");
    }
}

#[test]
fn the_request_must_match_its_hash() {
    let mut evidence = evidence();
    evidence["request"]["seed"] = json!(43);
    assert!(refusal(&sealed(&evidence)).contains("another request"));
}
