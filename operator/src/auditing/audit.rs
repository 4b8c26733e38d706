//! `audit`: all that a record shows, to someone who has nothing but the operator's key.

use std::collections::{BTreeSet, HashSet};
use std::path::Path;

use serde::Serialize;
use successor_protocol::fault::Party;
use successor_protocol::ledger::LedgerSeal;
use successor_protocol::rule::Verdict;
use successor_protocol::{Digest, Id, Name, PublicKey, Timestamp};
use successor_store::journal::{Checkpoint, Entry};

use super::draws::{Draw, Draws};
use super::reader::Reader;
use super::record::RecordSeal;
use super::replay::Replay;
use crate::error::Error;
use crate::journal::Event;
use crate::lifecycle::evidence::Signer;
use crate::lifecycle::soundness::require_within;

/// What the auditor brings.
pub(crate) struct Pins {
    pub(crate) operator: PublicKey,
    pub(crate) verifiers: Vec<PublicKey>,
    pub(crate) custodians: Vec<PublicKey>,
    pub(crate) checkpoint: Option<Checkpoint>,
}

/// A record whose chains, signatures and rules all hold.
#[derive(Serialize)]
pub(crate) struct Audited {
    pub(crate) checkpoint: Checkpoint,
    pub(crate) checkpoint_matched: bool,
    pub(crate) issued_at: Timestamp,
    pub(crate) signers: Vec<Signer>,
    pub(crate) ledgers: Vec<LedgerSummary>,
    pub(crate) verdicts: usize,
    pub(crate) same_operator_verdicts: usize,
    pub(crate) withheld_verdicts: usize,
    pub(crate) actions: usize,
    /// In the journal, with no receipt.
    pub(crate) abandoned: Vec<Attempt>,
    /// In a ledger under the operator's key, and not in the journal.
    pub(crate) hidden: Vec<Attempt>,
    /// In a ledger, for one of its institutions but under another operator's key.
    pub(crate) foreign: Vec<Attempt>,
    /// Custodians that drew for it, whose ledgers the record lacks.
    pub(crate) missing_ledgers: Vec<PublicKey>,
    pub(crate) misnumbered: Vec<String>,
}

#[derive(Serialize)]
pub(crate) struct LedgerSummary {
    pub(crate) public_key: PublicKey,
    pub(crate) entries: u64,
    pub(crate) issued_at: Timestamp,
}

#[derive(Serialize)]
pub(crate) struct Attempt {
    pub(crate) examination_id: Id,
    pub(crate) time: Timestamp,
    pub(crate) institution_id: Name,
    pub(crate) release: Digest,
    pub(crate) attempt: Option<u32>,
    /// The one that its custodian logged.
    pub(crate) verdict: Option<Verdict>,
    pub(crate) revealed: bool,
}

impl Attempt {
    fn of(examination_id: Id, draw: &Draw) -> Self {
        let Draw { time, release, attempt, is_revealed: revealed, .. } = *draw;
        let verdict = draw.ending.and_then(Result::ok).map(|(verdict, _)| verdict);
        Self {
            examination_id,
            time,
            institution_id: draw.count.0.clone(),
            release,
            attempt,
            verdict,
            revealed,
        }
    }
}

