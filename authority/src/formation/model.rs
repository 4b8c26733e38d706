//! What is recorded of the requests to a language model.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use successor_protocol::program::ModelUse;
use successor_protocol::v2::is_absent;

const PINNING: &str = "A name and a fingerprint do not fix a model's weights or its sampling, so \
                       the formation cannot be repeated from them. The files that it gave are frozen by content.";

/// How a request to a model failed.
#[derive(
    Debug,
    Clone,
    Copy,
    PartialEq,
    Eq,
    Serialize,
    Deserialize,
    JsonSchema,
    thiserror::Error,
    strum::IntoStaticStr,
)]
#[serde(rename_all = "snake_case")]
#[strum(serialize_all = "SCREAMING_SNAKE_CASE", prefix = "PROVIDER_")]
pub enum ProviderFault {
    #[error("the model's server could not be reached")]
    Unreachable,
    #[error("the model's reply was not complete within `llm_timeout`")]
    Timeout,
    #[error("the model's server answered with a redirect, which is never followed")]
    Redirected,
    #[error("the model's server answered with status {0}")]
    Status(u16),
    #[error("the model's reply is larger than 512 KiB")]
    TooLarge,
    #[error("the model's reply was cut off")]
    Truncated,
    #[error("the model refused to answer")]
    Refused,
    #[error("the model's reply is not of the form that was asked for")]
    Malformed,
    /// An error in a reply with status 200. It has the code that release 0.1.0 gives such a reply.
    #[error("the model's server reported an error")]
    #[strum(serialize = "MALFORMED")]
    Reported,
}

impl ProviderFault {
    /// Whether the server did its part, and only what the model wrote is of no use.
    pub fn is_bad_reply(self) -> bool {
        matches!(self, Self::TooLarge | Self::Truncated | Self::Refused | Self::Malformed)
    }
}

/// A request that a busy server turned away, and the wait before the next try.
#[derive(Clone, Copy, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Retry {
    pub status: u16,
    pub wait_ms: u64,
}

/// One question to a model. Neither the prompt nor the reply is recorded.
#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Consultation {
    pub requested: String,
    pub reported: Option<String>,
    pub fingerprint: Option<String>,
    pub prompt_tokens: Option<u32>,
    pub completion_tokens: Option<u32>,
    pub fault: Option<ProviderFault>,
    /// How often it was sent again, because the server was busy.
    #[serde(default, skip_serializing_if = "is_absent")]
    pub retries: u32,
    /// Whether the server counted fewer tokens than the prompt can have had.
    #[serde(default, skip_serializing_if = "is_absent")]
    pub prompt_cut: bool,
}

/// The summary of `all` requests that goes into a release's origin. None if there were none.
pub(super) fn usage<'a>(all: impl Iterator<Item = &'a Consultation> + Clone) -> Option<ModelUse> {
    let total = |count: fn(&Consultation) -> Option<u32>| {
        all.clone().map(|consultation| count(consultation).map(u64::from)).sum()
    };
    Some(ModelUse {
        requested: all.clone().next()?.requested.clone(),
        reported: all.clone().filter_map(|consultation| consultation.reported.clone()).collect(),
        fingerprints: all
            .clone()
            .filter_map(|consultation| consultation.fingerprint.clone())
            .collect(),
        requests: all.clone().fold(0, |sum, consultation| {
            sum.saturating_add(consultation.retries as usize).saturating_add(1)
        }),
        prompt_tokens: total(|consultation| consultation.prompt_tokens),
        completion_tokens: total(|consultation| consultation.completion_tokens),
        pinning: PINNING.to_owned(),
    })
}
