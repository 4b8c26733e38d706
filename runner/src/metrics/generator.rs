//! Workloads of the four families, from a seed alone.

use rand::seq::SliceRandom;
use rand::{RngExt, SeedableRng};
use rand_chacha::ChaCha8Rng;
use serde::Serialize;
use successor_protocol::Digest;
use successor_protocol::metrics::Family;

use super::events::LONGEST_DURATION_US;

/// ASCII, both forms of an accented letter, CJK and astral characters. The last two sort one way by
/// code point and the other way in UTF-16.
const STEMS: [&str; 6] = ["api", "caf\u{e9}", "cafe\u{301}", "認証", "\u{ff41}pi", "\u{1f680}"];
const DAYS: usize = 28;
const FEW_GROUPS: usize = 12;
/// Those that share the tenth of a skewed workload.
const RARE_GROUPS: usize = 96;
const RUNS: usize = 16;
const SHORTEST_RUN: usize = 4;

#[derive(Serialize)]
struct Event<'a> {
    day: &'a str,
    service: &'a str,
    duration_us: u64,
    ok: bool,
}

/// The family and the number of events of draw `index`: the families in turn at a quarter of
/// `max_events`, then at a half, then at all of it. The warm-up is a small one.
pub fn schedule(max_events: u32, index: u32) -> (Family, usize) {
    let (position, families) = (index.saturating_sub(1) as usize, Family::ALL.len());
    (Family::ALL[position % families], max_events as usize / [4, 2, 1][position / families % 3])
}

/// A JSON array of `count` events.
pub fn generate(seed: &Digest, family: Family, count: usize) -> Vec<u8> {
    let random = &mut ChaCha8Rng::from_seed(*seed.as_bytes());
    let members = spread(random, family, count);
    let mut groups = names(random, members.iter().max().map_or(0, |last| last + 1));
    if family == Family::Runs {
        groups.sort_unstable();
    }
    let mut durations: Vec<_> = [0, LONGEST_DURATION_US]
        .into_iter()
        .chain(std::iter::repeat_with(|| random.random_range(0..2_000_000)))
        .take(count)
        .collect();
    durations.shuffle(random);
    let events = members.into_iter().zip(durations).map(|(member, duration_us)| {
        let (day, service) = &groups[member];
        Event { day, service, duration_us, ok: random.random_ratio(9, 10) }
    });
    // Strings and integers always encode.
    serde_json::to_vec(&events.collect::<Vec<_>>()).unwrap_or_default()
}

/// The number of each event's group.
fn spread(random: &mut ChaCha8Rng, family: Family, count: usize) -> Vec<usize> {
    let run = (count / RUNS).max(SHORTEST_RUN);
    let group = |position| match family {
        Family::Few => random.random_range(0..FEW_GROUPS),
        Family::Distinct => position,
        Family::Skewed if position % 10 == 0 => random.random_range(1..=RARE_GROUPS),
        Family::Skewed => 0,
        Family::Runs => position / run,
    };
    let mut members: Vec<_> = (0..count).map(group).collect();
    if family != Family::Runs {
        members.shuffle(random);
    }
    members
}

/// `count` different pairs of a day and a service, with about four services or more to a day.
fn names(random: &mut ChaCha8Rng, count: usize) -> Vec<(String, String)> {
    let (month, days) = (random.random_range(1..=12), count.div_ceil(4).min(DAYS));
    let days: Vec<_> = (1..=days).map(|day| format!("2031-{month:02}-{day:02}")).collect();
    let first = random.random_range(0..6000);
    let pair = |number: usize| {
        let service = first + number / days.len();
        let stem = STEMS[service % STEMS.len()];
        (days[number % days.len()].clone(), format!("{stem}-{}", service / STEMS.len()))
    };
    (0..count).map(pair).collect()
}
