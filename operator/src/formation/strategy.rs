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
        Self::read(&model(question)?).map_err(StrategyError::Garbled)
    }

    /// The last JSON object in `answer` that is a `T`, whatever prose or code fence is around it.
    /// The error says what is wrong, and quotes the answer.
    pub(crate) fn read<T: DeserializeOwned>(answer: &str) -> Result<T, String> {
        let (mut rest, mut found, mut first_mistake) = (answer, None, None);
        while let Some(start) = rest.find('{') {
            let mut values = serde_json::Deserializer::from_str(&rest[start..]).into_iter();
            let Some(value) = values.next() else { break };
            rest = &rest[start + values.byte_offset().max(1)..];
            match value.and_then(serde_json::from_value) {
                Ok(fitting) => found = Some(fitting),
                Err(mistake) => _ = first_mistake.get_or_insert(mistake.to_string()),
            }
        }
        let mistake = first_mistake.as_deref().unwrap_or("it has no JSON object");
        found.ok_or_else(|| format!("{mistake}\n{answer:.500}"))
    }

    /// The schema of an object with these `properties`. Strict decoding wants every key required,
    /// and no other key allowed.
    pub(crate) fn object(properties: Value) -> Value {
        let keys: Vec<_> =
            properties.as_object().into_iter().flat_map(|object| object.keys()).collect();
        json!({"type": "object", "required": keys, "additionalProperties": false, "properties": properties})
    }
}
