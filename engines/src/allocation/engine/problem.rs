//! A task as the search sees it, and the best selection that the search has found.

use std::collections::BTreeMap;

use rand::{RngExt, SeedableRng};
use rand_chacha::ChaCha8Rng;

use super::selection::{Limits, Selection, Totals};
use crate::allocation::Item;

/// Copies of one item, which are taken or left together.
#[derive(Clone, Copy)]
pub(super) struct Bundle {
    /// The totals of one copy.
    pub each: Totals,
    pub copies: i32,
    /// A random second value, which decides between bundles that are otherwise as good.
    pub noise: i32,
    /// Whether it is in the selection that a search starts from.
    pub taken: bool,
    group: usize,
}

impl Bundle {
    /// Splits `copies` of it into bundles of 1, 2, 4 and so on. These can make up any number of
    /// copies, so many equal items need few decisions.
    pub(super) fn split(self, mut copies: i32, taken: bool) -> impl Iterator<Item = Self> {
        (0..).map_while(move |power| {
            let part = copies.min(1 << power);
            copies -= part;
            (part > 0).then_some(Self { copies: part, taken, ..self })
        })
    }

    /// The change from leaving it if it is taken, and from taking it if not.
    pub(super) fn flip(&self) -> Totals {
        self.each.times(if self.taken { -self.copies } else { self.copies })
    }
}

/// The totals of the bundles that are taken.
pub(super) fn taken_totals(bundles: &[Bundle]) -> Totals {
    let taken = bundles.iter().filter(|bundle| bundle.taken);
    taken.fold(Totals::default(), |sum, bundle| sum + bundle.each.times(bundle.copies))
}

pub(super) struct Problem<'a> {
    items: &'a [Item],
    /// The positions of equal items.
    groups: Vec<Vec<usize>>,
    limits_as_given: Limits,
    /// Every value is a multiple of this.
    value_step: i64,
    /// One for each group, with all its copies.
    pub bundles: Vec<Bundle>,
    /// As tight as they can be without excluding a selection.
    pub limits: Limits,
    pub best: Selection,
    /// Only selections of at least this value are still of interest.
    pub target: i64,
}

impl<'a> Problem<'a> {
    pub(super) fn new(items: &'a [Item], limits: Limits, seed: u64) -> Self {
        let usable = (0..items.len()).map(|at| (at, Totals::of(&items[at])));
        let usable = usable.filter(|&(_, each)| each.value > 0 && limits.admit(each));
        let all = usable.clone().fold(Totals::default(), |sum, (_, each)| sum + each);
        let mut groups: BTreeMap<Totals, Vec<usize>> = BTreeMap::new();
        for (at, each) in usable {
            // Without risks that cannot matter, more selections dominate one another.
            let risk = if all.risk > limits.risk { each.risk } else { 0 };
            groups.entry(Totals { risk, ..each }).or_default().push(at);
        }

        let mut random = ChaCha8Rng::seed_from_u64(seed);
        let bundle = |(group, (&each, positions)): (usize, (&Totals, &Vec<usize>))| {
            let copies = positions.len().try_into().unwrap_or(0);
            Bundle { each, copies, noise: random.random_range(1..1 << 30), taken: false, group }
        };
        let bundles = groups.iter().enumerate().map(bundle).collect();

        let step = |amount: fn(&Totals) -> i64| groups.keys().map(amount).fold(0, gcd).max(1);
        let value_step = step(|each| each.value);
        let cost = limits.cost.min(all.cost);
        let risk = if all.risk > limits.risk { limits.risk } else { 0 };
        let risk_step = step(|each| each.risk.into()).try_into().unwrap_or(1);
        let limits_as_given = limits;
        let limits =
            Limits { cost: cost - cost % step(|each| each.cost), risk: risk - risk % risk_step };
        let (groups, best) = (groups.into_values().collect(), Selection::default());
        Self {
            items,
            groups,
            limits_as_given,
            value_step,
            bundles,
            limits,
            best,
            target: value_step,
        }
    }

    /// Lowers an upper bound to a value that a selection could have.
    pub(super) fn round_down(&self, bound: i64) -> i64 {
        bound - bound.rem_euclid(self.value_step)
    }

    /// Records a selection that is within the limits.
    pub(super) fn offer(&mut self, selection: Selection) {
        self.target = self.target.max(selection.totals.value + self.value_step);
        self.best.improve(selection);
    }

    /// Records the selection that takes each item that still fits, in the order of `bundles`.
    pub(super) fn offer_filled(&mut self, bundles: &[Bundle]) {
        let mut groups: Vec<_> = self.groups.iter().map(|group| group.iter().copied()).collect();
        let copies = bundles.iter().flat_map(|bundle| (0..bundle.copies).map(|_| bundle.group));
        let order = copies.filter_map(|group| groups[group].next());
        self.offer(Selection::fill(self.items, self.limits_as_given, order));
    }

    /// Records the selection that differs from the taken `bundles` by the `flipped` ones.
    pub(super) fn offer_flips<'b>(
        &mut self,
        bundles: &[Bundle],
        flipped: impl Iterator<Item = &'b Bundle>,
    ) {
        let mut counts = vec![0; self.groups.len()];
        for bundle in bundles.iter().filter(|bundle| bundle.taken) {
            counts[bundle.group] += bundle.copies;
        }
        for bundle in flipped {
            counts[bundle.group] += bundle.flip().count;
        }
        let groups = self.groups.iter().zip(counts);
        let chosen = groups.flat_map(|(group, count)| group.iter().zip(0..count));
        self.offer(Selection::fill(self.items, self.limits_as_given, chosen.map(|(&at, _)| at)));
    }
}

fn gcd(a: i64, b: i64) -> i64 {
    if b == 0 { a } else { gcd(b, a % b) }
}
