//! Sets of items, their totals, and the greedy baseline.

use std::cmp::Reverse;
use std::collections::BTreeSet;
use std::ops::Add;

use crate::allocation::{Input, Item};
use crate::input::Id;

/// The sums over some items. They are signed so that they can also describe a change.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct Totals {
    pub value: i64,
    pub cost: i64,
    pub risk: i32,
    pub count: i32,
}

impl Totals {
    pub(super) fn of(item: &Item) -> Self {
        let risk = item.risk.try_into().unwrap_or(i32::MAX);
        Self { value: item.value.cast_signed(), cost: item.cost.cast_signed(), risk, count: 1 }
    }

    pub(super) fn times(self, factor: i32) -> Self {
        let (value, cost) = (self.value * i64::from(factor), self.cost * i64::from(factor));
        Self { value, cost, risk: self.risk * factor, count: self.count * factor }
    }

    /// The three amounts that can be limited.
    pub(super) fn amounts(self) -> [i128; 3] {
        [self.cost.into(), self.risk.into(), self.count.into()]
    }

    /// The greater is preferred.
    pub(super) fn preference(self) -> impl Ord {
        (self.value, Reverse((self.cost, self.risk)))
    }
}

impl Add for Totals {
    type Output = Self;

    fn add(self, other: Self) -> Self {
        let (value, cost) = (self.value + other.value, self.cost + other.cost);
        Self { value, cost, risk: self.risk + other.risk, count: self.count + other.count }
    }
}

/// What a selection must stay within.
#[derive(Clone, Copy)]
pub(super) struct Limits {
    pub cost: i64,
    pub risk: i32,
}

impl Limits {
    /// More than all risks together.
    pub(super) const ANY_RISK: i32 = i32::MAX;

    pub(super) fn of(input: &Input) -> Self {
        let risk = input.max_risk.and_then(|risk| risk.try_into().ok());
        Self { cost: input.budget.cast_signed(), risk: risk.unwrap_or(Self::ANY_RISK) }
    }

    pub(super) fn admit(self, totals: Totals) -> bool {
        totals.cost <= self.cost && totals.risk <= self.risk
    }
}

/// Some of the items, by their positions in the input.
#[derive(Clone, Default)]
pub(super) struct Selection {
    pub positions: Vec<usize>,
    pub totals: Totals,
}

impl Selection {
    /// Takes each item of `order` that has value and still fits.
    pub(super) fn fill(
        items: &[Item],
        limits: Limits,
        order: impl IntoIterator<Item = usize>,
    ) -> Self {
        let mut selection = Self::default();
        for at in order {
            let totals = selection.totals + Totals::of(&items[at]);
            if items[at].value > 0 && limits.admit(totals) {
                selection.positions.push(at);
                selection.totals = totals;
            }
        }
        selection
    }

    /// The baseline, which fills by falling value over cost.
    pub(super) fn greedy(items: &[Item], limits: Limits) -> Self {
        let product = |a: usize, b: usize| u128::from(items[a].value) * u128::from(items[b].cost);
        let mut order: Vec<usize> = (0..items.len()).collect();
        order.sort_by(|&a, &b| product(b, a).cmp(&product(a, b)));
        Self::fill(items, limits, order)
    }

    /// Keeps `other` if it is preferred.
    pub(super) fn improve(&mut self, other: Self) {
        if other.totals.preference() > self.totals.preference() {
            *self = other;
        }
    }

    /// In the order of the input.
    pub(super) fn ids(&self, items: &[Item]) -> Vec<Id> {
        let mut positions = self.positions.clone();
        positions.sort_unstable();
        positions.into_iter().map(|at| items[at].id.clone()).collect()
    }
}

/// The positions of the items that `ids` name.
pub(super) fn positions(items: &[Item], ids: &[Id]) -> Vec<usize> {
    let ids: BTreeSet<&Id> = ids.iter().collect();
    (0..items.len()).filter(|&at| ids.contains(&items[at].id)).collect()
}
