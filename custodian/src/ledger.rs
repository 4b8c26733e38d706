//! The custodian's journal: every draw, how it ended, and every reveal.

use serde::{Deserialize, Serialize};
use successor_protocol::custody::DrawTerms;
use successor_protocol::fault::Fault;
use successor_protocol::ledger::{self, Approval, Ending};
use successor_protocol::receipt::{Cause, Failure};
use successor_protocol::rule::Expectation;
use successor_protocol::{Digest, Id, System};
use successor_store::journal::{Entry, Machine, Row, State};

use crate::corpora::{self, Change, Corpus};
use crate::error::Error;
use crate::{approval, groups};

pub(crate) struct Ledger;

pub(crate) type Event = ledger::Event<Change>;

#[derive(Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct Draw {
    pub(crate) terms: DrawTerms,
    /// Its private corpus, as that stood when the draw began.
    pub(crate) corpus: Option<Corpus>,
    pub(crate) ending: Option<Ending>,
}

impl Row for Draw {
    const TABLE: &'static str = "draw";
    type Key = Id;
}

/// The last examination of a request.
#[derive(Serialize, Deserialize)]
struct LastOfRequest(Id);

impl Row for LastOfRequest {
    const TABLE: &'static str = "request";
    type Key = Id;
}

/// The attempts that an institution has spent.
#[derive(Serialize, Deserialize)]
struct Attempts(u32);

impl Row for Attempts {
    const TABLE: &'static str = "attempts";
    type Key = str;
}

/// A cutover to a winner starts a new count, and a rollback returns to the old one.
fn attempts_key(terms: &DrawTerms) -> String {
    format!(
        "{}/{}",
        terms.institution_id,
        terms.tenure.map(|it| it.to_string()).unwrap_or_default()
    )
}

fn spent(state: &State<'_>, terms: &DrawTerms) -> Result<u32, successor_store::Error> {
    Ok(state.get(attempts_key(terms).as_str())?.map_or(0, |Attempts(spent)| spent))
}

/// The examination in which a candidate gave a wrong output.
#[derive(Serialize, Deserialize)]
struct Bar(Id);

impl Row for Bar {
    const TABLE: &'static str = "bar";
    type Key = Digest;
}

/// An output is only wrong by some check. Without that in the key, a forgotten `--check` would bar
/// a correct program for good.
fn bar_key(terms: &DrawTerms) -> Result<Digest, successor_store::Error> {
    Ok(Digest::of("bar", &(&terms.institution_id, terms.releases.candidate, &terms.mission.check))?)
}

impl Machine for Ledger {
    type Event = Event;

    fn apply(state: &mut State<'_>, entry: &Entry<Event>) -> Result<(), successor_store::Error> {
        match &entry.event {
            Event::Committed { terms, commitment } => {
                if let Some(attempt) = commitment.unverified().attempt {
                    // A group's last member can come after later attempts.
                    state.put(
                        attempts_key(terms).as_str(),
                        &Attempts(attempt.max(spent(state, terms)?)),
                    )?;
                    groups::count(state, terms, attempt)?;
                }
                state.put(&terms.request_id, &LastOfRequest(terms.examination_id))?;
                let is_drawn = commitment.unverified().barred_by.is_none();
                // It runs under approved terms, so it may be their next incumbent.
                if is_drawn && approval::is_given(state, terms)? {
                    approval::store(
                        state,
                        Approval { incumbent: terms.releases.candidate, ..terms.approval()? },
                    )?;
                }
                let corpus =
                    is_drawn.then(|| corpora::count_draw(state, terms)).transpose()?.flatten();
                state.put(
                    &terms.examination_id,
                    &Draw { terms: *terms.clone(), corpus, ending: None },
                )
            }
            Event::Ended { examination_id, ending } => {
                let Draw { terms, corpus, .. } = state.require(examination_id)?;
                let wrong = Failure { system: System::Candidate, cause: Cause::WrongOutput };
                if matches!(ending, Ending::Closed(closed) if closed.failures.contains(&wrong)) {
                    state.put(&bar_key(&terms)?, &Bar(*examination_id))?;
                }
                state.put(examination_id, &Draw { terms, corpus, ending: Some(ending.clone()) })
            }
            Event::Revealed { .. } => Ok(()),
            Event::Approved { approval, .. } => approval::store(state, *approval),
            Event::Corpus { name, change } => change.apply(state, name),
        }
    }
}

/// Where a new examination stands in its institution's history.
pub(crate) struct Standing {
    pub(crate) attempt: Option<u32>,
    pub(crate) barred_by: Option<Id>,
}

/// Numbers the attempt, or refuses one that was drawn for or could not be won. `stock` is the size
/// of the corpus.
pub(crate) fn standing(
    state: &State<'_>,
    terms: &DrawTerms,
    stock: Option<usize>,
) -> Result<Standing, Error> {
    if state.get::<Draw>(&terms.examination_id)?.is_some() {
        return Err(Fault::AlreadyDrawn.into());
    }
    if let Some(Bar(examination)) = state.get(&bar_key(terms)?)? {
        return Ok(Standing { attempt: None, barred_by: Some(examination) });
    }
    let rule = &terms.mission.rule;
    let next = spent(state, terms)?.max(terms.inherited_attempts).saturating_add(1);
    let attempt =
        groups::attempt(state, terms)?.or((rule.expect == Expectation::Advantage).then_some(next));

    // A corpus below the first look is repeated, and so sets no ceiling.
    let ceiling = stock.filter(|stock| *stock >= rule.min_units as usize).unwrap_or(usize::MAX);
    let needed = rule.error_rate(attempt).units_needed();
    if needed as usize > ceiling.min(rule.max_units as usize) && !terms.mission.is_built_in() {
        return Err(Fault::Unwinnable(needed).into());
    }
    Ok(Standing { attempt, barred_by: None })
}

/// The draw whose own id, or whose request's, starts with `prefix`.
pub(crate) fn find(state: &State<'_>, prefix: &str) -> Result<Draw, Error> {
    let digits = prefix.trim().to_ascii_lowercase();
    let draws = state.with_prefix::<Draw>(&digits, 2)?;
    let mut ids: Vec<_> = draws.iter().map(|draw| draw.terms.examination_id).collect();
    ids.extend(state.with_prefix(&digits, 2)?.into_iter().map(|LastOfRequest(id)| id));
    ids.sort_unstable();
    ids.dedup();
    match ids.as_slice() {
        [id] if !digits.is_empty() => Ok(state.require(id)?),
        [] | [_] => Err(Error::Unknown(prefix.to_owned())),
        _ => Err(Error::Ambiguous(prefix.to_owned())),
    }
}
