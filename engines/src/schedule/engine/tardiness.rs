//! Simulated annealing for less tardiness at no longer a makespan.

use super::dispatch::{Rule, dispatch};
use super::graph::Graph;
use super::run::Run;
use super::shop::{BEFORE, Score};
use super::tabu;
use crate::search::Stopped;

/// The steps of a round, for each pair of operations.
const ROUND_STEPS: u64 = 3_000;
/// How many turns in a row the makespan may be too long.
const MOST_LONG_TURNS: u32 = 300;

/// Lowers the tardiness of the best schedule until step `until`. `punctual` is an order that heeds
/// the due times, whatever its makespan.
pub(super) fn search(run: &mut Run<'_>, punctual: &[usize], until: u64) -> Result<(), Stopped> {
    let length = ROUND_STEPS * (punctual.len() as u64).pow(2);
    // With many jobs, it may be enough to heed the makespan in the last part of the schedule.
    for share in [4, 16, 64, 256] {
        if run.steps < until && !run.is_least_late() {
            let order =
                dispatch(run, Rule::JobDueUntil(run.score.makespan - run.score.makespan / share))?;
            run.offer(&order)?;
        }
    }
    let mut round = 0;
    while run.steps < until && !run.is_least_late() {
        // Short schedules can lie far apart, so every other round sets out anew.
        let mut fresh = None;
        if round % 2 == 0 {
            borrow_middle(run, punctual)?;
            let (goal, end) = (run.score.makespan, run.steps + length.min(until - run.steps) / 2);
            let (makespan, order) = tabu::search(run, punctual.to_vec(), goal, end)?;
            // A large task has only one round, which goes to the best order.
            fresh = (makespan <= goal && round > 0).then_some(order);
        }
        let order = fresh.unwrap_or_else(|| run.best.clone());
        anneal(run, order, until.min(run.steps + length))?;
        round += 1;
    }
    Ok(())
}

/// With many jobs, the makespan depends mostly on the first and last operations. So this keeps the
/// two ends of the best order, ever shorter, and puts the rest as `punctual` has them.
fn borrow_middle(run: &mut Run<'_>, punctual: &[usize]) -> Result<(), Stopped> {
    let (starts, size) = (run.shop.times(punctual).0, punctual.len());
    for halvings in 1..=size.ilog2() {
        for (first, last) in [(1, 1), (1, 0), (0, 1)] {
            let (mut order, kept) = (run.best.clone(), size >> halvings);
            order[first * kept..size - last * kept].sort_by_key(|&at| starts[at]);
            run.offer(&order)?;
            run.spend(20 * size)?;
        }
    }
    Ok(())
}

