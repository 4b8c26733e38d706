//! All that a supplier is told.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::Value;
use successor_authority::formation::rounds::{Memory, RoundReport};
use successor_protocol::rule::Direction;
use successor_protocol::v2::{Metric, Mission, Serve};
use successor_protocol::{Version, canonical};
use successor_store::Blobs;

use super::round_reports;

/// The JSON on a supplier's stdin. Nothing in it comes from a final examination.
#[derive(Clone, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub(crate) struct Brief {
    pub(super) schema_version: Version<1>,
    /// What to do, in words that can be handed to an agent as they are.
    pub(super) task: String,
    /// What the program is for.
    pub(super) goal: String,
    /// The command that runs it in the working folder, with a workload on stdin.
    pub(super) run: String,
    /// The shell command that builds it after each round. A round whose build fails is dropped.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub(super) build: Option<String>,
    /// The folder in which those two commands start, if not the working folder itself.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub(super) folder: Option<String>,
    /// This round's number, from 1.
    pub(super) round: usize,
    pub(super) max_rounds: u32,
    /// The round whose files are in the working folder. None for the incumbent's.
    pub(super) best_round: Option<usize>,
    pub(super) earlier_rounds: Vec<RoundReport>,
    /// The rounds of an earlier formation, or whatever else was admitted.
    pub(super) memory: Option<OfferedMemory>,
}

#[derive(Clone, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
#[schemars(rename = "Recollection")]
pub(crate) enum OfferedMemory {
    Rounds(Vec<RoundReport>),
    Knowledge(Value),
}

impl OfferedMemory {
    pub(super) fn of(knowledge: &Value, latest: usize, blobs: &Blobs) -> Self {
        match canonical::from_value::<Memory>(knowledge) {
            Ok(memory) => Self::Rounds(round_reports(&memory.rounds, latest, blobs)),
            Err(_) => Self::Knowledge(knowledge.clone()),
        }
    }
}

pub(super) fn task(mission @ Mission { rule, options, .. }: &Mission) -> String {
    let aim = match rule.score.map(|scoring| scoring.direction) {
        None => match rule.metric {
            Metric::Time => "takes less time",
            Metric::Cpu => "takes less processor time",
            Metric::Memory => "needs less memory at its peak",
            Metric::Size => "gives a smaller answer",
            Metric::Start => "starts sooner",
            Metric::P99 => "answers its slowest requests sooner",
        },
        Some(_) if mission.is_scored_by_labels() => "gives the right answer more often",
        Some(Direction::Min) => "gets a lower score from the checker",
        Some(Direction::Max) => "gets a higher score from the checker",
    };
    let guard = |(metric, bps): (Metric, u32)| {
        format!(" Its {metric} may grow by {}% at most.", f64::from(bps) / 100.0)
    };
    let guards: String = rule.guards.each().map(guard).collect();
    let serving = match options.serve {
        Some(Serve::Lines) => {
            " It starts once, and must answer each line on stdin with one flushed line on stdout."
        }
        Some(_) => {
            " It is an HTTP server that listens on $PORT, and each line of a workload is one request to it."
        }
        None => "",
    };
    format!(
        "Edit the program's files so that it {aim} and stays correct on every valid input.{guards}{serving} \
         It will be examined once, on workloads that nobody has seen."
    )
}
