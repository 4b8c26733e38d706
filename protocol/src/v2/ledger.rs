//! What a custodian logs. Auditors read it too.

use serde::{Deserialize, Serialize};

use super::{Closing, Commitment, DrawTerms};
use crate::custody::Nonce;
use crate::fault::Fault;
use crate::ledger::{Approval, RevealExtent};
use crate::receipt::Failure;
use crate::{Digest, Timestamp};
use crate::{Id, Name, Signed};

/// One entry's event. `C` is a change to a corpus, which only its custodian needs to understand.
#[derive(Debug, Serialize, Deserialize)]
#[serde(rename_all = "snake_case", deny_unknown_fields)]
#[non_exhaustive]
pub enum Event<C> {
    /// The custodian promised a draw, and counted the attempt.
    Committed {
        /// What the custodian was told.
        terms: Box<DrawTerms>,
        /// The custodian's promise.
        commitment: Box<Signed<Commitment>>,
    },
    /// A draw ended.
    Ended {
        /// The draw's examination.
        examination_id: Id,
        /// How the draw ended.
        ending: Ending,
    },
    /// The custodian keeps workloads on which a candidate failed, for later candidates to meet.
    Kept {
        /// The examination in which it failed.
        examination_id: Id,
        /// The digest of where the workloads came from.
        source: Digest,
        /// A salted digest for each workload, the worst failure first.
        workloads: Vec<Digest>,
    },
    /// The ledger's time lay ahead of the clock, and was set back.
    ClockSetBack {
        /// The time from which it goes on.
        to: Timestamp,
        /// Why.
        reason: String,
    },
    /// The custodian revealed workloads.
    Revealed {
        /// The examination that they were drawn for.
        examination_id: Id,
        /// How much was revealed.
        extent: RevealExtent,
    },
    /// The custodian approved a mission.
    Approved {
        /// The mission's name.
        name: Name,
        /// The approved terms and Current.
        approval: Approval,
    },
    /// The custodian added or changed a corpus.
    Corpus {
        /// The corpus's name.
        name: Name,
        /// The change.
        change: C,
    },
}

/// How a draw ended.
#[derive(Debug, Clone, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum Ending {
    /// With a verdict.
    Closed(Box<Closed>),
    /// Without a verdict.
    Aborted(Fault),
}

/// A draw that got its verdict.
#[derive(Debug, Clone, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
#[non_exhaustive]
pub struct Closed {
    /// The operator's share of the randomness.
    pub nonce: Signed<Nonce>,
    /// The custodian's account.
    pub closing: Signed<Closing>,
    /// The index of each draw that was served. The others were duplicates.
    pub draws: Vec<u32>,
    /// The gates that were broken on the last workload.
    pub failures: Vec<Failure>,
    /// The kept workloads that were served first, as the ledger's `kept` events name them.
    #[serde(default, skip_serializing_if = "super::is_absent")]
    pub earlier: Vec<Digest>,
}

impl Closed {
    /// A closed draw with these parts.
    pub fn new(
        nonce: Signed<Nonce>,
        closing: Signed<Closing>,
        draws: Vec<u32>,
        failures: Vec<Failure>,
    ) -> Self {
        Self { nonce, closing, draws, failures, earlier: Vec::new() }
    }
}
