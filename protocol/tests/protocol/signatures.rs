use base64::Engine as _;
use base64::engine::general_purpose::STANDARD as BASE64;
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};
use successor_protocol::trust::{Anchor, Role, Trust, TrustError};
use successor_protocol::{Digest, Name, PublicKey, Record, Signature, Signed, canonical};

use crate::support::{digest, key};

#[derive(Debug, Serialize, Deserialize)]
struct Grant {
    actions: u32,
}

impl Record for Grant {
    const DOMAIN: &'static str = "grant";
    const ROLE: Role = Role::Authority;
}

/// The same shape and role as a grant, for another purpose.
#[derive(Serialize)]
struct Revocation {
    actions: u32,
}

impl Record for Revocation {
    const DOMAIN: &'static str = "revocation";
    const ROLE: Role = Role::Authority;
}

fn signed(payload: impl Record, principal: &'static str, seed: u8) -> Value {
    json!(Signed::new(payload, Name::fixed(principal), &key(seed)).unwrap())
}

/// The actions that `record` grants. `ada` and `alias` share a key.
fn check(record: &Value) -> Result<u32, TrustError> {
    let trust: Trust =
        [("ada", 1, Role::Authority), ("alias", 1, Role::Authority), ("bob", 2, Role::Producer)]
            .into_iter()
            .map(|(name, seed, role)| {
                (Name::fixed(name), Anchor::local(key(seed).public(), [role]))
            })
            .collect();
    Ok(canonical::from_value::<Signed<Grant>>(record)?.verify(&trust)?.actions)
}

fn bad_signature(principal: &'static str) -> Result<u32, TrustError> {
    Err(TrustError::BadSignature { domain: "grant", principal: Name::fixed(principal) })
}

#[test]
fn a_record_signs_its_domain_principal_and_payload() {
    let statement = Digest::of("grant", &json!({"principal": "ada", "payload": {"actions": 3}}));
    let signature = key(1).sign(&statement.unwrap());
    let record = signed(Grant { actions: 3 }, "ada", 1);
    assert_eq!(
        record,
        json!({"domain": "grant", "principal": "ada", "payload": {"actions": 3}, "signature": signature})
    );
    assert_eq!(check(&record), Ok(3));
}

#[test]
fn a_changed_payload_is_refused() {
    let mut record = signed(Grant { actions: 3 }, "ada", 1);
    record["payload"]["actions"] = json!(4);
    assert_eq!(check(&record), bad_signature("ada"));
}

#[test]
fn a_changed_principal_is_refused_even_with_the_same_key() {
    let mut record = signed(Grant { actions: 3 }, "ada", 1);
    record["principal"] = json!("alias");
    assert_eq!(check(&record), bad_signature("alias"));
}

#[test]
fn a_signature_by_another_key_is_refused() {
    assert_eq!(check(&signed(Grant { actions: 3 }, "ada", 2)), bad_signature("ada"));
}

#[test]
fn a_signature_is_worthless_in_another_domain() {
    let mut record = signed(Revocation { actions: 3 }, "ada", 1);
    assert_eq!(check(&record), Err(TrustError::WrongDomain { expected: "grant" }));
    record["domain"] = json!("grant");
    assert_eq!(check(&record), bad_signature("ada"));
}

#[test]
fn a_signer_must_be_trusted_in_the_role_of_the_record() {
    assert_eq!(
        check(&signed(Grant { actions: 3 }, "bob", 2)),
        Err(TrustError::WrongRole { principal: Name::fixed("bob"), role: Role::Authority })
    );
    assert_eq!(
        check(&signed(Grant { actions: 3 }, "eve", 1)),
        Err(TrustError::UnknownPrincipal(Name::fixed("eve")))
    );
}

#[test]
fn a_weak_key_signs_nothing() {
    // With the neutral point as key and as R, and s = 0, the plain equation holds for any message.
    let mut bytes = [0; 64];
    bytes[0] = 1;
    let weak: PublicKey = hex::encode(&bytes[..32]).parse().unwrap();
    assert!(!weak.signed(&digest("anything"), &BASE64.encode(bytes).parse().unwrap()));
}

#[test]
fn a_signature_with_the_group_order_added_is_refused() {
    const ORDER: &str = "edd3f55c1a631258d69cf7a2def9de1400000000000000000000000000000010";
    let mut bytes = BASE64.decode(key(1).sign(&digest("message")).to_string()).unwrap();
    let mut carry = 0;
    for (byte, addend) in bytes[32..].iter_mut().zip(hex::decode(ORDER).unwrap()) {
        [*byte, carry] = (u16::from(*byte) + u16::from(addend) + u16::from(carry)).to_le_bytes();
    }
    assert!(!key(1).public().signed(&digest("message"), &BASE64.encode(bytes).parse().unwrap()));
}

#[test]
fn a_signature_has_one_spelling() {
    let zeros = BASE64.encode([0; 64]);
    assert!(zeros.parse::<Signature>().is_ok());
    let others = [
        zeros.replace('=', ""),
        zeros.replace("A==", "B=="),
        format!("{zeros}\n"),
        BASE64.encode([0; 63]),
    ];
    for text in others {
        assert!(text.parse::<Signature>().is_err(), "{text:?}");
    }
}
