//! A cost model that predicts each program's speed from the shape of the workloads alone.
//!
//! The weights are rough counts of steps, and were fitted to no machine. The predictions order the
//! search, and measurements may falsify them.

use std::cmp::Reverse;
use std::collections::BTreeSet;

use serde::{Deserialize, Serialize};
use successor_authority::formation::grammar::Prediction;
use successor_protocol::builtin::{Grammar, Layout, Update};
use successor_protocol::rule::EQUAL_BPS;
use successor_runner::builtin::Event;

const CHECK: u64 = 4;
const HASH_A_NAME: u64 = 12;
const PROBE: u64 = 10;
const COMPARE_A_NAME: u64 = 3;
const INSERT: u64 = 50;
const NEW_MAP: u64 = 150;
const ADD: u64 = 2;
const BRANCHES: u64 = 2;

/// The shape of a workload.
#[derive(Debug, Clone, Copy, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct Profile {
    events: u64,
    /// Stretches of events in one group.
    runs: u64,
    groups: u64,
    days: u64,
}

impl Profile {
    pub(super) fn of(events: &[Event<'_>]) -> Self {
        let groups: BTreeSet<_> = events.iter().map(Event::group).collect();
        Self {
            events: events.len() as u64,
            runs: events.chunk_by(|one, next| one.group() == next.group()).count() as u64,
            groups: groups.len() as u64,
            days: groups.iter().map(|(day, _)| day).collect::<BTreeSet<_>>().len() as u64,
        }
    }

    fn cost(&self, layout: Layout, cache_last: bool, update: Update) -> u64 {
        let Self { events, runs, groups, days } = *self;
        let sort =
            |among: u64, names| groups * u64::from(among.max(1).ilog2()) * names * COMPARE_A_NAME;
        let (probes, upkeep) = match layout {
            Layout::Tuple => (1, sort(groups, 2)),
            Layout::Nested => (2, sort(groups / days.max(1), 1) + days * NEW_MAP),
        };
        let look_up = 2 * HASH_A_NAME + probes * PROBE;
        let looking_up = if cache_last {
            runs * look_up + events * 2 * COMPARE_A_NAME
        } else {
            events * look_up
        };
        let adding = CHECK + ADD + if update == Update::Branch { BRANCHES } else { 0 };
        looking_up + events * adding + groups * INSERT + upkeep
    }
}

/// The geometric mean of `baseline / own`, in basis points.
#[expect(clippy::cast_possible_truncation, clippy::cast_sign_loss, reason = "a rounded ratio")]
pub(super) fn mean_speedup_bps(pairs: impl ExactSizeIterator<Item = (u64, u64)>) -> u64 {
    let count = pairs.len().max(1) as f64;
    let logarithms = pairs.map(|(baseline, own)| (baseline.max(1) as f64 / own.max(1) as f64).ln());
    ((logarithms.sum::<f64>() / count).exp() * EQUAL_BPS as f64).round() as u64
}

/// Every program with its speed-up over Current, within a tenth, the most promising first.
pub(in crate::formation) fn predict(workloads: &[Profile]) -> Vec<Prediction> {
    let predict = |program @ Grammar { layout, cache_last, update, .. }| {
        let speedup_bps = mean_speedup_bps(workloads.iter().map(|shape| {
            (
                shape.cost(Layout::Tuple, false, Update::Builtin),
                shape.cost(layout, cache_last, update),
            )
        }));
        let interval_bps = [speedup_bps * 10 / 11, speedup_bps * 11 / 10];
        Prediction { program, speedup_bps, interval_bps }
    };
    let mut predictions = Grammar::all().map(predict).to_vec();
    predictions.sort_by_key(|prediction| Reverse(prediction.speedup_bps));
    predictions
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_cache_is_predicted_to_pay_only_where_events_come_in_runs() {
        let favourite = |runs| predict(&[Profile { events: 1000, runs, groups: 12, days: 3 }])[0];
        assert!(favourite(12).program.cache_last);
        assert!(!favourite(1000).program.cache_last);
    }
}
