//! The task with numbers in place of names.
//!
//! A schedule is kept as an *order*: a list of all operations in which each job's stay in sequence.
//! Machines serve them in that order, each as early as it can start, so every order is valid.

use std::collections::{BTreeMap, HashMap};
use std::ops::Range;

use crate::input::Id;
use crate::schedule::Input;

/// The index, in a pair, of what looks towards the start of the schedule.
pub(super) const BEFORE: usize = 0;
/// The index of what looks towards its end.
pub(super) const AFTER: usize = 1;

pub(super) struct Operation {
    pub job: usize,
    pub machine: usize,
    pub duration: u64,
    /// The work that its job has before it and after it.
    pub job_work: [u64; 2],
}

pub(super) struct Job {
    pub operations: Range<usize>,
    pub work: u64,
    pub due: u64,
}

pub(super) struct Shop {
    pub operations: Vec<Operation>,
    pub jobs: Vec<Job>,
    /// The operations of each machine.
    pub machines: Vec<Vec<usize>>,
}

/// Less is better, and the makespan counts first.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct Score {
    pub makespan: u64,
    pub tardiness: u64,
}

impl Shop {
    pub(super) fn new(input: &Input) -> Self {
        let (mut operations, mut jobs, mut machines) = (Vec::new(), Vec::new(), Vec::new());
        let mut numbers = BTreeMap::new();
        for job in &input.jobs {
            let work = job.operations.iter().map(|operation| operation.duration).sum();
            let (first, mut done) = (operations.len(), 0);
            for operation in &job.operations {
                let machine = *numbers.entry(&operation.machine).or_insert(machines.len());
                machines.resize(numbers.len(), Vec::new());
                machines[machine].push(operations.len());
                let duration = operation.duration;
                let job_work = [done, work - done - duration];
                operations.push(Operation { job: jobs.len(), machine, duration, job_work });
                done += duration;
            }
            jobs.push(Job { operations: first..operations.len(), work, due: job.due });
        }
        Self { operations, jobs, machines }
    }

    /// Whole jobs, as the input lists them.
    pub(super) fn baseline(&self) -> Vec<usize> {
        (0..self.operations.len()).collect()
    }

    /// The order in which each mention of a job stands for its next operation. Mentions too many are
    /// dropped, and operations that are left over come last.
    pub(super) fn order_of(&self, jobs: impl Iterator<Item = usize>) -> Vec<usize> {
        let mut left: Vec<_> = self.jobs.iter().map(|job| job.operations.clone()).collect();
        let mut order: Vec<_> = jobs.filter_map(|job| left[job].next()).collect();
        order.extend(left.into_iter().flatten());
        order
    }

    /// As [`Self::order_of`], for jobs given by id. Unknown ids are dropped.
    pub(super) fn order_of_ids(&self, input: &Input, ids: &[Id]) -> Vec<usize> {
        let numbers: HashMap<_, _> = input.jobs.iter().map(|job| &job.id).zip(0..).collect();
        self.order_of(ids.iter().filter_map(|id| numbers.get(id).copied()))
    }

    /// The start of each operation under `order`, and the totals.
    pub(super) fn times(&self, order: &[usize]) -> (Vec<u64>, Score) {
        let mut starts = vec![0; order.len()];
        let mut free = vec![0; self.jobs.len() + self.machines.len()];
        let (job_free, machine_free) = free.split_at_mut(self.jobs.len());
        for &operation in order {
            let Operation { job, machine, duration, .. } = self.operations[operation];
            let start = job_free[job].max(machine_free[machine]);
            starts[operation] = start;
            (job_free[job], machine_free[machine]) = (start + duration, start + duration);
        }
        let score = self.score(|at| starts[at] + self.operations[at].duration);
        (starts, score)
    }

    /// The totals of a schedule, from the `end` of each operation.
    pub(super) fn score(&self, end: impl Fn(usize) -> u64) -> Score {
        let mut score = Score { makespan: 0, tardiness: 0 };
        for job in &self.jobs {
            let end = end(job.operations.end - 1);
            score.makespan = score.makespan.max(end);
            score.tardiness += end.saturating_sub(job.due);
        }
        score
    }
}
