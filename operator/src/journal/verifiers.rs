//! Verifiers that run under their own account, or on another host.

use serde::{Deserialize, Serialize};
use successor_protocol::{Digest, Name, PublicKey, Version};
use successor_store::journal::{Row, State};

/// Its key is the anchor of the principal with its name.
#[derive(Clone, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct Remote {
    pub(crate) name: Name,
    /// Pinned at first sight, unless it was given. A new one would know of no hidden attempt.
    pub(crate) custodian: Option<PublicKey>,
    /// The blob with its [`Launcher`].
    pub(crate) launcher: Digest,
}

impl Row for Remote {
    const TABLE: &'static str = "verifier";
    type Key = Name;
}

impl Remote {
    pub(crate) fn all(state: &State<'_>) -> Result<Vec<Self>, successor_store::Error> {
        state.with_prefix("", usize::MAX)
    }
}

/// How a verifier is reached. It lies outside the journal, which auditors get to read.
#[derive(Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct Launcher {
    pub(crate) schema_version: Version<1>,
    pub(crate) via: String,
    /// How long its hello may take, as in a cluster's queue.
    pub(crate) wait_ms: Option<u64>,
    /// Keeps a guess at the command from being checked against the digest.
    pub(crate) salt: Digest,
}