/// Few short schedules are one move from another, so a longer makespan is allowed for a while. Its
/// price rises when the search fails to come back, and falls when it does.
fn anneal(run: &mut Run<'_>, mut last_short: Vec<usize>, until: u64) -> Result<(), Stopped> {
    let (shop, size, allowed) = (run.shop, last_short.len(), until.saturating_sub(run.steps));
    let heat = 8 * shop.jobs.iter().map(|job| job.work).sum::<u64>() / size as u64;
    let mut score = run.offer(&last_short)?;
    let mut graph = Graph::new(shop, last_short.clone());
    let mut trial = graph.clone();
    // The price is in 1,024ths of a unit of tardiness.
    let (mut price, mut long_turns, mut exchange_odds) = ((shop.jobs.len() as u64) << 10, 0, 2);
    while run.steps < until && run.score.tardiness > 0 {
        let limit = run.score.makespan;
        if long_turns > 0 && score.makespan <= limit {
            (long_turns, price) = (0, (price - price / 8).max(1 << 10));
        } else if long_turns == MOST_LONG_TURNS {
            (long_turns, price) = (0, (price + price / 4).min(1 << 30));
            (score, graph) = (run.offer(&last_short)?, Graph::new(shop, last_short.clone()));
        }
        long_turns += u32::from(score.makespan > limit);

        let is_exchange = run.below(exchange_odds) == 0;
        if is_exchange {
            trial = Graph::new(shop, exchange_jobs(run, &graph.order));
            run.spend(6 * size + 4 * shop.jobs.len())?;
        } else if let Some((moved, past, side)) = pick_move(run, &graph, score.makespan)? {
            trial.nodes.clone_from(&graph.nodes);
            trial.order.clone_from(&graph.order);
            run.spend(size + 2 * shop.jobs.len() + trial.shift(moved, past, side))?;
        } else {
            continue;
        }
        let trial_score = shop.score(|at| trial.nodes[at].chain[BEFORE]);
        let cost =
            |score: Score| score.tardiness + ((price * score.makespan.saturating_sub(limit)) >> 10);
        if is_exchange {
            // Exchanges are slow and suit only some shops, so they grow rare unless they gain.
            exchange_odds =
                if cost(trial_score) < cost(score) { 2 } else { 64.min(exchange_odds + 1) };
        }
        if trial_score < run.score {
            run.offer(&trial.order)?;
        }
        let tolerance = run.part_of(heat * until.saturating_sub(run.steps) / allowed);
        if trial_score.makespan < limit || cost(trial_score) <= cost(score) + run.part_of(tolerance)
        {
            if score.makespan <= limit && trial_score.makespan > limit {
                last_short.clone_from(&graph.order);
            }
            std::mem::swap(&mut graph, &mut trial);
            score = trial_score;
        }
    }
    Ok(())
}

/// The arguments of a [`Graph::shift`] on the chain that makes some job end too late.
fn pick_move(
    run: &mut Run<'_>,
    graph: &Graph,
    makespan: u64,
) -> Result<Option<(usize, usize, usize)>, Stopped> {
    let (jobs, none, limit) = (&run.shop.jobs, graph.order.len(), run.score.makespan);
    let end = |at: usize| graph.nodes[at].chain[BEFORE];
    let wants_last = makespan > limit && run.below(2) == 0;
    let (earlier, later) = jobs.split_at(run.below(jobs.len()));
    let late = later.iter().chain(earlier).find(|job| {
        end(job.operations.end - 1) > if wants_last { makespan - 1 } else { job.due.min(limit) }
    });
    let mut at = late.map_or(none, |job| job.operations.end - 1);
    // The pairs on the chain whose second waits for the first to leave their machine.
    let (mut waits, mut steps) = (Vec::new(), 80 + jobs.len());
    while at != none {
        let (in_job, on_machine) =
            (graph.nodes[at].in_job[BEFORE], graph.nodes[at].on_machine[BEFORE]);
        let does_wait = end(on_machine) > end(in_job);
        waits.extend(does_wait.then_some([on_machine, at]));
        (at, steps) = (if does_wait { on_machine } else { in_job }, steps + 4);
    }
    run.spend(steps)?;
    let Some(pair) = waits.get(run.below(waits.len())) else { return Ok(None) };
    let (side, reach) = (run.below(2), 1 << run.below(3));
    let (moved, mut past) = (pair[1 - side], pair[side]);
    for _ in 0..run.below(reach) {
        let next = graph.nodes[past].on_machine[side];
        past = if next == none { past } else { next };
    }
    Ok(graph.can_shift(moved, past, side).then_some((moved, past, side)))
}

/// Gives two jobs each other's places in `order`. They are more often near than far apart.
fn exchange_jobs(run: &mut Run<'_>, order: &[usize]) -> Vec<usize> {
    let shop = run.shop;
    let farthest = order.len() >> run.below(order.len().ilog2().clamp(1, 6) as usize);
    let distance = run.below(farthest);
    let first = run.below(order.len() - distance);
    let [one, other] = [first, first + distance].map(|place| shop.operations[order[place]].job);
    shop.order_of(order.iter().map(|&at| match shop.operations[at].job {
        job if job == one => other,
        job if job == other => one,
        job => job,
    }))
}
