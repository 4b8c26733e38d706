//! The engine: first schedules from rules, a search for the shortest, then one for the least late.

mod bound;
mod dispatch;
mod graph;
mod population;
mod run;
mod shop;
mod tabu;
mod tardiness;
#[cfg(test)]
mod tests;
mod whole_jobs;

use std::collections::{HashMap, HashSet};

use self::dispatch::{Rule, dispatch};
use self::run::Run;
use self::shop::Shop;
use super::{Answer, Input, Slot};
use crate::search::{DEFAULT_EFFORT, Search, Stopped};

/// The steps for each unit of effort, on a task of `FULL_SIZE` operations or more.
const STEPS_PER_EFFORT: u64 = 9_000_000;
/// Smaller tasks get fewer steps, by the square of their size.
const FULL_SIZE: u64 = 140;

const METHOD: &str = "Schedules from simple priority rules were improved by a tabu search, which \
    reorders the operations that hold up the end. If jobs were late, a second search looked for less \
    tardiness at no longer a makespan.";

/// The shortest schedule that the search finds and, among those, the least late.
pub fn solve(input: &Input, search: Search<'_>) -> Result<Answer, Stopped> {
    let shop = Shop::new(input);
    let mut run = Run::new(&shop, search);
    run.offer(&shop.order_of_ids(input, search.start))?;
    improve(&mut run, allowed_steps(&shop, search.effort))?;

    let starts = shop.times(&run.best).0;
    let slots = shop.operations.iter().zip(starts).enumerate().map(|(at, (operation, start))| {
        let (job, step) =
            (&input.jobs[operation.job], at - shop.jobs[operation.job].operations.start);
        let (machine, end) = (job.operations[step].machine.clone(), start + operation.duration);
        Slot { job: job.id.clone(), operation: step, machine, start, end }
    });
    Ok(Answer { evaluations: run.steps, ..answer(input, &run, slots.collect(), METHOD.into()) })
}

/// The answer around a valid schedule that another solver made, whose times are kept.
pub fn describe(input: &Input, mut operations: Vec<Slot>, method: String) -> Answer {
    let shop = Shop::new(input);
    let mut run = Run::new(&shop, Search::new(0, DEFAULT_EFFORT));
    operations.sort_by_key(|slot| slot.start);
    let jobs: Vec<_> = operations.iter().map(|slot| slot.job.clone()).collect();
    // This search is never stopped, and the bound holds wherever it ends.
    let _ = run.offer(&shop.order_of_ids(input, &jobs));
    let _ = bound::raise(&mut run, allowed_steps(&shop, DEFAULT_EFFORT) / 8);
    answer(input, &run, operations, method)
}

fn allowed_steps(shop: &Shop, effort: u64) -> u64 {
    let size = (shop.operations.len() as u64).clamp(8, FULL_SIZE);
    effort * STEPS_PER_EFFORT * size.pow(2) / FULL_SIZE.pow(2)
}

/// Shares `steps` among the stages. Each returns at once if it has nothing to gain.
fn improve(run: &mut Run<'_>, steps: u64) -> Result<(), Stopped> {
    let mut punctual = (u64::MAX, Vec::new());
    for rule in [Rule::JobDue, Rule::MostWorkLeft, Rule::OperationDue] {
        if run.is_shortest() && run.is_least_late() {
            return Ok(());
        }
        let order = dispatch(run, rule)?;
        punctual = punctual.min((run.offer(&order)?.tardiness, order));
    }
    let until = run.steps + steps;
    whole_jobs::search(run, run.steps + steps / 5)?;
    // A short search and a try at a proof come first, since they settle most small tasks.
    population::search(run, run.steps + steps / 16)?;
    let tried = run.score.makespan;
    bound::raise(run, steps / 10)?;
    population::search(run, until - if run.is_least_late() { 0 } else { steps / 3 })?;
    if run.score.makespan < tried {
        bound::raise(run, steps / 16)?;
    }
    tardiness::search(run, &punctual.1, until.max(run.steps + steps / 8))
}

fn answer(input: &Input, run: &Run<'_>, mut operations: Vec<Slot>, method: String) -> Answer {
    operations.sort_by_key(|slot| slot.start);
    let ends: HashMap<_, _> = operations.iter().map(|slot| (&slot.job, slot.end)).collect();
    let lateness = input.jobs.iter().filter_map(|job| ends.get(&job.id)?.checked_sub(job.due));
    let makespan = operations.iter().map(|slot| slot.end).max().unwrap_or(0);
    let mut seen = HashSet::new();
    let order = operations.iter().map(|slot| &slot.job).filter(|job| seen.insert(*job));
    let baseline_makespan = run.shop.times(&run.shop.baseline()).1.makespan;
    let lower_bound = run.lower_bound;
    let proof = if makespan == lower_bound {
        "The makespan is proved least, but the tardiness is not.".into()
    } else {
        format!(
            "Neither the makespan nor the tardiness is proved least, but no schedule ends before {lower_bound}."
        )
    };
    Answer {
        makespan,
        tardiness: lateness.fold(0, u64::saturating_add),
        lower_bound,
        optimality_proven: makespan == lower_bound,
        order: order.cloned().collect(),
        baseline_makespan,
        improvement: baseline_makespan.checked_signed_diff(makespan).unwrap_or(i64::MIN),
        evaluations: 0,
        unit: input.unit.clone(),
        method,
        limits: format!(
            "{proof} Durations are taken as exact, with no setup times, breaks or breakdowns."
        ),
        operations,
    }
}
