//! Workloads of the four families, from a seed alone.

use serde::Serialize;
use successor_protocol::Digest;
use successor_protocol::builtin::Family;

use super::events::LONGEST_DURATION_US;
use crate::random::Random;

/// ASCII, both forms of an accented letter, CJK and astral characters. The last two sort one way by
/// code point and the other way in UTF-16.
const STEMS: [&str; 6] = ["api", "caf\u{e9}", "cafe\u{301}", "認証", "\u{ff41}pi", "\u{1f680}"];
const DAYS: usize = 28;
const FEW_GROUPS: usize = 12;
/// The groups among which a tenth of a skewed workload's events are spread.
const RARE_GROUPS: usize = 96;
const RUNS: usize = 16;
const SHORTEST_RUN: usize = 4;
/// Nine events in ten succeed. This is 0.9 × 2⁶⁴, as double precision rounds it.
const OK_BELOW: u64 = 0xe666_6666_6666_6800;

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
    let random = &mut Random::chacha8(*seed.as_bytes());
    let members = spread(random, family, count);
    let mut groups = names(random, members.iter().max().map_or(0, |last| last + 1));
    if family == Family::Runs {
        groups.sort_unstable();
    }
    let mut durations: Vec<_> = [0, LONGEST_DURATION_US]
        .into_iter()
        .chain(std::iter::repeat_with(|| random.below_u64(2_000_000)))
        .take(count)
        .collect();
    random.shuffle(&mut durations);
    let events = members.into_iter().zip(durations).map(|(member, duration_us)| {
        let (day, service) = &groups[member];
        Event { day, service, duration_us, ok: random.next_u64() < OK_BELOW }
    });
    // Strings and integers always encode.
    serde_json::to_vec(&events.collect::<Vec<_>>()).unwrap_or_default()
}

/// The number of each event's group.
fn spread(random: &mut Random, family: Family, count: usize) -> Vec<usize> {
    let run = (count / RUNS).max(SHORTEST_RUN);
    let group = |position| match family {
        Family::Few => random.below(FEW_GROUPS),
        Family::Distinct => position,
        Family::Skewed if position % 10 == 0 => 1 + random.below(RARE_GROUPS),
        Family::Skewed => 0,
        Family::Runs => position / run,
    };
    let mut members: Vec<_> = (0..count).map(group).collect();
    if family != Family::Runs {
        random.shuffle(&mut members);
    }
    members
}

/// `count` different pairs of a day and a service, with about four services or more to a day.
fn names(random: &mut Random, count: usize) -> Vec<(String, String)> {
    let (month, days) = (1 + random.below(12), count.div_ceil(4).min(DAYS));
    let days: Vec<_> = (1..=days).map(|day| format!("2031-{month:02}-{day:02}")).collect();
    let first = random.below(6000);
    let pair = |number: usize| {
        let service = first + number / days.len();
        let stem = STEMS[service % STEMS.len()];
        (days[number % days.len()].clone(), format!("{stem}-{}", service / STEMS.len()))
    };
    (0..count).map(pair).collect()
}
