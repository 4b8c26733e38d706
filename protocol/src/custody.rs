//! The records that prove nobody chose the workloads: commitment, nonce and closing.

use std::collections::BTreeSet;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::trust::Role;
use crate::{Digest, Id, Record, Version};

pub use crate::v1::{Closing, Commitment, DrawTerms};

/// Candidates that are registered together. They take one attempt, and each gets one draw.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Group {
    /// Chosen by the operator.
    pub id: Id,
    /// The digests of the candidates.
    pub members: BTreeSet<Digest>,
}

/// The operator's share of the randomness, given after it has journaled the commitment.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Nonce {
    /// The format's version.
    pub schema_version: Version<1>,
    /// The digest of the commitment that it answers.
    pub commitment: Digest,
    /// 256 random bits.
    pub value: Digest,
}

impl Record for Nonce {
    const DOMAIN: &'static str = "draw-nonce";
    const ROLE: Role = Role::Operator;
}

/// Binds the custodian to its entropy without disclosing it.
pub fn commit_to_entropy(entropy: &[u8; 32]) -> Digest {
    Digest::of_encoded("entropy", entropy)
}

/// Binds to a workload, given its SHA-256. Without the salt, even a guessed workload cannot be
/// confirmed.
pub fn commit_to_workload(salt: &Digest, workload: &Digest) -> Digest {
    Digest::of_encoded("workload", &[*salt.as_bytes(), *workload.as_bytes()].concat())
}
