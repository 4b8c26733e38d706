//! All that is known of one task, as `show` prints it and an export signs it.

use serde::{Deserialize, Serialize};
use serde_json::value::RawValue;
use successor_protocol::{Digest, Id, Name};

use crate::checking::Verification;

/// One step of the work on a task. The roles are labels, and no agents.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct Stage {
    /// One of planning, research, strategy, market, codegen, safety and memory.
    pub role: String,
    /// What there is to say of that step. Each role has keys of its own.
    pub detail: serde_json::Value,
}

/// A person's judgement of a result.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct Review {
    /// Always `operator`: whoever holds the home.
    pub actor: String,
    /// Whether the result was approved.
    pub approved: bool,
    /// What the reviewer wrote.
    pub note: String,
    /// The digest of the result that they saw.
    pub result_hash: Digest,
    /// The check that was made again then. A result can be rejected without it.
    pub verification: Option<Verification>,
}

/// The release that solved a task in place of the built-in engine.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct Served {
    /// The mission under which it was examined.
    pub institution_id: Name,
    /// Its digest.
    pub release: Digest,
}

/// Why a task failed.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct Failure {
    /// The name of the kind of error, for scripts.
    pub code: String,
    /// The error in words.
    pub message: String,
}

/// What one try at a task left, beside its result.
#[derive(Debug, Clone, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct Attempt {
    /// The steps that were reached: all seven, unless it failed.
    pub stages: Vec<Stage>,
    /// What the checker found.
    pub verification: Option<Verification>,
    /// The request to a model, if there was one.
    pub inference: Option<serde_json::Value>,
    /// The release that solved it, unless the built-in engine did.
    pub served_by: Option<Served>,
    /// What a reviewer should know before all else.
    pub warnings: Vec<String>,
    /// How long it took.
    pub elapsed_seconds: Option<f64>,
}

/// The record of a task. Another program's export has no `id` or `revision` in it.
#[derive(Debug, Clone, Serialize)]
pub struct Record {
    /// The task's id.
    pub id: Id,
    /// How many steps of its life the journal has.
    pub revision: u64,
    /// One of queued, running, review, completed, rejected and failed.
    pub state: String,
    /// The task.
    pub request: Box<RawValue>,
    /// Its digest.
    pub request_hash: Digest,
    /// The checked result, from `review` on.
    pub result: Option<Box<RawValue>>,
    /// The latest try.
    #[serde(flatten)]
    pub attempt: Attempt,
    /// Why that failed.
    pub error: Option<Failure>,
    /// The judgement that ended it.
    pub review: Option<Review>,
    /// What is owed for it, with the receipt once that is paid. An export has none.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub invoice: Option<serde_json::Value>,
}
