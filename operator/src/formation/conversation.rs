//! What the operator and the formation process say to one another.

use serde::{Deserialize, Serialize};
use successor_authority::formation::grammar::{Attempt, Prediction};
use successor_protocol::builtin::Grammar;
use successor_protocol::fault::SandboxFault;
use successor_protocol::messages::{Conversation, END, START, Transition};

use super::editing::{Edits, Task};
use super::grammar;
use super::strategy::Question;

/// The operator is the client. It closes the channel when the budget is spent.
pub(super) struct Forming;

impl Conversation for Forming {
    type Request = Feedback;
    type Reply = Proposal;

    const TURNS: &'static [Transition] = &[
        (START, "begin", "begun"),
        ("begun", "unconfined", END),
        ("begun", "confined", "ready"),
        // The built-in grammar.
        ("ready", "brief", "briefed"),
        ("briefed", "predictions", "waiting"),
        ("waiting", "attempts", "searching"),
        ("searching", "question", "consulting"),
        ("consulting", "answer", "advised"),
        ("searching", "measure", "waiting"),
        ("advised", "measure", "waiting"),
        ("advised", "garbled", END),
        ("searching", "finished", END),
        // One round of edits to a user's files.
        ("ready", "task", "tasked"),
        ("tasked", "question", "asking"),
        ("asking", "answer", "answered"),
        ("answered", "edits", END),
        ("answered", "garbled", END),
    ];
}

/// What the operator says. This is all that the formation process is ever told.
#[derive(Serialize, Deserialize, strum::IntoStaticStr)]
#[serde(rename_all = "snake_case", deny_unknown_fields)]
#[strum(serialize_all = "snake_case")]
pub(super) enum Feedback {
    Begin,
    Brief(grammar::Brief),
    /// Every development measurement so far.
    Attempts(Vec<Attempt>),
    Task(Box<Task>),
    /// The text of the model's reply.
    Answer(String),
}

/// What the formation process says.
#[derive(Serialize, Deserialize, strum::IntoStaticStr)]
#[serde(rename_all = "snake_case", deny_unknown_fields)]
#[strum(serialize_all = "snake_case")]
pub(super) enum Proposal {
    /// The level that it was asked for does not work on this host.
    Unconfined(SandboxFault),
    Confined,
    Predictions(Vec<Prediction>),
    Measure(Grammar),
    Finished,
    Edits(Edits),
    Question(Question),
    /// What was wrong with the model's reply.
    Garbled(String),
}
