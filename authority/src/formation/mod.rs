//! What a formation, the making of a candidate, leaves in the journal and in a result.

use serde::{Deserialize, Serialize};
use successor_protocol::v2::Examination;

use model::ProviderFault;

pub mod edits;
pub mod grammar;
pub mod model;
pub mod plan;
pub mod rounds;

/// A formation, and the examination of its best program. Editing may find none worth examining.
#[derive(Clone)]
pub struct Formed<F, E = Option<Examination>> {
    pub formation: F,
    pub examination: E,
}

/// Why a formation gave no candidate.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize, thiserror::Error)]
#[serde(rename_all = "snake_case")]
pub enum NoCandidate {
    #[error("no round gave a correct program that beat the incumbent, so no attempt was spent")]
    NothingBetter,
    #[error("the mission fails on its own development workloads")]
    Unsound,
    #[error("the home was configured anew since this formation began, which voids it")]
    Reconfigured,
    #[error(transparent)]
    Provider(ProviderFault),
    #[error("no round had a usable reply, so no attempt was spent: {0}")]
    NoUsableReply(ProviderFault),
}

impl NoCandidate {
    pub fn code(self) -> &'static str {
        match self {
            Self::NothingBetter => "NOTHING_FORMED",
            Self::Unsound => "INVALID_MISSION",
            Self::Reconfigured => "CONFIGURATION_CHANGED",
            Self::Provider(fault) | Self::NoUsableReply(fault) => fault.into(),
        }
    }
}
