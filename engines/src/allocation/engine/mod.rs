//! The engine: a 0/1 knapsack with up to two limits.
//!
//! `problem` bundles equal items, and `relaxation` prices cost, risk and the number of items. Each
//! `branch` starts from the bundles that are worth their price. `states` then flips the closest
//! decisions first, in the passes of `maximise`. This file breaks ties and writes the answer.

mod bounds;
mod branch;
mod history;
mod maximise;
mod meter;
mod problem;
mod relaxation;
mod selection;
mod staircase;
mod states;
#[cfg(test)]
mod tests;

use self::maximise::maximise;
use self::meter::Meter;
use self::problem::Problem;
use self::selection::{Limits, Selection, Totals, positions};
use super::{Answer, Input, Item, Point};
use crate::input::Id;
use crate::search::{Search, Stopped};

const STEPS_PER_EFFORT: u64 = 3_000_000;
/// A task with no more items is solved in full at any effort, and so are its smaller budgets.
const SMALL_TASK: usize = 24;
const MOST_POINTS: i64 = 12;

const METHOD: &str = "Dynamic programming over the closest decisions, starting from the best \
    plan that may take parts of items. Bounds rule out the choices that cannot do better.";
const AS_GIVEN: &str = "Costs, values and risks are taken as given and simply added up, so \
    nothing allows for errors in them or for items that depend on one another.";
const TIES_OPEN: &str = "No choice has more value, but one of equal value may have less cost or \
    less risk.";

/// Chooses the items.
pub fn solve(input: &Input, search: Search<'_>) -> Result<Answer, Stopped> {
    let (items, limits, meter) = (&input.items[..], Limits::of(input), &mut Meter::new(search));
    let is_small = items.len() <= SMALL_TASK;
    let steps = if is_small { u64::MAX } else { search.effort.saturating_mul(STEPS_PER_EFFORT) };

    let mut best = Selection::greedy(items, limits);
    let start = positions(items, search.start);
    best.improve(Selection::fill(items, limits, start));
    meter.allow(steps);
    let upper_bound = most_value(items, limits, &mut best, meter)?;
    meter.allow(meter.left().min(steps / 4));
    let ties_broken = break_ties(items, limits, &mut best, meter)?;

    let mut found = vec![best];
    for share in (1..MOST_POINTS).rev() {
        let cost = found.last().map_or(0, |last| last.totals.cost) * share / (share + 1);
        let limits = Limits { cost, ..limits };
        let mut best = Selection::greedy(items, limits);
        meter.allow(steps / 200);
        most_value(items, limits, &mut best, meter)?;
        if is_small {
            break_ties(items, limits, &mut best, meter)?;
        }
        found.push(best);
    }
    // After an incomplete search, a smaller budget may even have given the best selection.
    found.sort_by_key(|point| point.totals.cost);
    found.dedup_by(|dearer, cheaper| dearer.totals.value <= cheaper.totals.value);
    if found.len() > 1 {
        found.retain(|point| point.totals.value > 0);
    }
    let answer = answer(input, &found, upper_bound, ties_broken, METHOD.to_owned());
    Ok(Answer { evaluations: meter.spent, ..answer })
}

/// The answer around a selection that another solver made, and that is within the limits.
pub fn describe(input: &Input, selected: &[Id], method: String) -> Answer {
    let positions = positions(&input.items, selected);
    let totals =
        positions.iter().fold(Totals::default(), |sum, &at| sum + Totals::of(&input.items[at]));
    // A meter that allows no steps leaves just the bound of the relaxation.
    let meter = &mut Meter::new(Search::new(0, 0));
    let problem = &mut Problem::new(&input.items, Limits::of(input), 0);
    let upper_bound = maximise(problem, i64::MAX, meter).unwrap_or(i64::MAX);
    answer(input, &[Selection { positions, totals }], upper_bound, false, method)
}

