//! `ledger`: the ledger as people and scripts read it.

use serde::Serialize;
use successor_protocol::count;
use successor_protocol::ledger::RevealExtent;
use successor_protocol::rule::Verdict;
use successor_protocol::v2::ledger::Ending;
use successor_protocol::{Digest, Id, Name, Timestamp};
use successor_store::Home;
use successor_store::journal::{Checkpoint, Entry};

use super::context::Context;
use super::error::Error;
use crate::corpora::Change;
use crate::ledger::{Event, Ledger};

pub(super) fn run(context: &Context) -> Result<(), Error> {
    #[derive(Serialize)]
    struct Listing {
        checkpoint: Checkpoint,
        entries: Vec<Line>,
    }
    let (home, mut entries) = (context.home(Home::open)?, Vec::new());
    let checkpoint = home.journal::<Ledger>().verify(|entry, _| entries.push(Line::from(entry)))?;
    let listing = Listing { checkpoint, entries };
    let last = format!("The ledger is intact, with {}.", count(listing.entries.len(), "entry"));
    context.print(&listing, listing.entries.iter().map(Line::text).chain([last]))
}

/// `recover-clock`. Nothing in a ledger expires, so only its dates were wrong.
pub(super) fn recover_clock(context: &Context, reason: &str) -> Result<(), Error> {
    let set_back = context.home(Home::open)?.journal::<Ledger>().commit(|transaction| {
        let to = successor_store::now();
        let event = Event::ClockSetBack { to, reason: reason.to_owned() };
        (transaction.now() > to).then(|| transaction.append(event)).transpose()
    })?;
    let line = match set_back {
        Some(()) => "The ledger goes on from the clock's time.",
        None => "The ledger is not ahead of the clock. Nothing was changed.",
    };
    context.print(&serde_json::json!({"set_back": set_back.is_some()}), [line.to_owned()])
}

/// A summary of one entry of the ledger.
#[derive(Serialize)]
struct Line {
    sequence: u64,
    time: Timestamp,
    examination_id: Option<Id>,
    #[serde(flatten)]
    event: Summary,
}

#[derive(Serialize)]
#[serde(tag = "event", rename_all = "snake_case")]
enum Summary {
    Committed { request_id: Id, institution_id: Name, release: Digest, attempt: Option<u32> },
    Closed { verdict: Verdict, served: usize },
    Aborted { error: &'static str, message: String },
    Kept { workloads: usize },
    ClockSetBack { to: Timestamp, reason: String },
    Revealed { extent: RevealExtent },
    Corpus { corpus: Name, change: String },
    Approved { mission: Name, digest: Digest },
}

impl From<Entry<Event>> for Line {
    fn from(Entry { sequence, time, event, .. }: Entry<Event>) -> Self {
        let (examination_id, event) = match event {
            Event::Corpus { name: corpus, change } => {
                let change = match change {
                    Change::Added(added) => {
                        format!(
                            "added with {} and a quota of {}",
                            count(added.cases, "case"),
                            added.quota
                        )
                    }
                    Change::QuotaSet(quota) => format!("given a quota of {quota}"),
                    Change::Retired(cases) => format!("lost cases to retirement: {}", cases.len()),
                };
                (None, Summary::Corpus { corpus, change })
            }
            Event::Approved { name, approval } => {
                (None, Summary::Approved { mission: name, digest: approval.terms })
            }
            Event::ClockSetBack { to, reason } => (None, Summary::ClockSetBack { to, reason }),
            Event::Kept { examination_id, workloads, .. } => {
                (Some(examination_id), Summary::Kept { workloads: workloads.len() })
            }
            Event::Committed { terms, commitment } => {
                let summary = Summary::Committed {
                    request_id: terms.request_id,
                    institution_id: terms.institution_id,
                    release: terms.releases.candidate,
                    attempt: commitment.unverified().attempt,
                };
                (Some(terms.examination_id), summary)
            }
            Event::Ended { examination_id, ending: Ending::Closed(closed) } => {
                let (verdict, served) = (closed.closing.unverified().verdict, closed.draws.len());
                (Some(examination_id), Summary::Closed { verdict, served })
            }
            Event::Ended { examination_id, ending: Ending::Aborted(fault) } => (
                Some(examination_id),
                Summary::Aborted { error: fault.into(), message: fault.to_string() },
            ),
            Event::Revealed { examination_id, extent } => {
                (Some(examination_id), Summary::Revealed { extent })
            }
            _ => unreachable!("the listing has no words for one of the ledger's events"),
        };
        Self { sequence, time, examination_id, event }
    }
}

impl Line {
    fn text(&self) -> String {
        let what = match &self.event {
            Summary::Committed { request_id, institution_id, release, attempt } => format!(
                "committed  {} of {institution_id}, release {}, request {}",
                attempt.map_or("no attempt".to_owned(), |attempt| format!("attempt {attempt}")),
                release.short(),
                request_id.short(),
            ),
            Summary::Closed { verdict, served } => {
                format!("closed     {verdict}, workloads served: {served}")
            }
            Summary::Corpus { corpus, change } => format!("corpus     `{corpus}` {change}"),
            Summary::Approved { mission, digest } => {
                format!("approved   `{mission}`, as {}", digest.short())
            }
            Summary::Kept { workloads } => format!("kept       for later candidates: {workloads}"),
            Summary::ClockSetBack { to, reason } => {
                format!("clock      set back to {} ({reason})", to.to_utc())
            }
            Summary::Aborted { message, .. } => format!("aborted    {message}"),
            Summary::Revealed { extent: RevealExtent::Failure } => {
                "revealed   the failure".to_owned()
            }
            Summary::Revealed { extent: RevealExtent::Draw } => {
                "revealed   the whole draw".to_owned()
            }
        };
        let (time, id) =
            (self.time.to_utc(), self.examination_id.map(Id::short).unwrap_or_default());
        format!("{:>4}  {time}  {id:<8}  {what}", self.sequence)
    }
}
