//! The two comparators, and the eight programs of the grammar.
//!
//! All use the same hasher, the same checks and borrowed names, so that none wins by a handicap.

use std::collections::HashMap;

use serde::Serialize;
use successor_protocol::builtin::{Engine, Layout, Update};

use super::{Event, Rejected};

/// The totals of one service on one day.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize)]
pub struct Row<'a> {
    day: &'a str,
    service: &'a str,
    #[serde(flatten)]
    totals: Totals,
}

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize)]
struct Totals {
    count: u64,
    total_duration_us: u64,
    max_duration_us: u64,
    error_count: u64,
}

/// An engine's code: events in, a row for each day and service out, in code-point order.
pub type Aggregate = for<'a> fn(&'a [Event<'a>]) -> Result<Vec<Row<'a>>, Rejected>;

/// The code of `engine`.
pub fn aggregate(engine: Engine) -> Aggregate {
    let program = match engine {
        Engine::Current => return current,
        Engine::Beta => return beta,
        Engine::Grammar(program) => program,
    };
    match (program.layout, program.cache_last, program.update) {
        (Layout::Tuple, false, Update::Branch) => tuple::<false, true>,
        (Layout::Tuple, false, Update::Builtin) => tuple::<false, false>,
        (Layout::Tuple, true, Update::Branch) => tuple::<true, true>,
        (Layout::Tuple, true, Update::Builtin) => tuple::<true, false>,
        (Layout::Nested, false, Update::Branch) => nested::<false, true>,
        (Layout::Nested, false, Update::Builtin) => nested::<false, false>,
        (Layout::Nested, true, Update::Branch) => nested::<true, true>,
        (Layout::Nested, true, Update::Builtin) => nested::<true, false>,
    }
}

impl Totals {
    #[inline]
    fn add<const BRANCH: bool>(&mut self, event: &Event<'_>) {
        self.count += 1;
        self.total_duration_us += event.duration_us;
        if BRANCH {
            if event.duration_us > self.max_duration_us {
                self.max_duration_us = event.duration_us;
            }
            if !event.ok {
                self.error_count += 1;
            }
        } else {
            self.max_duration_us = self.max_duration_us.max(event.duration_us);
            self.error_count += u64::from(!event.ok);
        }
    }

    #[inline]
    fn add_all<const BRANCH: bool>(&mut self, events: &[Event<'_>]) -> Result<(), Rejected> {
        events.iter().try_for_each(|event| event.check().map(|event| self.add::<BRANCH>(event)))
    }
}

fn current<'a>(events: &'a [Event<'a>]) -> Result<Vec<Row<'a>>, Rejected> {
    let mut groups = HashMap::<_, Totals>::new();
    for event in events {
        groups.entry(event.check()?.group()).or_default().add::<false>(event);
    }
    Ok(in_order(groups))
}

fn beta<'a>(events: &'a [Event<'a>]) -> Result<Vec<Row<'a>>, Rejected> {
    let mut sorted = events.iter().map(Event::check).collect::<Result<Vec<_>, _>>()?;
    sorted.sort_unstable_by_key(|event| event.group());
    let rows = sorted.chunk_by(|one, next| one.group() == next.group()).map(|group| {
        let (day, service) = group[0].group();
        let mut totals = Totals::default();
        group.iter().for_each(|event| totals.add::<false>(event));
        Row { day, service, totals }
    });
    Ok(rows.collect())
}

/// Splits the events into batches that need one look-up each. With `CACHE`, a batch is a run of
/// events of one group. Without it, a batch is one event.
fn batches<'a, const CACHE: bool>(
    events: &'a [Event<'a>],
) -> impl Iterator<Item = &'a [Event<'a>]> {
    events.chunk_by(|one, next| CACHE && one.group() == next.group())
}

fn tuple<'a, const CACHE: bool, const BRANCH: bool>(
    events: &'a [Event<'a>],
) -> Result<Vec<Row<'a>>, Rejected> {
    let mut groups = HashMap::<_, Totals>::new();
    for batch in batches::<CACHE>(events) {
        groups.entry(batch[0].group()).or_default().add_all::<BRANCH>(batch)?;
    }
    Ok(in_order(groups))
}

fn nested<'a, const CACHE: bool, const BRANCH: bool>(
    events: &'a [Event<'a>],
) -> Result<Vec<Row<'a>>, Rejected> {
    let mut days = HashMap::<&str, HashMap<&str, Totals>>::new();
    for batch in batches::<CACHE>(events) {
        let (day, service) = batch[0].group();
        days.entry(day).or_default().entry(service).or_default().add_all::<BRANCH>(batch)?;
    }
    let mut days: Vec<_> = days.into_iter().collect();
    days.sort_unstable_by_key(|(day, _)| *day);
    let mut rows = Vec::with_capacity(days.iter().map(|(_, services)| services.len()).sum());
    for (day, services) in days {
        let first = rows.len();
        rows.extend(services.into_iter().map(|(service, totals)| Row { day, service, totals }));
        rows[first..].sort_unstable_by_key(|row| row.service);
    }
    Ok(rows)
}

/// UTF-8 sorts by code point.
fn in_order<'a>(groups: HashMap<(&'a str, &'a str), Totals>) -> Vec<Row<'a>> {
    let rows = groups.into_iter().map(|((day, service), totals)| Row { day, service, totals });
    let mut rows: Vec<_> = rows.collect();
    rows.sort_unstable_by_key(|row| (row.day, row.service));
    rows
}
