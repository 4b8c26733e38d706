//! Protocol 2 between the evaluator and the custodian. It has every message of protocol 1.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::Extension;
use super::{Closing, Commitment, DrawTerms, Format};
use crate::custody::Nonce;
use crate::fault::Fault;
pub use crate::messages::custody::FailureFile;
use crate::messages::{self, Conversation, Transition, next_state};
use crate::receipt::Failure;
use crate::rule::Verdict;
use crate::separation::ProcessLocation;
use crate::{Digest, Name, PublicKey, Signed, System, Version};

/// The conversation in which the evaluator is the client.
pub struct Custody;

impl Conversation for Custody {
    type Request = Request;
    type Reply = Reply;

    /// Only the rows that protocol 1's state table lacks.
    const TURNS: &'static [Transition] = &[
        ("greeted", "upgrade", "upgrading"),
        ("upgrading", "upgraded", "greeted"),
        ("opening", "trial", "trying"),
        ("trying", "case", "trying"),
        ("trying", "exhibit", "trying"),
        ("trying", "tried", "opening"),
        ("open", "case", "ending"),
        ("open", "survey", "surveying"),
        ("ending", "survey", "surveying"),
        ("surveying", "working", "surveying"),
        ("surveying", "surveyed", "ending"),
        ("surveying", "exhausted", "ending"),
    ];

    fn after(state: &str, message: &str) -> Option<&'static str> {
        next_state(Self::TURNS, state, message)
            .or_else(|| messages::custody::Custody::after(state, message))
    }
}

/// What the evaluator says.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize, JsonSchema, strum::IntoStaticStr)]
#[serde(rename_all = "snake_case", deny_unknown_fields)]
#[strum(serialize_all = "snake_case")]
#[non_exhaustive]
pub enum Request {
    /// Names the latest protocol that the evaluator speaks. A released custodian ends the channel
    /// at this, and the evaluator then connects again.
    Upgrade(u64),
    /// Asks for the ledger.
    Export,
    /// Asks for a commitment.
    Open(Box<DrawTerms>),
    /// Announces the generator's snapshot, as a blob.
    Snapshot {
        /// The blob's length.
        size: u64,
    },
    /// Announces the public case on which a gate was broken, as a blob to keep until a reveal.
    Case {
        /// Its place among the mission's cases, from 0.
        number: u32,
        /// The blob's length.
        size: u64,
    },
    /// Ends the trial.
    Tried {
        /// Whether every system passed the public cases and the trial's workload.
        passed: bool,
    },
    /// Relays the operator's nonce.
    Nonce(Box<Signed<Nonce>>),
    /// Asks for the next workload. Those of earlier failures come first, then the warm-up.
    Draw,
    /// Announces what a run wrote on the last workload, as a blob for the custodian to keep
    /// until a reveal.
    Exhibit {
        /// Which failure file the blob is.
        exhibit: FailureFile,
        /// Whether it is the archive of a folder.
        #[serde(default, skip_serializing_if = "super::is_absent")]
        folder: bool,
        /// The blob's length.
        size: u64,
    },
    /// After a failure, asks for the next workload on which the candidate's failures are counted.
    Survey {
        /// Whether the candidate failed on the one before.
        last_differed: bool,
    },
    /// Reports the verdict.
    Close {
        /// The verdict.
        verdict: Verdict,
        /// The gates broken on the last workload.
        failures: Vec<Failure>,
        /// The units on which the candidate lost badly enough to sink the total: their places,
        /// from 0, the worst first.
        #[serde(default, skip_serializing_if = "super::is_absent")]
        losses: Vec<u32>,
    },
    /// Ends the examination without a verdict.
    Abort(Fault),
}

/// What the custodian says.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize, JsonSchema, strum::IntoStaticStr)]
#[serde(rename_all = "snake_case", deny_unknown_fields)]
#[strum(serialize_all = "snake_case")]
#[non_exhaustive]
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
    /// Names the latest protocol that both speak.
    Upgraded(Format),
    /// Asks for the generator's snapshot, which it lacks.
    Want(Digest),
    /// Announces the workload on which the systems are tried before an attempt is counted, as a
    /// blob.
    Trial {
        /// The blob's length.
        size: u64,
        /// Its extension.
        extension: Option<Extension>,
    },
    /// Announces a workload for the count of a candidate's failures, as a blob.
    Surveyed {
        /// The blob's length.
        size: u64,
        /// Its extension.
        extension: Option<Extension>,
        /// The length of its label, which follows as a blob.
        label: Option<u64>,
    },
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
#[non_exhaustive]
pub struct Served {
    /// Its family.
    pub family: Option<Name>,
    /// The salt of the commitment to the workload.
    pub salt: Digest,
    /// The order in which the systems run on it.
    pub order: Vec<System>,
    /// The length of its label, which follows as a blob.
    pub label: Option<u64>,
    /// Its extension.
    #[serde(default, skip_serializing_if = "super::is_absent")]
    pub extension: Option<Extension>,
    /// Whether the source has run dry, so that workloads repeat from here on.
    #[serde(default, skip_serializing_if = "super::is_absent")]
    pub repeats: bool,
}

impl Served {
    /// The description of a workload with no family and no label.
    pub fn new(salt: Digest, order: Vec<System>) -> Self {
        Self { family: None, salt, order, label: None, extension: None, repeats: false }
    }
}
