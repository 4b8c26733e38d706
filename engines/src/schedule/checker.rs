//! Checks a schedule against its task.

use std::collections::{BTreeMap, BTreeSet};

use serde::Deserialize;

use super::{Input, Slot};
use crate::checking::{Checks, confirm, require};
use crate::input::{Id, Mistake};

/// No operation may end after this, so that every total is exact in JSON.
const LATEST_END: u64 = 100_000_000_000;

/// What a result says. A solver needs to give only its operations, and all else is checked if given.
#[derive(Deserialize)]
pub(crate) struct Claims {
    pub(crate) operations: Vec<Slot>,
    makespan: Option<u64>,
    tardiness: Option<u64>,
    lower_bound: Option<u64>,
    optimality_proven: Option<bool>,
    order: Option<Vec<Id>>,
    baseline_makespan: Option<u64>,
    improvement: Option<i128>,
}

pub(crate) struct Totals {
    pub(crate) makespan: u64,
    pub(crate) tardiness: u64,
}

/// The totals of `slots`, if they are a schedule of the task.
pub(crate) fn totals(input: &Input, slots: &[Slot]) -> Result<Totals, Mistake> {
    let fault = |job: &Id, step: usize, problem: &str| {
        Mistake::new("operations", format!("operation {step} of `{job}` {problem}"))
    };
    let mut left = BTreeMap::new();
    for slot in slots {
        if left.insert((&slot.job, slot.operation), slot).is_some() {
            return Err(fault(&slot.job, slot.operation, "is there twice"));
        }
    }
    let mut totals = Totals { makespan: 0, tardiness: 0 };
    for job in &input.jobs {
        let mut ready = 0;
        for (step, operation) in job.operations.iter().enumerate() {
            let fault = |problem| fault(&job.id, step, problem);
            let slot = left.remove(&(&job.id, step)).ok_or_else(|| fault("is missing"))?;
            if slot.machine != operation.machine {
                return Err(fault("is on the wrong machine"));
            } else if slot.end.checked_sub(slot.start) != Some(operation.duration) {
                return Err(fault("does not take its duration"));
            } else if slot.start < ready {
                return Err(fault("starts before the one before it ends"));
            } else if slot.end > LATEST_END {
                return Err(fault("ends after 10^11"));
            }
            ready = slot.end;
        }
        totals.makespan = totals.makespan.max(ready);
        totals.tardiness += ready.saturating_sub(job.due);
    }
    if let Some(((job, step), _)) = left.pop_first() {
        return Err(fault(job, step, "is not in the task"));
    }
    let mut by_machine: Vec<_> = slots.iter().collect();
    by_machine.sort_by_key(|slot| (&slot.machine, slot.start));
    let overlaps =
        |pair: &&[&Slot]| pair[0].machine == pair[1].machine && pair[1].start < pair[0].end;
    if let Some([one, other]) = by_machine.windows(2).find(overlaps) {
        let problem = format!("overlaps one of `{}` on `{}`", one.job, one.machine);
        return Err(fault(&other.job, other.operation, &problem));
    }
    Ok(totals)
}

pub(crate) fn check(input: &Input, claims: &Claims) -> Result<Checks, Mistake> {
    let Totals { makespan, tardiness } = totals(input, &claims.operations)?;
    confirm("makespan", claims.makespan, makespan)?;
    confirm("tardiness", claims.tardiness, tardiness)?;
    let baseline = one_job_after_another(input);
    confirm("baseline_makespan", claims.baseline_makespan, baseline)?;
    confirm("improvement", claims.improvement, i128::from(baseline) - i128::from(makespan))?;
    let bound = claims.lower_bound.unwrap_or(0);
    require(bound <= makespan.min(baseline), "lower_bound", "a known schedule ends before it")?;
    if claims.optimality_proven == Some(true) {
        confirm("lower_bound", claims.lower_bound, makespan)?;
    }
    if let Some(order) = &claims.order {
        let jobs: BTreeSet<_> = input.jobs.iter().map(|job| &job.id).collect();
        let is_whole = order.len() == jobs.len() && jobs == order.iter().collect();
        require(is_whole, "order", "it does not have each job once")?;
    }
    Ok(vec![
        "each operation is there once, on its machine and for its duration",
        "each job's operations are in their order",
        "no machine has two operations at once",
        "the makespan, the tardiness and the baseline follow from the times",
    ])
}

fn one_job_after_another(input: &Input) -> u64 {
    let mut free_at = BTreeMap::new();
    for job in &input.jobs {
        let mut time = 0;
        for operation in &job.operations {
            let free = free_at.entry(&operation.machine).or_insert(0);
            time = time.max(*free) + operation.duration;
            *free = time;
        }
    }
    free_at.into_values().max().unwrap_or(0)
}
