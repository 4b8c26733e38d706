//! The wrapper that ties a signed decision to one place and one occasion.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::trust::Role;
use crate::{Name, PublicKey, Record, Version};

/// What a principal decided about one institution in one home.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Decision<T> {
    /// The format's version.
    pub schema_version: Version<1>,
    /// The journal key of the home that the decision is meant for. An institution keeps its id when
    /// it moves, and its old decisions must not follow it.
    pub operator: PublicKey,
    /// The institution.
    pub institution_id: Name,
    /// Chosen by the signer. Applying the same decision again under this id is harmless.
    pub decision_id: Name,
    /// What was decided.
    pub terms: T,
}

impl<T: Record> Record for Decision<T> {
    const DOMAIN: &'static str = T::DOMAIN;
    const ROLE: Role = T::ROLE;
}
