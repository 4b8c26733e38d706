//! The operator and the evaluator.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::{ANY, Conversation, END, START, Transition};
use crate::custody::{Commitment, Nonce};
use crate::fault::{Fault, SandboxFault};
use crate::freeze::{Freeze, Host, Isolation};
use crate::{Digest, Id, PublicKey, Signed, Version};

/// The conversation in which the operator is the client. The client ends it by closing the channel
/// between two examinations.
pub struct Evaluation;

impl Conversation for Evaluation {
    type Request = Request;
    type Reply = Reply;

    const TURNS: &'static [Transition] = &[
        (START, "hello", "greeted"),
        ("greeted", "fetch", "fetching"),
        ("fetching", "progress", "fetching"),
        ("fetching", "receipt", "greeted"),
        ("fetching", "no_receipt", "greeted"),
        ("greeted", "export", "exporting"),
        ("exporting", "progress", "exporting"),
        ("exporting", "ledger", "greeted"),
        ("greeted", "examine", "frozen"),
        ("frozen", "progress", "frozen"),
        ("frozen", "want", "wanting"),
        ("wanting", "snapshot", "frozen"),
        ("frozen", "committed", "committed"),
        ("committed", "nonce", "measuring"),
        ("measuring", "progress", "measuring"),
        ("measuring", "ready", "asking"),
        ("asking", "proceed", "measuring"),
        ("asking", "halt", "halting"),
        ("halting", "fault", END),
        ("measuring", "receipt", "greeted"),
        (ANY, "fault", END),
    ];
}

/// What the operator says.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize, JsonSchema, strum::IntoStaticStr)]
#[serde(rename_all = "snake_case", deny_unknown_fields)]
#[strum(serialize_all = "snake_case")]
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
    /// Ends the examination without a verdict.
    Fault(Fault),
}

/// What the operator needs to know before it freezes.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Hello {
    /// The protocol's version.
    pub protocol: Version<1>,
    /// The SHA-256 of the evaluator's executable.
    pub implementation: Digest,
    /// The evaluator's machine.
    pub host: Host,
    /// The confining levels, strongest first, each tried by running in it.
    pub levels: Vec<Probe>,
    /// The evaluator's key.
    pub verifier: PublicKey,
    /// The custodian's key.
    pub custodian: PublicKey,
}

/// Whether an isolation level works on a host.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Probe {
    /// The level.
    pub isolation: Isolation,
    /// Why the level does not work. None if it does.
    pub fault: Option<SandboxFault>,
}

/// How far an examination has come.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case", deny_unknown_fields)]
pub enum Progress {
    /// The evaluator is busy with another examination.
    Waiting,
    /// Snapshots are being unpacked.
    Preparing,
    /// Units are being measured.
    Measuring {
        /// Units finished.
        done: u32,
        /// Units at the next look.
        next_look: u32,
    },
}
