//! Forms a candidate for a user's mission, by having a supplier edit Current's files.
//!
//! Each round starts from the best files so far, and is tried as `try` would try it.

mod brief;
mod building;
mod contents;
mod faults;
mod model_edits;
mod notes;
pub(crate) mod patch;
mod round;
mod supplying;

pub(crate) use brief::Brief;
pub(crate) use contents::Contents;
pub(super) use faults::why_no_candidate;
pub(super) use model_edits::{Edits, Task, sources};
pub(crate) use notes::{round_reports, rounds_so_far};

use std::time::Instant;

use serde_json::Value;
use successor_authority::formation::NoCandidate;
use successor_authority::formation::edits::{EditFormation, FrozenInputs, Terms};
use successor_authority::formation::rounds::RoundReport;
use successor_ipc::Interrupt;
use successor_protocol::canonical;
use successor_protocol::fault::Fault;
use successor_store::Home;

use super::model::Provider;
use super::slots::SlotJournal;
use super::{DescribeFailure, Error};
use crate::examination::Watcher;
use crate::journal::EditStep;

/// Everything that the rounds of one formation need.
pub(super) struct EditSession<'a> {
    pub(super) terms: &'a Terms,
    pub(super) inputs: &'a FrozenInputs,
    pub(super) goal: &'a str,
    /// The knowledge in the memory that is offered.
    pub(super) memory: Option<Value>,
    /// Set if the supplier is the model.
    pub(super) provider: Option<&'a Provider>,
    pub(super) describe: DescribeFailure,
    pub(super) home: &'a Home,
    pub(super) interrupt: &'a Interrupt,
    pub(super) watcher: &'a dyn Watcher,
}

impl EditSession<'_> {
    /// Goes on with `formation` until its rounds or its time are spent.
    pub(super) fn run(
        &self,
        mut formation: EditFormation,
        journal: &SlotJournal<'_>,
    ) -> Result<EditFormation, Error> {
        while self.has_round_left(&formation) {
            journal.flow.require_same_settings()?;
            journal.record_edit(EditStep::Began)?;
            let (number, started) = (formation.rounds.len() + 1, Instant::now());
            self.watcher.round_begins(number, self.terms.rounds);
            let finished = self.run_round(&formation, journal);
            if self.interrupt.is_raised() {
                return Err(Fault::Interrupted.into());
            }
            let (mut round, notes) = finished?;
            round.notes = Some(self.home.blobs().put(&canonical::to_bytes(&notes)?)?);
            round.elapsed_ns = started.elapsed().as_nanos().try_into().unwrap_or(u64::MAX);
            journal.record_edit(EditStep::Ended(Box::new(round.clone())))?;
            let said = notes.supplier_stderr.clone();
            self.watcher.round_ends(&RoundReport::new(number, &round, Some(notes)));
            formation.rounds.push(round);
            if let Some(fault) = faults::stopping_fault(&formation.rounds)
                && self.has_round_left(&formation)
            {
                return Err(Error::no_candidate(NoCandidate::Provider(fault), said));
            }
        }
        Ok(formation)
    }

    fn has_round_left(&self, formation: &EditFormation) -> bool {
        formation.rounds.len() < self.terms.rounds as usize && self.left_ms(formation) > 0
    }

    fn left_ms(&self, formation: &EditFormation) -> u64 {
        self.terms.time_budget_ms.saturating_sub(formation.elapsed_ns() / 1_000_000)
    }
}
