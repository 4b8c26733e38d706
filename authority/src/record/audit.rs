//! `audit`: all that a record shows, to someone who has nothing but the operator's key.

use std::collections::{BTreeSet, HashSet};
use std::io;

use serde::Serialize;
use successor_protocol::fault::Party;
use successor_protocol::ledger::LedgerSeal;
use successor_protocol::rule::Verdict;
use successor_protocol::{Digest, Id, Name, PublicKey, Timestamp};
use successor_store::journal::{Checkpoint, Entry};

use super::draws::Draw;
use super::replay::Replay;
use super::{Error, Header, Line};
use crate::journal::{CheckpointSearch, Event};
use crate::result::{Signer, WrongSigner};

/// What the auditor brings.
pub struct Pins {
    pub operator: PublicKey,
    pub verifiers: Vec<PublicKey>,
    pub custodians: Vec<PublicKey>,
    pub checkpoint: Option<Checkpoint>,
}

/// A record whose chains, signatures and rules all hold.
#[derive(Serialize)]
pub struct Audited {
    pub checkpoint: Checkpoint,
    pub checkpoint_matched: bool,
    pub issued_at: Timestamp,
    pub signers: Vec<Signer>,
    pub ledgers: Vec<LedgerSummary>,
    pub verdicts: usize,
    pub same_operator_verdicts: usize,
    pub withheld_verdicts: usize,
    pub actions: usize,
    /// How many entries are about a wallet, an invoice or a delivery.
    pub payment_steps: u64,
    pub tasks: TaskCounts,
    /// Attempts that are in the journal, with no receipt.
    pub abandoned: Vec<Attempt>,
    /// Attempts that a ledger has under the operator's key, and the journal lacks.
    pub hidden: Vec<Attempt>,
    /// Attempts that a ledger has for one of the operator's institutions, under another operator's
    /// key.
    pub foreign: Vec<Attempt>,
    /// Custodians that drew for the operator, whose ledgers the record lacks.
    pub missing_ledgers: Vec<PublicKey>,
    pub misnumbered: Vec<String>,
}

#[derive(Clone, Copy, Default, Serialize)]
pub struct TaskCounts {
    pub submitted: u64,
    pub approved: u64,
    pub rejected: u64,
}

#[derive(Serialize)]
pub struct LedgerSummary {
    pub public_key: PublicKey,
    pub entries: u64,
    pub issued_at: Timestamp,
}

#[derive(Serialize)]
pub struct Attempt {
    pub examination_id: Id,
    pub time: Timestamp,
    pub institution_id: Name,
    pub release: Digest,
    pub attempt: Option<u32>,
    /// The verdict that the custodian logged.
    pub verdict: Option<Verdict>,
    pub revealed: bool,
}

impl Attempt {
    fn of(examination_id: Id, draw: &Draw) -> Self {
        let Draw { time, release, attempt, is_revealed: revealed, .. } = *draw;
        let verdict = draw.ending.and_then(Result::ok).map(|(verdict, _)| verdict);
        Self {
            examination_id,
            time,
            institution_id: draw.series.0.clone(),
            release,
            attempt,
            verdict,
            revealed,
        }
    }
}

/// Audits a record, whose `lines` come from a [`Reader`](super::Reader). `watch` sees each entry of
/// the journal once it has passed its checks.
pub fn audit(
    header: &Header,
    lines: impl IntoIterator<Item = Result<Line, Error>>,
    pins: &Pins,
    mut watch: impl FnMut(&Entry<Event>),
) -> Result<Audited, Error> {
    if header.operator != pins.operator {
        return Err(WrongSigner::OtherKey { party: Party::Operator, found: header.operator }.into());
    }
    let mut replay = Replay::new(pins.operator, &header.custodians);
    let (mut ledgers, mut seal) = (Vec::new(), None);
    let mut search = CheckpointSearch::new(pins.checkpoint.as_ref());
    for line in lines {
        match line? {
            Line::Ledger { custodian, entry, place } => {
                replay.draws.enter(custodian, entry).map_err(|cause| place.blame(cause))?;
            }
            Line::LedgerSeal { custodian, seal: LedgerSeal { sequence, issued_at, .. } } => {
                ledgers.push(LedgerSummary { public_key: custodian, entries: sequence, issued_at });
            }
            Line::Journal { entry, position, place } => {
                replay.enter(&entry).map_err(|cause| place.blame(cause))?;
                search.pass(&position);
                watch(&entry);
            }
            Line::JournalSeal(last) => seal = Some(last),
        }
    }
    let (seal, draws) = (seal.ok_or(io::Error::from(io::ErrorKind::UnexpectedEof))?, &replay.draws);
    if seal.custodians != header.custodians {
        return Err(Error::BadEntry {
            place: "line 1".into(),
            cause: "it names other ledgers than the record's seal".into(),
        });
    }
    let checkpoint =
        Checkpoint { identity: pins.operator.urn(), sequence: seal.sequence, head: seal.head };
    search.finish(&checkpoint)?;

    let institutions: HashSet<_> =
        replay.attempts.keys().map(|(institution, _)| institution).collect();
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
            // An examination that was cut off before any custodian committed to it spent no attempt.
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
        payment_steps: replay.payment_steps,
        tasks: replay.tasks,
        abandoned: in_order(abandoned),
        hidden: unknown(&|draw| draw.operator == pins.operator),
        foreign: unknown(&|draw| {
            draw.operator != pins.operator && institutions.contains(&draw.series.0)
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
    let mut attempts: Vec<_> = attempts.collect();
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
                return Err(WrongSigner::Missing(party).into());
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
    /// Whether the audit found no flaw. An abandoned attempt is none, since it is journalled and
    /// counted.
    pub fn is_clean(&self) -> bool {
        self.hidden.is_empty() && self.missing_ledgers.is_empty() && self.misnumbered.is_empty()
    }
}
