//! The candidate against one comparator. Every test is made on the published basis points, so a
//! reader can check a verdict by eye.

use std::collections::BTreeMap;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::ratio::Ratio;
use super::signed_rank::{ErrorRate, WalshAverages};
use super::{AgainstComparator, GuardState, Rule};
use crate::rule::{EQUAL_BPS, Expectation};
use crate::v2::Unit;
use crate::{Name, System};

/// A comparator's figure over the candidate's, in basis points: 10000 is equal, and 20000 is twice
/// as fast, or half as large.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
#[non_exhaustive]
pub struct Comparison {
    /// The Hodges–Lehmann estimate, which speaks for the typical workload.
    pub speedup_bps: u64,
    /// Its lower and upper bound, rounded outward. None if the units were too few for one.
    pub interval_bps: Option<[u64; 2]>,
    /// The ratio of the totals, which rare bad workloads do move.
    pub total_bps: u64,
    /// The families on which the candidate was shown worse by the margin.
    pub worse_families: Vec<Name>,
}

/// The margin on both sides of equal. A loss is the reciprocal of a gain, so that it does not
/// matter which program is called the candidate.
#[derive(Debug, Clone, Copy)]
struct Margin {
    loss_bps: u64,
    gain_bps: u64,
}

impl Margin {
    fn of(rule: &Rule) -> Self {
        let gain_bps = EQUAL_BPS + u64::from(rule.margin_bps);
        Self { loss_bps: EQUAL_BPS * EQUAL_BPS / gain_bps, gain_bps }
    }

    /// Whether `bps` is as good as the rule's question asks.
    fn is_cleared_by(self, bps: u64, rule: &Rule) -> bool {
        match rule.expect {
            Expectation::Advantage => bps >= self.gain_bps,
            Expectation::NoRegression => bps > self.loss_bps,
        }
    }

    fn contains(self, bps: u64) -> bool {
        self.loss_bps < bps && bps < self.gain_bps
    }
}

impl Comparison {
    /// What these figures show about a `guard`. Reaching its limit is allowed, so that a guard of
    /// 0% holds for answers of the same size.
    pub(super) fn as_guard(&self, guard: &Rule) -> GuardState {
        let least = Margin::of(guard).loss_bps;
        match self.interval_bps {
            Some([lower, _]) if lower.min(self.total_bps) >= least => GuardState::Held,
            Some([_, upper]) if upper < least => GuardState::Broken,
            _ => GuardState::Undecided,
        }
    }
}

impl AgainstComparator for Comparison {
    fn performance(&self, _: &Rule) -> i128 {
        self.speedup_bps.into()
    }

    fn wins(&self, rule: &Rule) -> bool {
        let margin = Margin::of(rule);
        self.interval_bps.is_some_and(|[lower, _]| lower > EQUAL_BPS)
            && self.speedup_bps >= margin.gain_bps
            && self.total_bps >= margin.gain_bps
            && self.worse_families.is_empty()
    }

    fn ties(&self, rule: &Rule) -> bool {
        let margin = Margin::of(rule);
        self.interval_bps.is_some_and(|bounds| bounds.iter().all(|bound| margin.contains(*bound)))
            && margin.contains(self.total_bps)
    }

    fn loses(&self, _: &Rule) -> bool {
        self.interval_bps.is_some_and(|[_, upper]| upper < EQUAL_BPS)
    }

    fn loses_by_margin(&self, rule: &Rule) -> bool {
        self.loses(rule) && self.speedup_bps <= Margin::of(rule).loss_bps
    }

    fn rules_out_regression(&self, rule: &Rule) -> bool {
        let margin = Margin::of(rule);
        self.interval_bps.is_some_and(|[lower, _]| lower > margin.loss_bps)
            && self.total_bps > margin.loss_bps
    }

    fn shows_regression(&self, rule: &Rule) -> bool {
        self.interval_bps.is_some_and(|[_, upper]| upper < Margin::of(rule).loss_bps)
    }

    fn typical_clears(&self, rule: &Rule) -> bool {
        // Without the bound, noise alone would often look like a gain that a few losses sank.
        let least = match rule.expect {
            Expectation::Advantage => EQUAL_BPS,
            Expectation::NoRegression => Margin::of(rule).loss_bps,
        };
        Margin::of(rule).is_cleared_by(self.speedup_bps, rule)
            && self.interval_bps.is_none_or(|[lower, _]| lower > least)
    }

    fn total_clears(&self, rule: &Rule) -> bool {
        Margin::of(rule).is_cleared_by(self.total_bps, rule)
    }
}

/// Whether the candidate did worse than `comparator` on `unit`, by more than the margin.
pub(super) fn does_worse(rule: &Rule, unit: &Unit, comparator: System) -> bool {
    unit.runs.get(comparator).is_some_and(|theirs| {
        let ratio =
            Ratio::new(rule.metric.of(theirs).into(), rule.metric.of(&unit.runs.candidate).into());
        ratio.ceiling_bps() < Margin::of(rule).loss_bps
    })
}

pub(super) fn compare_all(
    rule: &Rule,
    units: &[Unit],
    error_rate: Option<ErrorRate>,
) -> BTreeMap<System, Comparison> {
    let depth = error_rate.map_or(0, |rate| rate.depth(units.len()));
    super::for_each_comparator(|comparator| compare(rule, units, comparator, depth))
}

fn compare(rule: &Rule, units: &[Unit], comparator: System, depth: usize) -> Option<Comparison> {
    let mut ratios = Vec::with_capacity(units.len());
    let mut families = BTreeMap::<&Name, Vec<Ratio>>::new();
    let (mut their_total, mut our_total) = (0, 0);
    for unit in units {
        let theirs = u128::from(rule.metric.of(unit.runs.get(comparator)?));
        let ours = u128::from(rule.metric.of(&unit.runs.candidate));
        their_total += theirs;
        our_total += ours;
        let ratio = Ratio::new(theirs, ours);
        ratios.push(ratio);
        if let Some(family) = &unit.family {
            families.entry(family).or_default().push(ratio);
        }
    }
    let averages = WalshAverages::of(&ratios)?;
    Some(Comparison {
        speedup_bps: averages.median().nearest_bps(),
        interval_bps: (averages.bounds(depth))
            .map(|(lower, upper)| [lower.floor_bps(), upper.ceiling_bps()]),
        total_bps: Ratio::new(their_total, our_total).nearest_bps(),
        worse_families: (families.into_iter())
            .filter(|(_, ratios)| is_worse(ratios, Margin::of(rule)))
            .map(|(family, _)| family.clone())
            .collect(),
    })
}

/// Whether the candidate is worse on `family` by the margin. This test can only withhold a win, so
/// it takes nothing from the attempt's budget. A family too small for a bound is worse when every
/// one of its units is.
fn is_worse(family: &[Ratio], margin: Margin) -> bool {
    let depth = ErrorRate::FIVE_PERCENT.depth(family.len()).max(1);
    WalshAverages::of(family)
        .and_then(|averages| averages.bounds(depth))
        .is_some_and(|(_, upper)| upper.ceiling_bps() < margin.loss_bps)
}
