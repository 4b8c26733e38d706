//! First schedules, from rules that pick what a free machine does next.

use super::run::Run;
use super::shop::{AFTER, BEFORE, Operation};
use crate::search::Stopped;

#[derive(Clone, Copy)]
pub(super) enum Rule {
    /// The job with the most work after this operation.
    MostWorkLeft,
    /// The job that is due first, or, once it must be late, could end first.
    JobDue,
    /// The same for the operation, which is due after its share of the time that its job has.
    OperationDue,
    /// `JobDue` before this time, and from then on `MostWorkLeft`, which ends sooner.
    JobDueUntil(u64),
}

/// Builds an order in which no machine is idle while an operation waits for it.
pub(super) fn dispatch(run: &mut Run<'_>, rule: Rule) -> Result<Vec<usize>, Stopped> {
    let shop = run.shop;
    let rank = |operation: usize, start: u64| {
        let Operation { job, duration, job_work, .. } = shop.operations[operation];
        let job = &shop.jobs[job];
        match rule {
            Rule::MostWorkLeft => u64::MAX - job_work[AFTER],
            Rule::JobDueUntil(time) if start >= time => u64::MAX - job_work[AFTER],
            Rule::JobDue | Rule::JobDueUntil(_) => job.due.max(start + duration + job_work[AFTER]),
            Rule::OperationDue => {
                let due = job.due.saturating_mul(job_work[BEFORE] + duration) / job.work;
                due.max(start + duration)
            }
        }
    };
    // The next operation of each unfinished job, and when its job is ready for it.
    let mut waiting: Vec<_> = shop.jobs.iter().map(|job| (job.operations.start, 0)).collect();
    let mut machine_free = vec![0; shop.machines.len()];
    let mut order = Vec::new();
    while !waiting.is_empty() {
        run.spend(waiting.len())?;
        let mut first = (u64::MAX, 0, 0);
        for (at, &(operation, ready)) in waiting.iter().enumerate() {
            let start = machine_free[shop.operations[operation].machine].max(ready);
            if start <= first.0 {
                first = first.min((start, rank(operation, start), at));
            }
        }
        let (start, _, at) = first;
        let (operation, _) = waiting.swap_remove(at);
        let Operation { machine, duration, job_work, .. } = shop.operations[operation];
        machine_free[machine] = start + duration;
        order.push(operation);
        if job_work[AFTER] > 0 {
            waiting.push((operation + 1, start + duration));
        }
    }
    Ok(order)
}
