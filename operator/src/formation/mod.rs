//! Forms candidates: from the built-in mission's [`grammar`], or by a [`rework`] of a user's files.
//!
//! Whatever proposes runs confined, with no key and no home. This side holds the budget, the clock
//! and a model's credential, records every attempt, and picks the best.

mod child;
mod conversation;
pub(crate) mod grammar;
pub(crate) mod model;
mod process;
pub(crate) mod rework;
mod secrets;
mod strategy;

use serde::{Deserialize, Serialize};

pub(crate) use child::serve_if_asked;

use model::ProviderFault;

/// Why a formation gave no candidate.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize, thiserror::Error)]
#[serde(rename_all = "snake_case")]
pub(crate) enum Unformed {
    #[error("no round gave a correct program that beat the incumbent, so no attempt was spent")]
    NothingBetter,
    #[error("the mission fails on its own development workloads")]
    Unsound,
    #[error("the home was configured anew since this formation began, which voids it")]
    Reconfigured,
    #[error(transparent)]
    Provider(ProviderFault),
}

impl Unformed {
    pub(crate) fn code(self) -> &'static str {
        match self {
            Self::NothingBetter => "NOTHING_FORMED",
            Self::Unsound => "INVALID_MISSION",
            Self::Reconfigured => "CONFIGURATION_CHANGED",
            Self::Provider(fault) => fault.into(),
        }
    }

    /// `said` is the lines that it is about.
    pub(crate) fn with(self, said: impl Into<String>) -> crate::error::Error {
        crate::error::Error::Unformed { request_id: None, cause: self, said: said.into() }
    }
}
