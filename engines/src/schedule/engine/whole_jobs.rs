//! Orders of whole jobs, by iterated greedy insertion (Ruiz and Stützle).
//!
//! Where jobs follow much the same route, a job is best moved on all machines at once, which the
//! tabu search cannot do.

use super::run::Run;
use super::shop::{Operation, Shop};
use crate::search::Stopped;

/// How many jobs a round takes out and puts back.
const REMOVED: usize = 4;

/// Looks for a short order until step `until`, unless the first one shows that whole jobs do badly.
pub(super) fn search(run: &mut Run<'_>, until: u64) -> Result<(), Stopped> {
    let shop = run.shop;
    let (jobs, machines) = (shop.jobs.len() as u64, shop.machines.len() as u64);
    if (run.is_shortest() && run.is_least_late()) || run.steps + jobs * jobs * machines > until {
        return Ok(());
    }
    let mut removed: Vec<_> = (0..shop.jobs.len()).collect();
    removed.sort_by_key(|&job| shop.jobs[job].work);
    // A round may lose a little, so that the search does not stick.
    let slack = shop.jobs.iter().map(|job| job.work).sum::<u64>() / (8 * jobs * machines);
    let (mut current, mut current_makespan, mut trial) = (Vec::new(), u64::MAX, Vec::new());
    // The first order heeds the due times, so it is built even when the makespan is settled.
    while current.is_empty() || (run.steps < until && !run.is_shortest()) {
        while let Some(job) = removed.pop() {
            insert(run, &mut trial, job)?;
        }
        let order: Vec<_> =
            trial.iter().flat_map(|&job| shop.jobs[job].operations.clone()).collect();
        let makespan = run.offer(&order)?.makespan;
        if makespan > run.score.makespan + run.score.makespan / 8 && current.is_empty() {
            break;
        }
        if makespan.saturating_sub(run.part_of(slack)) <= current_makespan {
            (current, current_makespan) = (trial.clone(), makespan);
        }
        trial.clone_from(&current);
        for _ in 0..REMOVED.min(trial.len()) {
            removed.push(trial.remove(run.below(trial.len())));
        }
    }
    Ok(())
}

/// Puts `job` where the makespan of `jobs` grows least.
fn insert(run: &mut Run<'_>, jobs: &mut Vec<usize>, job: usize) -> Result<(), Stopped> {
    let (shop, width) = (run.shop, run.shop.machines.len());
    // For each place, last first: the time that the jobs from there on need after each machine.
    let mut tails = vec![0; width];
    tails.reserve_exact(jobs.len() * width);
    for &other in jobs.iter().rev() {
        let row = tails.len();
        tails.extend_from_within(row - width..);
        append(&mut tails[row..], route(shop, other).rev());
    }
    let (mut free, mut with_job, mut best) = (vec![0; width], vec![0; width], (u64::MAX, 0, 0));
    // Ties go to the place that best keeps the jobs in the order of their due times.
    let mut disorder = 0;
    for (at, tail) in tails.chunks(width).rev().enumerate() {
        with_job.copy_from_slice(&free);
        append(&mut with_job, route(shop, job));
        let makespan = with_job.iter().zip(tail).map(|(end, tail)| end + tail).max();
        best = best.min((makespan.unwrap_or(0), disorder, at));
        let Some(&other) = jobs.get(at) else { break };
        append(&mut free, route(shop, other));
        disorder += shop.jobs[other].due.cmp(&shop.jobs[job].due) as i32;
        run.spend(8 + route(shop, other).len() + (width + route(shop, job).len()) / 2)?;
    }
    jobs.insert(best.2, job);
    Ok(())
}

fn route(shop: &Shop, job: usize) -> std::slice::Iter<'_, Operation> {
    shop.operations[shop.jobs[job].operations.clone()].iter()
}

/// Adds a job after all that the machines have.
fn append<'a>(free: &mut [u64], route: impl Iterator<Item = &'a Operation>) {
    let mut end = 0;
    for operation in route {
        end = free[operation.machine].max(end) + operation.duration;
        free[operation.machine] = end;
    }
}
