//! The signed head of a package. The head holds the manifest's digest, and the manifest holds the
//! digest of every other file.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::Value;
use successor_authority::result::{InvalidResult, require};
use successor_protocol::{Digest, Name, PublicKey, SecretKey, Signature, Version, canonical};
use successor_store::journal::Checkpoint;

const DOMAIN: &str = "portable";

/// A payload with its digest, H(`portable`, payload), and the signature of that.
#[derive(Clone, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct Head {
    pub(super) payload: Value,
    pub(super) digest: Digest,
    signature: Signature,
}

#[derive(Serialize, Deserialize, JsonSchema)]
enum Kind {
    #[serde(rename = "successor-institution")]
    Institution,
}

#[derive(Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub(super) struct Identity {
    pub(super) id: Name,
}

/// Whose package it is, and of which moment.
#[derive(Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub(super) struct Payload {
    schema_version: Version<1>,
    kind: Kind,
    /// None for a whole home with several, of which none was named.
    pub(super) institution: Option<Identity>,
    /// The URN of the key that signs.
    pub(super) source_identity: String,
    pub(super) checkpoint: Checkpoint,
    /// Always empty: neither travels.
    pub(super) active_proofs: Vec<Name>,
    pub(super) active_grants: Vec<Name>,
    /// The SHA-256 of `manifest.jsonl`.
    pub(super) manifest: Digest,
}

impl Head {
    pub(super) fn seal(
        institution: Option<&Name>,
        checkpoint: &Checkpoint,
        manifest: Digest,
        key: &SecretKey,
    ) -> Result<Self, canonical::Error> {
        let payload = canonical::to_value(&Payload {
            schema_version: Version,
            kind: Kind::Institution,
            institution: institution.map(|id| Identity { id: id.clone() }),
            source_identity: key.public().urn(),
            checkpoint: checkpoint.clone(),
            active_proofs: Vec::new(),
            active_grants: Vec::new(),
            manifest,
        })?;
        let digest = Digest::of(DOMAIN, &payload)?;
        Ok(Self { payload, digest, signature: key.sign(&digest) })
    }

    pub(super) fn check_seal(&self, source: &PublicKey) -> Result<(), InvalidResult> {
        require(
            Digest::of(DOMAIN, &self.payload)? == self.digest,
            "the payload does not match `digest`",
        )?;
        require(
            source.signed(&self.digest, &self.signature),
            "the signature does not match the payload",
        )
    }
}
