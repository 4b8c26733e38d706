//! `request.json`, of any kind.

use std::path::Path;

use schemars::JsonSchema;
use serde::de::Error as _;
use serde::{Deserialize, Deserializer, Serialize};
use serde_json::Value;
use successor_protocol::freeze::Isolation;
use successor_protocol::metrics::Engine;
use successor_protocol::program::Access;
use successor_protocol::rule::Expectation;
use successor_protocol::{Id, Name, PerSystem, canonical};
use successor_runner::missions::MissionFile;

use super::documents::{self, Document};
use super::{comparison, mission, rehearsal};
use crate::error::Error;
use crate::formation::rework::Terms;
use crate::reports::Language;

/// What was asked.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, JsonSchema)]
#[serde(untagged)]
pub(crate) enum Request {
    Comparison(Box<comparison::Request>),
    Examination(Box<mission::Request>),
    Rehearsal(rehearsal::Request),
}

impl<'de> Deserialize<'de> for Request {
    fn deserialize<D: Deserializer<'de>>(source: D) -> Result<Self, D::Error> {
        let value = Value::deserialize(source)?;
        let request = match value["kind"].as_str() {
            Some("successor-comparison") => canonical::from_value(&value).map(Self::Comparison),
            Some("successor-examination") => canonical::from_value(&value).map(Self::Examination),
            // A rehearsal may leave out everything but its id.
            Some("successor-rehearsal") | None => {
                canonical::from_value(&value).map(Self::Rehearsal)
            }
            Some(_) => {
                let expected =
                    "kind: expected `successor-rehearsal`, `-comparison` or `-examination`";
                return Err(D::Error::custom(expected));
            }
        };
        request.map_err(D::Error::custom)
    }
}

impl Request {
    pub(crate) fn read(path: &Path) -> Result<Self, Error> {
        let request: Self = documents::read(path, Document::Request)?;
        match &request {
            Self::Comparison(comparison) => comparison.validate()?,
            // Only the mission's own file can open the network, or pass a variable.
            Self::Examination(examination) => {
                if examination.formation.is_some() && examination.expect != Expectation::Advantage {
                    return Err(Error::Usage("a formation is examined for an advantage".into()));
                }
                let source = &examination.source;
                let is_as_read = !source.file.asks_for_access()
                    || mission::Source::read(&source.path)? == *source;
                if !is_as_read {
                    return Err(Error::Usage(format!(
                        "this request asks for access, and {} no longer says the same",
                        source.path.display()
                    )));
                }
            }
            Self::Rehearsal(_) => {}
        }
        Ok(request)
    }

    pub(crate) fn id(&self) -> Id {
        match self {
            Self::Comparison(request) => request.request_id,
            Self::Examination(request) => request.request_id,
            Self::Rehearsal(request) => request.request_id,
        }
    }

    /// The level that it demands for its commands.
    pub(crate) fn isolation(&self) -> Option<Isolation> {
        match self {
            Self::Comparison(request) => request.isolation,
            Self::Examination(request) => request.isolation,
            Self::Rehearsal(_) => None,
        }
    }

    /// A request can come from anyone, so it cannot open the sandbox by itself.
    pub(crate) fn require_confined_unless(&self, is_trusted: bool) -> Result<(), Error> {
        if self.isolation() == Some(Isolation::None) && !is_trusted {
            Err(Error::Unconfined)
        } else {
            Ok(())
        }
    }

    /// What its supplier is to be given beyond its files.
    pub(crate) fn supplier_access(&self) -> Access {
        let Self::Examination(request) = self else { return Access::default() };
        request.formation.as_ref().map(Terms::access).unwrap_or_default()
    }

    pub(crate) fn language(&self) -> Language {
        if let Self::Rehearsal(request) = self { request.language } else { Language::En }
    }

    /// Who is to examine it, if not the home's own evaluator.
    pub(crate) fn verifier(&self) -> Option<&Name> {
        if let Self::Examination(request) = self { request.verifier.as_ref() } else { None }
    }

    pub(crate) fn mission(&self) -> Option<&MissionFile> {
        match self {
            Self::Examination(request) => Some(&request.source.file),
            _ => None,
        }
    }

    /// Each system, in the user's own words where there are any.
    pub(crate) fn labels(&self) -> PerSystem<String> {
        match self {
            Self::Comparison(request) => request.labels(),
            Self::Examination(request) => PerSystem {
                current: format!("the incumbent of {}", request.source.file.name),
                beta: request.source.file.beta.as_ref().map(|part| part.run.clone()),
                candidate: request.candidate.label(),
            },
            Self::Rehearsal(_) => PerSystem {
                current: Engine::Current.to_string(),
                beta: Some(Engine::Beta.to_string()),
                candidate: "formed in a rehearsal".to_owned(),
            },
        }
    }
}
