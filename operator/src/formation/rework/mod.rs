//! Forms a candidate for a user's mission, by having a supplier edit the incumbent's files.
//!
//! Each round starts from the best files so far, and is tried as `try` would try it.

mod brief;
mod contents;
mod edits;
mod notes;
pub(crate) mod patch;
mod record;
mod round;
mod supplying;

use std::time::Instant;

use serde::{Deserialize, Serialize};
use serde_json::Value;
use successor_ipc::Interrupt;
use successor_protocol::fault::Fault;
use successor_protocol::freeze::Isolation;
use successor_protocol::mission::{Case, Mission};
use successor_protocol::program::{Program, Release};
use successor_protocol::{Digest, PerSystem, canonical};
use successor_store::Home;

pub(crate) use brief::Brief;
pub(crate) use contents::Contents;
pub(crate) use edits::sources;
pub(super) use edits::{Edits, Task};
pub(crate) use notes::{Memory, Told};
pub(crate) use record::{Fitness, Outcome, Rework, Round, Supplier, Terms};

use super::Unformed;
use super::model::Provider;
use crate::error::Error;
use crate::lifecycle::Watcher;

/// All that is frozen before the first round, so that no later change to a file has any effect.
#[derive(Clone, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct Groundwork {
    pub(crate) tenure: Option<Digest>,
    pub(crate) mission: Mission,
    /// The candidate is the incumbent, with the access that the mission gives a candidate.
    pub(crate) systems: PerSystem<Release>,
    pub(crate) samples: Vec<Case>,
    /// None for a model.
    pub(crate) supplier: Option<Program>,
    pub(crate) isolation: Isolation,
    /// The admitted memory that the first formation is offered.
    pub(crate) memory: Option<Digest>,
}

/// Where rounds are kept, so that a rework which is cut short repeats none.
pub(crate) trait Keeper {
    /// Refuses if the next round may not start. Otherwise it counts as cut short until it ends.
    fn begin(&self) -> Result<(), Error>;

    fn end(&self, round: &Round) -> Result<(), Error>;
}

/// Everything that the rounds of one formation need.
pub(crate) struct Reworker<'a> {
    pub(crate) terms: &'a Terms,
    pub(crate) ground: &'a Groundwork,
    pub(crate) goal: &'a str,
    /// The knowledge in the memory that is offered.
    pub(crate) memory: Option<Value>,
    /// Set if the supplier is the model.
    pub(crate) provider: Option<&'a Provider>,
    pub(crate) home: &'a Home,
    pub(crate) interrupt: &'a Interrupt,
    pub(crate) watcher: &'a dyn Watcher,
}

impl Reworker<'_> {
    /// Goes on with `rework` until its rounds or its time are spent.
    pub(crate) fn run(&self, mut rework: Rework, keeper: &impl Keeper) -> Result<Rework, Error> {
        while rework.rounds.len() < self.terms.rounds as usize && self.left_ms(&rework) > 0 {
            keeper.begin()?;
            let (number, started) = (rework.rounds.len() + 1, Instant::now());
            self.watcher.round_begins(number, self.terms.rounds);
            let played = self.play(&rework);
            if self.interrupt.is_raised() {
                return Err(Fault::Interrupted.into());
            }
            let (mut round, notes) = played?;
            round.notes = Some(self.home.blobs().put(&canonical::to_bytes(&notes)?)?);
            round.elapsed_ns = started.elapsed().as_nanos().try_into().unwrap_or(u64::MAX);
            keeper.end(&round)?;
            // To go on would be to send the same request again.
            if let Some(fault) = round.consultation.as_ref().and_then(|it| it.fault) {
                return Err(Unformed::Provider(fault).with(notes.supplier_stderr));
            }
            self.watcher.round_ends(&Told::new(number, &round, Some(notes)));
            rework.rounds.push(round);
        }
        Ok(rework)
    }

    fn left_ms(&self, rework: &Rework) -> u64 {
        self.terms.time_budget_ms.saturating_sub(rework.elapsed_ns() / 1_000_000)
    }
}
