//! The public cases, the warm-up and the units, until the rule or a gate ends them.

use std::time::{Duration, Instant};

use successor_protocol::System;
use successor_protocol::receipt::{Cause, Failure, Shortage};
use successor_protocol::v2::evaluation::Progress;
use successor_protocol::v2::{Commitment, Freeze, Measurements};
use successor_protocol::v2::{Schedule, WeakOutputs};

use crate::custodian::Custodian;
use crate::error::CommonError;
use crate::systems::Purpose;
use crate::systems::{Systems, UnitOutcome};

const CASES_AT_ONCE: Duration = Duration::from_millis(200);

/// Runs public cases for a short while only, so that a request to pause is answered soon.
pub(crate) fn try_cases(
    systems: &dyn Systems,
    measurements: &mut Measurements,
    custodian: &mut Custodian,
) -> Result<(), CommonError> {
    let started = Instant::now();
    while has_cases_left(systems, measurements) && started.elapsed() < CASES_AT_ONCE {
        measurements.failures = systems.try_case(measurements.cases, Some(custodian))?;
        measurements.cases += u32::from(measurements.failures.is_empty());
    }
    Ok(())
}

pub(crate) fn has_cases_left(systems: &dyn Systems, measurements: &Measurements) -> bool {
    (measurements.cases as usize) < systems.case_count() && measurements.failures.is_empty()
}

/// Measures one workload at a time, so that the operator can pause between workloads.
pub(crate) struct Measuring<'a> {
    systems: &'a dyn Systems,
    schedule: Schedule,
    /// How many earlier failures the custodian serves first.
    earlier_failures: u32,
    /// How many rows are to be scored, where they are the units.
    rows: Option<u32>,
    deadline: Instant,
    is_warm: bool,
    has_decided: bool,
    measurements: Measurements,
}

impl<'a> Measuring<'a> {
    /// `tried` is what the trial run found, if there was one.
    pub(crate) fn begin(
        systems: &'a dyn Systems,
        freeze: &Freeze,
        commitment: &Commitment,
        tried: Measurements,
    ) -> Self {
        let mut measurements = tried;
        if commitment.barred_by.is_some() {
            measurements = Measurements::default();
            measurements.failures.push(Failure { system: System::Candidate, cause: Cause::Barred });
        }
        Self {
            systems,
            schedule: freeze.schedule(commitment.attempt),
            earlier_failures: commitment.earlier_failures,
            rows: freeze.mission.rows_to_score(),
            deadline: Instant::now() + Duration::from_millis(freeze.mission.limits.examination_ms),
            is_warm: false,
            has_decided: false,
            measurements,
        }
    }

    pub(crate) fn is_over(&self) -> bool {
        let Measurements { failures, shortage, .. } = &self.measurements;
        self.has_decided || !failures.is_empty() || shortage.is_some()
    }

    pub(crate) fn progress(&self) -> Progress {
        if let Some(next_look) = self.rows {
            let done = self.measurements.rows.total().try_into().unwrap_or(u32::MAX);
            return Progress::Measuring { done, next_look };
        }
        let (done, repeats_from) = (self.measurements.units.len(), self.measurements.repeats_from);
        let next_look = self.schedule.looks(repeats_from).find(|look| *look > done).unwrap_or(done);
        let [done, next_look] = [done, next_look].map(|count| count.try_into().unwrap_or(u32::MAX));
        Progress::Measuring { done, next_look }
    }

    pub(crate) fn step(&mut self, custodian: &mut Custodian) -> Result<(), CommonError> {
        let measurements = &mut self.measurements;
        if has_cases_left(self.systems, measurements) {
            return try_cases(self.systems, measurements, custodian);
        }
        if Instant::now() > self.deadline {
            measurements.shortage = Some(Shortage::Time);
            return Ok(());
        }
        let earlier = &mut measurements.earlier;
        let purpose = match self.is_warm {
            _ if earlier.met + earlier.skipped < self.earlier_failures => Purpose::EarlierFailure,
            false => Purpose::WarmUp,
            true => Purpose::Unit,
        };
        let outcome = self.systems.run_unit(purpose, custodian)?;
        let is_met = matches!(outcome, UnitOutcome::Passed { .. } | UnitOutcome::Failed(_));
        earlier.met += u32::from(is_met && purpose == Purpose::EarlierFailure);
        match (outcome, purpose) {
            (UnitOutcome::Exhausted, _) => measurements.shortage = Some(Shortage::Workloads),
            (UnitOutcome::Skipped, _) => earlier.skipped += 1,
            (UnitOutcome::Failed(failures), _) => measurements.failures = failures,
            (UnitOutcome::Passed { unit, .. }, Purpose::EarlierFailure) => earlier.units.push(unit),
            (UnitOutcome::Passed { .. }, Purpose::WarmUp) | (UnitOutcome::Unrun, _) => {
                self.is_warm = true
            }
            (UnitOutcome::Passed { unit, repeats }, Purpose::Unit) => {
                measurements.units.push(unit);
                let number = measurements.units.len().try_into().ok().filter(|_| repeats);
                measurements.repeats_from = measurements.repeats_from.or(number);
                measurements.rows = self.systems.rows();
                self.has_decided = match self.rows {
                    Some(all) => measurements.rows.total() >= all.into(),
                    None => self.schedule.ends_at(measurements),
                };
            }
        }
        Ok(())
    }

    pub(crate) fn finish(mut self) -> Measurements {
        let measurements = &mut self.measurements;
        measurements.rows.failed_on = self.systems.rows().failed_on;
        // One output is no surprise in a benchmark, which may have a single input.
        let is_telling =
            |weakness: &_| *weakness == WeakOutputs::Empty || measurements.repeats_from.is_none();
        measurements.weak_outputs = self
            .systems
            .weak_outputs()
            .filter(is_telling)
            .filter(|_| measurements.failures.is_empty());
        self.measurements
    }
}
