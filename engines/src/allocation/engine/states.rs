//! The dynamic programme. It decides one bundle at a time, and keeps the selections that are not
//! dominated and could still reach the target.

use super::bounds::Bounds;
use super::branch::Branch;
use super::history::History;
use super::meter::Meter;
use super::problem::{Bundle, Problem};
use super::relaxation::relax;
use super::selection::Totals;
use super::staircase::Staircase;
use crate::search::Stopped;

/// A selection: the start of the branch with some bundles flipped. It may exceed the limits, since
/// later flips can take bundles out.
#[derive(Clone, Copy)]
pub(super) struct State {
    pub totals: Totals,
    pub last_flip: u32,
}

impl State {
    /// A state comes after those that dominate it. The count is included so that all branches keep
    /// the same one of two equal states; otherwise each could leave it to the other.
    fn order(totals: Totals) -> (i64, i64, i32, i32) {
        (totals.cost, -totals.value, totals.risk, totals.count)
    }
}

pub(super) struct States<'a> {
    branch: &'a Branch,
    /// In the order in which they are decided.
    pub bundles: Vec<Bundle>,
    pub decided: usize,
    /// By rising cost.
    pub list: Vec<State>,
    history: History,
    bounds: Bounds,
    /// The steps that may go into finding more bounds.
    credit: i64,
}

impl<'a> States<'a> {
    pub(super) fn new(branch: &'a Branch, bundles: Vec<Bundle>) -> Self {
        let mut bounds = Bounds::default();
        for &(prices, _) in &branch.bounds {
            bounds.add(prices, branch.ranges, &bundles);
        }
        let list = vec![State { totals: branch.start, last_flip: 0 }];
        Self { branch, bundles, decided: 0, list, history: History::default(), bounds, credit: 0 }
    }

    pub(super) fn undecided(&self) -> usize {
        self.bundles.len() - self.decided
    }

    /// Whether it takes more memory than `width` states should.
    pub(super) fn exceeds(&self, width: usize) -> bool {
        self.list.len() > width || self.history.in_use > 3 * width + 100_000
    }

    pub(super) fn flipped(&self, state: &State) -> impl Iterator<Item = &Bundle> {
        self.history.bundles(state.last_flip).map(|at| &self.bundles[at])
    }

    /// Decides the next bundle, by merging the states with their copies in which it is flipped.
    pub(super) fn advance(
        &mut self,
        problem: &mut Problem<'_>,
        meter: &mut Meter<'_>,
    ) -> Result<(), Stopped> {
        let (position, spent) = (self.decided, meter.spent);
        let (bundle, mut target) = (self.bundles[position], problem.target);
        self.decided += 1;
        if !self.branch.may_flip(&bundle, target) {
            return Ok(());
        }
        let (old, change, undecided) = (&self.list, bundle.flip(), self.undecided());
        let mut merged = Vec::with_capacity(2 * old.len());
        let (mut staircase, mut best) = (Staircase::default(), None);
        let (mut kept, mut flipped) = (0, 0);
        while kept < old.len() || flipped < old.len() {
            let is_flip = kept == old.len()
                || flipped < old.len()
                    && State::order(old[flipped].totals + change) < State::order(old[kept].totals);
            let mut state = old[if is_flip { flipped } else { kept }];
            *(if is_flip { &mut flipped } else { &mut kept }) += 1;
            state.totals = if is_flip { state.totals + change } else { state.totals };
            meter.spend(3 + staircase.depth())?;
            let Some(steps) = staircase.insert(state) else { continue };
            meter.spend(steps + self.bounds.len())?;
            let is_best = state.totals.value >= target && problem.limits.admit(state.totals);
            target = if is_best { state.totals.value + 1 } else { target };
            let stays = self.bounds.may_reach(state.totals, undecided, target);
            if is_flip && (is_best || stays) {
                state.last_flip = self.history.push(state.last_flip, position);
            }
            best = if is_best { Some(state) } else { best };
            if stays {
                merged.push(state);
            }
        }
        merged.shrink_to_fit();
        self.list = merged;
        if let Some(best) = best {
            meter.spend(4 * self.branch.bundles.len())?;
            problem.offer_flips(&self.branch.bundles, self.flipped(&best));
        }
        if self.history.len() > self.history.in_use * 3 / 2 + self.list.len() {
            meter.spend(self.history.len())?;
            self.history.compact(&mut self.list);
        }
        self.credit += (meter.spent - spent).cast_signed() / 4;
        self.add_bounds(meter)
    }

    /// Solves the relaxation for a few states, since the prices that suit one state also discard
    /// many like it.
    fn add_bounds(&mut self, meter: &mut Meter<'_>) -> Result<(), Stopped> {
        let (undecided, ranges) = (&self.bundles[self.decided..], self.branch.ranges);
        self.bounds.reorder();
        for bundle in undecided.iter().take(2) {
            if self.credit < 100 * (undecided.len() as u64).cast_signed() || self.list.is_empty() {
                break;
            }
            let (spent, sample) = (meter.spent, bundle.noise.unsigned_abs() as usize);
            let totals = self.list[(sample + self.decided) % self.list.len()].totals;
            self.bounds.add(relax(undecided, totals, ranges, meter)?.prices, ranges, undecided);
            self.credit -= (meter.spent - spent).cast_signed();
        }
        Ok(())
    }

    /// Keeps the `width` most promising states. Returns a bound on what the others could have
    /// become, and at least `floor`.
    pub(super) fn trim(
        &mut self,
        width: usize,
        mut floor: i64,
        problem: &Problem<'_>,
        meter: &mut Meter<'_>,
    ) -> Result<i64, Stopped> {
        let (undecided, mut ranks) = (self.undecided(), Vec::with_capacity(self.list.len()));
        for (at, &State { totals, .. }) in self.list.iter().enumerate() {
            meter.spend(4 + 2 * self.bounds.len())?;
            let promise = self.bounds.promise(totals, undecided, problem.target);
            ranks.push((promise, totals.cost.abs_diff(problem.limits.cost), at));
        }
        if ranks.len() > width {
            ranks.select_nth_unstable_by(width, |a, b| {
                b.0.total_cmp(&a.0).then((a.1, a.2).cmp(&(b.1, b.2)))
            });
        }
        let mut stays = vec![true; ranks.len()];
        ranks.iter().skip(width).for_each(|&(.., at)| stays[at] = false);
        let mut stays = stays.into_iter();
        self.list.retain(|state| {
            let stays = stays.next() == Some(true);
            if !stays {
                floor = self.bounds.at_least(state.totals, undecided, floor);
            }
            stays
        });
        self.list.shrink_to_fit();
        self.history.compact(&mut self.list);
        Ok(floor)
    }
}
