//! Who may sign what. Trust is installed out of band: no record can add to it.

use std::collections::{BTreeMap, BTreeSet};

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::{Name, PublicKey, Version, canonical};

/// What a principal's signature may stand for.
#[derive(
    Debug,
    Clone,
    Copy,
    PartialEq,
    Eq,
    PartialOrd,
    Ord,
    Serialize,
    Deserialize,
    JsonSchema,
    strum::Display,
    strum::IntoStaticStr,
)]
#[serde(rename_all = "lowercase")]
#[strum(serialize_all = "lowercase")]
#[non_exhaustive]
pub enum Role {
    /// Keeps the journal and asks for examinations.
    Operator,
    /// Conducts examinations and signs their results.
    Verifier,
    /// Holds the entropy and counts attempts.
    Custodian,
    /// Nominates releases.
    Producer,
    /// Admits releases and memory.
    Admission,
    /// Issues and revokes grants.
    Authority,
    /// Cuts over, allocates, impairs and recovers.
    Controller,
    /// Accepts work and records evidence.
    Acceptance,
}

/// Whether a principal is under the operator's control.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub enum Provenance {
    /// The operator controls the key, or nobody has attested otherwise.
    #[default]
    Local,
    /// Someone else controls the key, as the anchor's attestation says.
    Independent,
}

/// A trusted key and its roles.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Anchor {
    /// The principal's key.
    pub public_key: PublicKey,
    /// What it may sign.
    pub roles: BTreeSet<Role>,
    /// Who controls the key.
    #[serde(default)]
    pub provenance: Provenance,
    /// The grounds for calling the principal independent.
    #[serde(default)]
    pub independence_attestation: String,
}

impl Anchor {
    /// An anchor that claims no independence.
    pub fn local(public_key: PublicKey, roles: impl IntoIterator<Item = Role>) -> Self {
        Self {
            public_key,
            roles: roles.into_iter().collect(),
            provenance: Provenance::Local,
            independence_attestation: String::new(),
        }
    }
}

/// The trusted principals, in the shape of a trust file.
#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Trust {
    /// The format's version.
    pub schema_version: Version<1>,
    /// Each principal's anchor.
    pub principals: BTreeMap<Name, Anchor>,
}

impl Trust {
    /// The anchor of `principal`, if it is trusted in `role`.
    pub fn anchor(&self, principal: &Name, role: Role) -> Result<&Anchor, TrustError> {
        match self.principals.get(principal) {
            None => Err(TrustError::UnknownPrincipal(principal.clone())),
            Some(anchor) if anchor.roles.contains(&role) => Ok(anchor),
            Some(_) => Err(TrustError::WrongRole { principal: principal.clone(), role }),
        }
    }
}

impl FromIterator<(Name, Anchor)> for Trust {
    fn from_iter<I: IntoIterator<Item = (Name, Anchor)>>(principals: I) -> Self {
        Self { schema_version: Version, principals: principals.into_iter().collect() }
    }
}

/// Why a signed record is not believed.
#[derive(Debug, Clone, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum TrustError {
    /// It was signed for another purpose.
    #[error("the record was signed for another purpose than `{expected}`")]
    WrongDomain {
        /// The domain that this place requires.
        expected: &'static str,
    },
    /// Its signer is not trusted.
    #[error("`{0}` is not a trusted principal")]
    UnknownPrincipal(Name),
    /// Its signer is trusted, but not for this.
    #[error("`{principal}` does not hold the role `{role}`")]
    WrongRole {
        /// The signer.
        principal: Name,
        /// The role that the record requires.
        role: Role,
    },
    /// It was changed, or signed with another key.
    #[error("the `{domain}` record does not match the signature of `{principal}`")]
    BadSignature {
        /// The record's domain.
        domain: &'static str,
        /// The supposed signer.
        principal: Name,
    },
    /// It has no canonical form.
    #[error(transparent)]
    Encoding(#[from] canonical::Error),
}
