//! What a custodian logs and gives out. Auditors read it too.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::trust::Role;
use crate::{Digest, Id, Name, Record, Timestamp, Version};

pub use crate::v1::{Closed, Ending, Event};

/// What a custodian approves: a mission's terms and Current, by digest.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Approval {
    /// From [`Mission::approval`](crate::mission::Mission::approval).
    pub terms: Digest,
    /// The release that plays Current.
    pub incumbent: Digest,
}

/// The earlier name of [`RevealExtent`].
pub use RevealExtent as Extent;

/// How much a reveal gave away.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum RevealExtent {
    /// The last workload, and what the programs made of it.
    Failure,
    /// The entropy and every workload.
    Draw,
}

/// The last line of a ledger that is given out. It says that the ledger had no further entry at
/// that time.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct LedgerSeal {
    /// The format's version.
    pub schema_version: Version<1>,
    /// The number of entries.
    pub sequence: u64,
    /// The hash of the last entry.
    pub head: Digest,
    /// The custodian's time.
    pub issued_at: Timestamp,
}

impl Record for LedgerSeal {
    const DOMAIN: &'static str = "ledger-seal";
    const ROLE: Role = Role::Custodian;
}

/// `draw.json`: with the receipt, all that is needed to check the custodian's commitments.
#[derive(Debug, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct RevealedDraw {
    /// The format's version.
    pub schema_version: Version<1>,
    /// The examination.
    pub examination_id: Id,
    /// The custodian's 256 bits.
    pub entropy: Digest,
    /// The digest of the freeze.
    pub freeze: Digest,
    /// The operator's 256 bits.
    pub nonce: Digest,
    /// What was served, in order.
    pub workloads: Vec<RevealedWorkload>,
}

/// One workload of a revealed draw.
#[derive(Debug, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct RevealedWorkload {
    /// The number of its draw, from which its seed follows.
    pub index: u32,
    /// Its family.
    pub family: Option<Name>,
    /// The salt of its commitment.
    pub salt: Digest,
    /// The commitment to the workload.
    pub commitment: Digest,
    /// Its place in the reveal's folder. None if the source no longer gives the same bytes.
    pub file: Option<String>,
}

impl RevealedWorkload {
    /// The path, in a reveal's folder, of the workload that was served at `position`. Its label's
    /// path has `.label` added.
    pub fn place(position: usize) -> String {
        format!("workloads/{position:04}")
    }

    /// Like [`Self::place`], for the workloads of earlier failures, which are served first.
    #[doc(hidden)]
    pub fn earlier_place(position: usize) -> String {
        format!("earlier/{position:04}")
    }
}