/// `watch` sees each entry of the journal that has passed.
pub(crate) fn audit(
    path: &Path,
    pins: &Pins,
    mut watch: impl FnMut(&Entry<Event>),
) -> Result<Audited, Error> {
    let (mut reader, header) = Reader::open(path)?;
    if header.operator != pins.operator {
        return Err(Error::WrongSigner { party: Party::Operator, found: header.operator });
    }
    let (mut draws, mut ledgers) = (Draws::default(), Vec::new());
    for &key in &header.custodians {
        let seal = reader.book(
            ("ledger", key),
            |it: &LedgerSeal| (it.sequence, it.head),
            |entry, _, place| draws.enter(key, entry).map_err(|cause| place.blame(cause)),
        )?;
        ledgers.push(LedgerSummary {
            public_key: key,
            entries: seal.sequence,
            issued_at: seal.issued_at,
        });
    }
    let (mut replay, mut at_earlier) =
        (Replay::new(pins.operator, &draws, &header.custodians), None);
    let seal = reader.book(
        ("journal", pins.operator),
        |it: &RecordSeal| (it.sequence, it.head),
        |entry, position, place| {
            replay.enter(&entry).map_err(|cause| place.blame(cause))?;
            if pins.checkpoint.as_ref().is_some_and(|earlier| earlier.sequence == place.sequence) {
                at_earlier = Some(position.clone());
            }
            watch(&entry);
            Ok(())
        },
    )?;
    reader.finish()?;
    if seal.custodians != header.custodians {
        return Err(Error::BadEntry {
            path: path.to_owned(),
            place: "line 1".into(),
            cause: "it names other ledgers than the record's seal".into(),
        });
    }
    let checkpoint =
        Checkpoint { identity: pins.operator.urn(), sequence: seal.sequence, head: seal.head };
    pins.checkpoint
        .as_ref()
        .map(|earlier| require_within(earlier, &checkpoint, at_earlier.as_ref()))
        .transpose()?;

    let institutions =
        HashSet::<&Name>::from_iter(replay.attempts.keys().map(|(institution, _)| institution));
    let unknown = |is_wanted: &dyn Fn(&Draw) -> bool| {
        let unknown = draws.0.iter().filter(|(id, _)| {
            !replay.verdicts.contains_key(id) && !replay.unfinished.contains_key(id)
        });
        in_order(
            unknown.filter(|(_, draw)| is_wanted(draw)).map(|(id, draw)| Attempt::of(*id, draw)),
        )
    };
    let abandoned = replay.unfinished.iter().filter_map(|(&examination_id, open)| {
        match draws.0.get(&examination_id) {
            Some(draw) => Some(Attempt::of(examination_id, draw)),
            // One that no custodian heard of was no attempt.
            None => open.draw.and(open.freeze.systems.candidate.digest().ok()).map(|release| {
                let (time, institution_id) =
                    (open.freeze.frozen_at, open.freeze.institution_id.clone());
                Attempt {
                    examination_id,
                    time,
                    institution_id,
                    release,
                    attempt: open.attempt,
                    verdict: None,
                    revealed: false,
                }
            }),
        }
    });
    Ok(Audited {
        checkpoint,
        checkpoint_matched: pins.checkpoint.is_some(),
        issued_at: seal.issued_at,
        signers: pins.signers(&replay)?,
        verdicts: replay.verdicts.len(),
        same_operator_verdicts: replay.same_operator,
        withheld_verdicts: replay.withheld,
        actions: replay.actions,
        abandoned: in_order(abandoned),
        hidden: unknown(&|draw| draw.operator == pins.operator),
        foreign: unknown(&|draw| {
            draw.operator != pins.operator && institutions.contains(&draw.count.0)
        }),
        missing_ledgers: replay
            .custodians
            .iter()
            .chain(&pins.custodians)
            .filter(|key| !header.custodians.contains(key))
            .copied()
            .collect::<BTreeSet<_>>()
            .into_iter()
            .collect(),
        misnumbered: draws.misnumbered(pins.operator, &replay.imported, &replay.attempts),
        ledgers,
    })
}

fn in_order(attempts: impl Iterator<Item = Attempt>) -> Vec<Attempt> {
    let mut attempts = Vec::from_iter(attempts);
    attempts.sort_by_key(|attempt| attempt.time);
    attempts
}

impl Pins {
    /// Refuses if a key that was pinned took no part.
    fn signers(&self, replay: &Replay<'_>) -> Result<Vec<Signer>, Error> {
        let mut signers =
            vec![Signer { party: Party::Operator, public_key: self.operator, pinned: true }];
        for (party, seen, pinned) in [
            (Party::Evaluator, &replay.verifiers, &self.verifiers),
            (Party::Custodian, &replay.custodians, &self.custodians),
        ] {
            if !pinned.iter().all(|key| seen.contains(key)) {
                return Err(Error::NoSigner(party));
            }
            signers.extend(seen.iter().map(|&public_key| Signer {
                party,
                public_key,
                pinned: pinned.contains(&public_key),
            }));
        }
        Ok(signers)
    }
}

impl Audited {
    /// Abandoned attempts are counted and owned up to, so they are no flaw.
    pub(crate) fn is_clean(&self) -> bool {
        self.hidden.is_empty() && self.missing_ledgers.is_empty() && self.misnumbered.is_empty()
    }
}
