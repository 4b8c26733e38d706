//! What the custodians say that they drew.

use std::collections::{BTreeMap, BTreeSet};

use serde::de::IgnoredAny;
use successor_protocol::examination::Mismatch;
use successor_protocol::fault::Fault;
use successor_protocol::rule::Verdict;
use successor_protocol::trust::Trust;
use successor_protocol::v2::ledger::{Ending, Event};
use successor_protocol::v2::{Commitment, DrawTerms};
use successor_protocol::{Digest, Id, Name, PublicKey, Timestamp, Verified};
use successor_store::journal::Entry;

/// One draw in a ledger.
pub(super) struct Draw {
    pub(super) time: Timestamp,
    pub(super) operator: PublicKey,
    pub(super) series: AttemptSeries,
    pub(super) release: Digest,
    pub(super) attempt: Option<u32>,
    inherited: u32,
    /// What spent the attempt: the id of the draw's group or, without one, of its examination.
    spent_by: Id,
    pub(super) commitment: Digest,
    /// The verdict and the closing's digest, or the fault that ended the draw. None while it is
    /// open.
    pub(super) ending: Option<Result<(Verdict, Digest), Fault>>,
    pub(super) is_revealed: bool,
    trust: Trust,
}

/// An institution and a tenure, whose attempts are numbered together.
pub(super) type AttemptSeries = (Name, Option<Digest>);

#[derive(Default)]
pub(super) struct Draws(pub(super) BTreeMap<Id, Draw>);

impl Draws {
    pub(super) fn enter(
        &mut self,
        custodian: PublicKey,
        Entry { time, event, .. }: Entry<Event<IgnoredAny>>,
    ) -> Result<(), Mismatch> {
        let unopened = || Mismatch::Binding("it is about a draw that was never committed to");
        match event {
            Event::Committed { terms, commitment } => {
                let draw = Draw::new(time, &terms, &terms.accept_commitment(*commitment)?);
                if terms.parties.custodian != custodian
                    || self.0.insert(terms.examination_id, draw).is_some()
                {
                    return Err(Mismatch::Binding(
                        "it is another custodian's draw, or a second one for its examination",
                    ));
                }
            }
            Event::Ended { examination_id, ending } => {
                let draw = self
                    .0
                    .get_mut(&examination_id)
                    .filter(|draw| draw.ending.is_none())
                    .ok_or_else(unopened)?;
                draw.ending = Some(match ending {
                    Ending::Aborted(fault) => Err(fault),
                    Ending::Closed(closed) => Ok(closed
                        .closing
                        .verify(&draw.trust)
                        .map(|closing| (closing.verdict, closing.digest()))?),
                    _ => return Err(Mismatch::Binding("its draw ends in an unknown way")),
                });
            }
            Event::Revealed { examination_id, .. } => {
                self.0.get_mut(&examination_id).ok_or_else(unopened)?.is_revealed = true
            }
            // An audit does not look at the custodian's approvals and corpora.
            _ => {}
        }
        Ok(())
    }

    /// The gaps and repeats in the numbers of attempts. Numbers up to `imported` were spent in
    /// earlier homes, and numbers in `journalled` are known even if their ledger is missing.
    pub(super) fn misnumbered(
        &self,
        operator: PublicKey,
        imported: &BTreeMap<Name, u32>,
        journalled: &BTreeMap<AttemptSeries, BTreeSet<u32>>,
    ) -> Vec<String> {
        let (mut numbers, mut spenders, mut problems) =
            (journalled.clone(), BTreeMap::new(), Vec::new());
        let mut inherited_elsewhere = BTreeMap::<&AttemptSeries, u32>::new();
        for draw in self.0.values() {
            let Some((attempt, known)) = draw.attempt.zip(numbers.get_mut(&draw.series)) else {
                continue;
            };
            known.insert(attempt);
            // Another operator's draw can inherit attempts from ledgers that this record need not
            // hold.
            if draw.operator != operator {
                let inherited = inherited_elsewhere.entry(&draw.series).or_default();
                *inherited = draw.inherited.max(*inherited);
            }
            // Only a draw with a verdict takes its number. A draw without one could not have won,
            // and other custodians may never have heard of its number.
            if matches!(draw.ending, Some(Ok(_)))
                && spenders
                    .insert((&draw.series, attempt), draw.spent_by)
                    .is_some_and(|other| other != draw.spent_by)
            {
                problems.push(format!("Attempt {attempt} of `{}` was taken twice.", draw.series.0));
            }
        }
        for (series @ (institution, tenure), known) in &numbers {
            let earlier = imported.get(institution).filter(|_| tenure.is_none());
            let mut last = earlier.max(inherited_elsewhere.get(series)).copied().unwrap_or(0);
            for &attempt in known {
                problems.extend((attempt > last.saturating_add(1)).then(|| {
                    format!(
                        "Attempt {} of `{institution}` is in no ledger, but attempt {attempt} is.",
                        last + 1
                    )
                }));
                last = last.max(attempt);
            }
        }
        problems
    }
}

impl Draw {
    fn new(time: Timestamp, terms: &DrawTerms, commitment: &Verified<Commitment>) -> Self {
        Self {
            time,
            operator: terms.parties.operator,
            series: (terms.institution_id.clone(), terms.tenure),
            release: terms.releases.candidate,
            attempt: commitment.attempt,
            inherited: terms.inherited_attempts,
            spent_by: terms.group.as_ref().map_or(terms.examination_id, |group| group.id),
            commitment: commitment.digest(),
            ending: None,
            is_revealed: false,
            trust: terms.parties.trust(),
        }
    }
}
