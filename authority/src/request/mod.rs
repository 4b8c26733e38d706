//! `request.json`, of any kind.

mod comparison;
mod examination;
pub mod rehearsal;

pub use comparison::{
    CheckSource, ComparisonKind, ComparisonRequest, SystemSource, WorkloadSource,
};
pub use examination::{ExaminationKind, ExaminationRequest, Source};
pub use rehearsal::{Language, RehearsalRequest};

use schemars::JsonSchema;
use serde::de::Error as _;
use serde::{Deserialize, Deserializer, Serialize};
use serde_json::Value;
use successor_protocol::builtin::Engine;
use successor_protocol::freeze::Isolation;
use successor_protocol::program::{Access, Release};
use successor_protocol::v2::spec::MissionSpec;
use successor_protocol::{Id, Name, PerSystem, canonical};

use crate::formation::edits::Terms;

/// What was asked.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, JsonSchema)]
#[serde(untagged)]
pub enum Request {
    Comparison(Box<ComparisonRequest>),
    Examination(Box<ExaminationRequest>),
    Rehearsal(RehearsalRequest),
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
    pub fn id(&self) -> Id {
        match self {
            Self::Comparison(request) => request.request_id,
            Self::Examination(request) => request.request_id,
            Self::Rehearsal(request) => request.request_id,
        }
    }

    /// The isolation level that the request demands for its commands.
    pub fn isolation(&self) -> Option<Isolation> {
        match self {
            Self::Comparison(request) => request.isolation,
            Self::Examination(request) => request.isolation,
            Self::Rehearsal(_) => None,
        }
    }

    /// What the request asks for by itself, with no mission's file behind it: for its supplier, or
    /// for the systems and the build of a comparison.
    pub fn own_access(&self) -> Access {
        match self {
            Self::Comparison(request) => Access {
                network: request.access.network || request.build_network,
                ..request.access.clone()
            },
            Self::Examination(request) => {
                request.formation.as_ref().map(Terms::access).unwrap_or_default()
            }
            Self::Rehearsal(_) => Access::default(),
        }
    }

    pub fn language(&self) -> Language {
        if let Self::Rehearsal(request) = self { request.language } else { Language::En }
    }

    /// The verifier that is to examine the candidate, if not the home's own evaluator.
    pub fn verifier(&self) -> Option<&Name> {
        if let Self::Examination(request) = self { request.verifier.as_ref() } else { None }
    }

    pub fn mission(&self) -> Option<&MissionSpec> {
        match self {
            Self::Examination(request) => Some(&request.source.file),
            _ => None,
        }
    }

    /// The candidate as it was given. A rehearsal forms its own.
    pub fn candidate(&self) -> Option<&SystemSource> {
        match self {
            Self::Comparison(request) => Some(&request.systems.candidate),
            Self::Examination(request) => Some(&request.candidate),
            Self::Rehearsal(_) => None,
        }
    }

    /// Each system, in the user's own words where there are any.
    pub fn labels(&self) -> PerSystem<String> {
        match self {
            Self::Comparison(request) => request.labels(),
            Self::Examination(request) => PerSystem {
                current: format!("the incumbent of {}", request.source.file.name),
                beta: request.source.file.beta.as_ref().map(|beta| beta.run.clone()),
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

/// A release's command as it was frozen, or its engine's name.
pub fn frozen_label(release: &Release) -> String {
    // NUL is the only character that the quoter could refuse. Allowing it is safe, because reports
    // escape it.
    let quoter = shlex::Quoter::new().allow_nul(true);
    let command = release
        .program()
        .map(|program| quoter.join(program.typed_arguments().iter().map(String::as_str)));
    command
        .and_then(Result::ok)
        .or(release.engine().map(|engine| engine.to_string()))
        .unwrap_or_default()
}
