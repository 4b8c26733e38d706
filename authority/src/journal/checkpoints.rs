//! Whether a journal has only grown since a checkpoint.

use successor_store::journal::Checkpoint;

/// How a journal departs from a checkpoint that was kept elsewhere.
#[derive(Debug, thiserror::Error)]
#[error("the journal does not contain the checkpoint: {0}")]
pub struct CheckpointMismatch(&'static str);

/// Looks for an earlier checkpoint, if one was kept, while a journal is read from its start.
pub struct CheckpointSearch<'a> {
    earlier: Option<&'a Checkpoint>,
    is_rewritten: bool,
}

impl<'a> CheckpointSearch<'a> {
    pub fn new(earlier: Option<&'a Checkpoint>) -> Self {
        Self { earlier, is_rewritten: false }
    }

    /// Takes the journal's `position` after each entry.
    pub fn pass(&mut self, position: &Checkpoint) {
        let is_there = |earlier: &&Checkpoint| earlier.sequence == position.sequence;
        self.is_rewritten |=
            self.earlier.filter(is_there).is_some_and(|earlier| earlier != position);
    }

    /// Refuses a journal that ends at `last`, and did not contain the checkpoint.
    pub fn finish(self, last: &Checkpoint) -> Result<(), CheckpointMismatch> {
        let Some(earlier) = self.earlier else { return Ok(()) };
        let mismatch = if earlier.identity != last.identity {
            "it is of another home"
        } else if earlier.sequence > last.sequence {
            "the journal is shorter, so it was rolled back"
        } else if self.is_rewritten {
            "the journal has another entry there, so its history was rewritten"
        } else {
            return Ok(());
        };
        Err(CheckpointMismatch(mismatch))
    }
}
