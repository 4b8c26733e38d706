//! The interface of the suppliers that run inside the formation process.

use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

/// Proposes the next thing to try, given all that it may know.
pub(super) trait Strategy<Known> {
    type Proposal;

    fn propose(&self, known: &Known, model: AskModel<'_>) -> Result<Self::Proposal, StrategyError>;
}

/// Has the operator put a question to the model, and gives the text of the reply.
pub(super) type AskModel<'a> = &'a mut dyn FnMut(Question) -> Result<String, successor_ipc::Error>;

/// Why a strategy proposed nothing.
#[derive(Debug, thiserror::Error)]
pub(super) enum StrategyError {
    #[error(transparent)]
    Channel(#[from] successor_ipc::Error),
    /// The model's reply was not what was asked for.
    #[error("{0}")]
    Garbled(String),
}

#[derive(Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct Question {
    pub(crate) instructions: String,
    pub(crate) matter: String,
    /// The JSON Schema of the reply.
    pub(crate) schema: Value,
}

/// The strategy that leaves the choice to a language model.
pub(crate) struct Model;

impl Model {
    pub(super) fn ask<T: DeserializeOwned>(
        question: Question,
        model: AskModel<'_>,
    ) -> Result<T, StrategyError> {
        let reply = model(question)?;
        serde_json::from_str(&reply)
            .map_err(|cause| StrategyError::Garbled(format!("{cause}\n{reply}")))
    }

    /// The schema of an object with these `properties`. Strict decoding wants every key required,
    /// and no other key allowed.
    pub(crate) fn object(properties: Value) -> Value {
        let keys: Vec<_> =
            properties.as_object().into_iter().flat_map(|object| object.keys()).collect();
        json!({"type": "object", "required": keys, "additionalProperties": false, "properties": properties})
    }
}
