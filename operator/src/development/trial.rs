//! `try`: a candidate on the public cases and a few development workloads.

use std::time::Instant;

use successor_protocol::mission::Case;
use successor_protocol::v2::Unit;

use super::failure::{GateFailure, last_lines};
use super::{DevelopmentRunner, Error};

/// The outcome of a `try`, which ends at the first input on which a gate is broken, unless the
/// mission says to keep going.
#[derive(Default)]
pub(crate) struct Trial {
    /// How many public cases every system passed.
    pub(crate) cases: usize,
    pub(crate) units: Vec<Unit>,
    /// The gates that were broken on the first such input.
    pub(crate) failures: Vec<GateFailure>,
    /// The name of each workload on which a gate was broken.
    pub(crate) failed_on: Vec<String>,
    /// The first thing that the candidate wrote to stderr while passing.
    pub(crate) remark: Option<String>,
}

impl DevelopmentRunner<'_> {
    pub(crate) fn trial(&self, seed: u64, units: usize) -> Result<Trial, Error> {
        let (mut trial, units) = (self.try_cases()?, self.available(units));
        if units == 0 && self.mission.cases.is_empty() {
            return Err(Error::NoDevelopmentWorkloads);
        }
        self.measure(&mut trial, seed, units).map(|()| trial)
    }

    pub(crate) fn try_cases(&self) -> Result<Trial, Error> {
        let mut trial = Trial::default();
        for case in &self.mission.cases {
            trial.failures = self.try_case(case)?;
            if !trial.failures.is_empty() {
                break;
            }
            trial.cases += 1;
        }
        Ok(trial)
    }

    pub(super) fn try_case(&self, case: &Case) -> Result<Vec<GateFailure>, Error> {
        self.failures(&case.name, &self.installed.try_case(case, &self.case(case)?.content)?)
    }

    pub(super) fn measure(&self, trial: &mut Trial, seed: u64, units: usize) -> Result<(), Error> {
        let (options, started) = (&self.mission.options, Instant::now());
        let is_warmed = options.warm_up.is_some() && units > 0 && trial.failures.is_empty();
        for _ in (0..).take_while(|runs| is_warmed && !options.is_warm(*runs, started.elapsed())) {
            if !self.run_and_judge(&self.workload(seed, 0)?, 0)?.is_clean() {
                break;
            }
        }
        for index in 0..units {
            if !trial.failures.is_empty() && !options.keep_going {
                break;
            }
            self.report_progress(index, units);
            let input = self.workload(seed, index)?;
            let judgement = self.run_and_judge(&input, index)?;
            if !judgement.is_clean() {
                if trial.failures.is_empty() {
                    trial.failures = self.failures(&input.name, &judgement)?;
                }
                trial.failed_on.push(input.name);
            } else {
                trial.units.push(self.unit(&input, &judgement)?);
                let remark = last_lines(&judgement.runs.candidate.stderr)?;
                trial.remark = trial.remark.take().or(Some(remark).filter(|text| !text.is_empty()));
            }
        }
        Ok(())
    }
}
