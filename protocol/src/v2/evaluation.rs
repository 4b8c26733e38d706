//! Protocol 2 between the operator and the evaluator. It has every message of protocol 1.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::{Commitment, Format, Freeze};
use crate::custody::Nonce;
use crate::fault::Fault;
pub use crate::messages::evaluation::{Hello, Probe, Progress};
use crate::messages::{self, Conversation, Transition, next_state};
use crate::{Digest, Id, Signed};

/// An operator asks which protocol its evaluator speaks by fetching this id, which no examination
/// has. A released evaluator answers `no_receipt` and goes on, where a new message would end the
/// channel, and with it the operator's place in a cluster's queue.
pub const PROTOCOL_QUESTION: Id = Id::reserved(2);

/// The conversation in which the operator is the client.
pub struct Evaluation;

impl Conversation for Evaluation {
    type Request = Request;
    type Reply = Reply;

    /// Only the rows that protocol 1's state table lacks.
    const TURNS: &'static [Transition] = &[
        ("fetching", "protocols", "greeted"),
        ("frozen", "ready", "trying"),
        ("trying", "proceed", "frozen"),
        ("trying", "halt", "halting"),
    ];

    fn after(state: &str, message: &str) -> Option<&'static str> {
        next_state(Self::TURNS, state, message)
            .or_else(|| messages::evaluation::Evaluation::after(state, message))
    }
}

/// What the operator says.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize, JsonSchema, strum::IntoStaticStr)]
#[serde(rename_all = "snake_case", deny_unknown_fields)]
#[strum(serialize_all = "snake_case")]
#[non_exhaustive]
pub enum Request {
    /// Asks for the stored receipt of an examination.
    Fetch(Id),
    /// Asks for the custodian's ledger.
    Export,
    /// Starts an examination.
    Examine(Box<Freeze>),
    /// Announces the wanted snapshot, as a blob.
    Snapshot {
        /// The blob's length.
        size: u64,
    },
    /// Answers the commitment.
    Nonce(Box<Signed<Nonce>>),
    /// Lets the next unit start.
    Proceed,
    /// Ends the examination, because the operator's home is paused.
    Halt,
}

/// What the evaluator says.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize, JsonSchema, strum::IntoStaticStr)]
#[serde(rename_all = "snake_case", deny_unknown_fields)]
#[strum(serialize_all = "snake_case")]
#[non_exhaustive]
pub enum Reply {
    /// Describes the evaluator.
    Hello(Box<Hello>),
    /// Asks for a snapshot that it lacks.
    Want(Digest),
    /// Relays the custodian's commitment.
    Committed(Box<Signed<Commitment>>),
    /// Shows that it is alive. It is sent at a fixed period, so its timing says nothing.
    Progress(Progress),
    /// Asks whether the next unit may start.
    Ready(Progress),
    /// Announces the signed receipt, as a blob of canonical JSON.
    Receipt {
        /// The blob's length.
        size: u64,
    },
    /// Announces the custodian's ledger, as a blob with one entry on each line and then its seal.
    Ledger {
        /// The blob's length.
        size: u64,
    },
    /// Says that no receipt is stored for the fetched examination.
    NoReceipt,
    /// Answers the fetch of the reserved id, with the latest protocol that each speaks.
    Protocols {
        /// The evaluator's latest protocol.
        evaluator: Format,
        /// The custodian's latest protocol.
        custodian: Format,
    },
    /// Ends the examination without a verdict.
    Fault(Fault),
}
