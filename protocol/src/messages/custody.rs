//! The evaluator and the custodian. The state table is the custodian's whole permission list: one
//! draw per channel, no workload before the nonce, and nothing after the close.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::{ANY, Conversation, END, START, Transition};
use crate::custody::{Closing, Commitment, DrawTerms, Nonce};
use crate::fault::{Fault, Stop};
use crate::receipt::Failure;
use crate::rule::Verdict;
use crate::separation::ProcessLocation;
use crate::{Digest, Name, PublicKey, Signed, System, Version};

/// The conversation in which the evaluator is the client. The client ends it by closing the channel
/// between two draws.
pub struct Custody;

impl Conversation for Custody {
    type Request = Request;
    type Reply = Reply;

    const TURNS: &'static [Transition] = &[
        (START, "hello", "greeted"),
        ("greeted", "export", "exporting"),
        ("exporting", "working", "exporting"),
        ("exporting", "ledger", "greeted"),
        ("greeted", "open", "opening"),
        ("opening", "working", "opening"),
        ("opening", "want", "wanting"),
        ("wanting", "snapshot", "opening"),
        ("opening", "committed", "committed"),
        ("committed", "nonce", "open"),
        ("open", "draw", "drawing"),
        ("drawing", "working", "drawing"),
        ("drawing", "workload", "sent"),
        ("sent", "served", "open"),
        ("drawing", "exhausted", "ending"),
        ("open", "exhibit", "ending"),
        ("ending", "exhibit", "ending"),
        ("open", "close", "closing"),
        ("ending", "close", "closing"),
        ("closing", "working", "closing"),
        ("closing", "closed", "greeted"),
        (ANY, "abort", END),
        (ANY, "fault", END),
    ];
}

/// What the evaluator says.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize, JsonSchema, strum::IntoStaticStr)]
#[serde(rename_all = "snake_case", deny_unknown_fields)]
#[strum(serialize_all = "snake_case")]
pub enum Request {
    /// Asks for the ledger.
    Export,
    /// Asks for a commitment.
    Open(Box<DrawTerms>),
    /// Announces the generator's snapshot, as a blob.
    Snapshot {
        /// The blob's length.
        size: u64,
    },
    /// Relays the operator's nonce.
    Nonce(Box<Signed<Nonce>>),
    /// Asks for the next workload. The first is the warm-up.
    Draw,
    /// Announces what a run wrote on the last workload, as a blob for the custodian to keep
    /// until a reveal.
    Exhibit {
        /// Which failure file the blob is.
        exhibit: FailureFile,
        /// The blob's length.
        size: u64,
    },
    /// Reports the verdict.
    Close {
        /// The verdict.
        verdict: Verdict,
        /// The gates broken on the last workload.
        failures: Vec<Failure>,
    },
    /// Ends the examination without a verdict.
    Abort(Fault),
}

pub use FailureFile as Exhibit;

/// Something that a failed run left behind.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case", deny_unknown_fields)]
#[schemars(rename = "Exhibit")]
pub enum FailureFile {
    /// A system's stdout.
    Output(System),
    /// A system's stderr.
    Errors {
        /// The system.
        system: System,
        /// How it ended, unless with success.
        stop: Option<Stop>,
    },
    /// What the checker wrote when it did not accept this system's output.
    Checker(System),
}

/// What the custodian says.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize, JsonSchema, strum::IntoStaticStr)]
#[serde(rename_all = "snake_case", deny_unknown_fields)]
#[strum(serialize_all = "snake_case")]
pub enum Reply {
    /// Describes the custodian.
    Hello {
        /// The protocol's version.
        protocol: Version<1>,
        /// Its key.
        public_key: PublicKey,
        /// Where it runs.
        seat: ProcessLocation,
    },
    /// Asks for the generator's snapshot, which it lacks.
    Want(Digest),
    /// Commits to its entropy.
    Committed(Box<Signed<Commitment>>),
    /// Shows that it is alive.
    Working,
    /// Announces a workload, as a blob.
    Workload {
        /// The blob's length.
        size: u64,
    },
    /// Describes the workload just sent.
    Served(Served),
    /// Says that no further distinct workload is left.
    Exhausted,
    /// Announces the custodian's ledger, as a blob with one entry on each line and then its seal.
    Ledger {
        /// The blob's length.
        size: u64,
    },
    /// Accounts for the draw.
    Closed(Box<Signed<Closing>>),
    /// Ends the examination without a verdict.
    Fault(Fault),
}

/// What goes with a workload.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Served {
    /// Its family.
    pub family: Option<Name>,
    /// The salt of the commitment to the workload.
    pub salt: Digest,
    /// The order in which the systems run on it.
    pub order: Vec<System>,
    /// The length of its label, which follows as a blob.
    pub label: Option<u64>,
}
