//! The search for the most value: passes of the dynamic programme that may keep more and more states.

use super::branch::Branch;
use super::meter::Meter;
use super::problem::Problem;
use super::staircase::Staircase;
use super::states::States;
use crate::search::Stopped;

/// The most states of each pass. Narrow passes find good selections, which make wide ones cheaper.
/// The last width is what keeps memory under 128 MiB.
const WIDTHS: [usize; 6] = [64, 512, 4_096, 25_000, 120_000, 450_000];
/// How often a pass drops states before it gives way to a wider one.
const MOST_TRIMS: usize = 12;

/// Improves `problem.best`, and returns an upper bound on the value, given that `ceiling` is one.
/// The bound is below `problem.target` if the search was complete.
pub(super) fn maximise(
    problem: &mut Problem<'_>,
    ceiling: i64,
    meter: &mut Meter<'_>,
) -> Result<i64, Stopped> {
    meter.spend(60 * problem.bundles.len())?;
    let ceiling = problem.round_down(ceiling);
    if ceiling < problem.target {
        return Ok(ceiling);
    }
    let mut branches = Branch::all(problem, meter)?;
    for branch in &mut branches {
        branch.upper_bound = branch.upper_bound.min(ceiling);
    }
    for width in WIDTHS {
        for branch in &mut branches {
            if branch.upper_bound >= problem.target && meter.left() > 0 {
                let bound = pass(branch, width, problem, meter)?;
                branch.upper_bound = problem.round_down(bound).min(branch.upper_bound);
            }
        }
    }
    let highest = branches.iter().map(|branch| branch.upper_bound).fold(0, i64::max);
    Ok(highest.max(problem.round_down(problem.target - 1)))
}

/// Returns a bound on the selections of `branch` that it has not ruled out.
fn pass(
    branch: &Branch,
    width: usize,
    problem: &mut Problem<'_>,
    meter: &mut Meter<'_>,
) -> Result<i64, Stopped> {
    meter.spend(10 * branch.bundles.len())?;
    if problem.limits.admit(branch.start) {
        problem.offer_flips(&branch.bundles, [].iter());
    }
    let open = branch.bundles.iter().filter(|bundle| branch.may_flip(bundle, problem.target));
    let mut states = States::new(branch, open.copied().collect());
    let (mut dropped, mut trims) = (0, 0);
    while states.undecided() > 0 && !states.list.is_empty() && meter.left() > 0 {
        if branch.upper_bound < problem.target {
            return Ok(branch.upper_bound);
        }
        if states.exceeds(width) {
            if trims % 2 == 0 && pair(branch, &states, width / 2, problem, meter)? {
                return Ok(dropped);
            }
            dropped = states.trim(width / 2, dropped, problem, meter)?;
            trims += 1;
            if states.exceeds(width) || trims > MOST_TRIMS && Some(&width) != WIDTHS.last() {
                break;
            }
        }
        states.advance(problem, meter)?;
    }
    states.trim(0, dropped, problem, meter)
}

/// Builds a second list from the bundles that `first` has not decided, and offers the best pair of
/// one state from each, which tries as many selections as the product of their lengths. Returns
/// whether the two lists cover every bundle.
fn pair(
    branch: &Branch,
    first: &States<'_>,
    width: usize,
    problem: &mut Problem<'_>,
    meter: &mut Meter<'_>,
) -> Result<bool, Stopped> {
    let mut bundles = first.bundles.clone();
    meter.spend(10 * bundles.len())?;
    bundles.rotate_left(first.decided);
    let mut second = States::new(branch, bundles);
    while second.decided < first.undecided() && !second.exceeds(width) && meter.left() > 0 {
        second.advance(problem, meter)?;
    }

    // The cheaper a state of the first list, the more of the second fit with it.
    let (mut staircase, mut partners) = (Staircase::default(), second.list.iter().peekable());
    let (mut best, mut target) = (None, problem.target);
    for state in first.list.iter().rev() {
        let change = state.totals + branch.start.times(-1);
        let cost_left = problem.limits.cost - change.cost;
        while let Some(&partner) = partners.next_if(|partner| partner.totals.cost <= cost_left) {
            meter.spend(2 + staircase.depth() + staircase.insert(partner).unwrap_or(0))?;
        }
        meter.spend(2 + staircase.depth())?;
        if let Some(&partner) = staircase.best_within(problem.limits.risk - change.risk)
            && partner.totals.value + change.value >= target
        {
            target = partner.totals.value + change.value + 1;
            best = Some((state, partner));
        }
    }
    if let Some((state, partner)) = best {
        problem.offer_flips(&branch.bundles, first.flipped(state).chain(second.flipped(&partner)));
    }
    Ok(second.decided == first.undecided())
}
