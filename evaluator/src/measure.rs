//! The public cases, the warm-up and the units, until the rule or a gate ends them.

use std::time::{Duration, Instant};

use successor_protocol::System;
use successor_protocol::receipt::{Cause, Failure, Shortage};
use successor_protocol::v2::evaluation::Progress;
use successor_protocol::v2::{Commitment, Freeze, Measurements, Rule, RuleNumber};

use crate::custodian::Custodian;
use crate::error::CommonError;
use crate::systems::{Systems, UnitOutcome};

const CASES_AT_ONCE: Duration = Duration::from_millis(200);

/// Measures one workload at a time, so that the operator can pause between workloads.
pub(crate) struct Measuring<'a> {
    systems: &'a dyn Systems,
    rule_number: RuleNumber,
    rule: Rule,
    attempt: Option<u32>,
    deadline: Instant,
    is_warm: bool,
    has_decided: bool,
    pub(crate) measurements: Measurements,
}

impl<'a> Measuring<'a> {
    pub(crate) fn begin(
        systems: &'a dyn Systems,
        freeze: &Freeze,
        commitment: &Commitment,
    ) -> Self {
        let (mission, mut measurements) = (&freeze.mission, Measurements::default());
        if commitment.barred_by.is_some() {
            measurements.failures.push(Failure { system: System::Candidate, cause: Cause::Barred });
        }
        Self {
            systems,
            rule_number: freeze.rule_number(),
            rule: mission.rule,
            attempt: commitment.attempt,
            deadline: Instant::now() + Duration::from_millis(mission.limits.examination_ms),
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
        let done = self.measurements.units.len();
        let next_look = self.rule.looks().find(|look| *look > done).unwrap_or(done);
        let [done, next_look] = [done, next_look].map(|count| count.try_into().unwrap_or(u32::MAX));
        Progress::Measuring { done, next_look }
    }

    fn cases_passed(&self) -> usize {
        self.measurements.cases as usize
    }

    /// Tries public cases for a short while only, so that a request to pause is answered soon.
    fn try_cases(&mut self) -> Result<(), CommonError> {
        let started = Instant::now();
        while self.cases_passed() < self.systems.case_count()
            && started.elapsed() < CASES_AT_ONCE
            && !self.is_over()
        {
            self.measurements.failures = self.systems.try_case(self.cases_passed())?;
            self.measurements.cases += u32::from(self.measurements.failures.is_empty());
        }
        Ok(())
    }

    pub(crate) fn step(&mut self, custodian: &mut Custodian) -> Result<(), CommonError> {
        if self.cases_passed() < self.systems.case_count() {
            return self.try_cases();
        }
        if Instant::now() > self.deadline {
            self.measurements.shortage = Some(Shortage::Time);
            return Ok(());
        }
        match self.systems.run_unit(custodian)? {
            UnitOutcome::Exhausted => self.measurements.shortage = Some(Shortage::Workloads),
            UnitOutcome::Failed(failures) => self.measurements.failures = failures,
            UnitOutcome::Passed(_) if !self.is_warm => self.is_warm = true,
            UnitOutcome::Passed(unit) => {
                self.measurements.units.push(unit);
                self.has_decided =
                    self.rule_number.ends_at(&self.rule, self.attempt, &self.measurements.units);
            }
        }
        Ok(())
    }
}
