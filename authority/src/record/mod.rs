//! The public custody record: a header, each custodian's ledger, then the journal. A ledger or the
//! journal has one entry on each line, and a signed seal after the last.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use successor_protocol::trust::Role;
use successor_protocol::v2::Format;
use successor_protocol::{Digest, PublicKey, Record, Timestamp, Version};

use crate::journal::CheckpointMismatch;
use crate::result::WrongSigner;

mod audit;
mod draws;
mod reader;
mod replay;

pub use audit::{Attempt, Audited, LedgerSummary, Pins, audit};
pub use reader::{Line, Reader, first_line};

#[derive(Clone, Copy, Serialize, Deserialize, JsonSchema)]
pub enum Kind {
    #[serde(rename = "successor-record")]
    Record,
}

#[derive(Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Header {
    /// The latest format of any entry that follows.
    pub schema_version: Format,
    pub kind: Kind,
    pub operator: PublicKey,
    /// The custodians whose ledgers follow, in this order.
    pub custodians: Vec<PublicKey>,
}

/// The last line.
#[derive(Clone, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct RecordSeal {
    pub schema_version: Version<1>,
    pub sequence: u64,
    pub head: Digest,
    /// The header's custodians again, under the signature, so that no ledger can be dropped on the
    /// way.
    pub custodians: Vec<PublicKey>,
    pub issued_at: Timestamp,
}

impl Record for RecordSeal {
    const DOMAIN: &'static str = "record-seal";
    const ROLE: Role = Role::Operator;
}

/// Why a record is not believed.
#[derive(Debug, thiserror::Error)]
pub enum Error {
    #[error(transparent)]
    Unreadable(#[from] std::io::Error),
    #[error("the first bad entry is {place}: {cause}")]
    BadEntry { place: String, cause: String },
    /// The entry is under a sound seal, and has something that this release does not know.
    #[error("{place}, was written by a newer successor: {cause}")]
    Newer { place: String, cause: String },
    #[error(transparent)]
    Signer(#[from] WrongSigner),
    #[error(transparent)]
    Checkpoint(#[from] CheckpointMismatch),
}
