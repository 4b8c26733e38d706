//! The request for an examination under a user's own mission.

use std::path::PathBuf;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use successor_protocol::freeze::Isolation;
use successor_protocol::rule::Expectation;
use successor_protocol::v2::spec::MissionSpec;
use successor_protocol::{Digest, Id, Name, Version};

use super::SystemSource;
use crate::formation::edits::Terms;

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[schemars(rename = "Kind")]
pub enum ExaminationKind {
    #[serde(rename = "successor-examination")]
    Examination,
}

/// A candidate under a mission. Relative paths start at the folder in which it is first run.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct ExaminationRequest {
    pub schema_version: Version<1>,
    pub kind: ExaminationKind,
    pub request_id: Id,
    pub source: Source,
    pub candidate: SystemSource,
    /// The release that is examined again. The candidate is this release with this host's
    /// interpreters, so its digest differs if the interpreters do.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub derived_from: Option<Digest>,
    /// Set if the candidate is yet to be formed. `candidate` then only names the supplier.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub formation: Option<Terms>,
    pub expect: Expectation,
    /// None means the strongest level that works.
    pub isolation: Option<Isolation>,
    /// None means the home's own evaluator.
    pub verifier: Option<Name>,
}

/// A mission's file, and what it said when it was read.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Source {
    pub path: PathBuf,
    pub file: MissionSpec,
}
