//! Verifiers that run under their own account, or on another host.

use serde::{Deserialize, Serialize};
use successor_protocol::{Digest, Name, PublicKey, Version};
use successor_store::journal::{Row, State};

/// A verifier outside this home. Its key is in the anchor of the principal with the same name.
#[derive(Clone, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct RemoteVerifier {
    pub name: Name,
    /// The key of the verifier's custodian, pinned at first sight unless it was given. Another
    /// custodian would know of no attempt that the operator hid.
    pub custodian: Option<PublicKey>,
    /// The blob with the verifier's [`Launcher`].
    pub launcher: Digest,
}

impl Row for RemoteVerifier {
    const TABLE: &'static str = "verifier";
    type Key = Name;
}

impl RemoteVerifier {
    pub fn all(state: &State<'_>) -> Result<Vec<Self>, successor_store::Error> {
        state.with_prefix("", usize::MAX)
    }
}

/// How a verifier is reached. This is kept in a blob, because auditors get to read the journal.
#[derive(Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Launcher {
    pub schema_version: Version<1>,
    pub via: String,
    /// How long the verifier's hello may take, as in a cluster's queue.
    pub wait_ms: Option<u64>,
    /// Keeps a guess at the command from being checked against the digest.
    pub salt: Digest,
}
