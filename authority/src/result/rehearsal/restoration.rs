//! What an import left in its new home. A rehearsal's result has this too.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use successor_protocol::{Digest, Name, PublicKey};

use crate::institution::Amounts;

/// What the operator found in the temporary home.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Restoration {
    /// The digest of the package.
    pub package: Digest,
    pub restored: Restored,
    /// Whether the candidate, as the package has it, gave Beta's answers on development workloads.
    pub agrees_with_beta: bool,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "kebab-case")]
#[schemars(rename = "Status")]
pub enum RestoredStatus {
    RestoredStopped,
    Restored,
}

/// How the institutions stand in their new home, as read back from there.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Restored {
    /// The institution that the package names.
    pub institution_id: Option<Name>,
    pub status: RestoredStatus,
    pub active_proofs: Vec<Name>,
    pub active_grants: Vec<Name>,
    pub serving_release: Option<Digest>,
    /// The budget of each institution.
    pub budget: Amounts,
    /// The new home's journal key.
    pub public_key: PublicKey,
}

impl Restored {
    pub fn has_no_authority(&self) -> bool {
        self.status == RestoredStatus::RestoredStopped
            && self.active_proofs.is_empty()
            && self.active_grants.is_empty()
            && self.serving_release.is_none()
    }
}
