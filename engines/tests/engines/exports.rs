//! Exports as another program writes them, and as a forger would change them.

use serde_json::{Value, json};
use successor_engines::export::{self, Refusal};
use successor_engines::task::Kind;
use successor_protocol::{Digest, SecretKey};

use crate::{assert_refused, leaves, solved, with};

fn key() -> SecretKey {
    SecretKey::from_seed(&[7; 32])
}

/// A fraction as Python spells it, and this crate does not.
fn spelt(value: &Value) -> String {
    value.to_string().replace("1e-7", "1e-07")
}

fn digest(value: &Value) -> Digest {
    Digest::of_bytes(spelt(value).as_bytes())
}

fn body(request: &Value, result: &Value) -> Value {
    let review = json!({"actor": "operator", "approved": true, "note": "Read.", "result_hash": digest(result)});
    let document = json!({"state": "completed", "request": request, "request_hash": digest(request), "result": result, "review": review});
    json!({
        "document": document, "identity": key().public().urn(), "mission": "5f0c1e7a-3b9d-4c62-8a41-d27e90b6c3f8",
        "previous": digest(result), "schema": 1, "sequence": 9, "time_ns": 1_700_000_000_123_456_789_u64,
    })
}

fn signed(body: &Value) -> Value {
    let receipt = json!({
        "body": body, "canonical_body": spelt(body), "canonical_result": spelt(&body["document"]["result"]),
        "hash": digest(body), "signature": key().sign(&digest(body)),
    });
    json!({"schema": 1, "public_key": key().public(), "receipt": receipt})
}

fn verify(file: &Value) -> Result<export::Verified, Refusal> {
    export::verify(&format!("{file:#}"), key().public())
}

fn forecast() -> Value {
    let observations: Vec<_> = [1e-7].into_iter().chain((1..12).map(f64::from)).collect();
    let request = json!({"goal": "Go on", "work": {"kind": "forecast", "observations": observations, "horizon": 1, "holdout": 2}});
    let result = json!({
        "forecast": [12.0], "holdout_predictions": [10.0, 11.0], "holdout_mae": 0.0,
        "policy": "drift", "training_scores": {"drift": 1e-7, "last": 1.0},
    });
    body(&request, &result)
}

#[test]
fn another_program_s_export_verifies_however_it_spells_its_numbers() {
    let file = signed(&forecast());
    assert_eq!(verify(&file).unwrap().hash, digest(&forecast()));
    assert!(verify(&with(&file, "/receipt/body/document/result/forecast/0", json!(12))).is_ok());
    let other = SecretKey::from_seed(&[8; 32]).public();
    assert!(matches!(export::verify(&file.to_string(), other), Err(Refusal::OtherKey(_))));
    let renamed = with(&file, "/public_key", json!(other)).to_string();
    assert_refused(export::verify(&renamed, other), "`receipt.signature`");
    assert!(matches!(verify(&with(&file, "/schema", json!(2))), Err(Refusal::Newer)));
}

#[test]
fn any_change_to_an_export_is_refused_and_one_in_its_body_is_named() {
    let file = signed(&forecast());
    for place in leaves(&file) {
        let changed = match file.pointer(&place).unwrap() {
            Value::Number(number) => number.as_u64().map_or(json!(0.5), |whole| json!(whole + 1)),
            Value::String(text) if text.contains('1') => json!(text.replacen('1', "2", 1)),
            _ => json!("other"),
        };
        let key = place.rsplit('/').find(|key| key.parse::<usize>().is_err()).unwrap();
        assert_refused(
            verify(&with(&file, &place, changed)),
            if place.starts_with("/receipt/body/") { key } else { "" },
        );
    }
}

#[test]
fn a_signature_does_not_make_a_wrong_record_right() {
    for (place, new, words) in [
        ("/document/state", json!("review"), "`state`"),
        ("/document/review/approved", json!(false), "`review.approved`"),
        ("/document/review/result_hash", json!("0".repeat(64)), "`review.result_hash`"),
        ("/document/request/goal", json!("Another goal"), "`request_hash`"),
        ("/identity", json!("urn:other"), "`identity`"),
    ] {
        assert_refused(verify(&signed(&with(&forecast(), place, new))), words);
    }
    let (task, result) = solved(Kind::Allocation);
    assert!(verify(&signed(&body(&json!(task), &result))).is_ok());
    let refusal = verify(&signed(&body(&json!(task), &with(&result, "/value", json!(9000)))));
    assert_refused(refusal, "what was signed is wrong: `result.value`");
}