/// Raises the value of `best`, and returns an upper bound on it.
fn most_value(
    items: &[Item],
    limits: Limits,
    best: &mut Selection,
    meter: &mut Meter<'_>,
) -> Result<i64, Stopped> {
    let mut ceiling = i64::MAX;
    // One limit is far easier than two, and is enough if the best selection is of low risk anyway.
    let any_risk = Limits { risk: Limits::ANY_RISK, ..limits };
    if limits.risk != any_risk.risk && limits.admit(Selection::greedy(items, any_risk).totals) {
        let held_back = meter.left() / 2;
        let mut unlimited = best.clone();
        meter.limit -= held_back;
        ceiling = most_value(items, any_risk, &mut unlimited, meter)?;
        meter.limit += held_back;
        best.improve(Selection::fill(items, limits, unlimited.positions));
    }
    let mut problem = Problem::new(items, limits, meter.search.seed);
    problem.offer(best.clone());
    let upper_bound = maximise(&mut problem, ceiling, meter)?;
    *best = problem.best;
    Ok(upper_bound)
}

/// Lowers the cost of `best` and then its risk, by asking for its value within tighter limits.
/// Returns whether both are now the least.
fn break_ties(
    items: &[Item],
    limits: Limits,
    best: &mut Selection,
    meter: &mut Meter<'_>,
) -> Result<bool, Stopped> {
    for is_cost in [true, false] {
        let amount = |totals: Totals| if is_cost { totals.cost } else { totals.risk.into() };
        // Most selections have no tie, so the first try is just below. Later ones reach further.
        let (mut least, mut reach) = (0, 1_i64);
        while least < amount(best.totals) {
            if meter.left() == 0 {
                return Ok(false);
            }
            let Totals { value, cost, .. } = best.totals;
            let most = (amount(best.totals) - reach).max(least.midpoint(amount(best.totals) - 1));
            let tighter = if is_cost {
                Limits { cost: most, ..limits }
            } else {
                Limits { cost, risk: most.try_into().unwrap_or(0) }
            };
            let mut problem = Problem::new(items, tighter, meter.search.seed);
            problem.target = value;
            let upper_bound = maximise(&mut problem, value, meter)?;
            if problem.best.totals.value >= value {
                *best = problem.best;
                reach = reach.saturating_mul(4);
            } else if upper_bound < value {
                least = most + 1;
            } else {
                return Ok(false);
            }
        }
    }
    Ok(true)
}

/// The last of `points` is the chosen one.
fn answer(
    input: &Input,
    points: &[Selection],
    upper_bound: i64,
    ties_broken: bool,
    method: String,
) -> Answer {
    let point = |selection: &Selection| {
        let Totals { value, cost, risk, .. } = selection.totals;
        let objectives = [-value as f64, cost as f64, risk.into()];
        Point { objectives, selected: selection.ids(&input.items) }
    };
    let chosen = points.last().cloned().unwrap_or_default();
    let Totals { value, cost, risk, .. } = chosen.totals;
    let baseline = Selection::greedy(&input.items, Limits::of(input)).totals.value;
    let limits = match upper_bound - value {
        0 if ties_broken => AS_GIVEN.to_owned(),
        0 => format!("{TIES_OPEN} {AS_GIVEN}"),
        gap => format!(
            "This choice is not proven best: the search ended while another could still have up \
             to {gap} more in value. {AS_GIVEN}"
        ),
    };
    Answer {
        selected: chosen.ids(&input.items),
        value: value.unsigned_abs(),
        cost: cost.unsigned_abs(),
        risk: risk.unsigned_abs().into(),
        baseline_value: baseline.unsigned_abs(),
        improvement: value - baseline,
        optimal_value: (upper_bound == value).then_some(value.unsigned_abs()),
        optimality_proven: upper_bound == value,
        upper_bound: upper_bound.unsigned_abs(),
        evaluations: 0,
        unit: input.unit.clone(),
        pareto: points.iter().map(point).collect(),
        method,
        limits,
    }
}
