//! `request.json`, of either kind.

use std::path::Path;

use schemars::JsonSchema;
use serde::de::Error as _;
use serde::{Deserialize, Deserializer, Serialize};
use serde_json::Value;
use successor_protocol::metrics::Engine;
use successor_protocol::{Id, PerSystem, canonical};

use super::documents::{self, Document};
use super::{comparison, rehearsal};
use crate::error::Error;

/// What was asked.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, JsonSchema)]
#[serde(untagged)]
pub(crate) enum Request {
    Comparison(Box<comparison::Request>),
    Rehearsal(rehearsal::Request),
}

impl<'de> Deserialize<'de> for Request {
    fn deserialize<D: Deserializer<'de>>(source: D) -> Result<Self, D::Error> {
        let value = Value::deserialize(source)?;
        let request = match value["kind"].as_str() {
            Some("successor-comparison") => canonical::from_value(&value).map(Self::Comparison),
            // A rehearsal may leave out everything but its id.
            Some("successor-rehearsal") | None => {
                canonical::from_value(&value).map(Self::Rehearsal)
            }
            Some(_) => {
                let expected = "kind: expected `successor-rehearsal` or `successor-comparison`";
                return Err(D::Error::custom(expected));
            }
        };
        request.map_err(D::Error::custom)
    }
}

impl Request {
    pub(crate) fn read(path: &Path) -> Result<Self, Error> {
        let request: Self = documents::read(path, Document::Request)?;
        if let Self::Comparison(comparison) = &request {
            comparison.validate()?;
        }
        Ok(request)
    }

    pub(crate) fn id(&self) -> Id {
        match self {
            Self::Comparison(request) => request.request_id,
            Self::Rehearsal(request) => request.request_id,
        }
    }

    /// Each system, in the user's own words where there are any.
    pub(crate) fn labels(&self) -> PerSystem<String> {
        match self {
            Self::Comparison(request) => request.labels(),
            Self::Rehearsal(_) => PerSystem {
                current: Engine::Current.to_string(),
                beta: Some(Engine::Beta.to_string()),
                candidate: "formed in a rehearsal".to_owned(),
            },
        }
    }
}
