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

fn hash_of(encoded_evidence: &[u8]) -> Digest {
    Digest::of_encoded("evidence", encoded_evidence)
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

/// All of [`Opened`] but the evidence.
#[doc(hidden)]
pub struct CheckedEnvelope {
    pub scope: String,
    pub request_hash: Digest,
    pub evidence_hash: Digest,
    pub signer: Option<PublicKey>,
}

impl Envelope {
    /// The digest that it states for its evidence.
    pub fn evidence_hash(&self) -> Digest {
        self.evidence_hash
    }

    /// Reads a file. The evidence is moved out of its tree, since a copy takes as long as parsing.
    #[doc(hidden)]
    pub fn from_file_bytes(bytes: &[u8]) -> Result<Self, canonical::Error> {
        let mut tree = canonical::parse(bytes)?;
        let evidence = tree.get_mut("evidence").map(Value::take).unwrap_or_default();
        Ok(Self { evidence, ..canonical::from_value(&tree)? })
    }

    /// Signs `evidence`, which must have `request`, `request_hash` and `scope`.
    pub fn seal(evidence: &impl Serialize, key: &SecretKey) -> Result<Self, canonical::Error> {
        let encoded = canonical::to_bytes(evidence)?;
        let (evidence, evidence_hash) = (canonical::parse(&encoded)?, hash_of(&encoded));
        let Repeated { request_hash, scope, .. } = canonical::from_value(&evidence)?;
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
        let CheckedEnvelope { scope, request_hash, evidence_hash, signer } = self.check()?;
        Ok(Opened { scope, request_hash, evidence_hash, evidence: self.evidence, signer })
    }

    /// The evidence, checked or not.
    #[doc(hidden)]
    pub fn evidence(&self) -> &Value {
        &self.evidence
    }

    /// Like [`Self::open`], but the evidence stays in the envelope. A copy of it can be large.
    #[doc(hidden)]
    pub fn check(&self) -> Result<CheckedEnvelope, Mismatch> {
        let Self { request_hash: stated, evidence_hash, signature, .. } = *self;
        require(
            hash_of(&canonical::encode(&self.evidence)?) == evidence_hash,
            "the evidence does not match `evidence_hash`",
        )?;
        require(
            signature.is_none_or(|seal| seal.public_key.signed(&evidence_hash, &seal.signature)),
            "the signature does not match the evidence",
        )?;
        let Repeated { request, request_hash: repeated, scope } =
            canonical::from_value(&self.evidence)?;
        require(scope == self.scope, "the evidence is for another scope")?;
        require(
            repeated == stated && request_hash(&request)? == stated,
            "the evidence is for another request than `request_hash`",
        )?;
        let signer = signature.map(|seal| seal.public_key);
        Ok(CheckedEnvelope { scope, request_hash: stated, evidence_hash, signer })
    }
}
