//! What a search is given besides its task.

use crate::input::Id;

/// The effort of a task that asks for none: a `population` of 20 times 12 `generations`.
pub const DEFAULT_EFFORT: u64 = 240;

/// How to search.
#[derive(Clone, Copy)]
pub struct Search<'a> {
    /// The seed of every random choice.
    pub seed: u64,
    /// From 4 to 2,500. The number of steps grows in proportion.
    pub effort: u64,
    /// Where an earlier answer to a like task stood, or nothing. For an allocation it is the chosen
    /// items, and for a schedule the job of each operation, by its start. It may no longer fit.
    pub start: &'a [Id],
    /// Asked many times a second. It can end a search, and has no other effect on it.
    pub should_stop: &'a dyn Fn() -> bool,
}

/// The caller ended the search.
#[derive(Debug, Clone, Copy, PartialEq, Eq, thiserror::Error)]
#[error("the search was stopped")]
pub struct Stopped;

impl Search<'_> {
    /// A search from nothing, which is never stopped.
    pub fn new(seed: u64, effort: u64) -> Self {
        Self { seed, effort, start: &[], should_stop: &|| false }
    }

    pub(crate) fn checkpoint(&self) -> Result<(), Stopped> {
        if (self.should_stop)() { Err(Stopped) } else { Ok(()) }
    }
}
