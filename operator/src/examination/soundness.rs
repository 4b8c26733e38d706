//! Checks a whole home: the journal's chain and state, every receipt, and every result.

use std::collections::{BTreeMap, HashMap};

use serde::Serialize;
use successor_protocol::examination::Mismatch;
use successor_protocol::v2::{Examination, Freeze};
use successor_protocol::{Digest, Id};
use successor_store::Home;
use successor_store::journal::Checkpoint;

use super::Error;
use crate::authority::{Fact, InheritedItem};
use crate::journal::{CheckpointSearch, Continuity, Event, OperatorMachine, examination_of};

/// What a sound home was found to hold.
#[derive(Serialize)]
pub(crate) struct Soundness {
    #[serde(flatten)]
    pub(crate) position: Checkpoint,
    /// Receipts whose signatures were checked and whose verdicts were recomputed.
    pub(crate) receipts: u64,
    pub(crate) results: u64,
}

/// With an `earlier` checkpoint, also checks that the journal has only grown since.
pub(crate) fn verify(home: &Home, earlier: Option<&Checkpoint>) -> Result<Soundness, Error> {
    verify_watching(home, earlier, |_| ())
}

/// Like [`verify`], and calls `watch` with each event.
pub(crate) fn verify_watching(
    home: &Home,
    earlier: Option<&Checkpoint>,
    mut watch: impl FnMut(&Event),
) -> Result<Soundness, Error> {
    let mut verification = Verification::default();
    let mut search = CheckpointSearch::new(earlier);
    let position = home.journal::<OperatorMachine>().verify(|entry, position| {
        watch(&entry.event);
        if let Err(cause) = verification.visit(entry.event, entry.sequence, home) {
            verification.damage.get_or_insert(format!("in entry {}, {cause}", entry.sequence));
        }
        search.pass(&position);
    })?;
    if let Some(damage) = verification.damage.or_else(|| verification.lost.into_values().next()) {
        return Err(successor_store::Error::damaged(home.path(), damage).into());
    }
    search.finish(&position)?;
    Ok(Soundness { position, receipts: verification.receipts, results: verification.results })
}

#[derive(Default)]
struct Verification {
    /// Only the freezes that await their receipt, so that memory does not grow with history.
    open_freezes: HashMap<Id, Freeze>,
    receipts: u64,
    results: u64,
    damage: Option<String>,
    /// The missing blobs that no entry so far has erased, each with the message to report.
    lost: BTreeMap<Digest, String>,
}

impl Verification {
    fn expect(&mut self, blob: Digest, what: &str, sequence: u64, home: &Home) {
        if !home.blobs().holds(&blob) {
            let cause =
                format!("in entry {sequence}, {what} is missing from `blobs`, or changed: {blob}");
            self.lost.entry(blob).or_insert(cause);
        }
    }

    fn visit(&mut self, event: Event, sequence: u64, home: &Home) -> Result<(), Mismatch> {
        match event {
            Event::Frozen(freeze) => drop(self.open_freezes.insert(freeze.examination_id, *freeze)),
            Event::Abandoned { examination_id } => drop(self.open_freezes.remove(&examination_id)),
            Event::Examined(receipt) => {
                let freeze = self.open_freezes.remove(&examination_of(&receipt));
                let freeze = freeze.ok_or(Mismatch::Binding("a receipt has no freeze"))?;
                Examination::verify(freeze, *receipt)?;
                self.receipts += 1;
            }
            Event::Completed { outcome, .. } => {
                self.expect(outcome.result, "a result", sequence, home);
                self.results += 1;
            }
            Event::Institution {
                fact: Fact::Inherited(InheritedItem::Artifact { digest, .. }),
                ..
            } => {
                self.expect(digest, "a file of the imported package", sequence, home);
            }
            Event::Task { step, .. } => {
                step.blobs()
                    .into_iter()
                    .for_each(|blob| self.expect(blob, "a part of a task", sequence, home));
            }
            Event::Continuity(Continuity::Erased { digest, .. }) => drop(self.lost.remove(&digest)),
            _ => {}
        }
        Ok(())
    }
}
