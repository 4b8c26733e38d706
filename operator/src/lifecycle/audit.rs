//! Checks a whole home: the journal's chain and state, every receipt, and every result.

use std::collections::HashMap;

use serde::Serialize;
use successor_protocol::Id;
use successor_protocol::examination::{Examination, Mismatch};
use successor_protocol::freeze::Freeze;
use successor_store::Home;
use successor_store::journal::Checkpoint;

use crate::authority::Fact;
use crate::error::Error;
use crate::journal::{Event, Operations, examination_of};

/// What a sound home was found to hold.
#[derive(Serialize)]
pub(crate) struct Audit {
    #[serde(flatten)]
    pub(crate) position: Checkpoint,
    /// Receipts whose signatures were checked and whose verdicts were recomputed.
    pub(crate) receipts: u64,
    pub(crate) results: u64,
}

/// With an `earlier` checkpoint, also checks that the journal has only grown since.
pub(crate) fn audit(home: &Home, earlier: Option<&Checkpoint>) -> Result<Audit, Error> {
    audit_watching(home, earlier, |_| ())
}

/// The same, and `watch` sees each event.
pub(crate) fn audit_watching(
    home: &Home,
    earlier: Option<&Checkpoint>,
    mut watch: impl FnMut(&Event),
) -> Result<Audit, Error> {
    let mut walk = Walk::default();
    let mut at_earlier = None;
    let position = home.journal::<Operations>().verify(|entry, position| {
        watch(&entry.event);
        if let Err(cause) = walk.visit(entry.event, home) {
            walk.damage.get_or_insert(format!("in entry {}, {cause}", entry.sequence));
        }
        if earlier.is_some_and(|earlier| earlier.sequence == position.sequence) {
            at_earlier = Some(position);
        }
    })?;
    if let Some(damage) = walk.damage {
        return Err(successor_store::Error::damaged(home.path(), damage).into());
    }
    if let Some(earlier) = earlier {
        require_within(earlier, &position, at_earlier.as_ref())?;
    }
    Ok(Audit { position, receipts: walk.receipts, results: walk.results })
}

pub(crate) fn require_within(
    earlier: &Checkpoint,
    last: &Checkpoint,
    at_earlier: Option<&Checkpoint>,
) -> Result<(), Error> {
    let mismatch = if earlier.identity != last.identity {
        "it is of another home"
    } else if earlier.sequence > last.sequence {
        "the journal is shorter, so it was rolled back"
    } else if at_earlier.is_some_and(|own| own != earlier) {
        "the journal has another entry there, so its history was rewritten"
    } else {
        return Ok(());
    };
    Err(Error::CheckpointMismatch(mismatch))
}

#[derive(Default)]
struct Walk {
    /// Only those that await their receipt, so that memory does not grow with history.
    open_freezes: HashMap<Id, Freeze>,
    receipts: u64,
    results: u64,
    damage: Option<String>,
}

impl Walk {
    fn visit(&mut self, event: Event, home: &Home) -> Result<(), Mismatch> {
        match event {
            Event::Frozen(freeze) => drop(self.open_freezes.insert(freeze.examination_id, *freeze)),
            Event::Abandoned { examination_id } => drop(self.open_freezes.remove(&examination_id)),
            Event::Examined(receipt) => {
                let freeze = self.open_freezes.remove(&examination_of(&receipt));
                let freeze = freeze.ok_or(Mismatch::Binding("a receipt has no freeze"))?;
                Examination::verify(freeze, *receipt)?;
                self.receipts += 1;
            }
            Event::Completed { outcome, .. } if !home.blobs().holds(&outcome.result) => {
                return Err(Mismatch::Binding(
                    "the result's file in `blobs` is missing or changed",
                ));
            }
            Event::Institution { fact: Fact::Imported(import), .. }
                if !home.blobs().holds(&import.package) =>
            {
                return Err(Mismatch::Binding(
                    "the imported package in `blobs` is missing or changed",
                ));
            }
            Event::Completed { .. } => self.results += 1,
            _ => {}
        }
        Ok(())
    }
}
