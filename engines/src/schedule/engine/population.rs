//! Restarts of the tabu search, from points between good schedules that differ from each other.

use super::run::Run;
use super::tabu;
use crate::search::Stopped;

/// The most schedules that are kept.
const MEMBERS: usize = 12;

struct Member {
    makespan: u64,
    starts: Vec<u64>,
}

/// Shortens the best schedule until step `until`, or until it meets the lower bound.
pub(super) fn search(run: &mut Run<'_>, until: u64) -> Result<(), Stopped> {
    let (shop, allowed) = (run.shop, until.saturating_sub(run.steps));
    let (mut members, mut first_spread) = (Vec::<Member>::new(), None);
    while run.steps < until && !run.is_shortest() {
        // Random starts are slow on a large task, so they get only the first quarter of the steps.
        let percent_left = 100 * (until - run.steps) / allowed;
        let is_filling = members.len() < if percent_left > 75 { MEMBERS } else { 2 };
        let order = if members.is_empty() {
            run.best.clone()
        } else if is_filling {
            let mut jobs: Vec<_> = shop.operations.iter().map(|operation| operation.job).collect();
            (1..jobs.len()).for_each(|at| jobs.swap(at, run.below(at + 1)));
            shop.order_of(jobs.into_iter())
        } else {
            let one = run.below(members.len());
            let other = (one + 1 + run.below(members.len() - 1)) % members.len();
            blend(run, &members[one].starts, &members[other].starts)
        };
        let (makespan, order) = tabu::search(run, order, run.lower_bound, until)?;
        members.push(Member { makespan, starts: shop.times(&order).0 });
        run.spend(order.len() * (30 + members.len().pow(2) / 4))?;
        if !is_filling {
            // The worst member goes, unless two are too alike. They may draw together towards the end.
            members.sort_by_key(|member| member.makespan);
            let mut distances = Vec::new();
            for (worse, member) in members.iter().enumerate() {
                distances.extend(
                    members[..worse].iter().map(|better| (distance(better, member), worse)),
                );
            }
            let spread = distances.iter().map(|pair| pair.0).sum::<u64>() / distances.len() as u64;
            let wanted = *first_spread.get_or_insert(spread) * percent_left / 200;
            let closest = distances.into_iter().min().filter(|pair| pair.0 <= wanted);
            members.remove(closest.map_or(members.len() - 1, |pair| pair.1));
        }
    }
    Ok(())
}

/// An order by start times that lie between those of two schedules.
fn blend(run: &mut Run<'_>, one: &[u64], other: &[u64]) -> Vec<usize> {
    let shop = run.shop;
    // One weight for a whole job keeps its operations in sequence.
    let weights: Vec<_> = shop.jobs.iter().map(|_| run.part_of(100)).collect();
    let mut order = shop.baseline();
    order.sort_by_cached_key(|&at| {
        let weight = weights[shop.operations[at].job];
        weight * one[at] + (100 - weight) * other[at]
    });
    order
}

fn distance(one: &Member, other: &Member) -> u64 {
    one.starts.iter().zip(&other.starts).map(|(one, other)| one.abs_diff(*other)).sum()
}
