//! Verifiers that run under their own account, or on another host.

use serde::{Deserialize, Serialize};
use successor_protocol::{Digest, Name, PublicKey, Version};
use successor_store::journal::{Row, State};

/// Its key is the anchor of the principal with its name.
#[derive(Clone, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Remote {
    pub name: Name,
    /// Pinned at first sight, unless it was given. A new one would know of no hidden attempt.
    pub custodian: Option<PublicKey>,
    /// The blob with its [`Launcher`].
    pub launcher: Digest,
}

impl Row for Remote {
    const TABLE: &'static str = "verifier";
    type Key = Name;
}

impl Remote {
    pub fn all(state: &State<'_>) -> Result<Vec<Self>, successor_store::Error> {
        state.with_prefix("", usize::MAX)
    }
}

/// How a verifier is reached. It lies outside the journal, which auditors get to read.
#[derive(Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Launcher {
    pub schema_version: Version<1>,
    pub via: String,
    /// How long its hello may take, as in a cluster's queue.
    pub wait_ms: Option<u64>,
    /// Keeps a guess at the command from being checked against the digest.
    pub salt: Digest,
}
