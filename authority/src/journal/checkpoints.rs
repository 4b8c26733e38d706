//! Whether a journal has only grown since a checkpoint.

use successor_store::journal::Checkpoint;

/// How a journal departs from a checkpoint that was kept elsewhere.
#[derive(Debug, thiserror::Error)]
#[error("the journal does not contain the checkpoint: {0}")]
pub struct CheckpointMismatch(&'static str);

/// Refuses a journal that does not contain the `earlier` checkpoint. `last` is the journal's end,
/// and `at_earlier` its position after as many entries as `earlier` has.
pub fn require_within(
    earlier: &Checkpoint,
    last: &Checkpoint,
    at_earlier: Option<&Checkpoint>,
) -> Result<(), CheckpointMismatch> {
    let mismatch = if earlier.identity != last.identity {
        "it is of another home"
    } else if earlier.sequence > last.sequence {
        "the journal is shorter, so it was rolled back"
    } else if at_earlier.is_some_and(|own| own != earlier) {
        "the journal has another entry there, so its history was rewritten"
    } else {
        return Ok(());
    };
    Err(CheckpointMismatch(mismatch))
}
