//! What a round has to tell: to later rounds, to the next generation and to its owner.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use successor_protocol::{Id, Version};
use successor_store::Blobs;

use super::record::{Fitness, Outcome, Round};
use crate::formation::secrets::Secrets;

const PATCH_BYTES: usize = 8 << 10;
const TEXT_BYTES: usize = 4 << 10;

/// The text of one round. All of it comes from the supplier or from development workloads.
#[derive(Clone, Default, Serialize, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub(crate) struct Notes {
    schema_version: Version<1>,
    /// What went wrong, in a sentence.
    pub(crate) problem: String,
    /// From the files that the round was given to those that it left.
    pub(crate) patch: String,
    /// From the incumbent's output to the candidate's, where that was wrong.
    pub(crate) diff: String,
    /// The candidate's.
    pub(crate) stderr: String,
    /// What the checker said.
    pub(crate) checker: String,
    /// The end of what the supplier printed, or a model's account of its edits.
    pub(crate) supplier_stdout: String,
    pub(crate) supplier_stderr: String,
}

impl Notes {
    /// Cut to size, and with no secret.
    pub(super) fn cleaned(mut self, secrets: &Secrets) -> Self {
        self.patch = secrets.excerpt(&self.patch, PATCH_BYTES);
        let Self { problem, diff, stderr, checker, supplier_stdout, supplier_stderr, .. } =
            &mut self;
        for text in [problem, diff, stderr, checker, supplier_stdout, supplier_stderr] {
            *text = secrets.excerpt(text, TEXT_BYTES);
        }
        self
    }
}

/// A round with its text.
#[derive(Clone, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub(crate) struct Told {
    /// Rounds count from 1.
    pub(crate) round: usize,
    pub(crate) outcome: Outcome,
    pub(crate) fitness: Option<Fitness>,
    pub(crate) elapsed_ns: u64,
    /// None for one that was cut short, is too far back, or whose text was erased.
    pub(crate) notes: Option<Notes>,
}

impl Told {
    pub(crate) fn new(number: usize, round: &Round, notes: Option<Notes>) -> Self {
        let Round { outcome, fitness, elapsed_ns, .. } = *round;
        Self { round: number, outcome, fitness, elapsed_ns, notes }
    }

    pub(crate) fn has_ended(&self) -> bool {
        self.outcome != Outcome::CutShort
    }

    /// Every round. The `latest` have their text, and so has the best.
    pub(crate) fn all(rounds: &[Round], latest: usize, blobs: &Blobs) -> Vec<Self> {
        let best = rounds.iter().rposition(|round| round.outcome == Outcome::Improved);
        let tell = |(place, round): (usize, &Round)| {
            let is_wanted = rounds.len() - place <= latest || best == Some(place);
            let notes = round.notes.filter(|_| is_wanted);
            Self::new(place + 1, round, notes.and_then(|blob| blobs.read_json(&blob).ok()))
        };
        rounds.iter().enumerate().map(tell).collect()
    }
}

/// What one formation learnt on its development workloads, as it is admitted.
#[derive(Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct Memory {
    pub(crate) schema_version: Version<1>,
    pub(crate) request_id: Id,
    pub(crate) rounds: Vec<Round>,
}
