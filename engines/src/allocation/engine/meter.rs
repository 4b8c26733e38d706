//! Counts the steps of a search, and asks at even intervals whether to stop.

use crate::search::{Search, Stopped};

/// Some milliseconds of work.
const STEPS_BETWEEN_CHECKPOINTS: u64 = 1 << 19;

/// A step is about the work of testing one selection against one bound.
pub(super) struct Meter<'a> {
    pub search: Search<'a>,
    pub spent: u64,
    /// The part of the search that is running winds up once `spent` reaches this.
    pub limit: u64,
    next_checkpoint: u64,
}

impl<'a> Meter<'a> {
    pub(super) fn new(search: Search<'a>) -> Self {
        Self { search, spent: 0, limit: 0, next_checkpoint: 0 }
    }

    pub(super) fn allow(&mut self, steps: u64) {
        self.limit = self.spent.saturating_add(steps);
    }

    pub(super) fn left(&self) -> u64 {
        self.limit.saturating_sub(self.spent)
    }

    pub(super) fn spend(&mut self, steps: usize) -> Result<(), Stopped> {
        self.spent += steps as u64;
        if self.spent >= self.next_checkpoint {
            self.next_checkpoint = self.spent + STEPS_BETWEEN_CHECKPOINTS;
            self.search.checkpoint()?;
        }
        Ok(())
    }
}
