//! The custodian's journal: every draw, how it ended, and every reveal.

use serde::{Deserialize, Serialize};
use successor_protocol::fault::Fault;
use successor_protocol::ledger::Approval;
use successor_protocol::receipt::{Cause, Failure};
use successor_protocol::rule::Expectation;
use successor_protocol::v2::DrawTerms;
use successor_protocol::v2::RuleNumber;
use successor_protocol::v2::ledger::{self, Ending};
use successor_protocol::{Digest, Id, System};
use successor_store::Home;
use successor_store::journal::{Entry, HOME_VERSION, Machine, Row, State};

use crate::corpora::{self, Change, Corpus};
use crate::error::CommonError;
use crate::kept::KeptList;
use crate::{approval, groups, latest_rule};

pub(crate) struct Ledger;

pub(crate) type Event = ledger::Event<Change>;

#[derive(Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct Draw {
    pub(crate) terms: DrawTerms,
    /// The private corpus, as it stood when the draw began.
    pub(crate) corpus: Option<Corpus>,
    pub(crate) ending: Option<Ending>,
}

impl Row for Draw {
    const TABLE: &'static str = "draw";
    type Key = Id;
}

/// The last examination of a request.
#[derive(Serialize, Deserialize)]
pub(crate) struct LastOfRequest(pub(crate) Id);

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
        terms.tenure.map(|tenure| tenure.to_string()).unwrap_or_default()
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

/// The key of a bar that is earned under `rule`. An output is wrong only under given terms: a
/// forgotten `--check`, or a faulty Current, must not bar a correct program for good.
fn bar_key(terms: &DrawTerms, rule: RuleNumber) -> Result<Digest, successor_store::Error> {
    let DrawTerms { institution_id, releases, mission, isolation, .. } = terms;
    Ok(if rule.is_first() {
        Digest::of("bar", &(institution_id, releases.candidate, &mission.check))?
    } else {
        let covered = mission.bar_terms(terms.identities().current, *isolation)?;
        Digest::of("bar", &(institution_id, terms.identities().candidate, covered))?
    })
}

impl Machine for Ledger {
    type Event = Event;

    const VERSION: u64 = HOME_VERSION;

    fn apply(state: &mut State<'_>, entry: &Entry<Event>) -> Result<(), successor_store::Error> {
        match &entry.event {
            Event::Committed { terms, commitment } => {
                if let Some(attempt) = commitment.unverified().attempt {
                    // A group's member can be examined after later attempts, and must not lower
                    // the count.
                    state.put(
                        attempts_key(terms).as_str(),
                        &Attempts(attempt.max(spent(state, terms)?)),
                    )?;
                    groups::count(state, terms, attempt)?;
                }
                latest_rule::record(state, terms)?;
                state.put(&terms.request_id, &LastOfRequest(terms.examination_id))?;
                let is_drawn = commitment.unverified().draws();
                // A candidate under approved terms may win, so approve it as Current too.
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
                    state.put(&bar_key(&terms, terms.rule_number())?, &Bar(*examination_id))?;
                }
                state.put(examination_id, &Draw { terms, corpus, ending: Some(ending.clone()) })
            }
            Event::Kept { examination_id, source, workloads } => {
                let Draw { terms, .. } = state.require(examination_id)?;
                let mut list = KeptList::of(state, &terms, source)?;
                list.add(workloads, terms.mission.rule.expect != Expectation::Advantage);
                list.store(state, &terms, source)
            }
            Event::ClockSetBack { to, .. } => {
                state.set_back_to(*to);
                Ok(())
            }
            Event::Revealed { .. } => Ok(()),
            Event::Approved { approval, .. } => approval::store(state, *approval),
            Event::Corpus { name, change } => change.apply(state, name),
            _ => unreachable!("the ledger has no rule for one of its events"),
        }
    }
}

/// Logs how a draw ended, and what is `kept` of it, unless it has ended already.
pub(crate) fn end(
    home: &Home,
    terms: &DrawTerms,
    kept: Option<Event>,
    ending: Ending,
) -> Result<(), successor_store::Error> {
    let examination_id = terms.examination_id;
    home.journal::<Ledger>().commit(|transaction| {
        if transaction.state().require::<Draw>(&examination_id)?.ending.is_some() {
            return Ok(());
        }
        let mut events = kept.into_iter().chain([Event::Ended { examination_id, ending }]);
        events.try_for_each(|event| transaction.append(event))
    })
}

/// The attempt that a new examination spends, or the examination that barred its candidate.
pub(crate) struct NextAttempt {
    pub(crate) attempt: Option<u32>,
    pub(crate) barred_by: Option<Id>,
}

/// Numbers the attempt. Refuses an examination that was drawn for already, or that has too few
/// units to be won. `source_size` is the number of workloads available, if that is known.
pub(crate) fn next_attempt(
    state: &State<'_>,
    terms: &DrawTerms,
    source_size: Option<usize>,
) -> Result<NextAttempt, CommonError> {
    if state.get::<Draw>(&terms.examination_id)?.is_some() {
        return Err(Fault::AlreadyDrawn.into());
    }
    for rule in [RuleNumber::One, RuleNumber::Two] {
        if let Some(Bar(examination)) = state.get(&bar_key(terms, rule)?)? {
            return Ok(NextAttempt { attempt: None, barred_by: Some(examination) });
        }
    }
    let rule = &terms.mission.rule;
    let next = spent(state, terms)?.max(terms.inherited_attempts).saturating_add(1);
    let attempt =
        groups::attempt(state, terms)?.or((rule.expect == Expectation::Advantage).then_some(next));

    // A corpus too small for the first look is repeated, and so does not limit the units.
    let ceiling = source_size.filter(|size| *size >= rule.min_units as usize).unwrap_or(usize::MAX);
    let needed = terms.schedule(attempt).error_rate(None).units_needed();
    if needed as usize > ceiling.min(rule.max_units as usize) && !terms.mission.is_built_in() {
        return Err(Fault::Unwinnable(needed).into());
    }
    Ok(NextAttempt { attempt, barred_by: None })
}
