//! The envelope in which supply-chain tools expect an in-toto statement.

use base64::Engine as _;
use base64::engine::general_purpose::STANDARD as BASE64;
use schemars::JsonSchema;
use serde::Serialize;
use serde_json::json;

use crate::{Digest, Hasher, SecretKey, Signature, canonical};

const IN_TOTO: &str = "application/vnd.in-toto+json";

/// A statement and its signature, in DSSE version 1.
#[derive(Debug, Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct Dsse {
    payload_type: &'static str,
    payload: String,
    signatures: [Signed; 1],
}

#[derive(Debug, Serialize, JsonSchema)]
struct Signed {
    /// The key's id, as TUF derives it. securesystemslib skips a signature with any other id.
    keyid: Digest,
    sig: Signature,
}

impl Dsse {
    /// Signs an in-toto `statement`.
    pub fn seal(statement: &impl Serialize, key: &SecretKey) -> Result<Self, canonical::Error> {
        let body = canonical::to_bytes(statement)?;
        // Our other signatures all cover 32 bytes. This message is longer, so its signature cannot
        // pass for one of them.
        let header = format!("DSSEv1 {} {IN_TOTO} {} ", IN_TOTO.len(), body.len());
        let sig = key.sign_bytes(&[header.as_bytes(), &body].concat());
        let mut keyid = Hasher::default();
        keyid.update(&canonical::to_bytes(
            &json!({"keytype": "ed25519", "scheme": "ed25519", "keyval": {"public": key.public()}}),
        )?);
        Ok(Self {
            payload_type: IN_TOTO,
            payload: BASE64.encode(body),
            signatures: [Signed { keyid: keyid.finish(), sig }],
        })
    }
}
