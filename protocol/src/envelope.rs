//! `result.json`: evidence bound to its request and signed with the operator's journal key.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::Value;

use crate::examination::{Mismatch, require};
use crate::{Digest, PublicKey, SecretKey, Signature, Version, canonical};

/// H(`request`, request), with the request's defaults filled in.
pub fn request_hash(request: &impl Serialize) -> Result<Digest, canonical::Error> {
    Digest::of("request", request)
}

fn hash_of(evidence: &Value) -> Result<Digest, canonical::Error> {
    Ok(Digest::of_encoded("evidence", &canonical::encode(evidence)?))
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
enum Kind {
    #[serde(rename = "successor-result")]
    Result,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
struct Seal {
    public_key: PublicKey,
    signature: Signature,
}

/// A result as it was read. Nothing about it has been checked.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Envelope {
    schema_version: Version<1>,
    kind: Kind,
    scope: String,
    request_hash: Digest,
    evidence: Value,
    evidence_hash: Digest,
    #[serde(deserialize_with = "Option::deserialize")]
    signature: Option<Seal>,
}

/// What the evidence of every result repeats from its envelope, so that the signature covers it.
#[derive(Deserialize)]
struct Repeated {
    request: Value,
    request_hash: Digest,
    scope: String,
}

/// A result whose hashes, and signature if it has one, were checked.
#[derive(Debug, Clone)]
pub struct Opened {
    /// The kind of examination.
    pub scope: String,
    /// The digest of the request.
    pub request_hash: Digest,
    /// The digest of the evidence.
    pub evidence_hash: Digest,
    /// The evidence, whose shape depends on the scope.
    pub evidence: Value,
    /// The key that signed. Anyone can make a key: compare it with one you already hold.
    pub signer: Option<PublicKey>,
}

impl Envelope {
    /// The digest that it states for its evidence.
    pub fn evidence_hash(&self) -> Digest {
        self.evidence_hash
    }

    /// Signs `evidence`, which must have `request`, `request_hash` and `scope`.
    pub fn seal(evidence: &impl Serialize, key: &SecretKey) -> Result<Self, canonical::Error> {
        let evidence = canonical::to_value(evidence)?;
        let Repeated { request_hash, scope, .. } = canonical::from_value(&evidence)?;
        let evidence_hash = hash_of(&evidence)?;
        Ok(Self {
            schema_version: Version,
            kind: Kind::Result,
            scope,
            request_hash,
            evidence,
            evidence_hash,
            signature: Some(Seal { public_key: key.public(), signature: key.sign(&evidence_hash) }),
        })
    }

    /// Checks the hashes and the signature.
    pub fn open(self) -> Result<Opened, Mismatch> {
        let Self { scope, request_hash: stated, evidence, evidence_hash, signature, .. } = self;
        require(
            hash_of(&evidence)? == evidence_hash,
            "the evidence does not match `evidence_hash`",
        )?;
        require(
            signature.is_none_or(|seal| seal.public_key.signed(&evidence_hash, &seal.signature)),
            "the signature does not match the evidence",
        )?;
        let repeated: Repeated = canonical::from_value(&evidence)?;
        require(repeated.scope == scope, "the evidence is for another scope")?;
        require(
            repeated.request_hash == stated && request_hash(&repeated.request)? == stated,
            "the evidence is for another request than `request_hash`",
        )?;
        let signer = signature.map(|seal| seal.public_key);
        Ok(Opened { scope, request_hash: stated, evidence_hash, evidence, signer })
    }
}
