//! The warm-up and the units, until the rule or a gate ends them.

use std::sync::atomic::{AtomicU32, Ordering};
use std::time::{Duration, Instant};

use successor_protocol::System;
use successor_protocol::custody::Commitment;
use successor_protocol::messages::evaluation::Progress;
use successor_protocol::mission::Mission;
use successor_protocol::receipt::{Cause, Failure, Measurements, Shortage, Unit};
use successor_protocol::rule::Rule;

use crate::bench::Bench;
use crate::custodian::Custodian;
use crate::error::Error;
use crate::judge::Judgement;

/// The number of finished units, for the thread that reports progress.
#[derive(Default)]
pub(crate) struct Tally(AtomicU32);

impl Tally {
    pub(crate) fn progress(&self, rule: &Rule) -> Progress {
        let done = self.0.load(Ordering::Relaxed);
        let mut looks = rule.looks().filter_map(|look| u32::try_from(look).ok());
        Progress::Measuring { done, next_look: looks.find(|look| *look >= done).unwrap_or(done) }
    }
}

pub(crate) fn measure(
    mission: &Mission,
    commitment: &Commitment,
    bench: &Bench<'_>,
    custodian: &mut Custodian,
    tally: &Tally,
) -> Result<Measurements, Error> {
    let mut measurements = Measurements::default();
    if commitment.barred_by.is_some() {
        measurements.failures.push(Failure { system: System::Candidate, cause: Cause::Barred });
        return Ok(measurements);
    }
    let deadline = Instant::now() + Duration::from_millis(mission.limits.examination_ms);
    let mut is_warm = false;
    while !mission.rule.ends_at(commitment.attempt, &measurements.units) {
        if Instant::now() > deadline {
            measurements.shortage = Some(Shortage::Time);
            break;
        }
        let Some(workload) = custodian.draw(bench.sandbox.workspace)? else {
            measurements.shortage = Some(Shortage::Workloads);
            break;
        };
        let judgement = Judgement::of(bench, &workload.content, bench.run_all(&workload)?)?;
        if !judgement.is_clean() {
            judgement.hand_over(custodian)?;
            judgement.fault.map_or(Ok(()), Err)?;
            measurements.failures = judgement.failures;
            break;
        }
        if std::mem::replace(&mut is_warm, true) {
            let runs = judgement.runs.map(|_, run| run.usage);
            let (workload, family) = (workload.commitment, workload.family);
            measurements.units.push(Unit { workload, family, runs });
            tally.0.fetch_add(1, Ordering::Relaxed);
        }
    }
    Ok(measurements)
}
