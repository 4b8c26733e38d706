//! The freeze: everything that is fixed before any workload exists.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::trust::{Anchor, Role, Trust};
use crate::{Digest, Name, PublicKey, canonical};

pub use crate::v1::Freeze;

/// How strongly programs are confined, from weakest to strongest.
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
    strum::EnumString,
)]
#[serde(rename_all = "lowercase")]
#[strum(serialize_all = "lowercase")]
pub enum Isolation {
    /// Limits only. Never chosen for the user.
    None,
    /// Landlock, seccomp and limits.
    Landlock,
    /// Namespaces, a private root, seccomp and limits.
    Namespaces,
}

/// The machine that measures.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Host {
    /// The kernel's name and release.
    pub kernel: String,
    /// The instruction set.
    pub architecture: String,
    /// The processor's model, where the kernel names it.
    pub processor: String,
}

/// Where and with what an examination is conducted.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Environment {
    /// The SHA-256 of the evaluator's executable.
    pub implementation: Digest,
    /// The evaluator's machine.
    pub host: Host,
    /// The level at which every program runs.
    pub isolation: Isolation,
}

impl Environment {
    /// H(`environment`, environment).
    pub fn digest(&self) -> Result<Digest, canonical::Error> {
        Digest::of("environment", self)
    }
}

/// The keys of the three processes.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Parties {
    /// The operator's journal key.
    pub operator: PublicKey,
    /// The evaluator's key.
    pub verifier: PublicKey,
    /// The custodian's key.
    pub custodian: PublicKey,
}

impl Parties {
    /// The name under which the party with `role` signs.
    pub fn principal(role: Role) -> Name {
        Name::fixed(role.into())
    }

    /// Trust in each party for its own role, and no other.
    pub fn trust(&self) -> Trust {
        [
            (Role::Operator, self.operator),
            (Role::Verifier, self.verifier),
            (Role::Custodian, self.custodian),
        ]
        .into_iter()
        .map(|(role, key)| (Self::principal(role), Anchor::local(key, [role])))
        .collect()
    }
}

/// What was spent outside the examination. None means unknown, which is never read as zero.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Costs {
    /// Machine time spent making the candidate.
    pub formation_ns: Option<u64>,
    /// Machine time that switching to the candidate would take.
    pub switching_ns: Option<u64>,
}
