//! What the operator and the formation process say to one another.

use serde::{Deserialize, Serialize};
use successor_protocol::fault::SandboxFault;
use successor_protocol::messages::{Conversation, END, START, Turn};
use successor_protocol::metrics::Grammar;

use super::record::{Attempt, Memory, Prediction, Supplier};
use super::world::Profile;

/// The operator is the client. It closes the channel when the budget is spent.
pub(super) struct Forming;

impl Conversation for Forming {
    type Request = Feedback;
    type Reply = Proposal;

    const TURNS: &'static [Turn] = &[
        (START, "brief", "briefed"),
        ("briefed", "unconfined", END),
        ("briefed", "predictions", "waiting"),
        ("waiting", "attempts", "searching"),
        ("searching", "measure", "waiting"),
        ("searching", "finished", END),
    ];
}

/// What the operator says.
#[derive(Serialize, Deserialize, strum::IntoStaticStr)]
#[serde(rename_all = "snake_case", deny_unknown_fields)]
#[strum(serialize_all = "snake_case")]
pub(super) enum Feedback {
    Brief(Brief),
    /// Every development measurement so far.
    Attempts(Vec<Attempt>),
}

/// All that the formation process is ever told, beside its own attempts.
#[derive(Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct Brief {
    pub(super) supplier: Supplier,
    pub(super) workloads: Vec<Profile>,
    pub(super) memory: Option<Memory>,
}

/// What the formation process says.
#[derive(Serialize, Deserialize, strum::IntoStaticStr)]
#[serde(rename_all = "snake_case", deny_unknown_fields)]
#[strum(serialize_all = "snake_case")]
pub(super) enum Proposal {
    /// The level that it was asked for does not work on this host.
    Unconfined(SandboxFault),
    Predictions(Vec<Prediction>),
    Measure(Grammar),
    Finished,
}
