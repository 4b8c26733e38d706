//! What `verify` found in a home.

use serde::Serialize;

use super::figures::count;
use super::verification::Integrity;
use super::{Line, Page, Tone};
use crate::examination::soundness::Soundness;

/// A home that verified.
#[derive(Serialize)]
pub(crate) struct HomeVerified {
    integrity: Integrity,
    #[serde(flatten)]
    found: Soundness,
    checkpoint_matched: bool,
}

impl HomeVerified {
    pub(crate) fn new(found: Soundness, checkpoint_matched: bool) -> Self {
        Self { integrity: Integrity::Verified, found, checkpoint_matched }
    }

    pub(crate) fn page(&self) -> Page {
        let Soundness { position, receipts, results } = &self.found;
        let extent = format!(
            "the journal is intact up to entry {}, with {} and {}.",
            position.sequence,
            count(*receipts, "recomputed verdict"),
            count(*results, "result file"),
        );
        let mut page = Page::from(Line::new(Tone::Good, "Verified: ").then(Tone::Plain, extent));
        page.fact("Identity", &position.identity);
        page.fact("Head", position.head);
        page.push(String::from(if self.checkpoint_matched {
            "It contains the checkpoint."
        } else {
            "Only --checkpoint, with one kept elsewhere, would show a rollback to an older copy."
        }));
        page
    }
}
