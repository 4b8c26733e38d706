//! Schedule: give each operation of each job a time on its machine, so that all end soonest.

pub(crate) mod checker;
pub mod engine;

use std::collections::HashMap;

use serde::{Deserialize, Serialize};

use crate::input::{self, Id, Mistake, counted, within};

/// The most operations in a task.
pub const MOST_OPERATIONS: usize = 10_000;
/// When a job that names no time is due.
pub const DEFAULT_DUE: u64 = 10_000_000;

/// One step of a job, which has its machine to itself and is never interrupted.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
#[expect(missing_docs, reason = "the names say it all")]
pub struct Operation {
    pub machine: Id,
    pub duration: u64,
}

/// Operations that run one after another. A job may come back to a machine.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
#[expect(missing_docs, reason = "the names say it all")]
pub struct Job {
    pub id: Id,
    pub operations: Vec<Operation>,
    #[serde(default = "default_due")]
    pub due: u64,
}

fn default_due() -> u64 {
    DEFAULT_DUE
}

/// The `work` of a schedule.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Input {
    /// What is to be done. Each can start at time 0.
    pub jobs: Vec<Job>,
    /// What times are counted in.
    #[serde(default = "input::default_unit")]
    pub unit: String,
}

/// An operation, and when it runs.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[expect(missing_docs, reason = "the names say it all")]
pub struct Slot {
    pub job: Id,
    /// Its place in its job, from 0.
    pub operation: usize,
    pub machine: Id,
    pub start: u64,
    pub end: u64,
}

/// The `result` of a schedule.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Answer {
    /// Every operation, by its start.
    pub operations: Vec<Slot>,
    /// When the last one ends.
    pub makespan: u64,
    /// How long after its due time each late job ends, added up.
    pub tardiness: u64,
    /// No schedule ends before this.
    #[serde(default)]
    pub lower_bound: u64,
    /// Whether `makespan` is `lower_bound`.
    #[serde(default)]
    pub optimality_proven: bool,
    /// The jobs, by their starts.
    pub order: Vec<Id>,
    /// The makespan when whole jobs are placed in the order of the input, each operation after all
    /// that its machine already has.
    pub baseline_makespan: u64,
    /// `baseline_makespan` less `makespan`.
    pub improvement: i64,
    /// The steps that the search took.
    pub evaluations: u64,
    /// As in the input.
    pub unit: String,
    /// How the schedule was made.
    pub method: String,
    /// What the result does not show.
    pub limits: String,
}

impl Input {
    pub(crate) fn validate(&self) -> Result<(), Mistake> {
        let total = self.jobs.iter().map(|job| job.operations.len()).sum();
        counted("jobs", (total, "operations"), 1..=MOST_OPERATIONS)?;
        for (at, job) in self.jobs.iter().enumerate() {
            let list = format_args!("jobs[{at}].operations");
            counted(list, (job.operations.len(), "operations"), 1..=MOST_OPERATIONS)?;
            within(format_args!("jobs[{at}].due"), job.due, 0..=1_000_000_000_000)?;
            for (step, operation) in job.operations.iter().enumerate() {
                within(format_args!("{list}[{step}].duration"), operation.duration, 1..=100_000)?;
            }
        }
        input::unique("jobs", self.jobs.iter().map(|job| &job.id))?;
        input::unit(&self.unit)
    }

    /// A slip of the shift key would add a machine, and so shorten the schedule.
    pub(crate) fn require_one_spelling(&self) -> Result<(), Mistake> {
        let mut spellings = HashMap::new();
        for (at, job) in self.jobs.iter().enumerate() {
            for (step, Operation { machine, .. }) in job.operations.iter().enumerate() {
                let first = *spellings.entry(machine.as_str().to_lowercase()).or_insert(machine);
                if first != machine {
                    let place = format!("jobs[{at}].operations[{step}].machine");
                    let problem = format!("`{machine}` differs from `{first}` in case alone");
                    return Err(Mistake::new(place, problem));
                }
            }
        }
        Ok(())
    }
}
