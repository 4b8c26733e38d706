//! Which command broke a gate on one workload.

use std::io::Read;

use successor_protocol::fault::{Fault, Stop};
use successor_protocol::messages::custody::Exhibit;
use successor_protocol::mission::Equality;
use successor_protocol::receipt::{Cause, Failure};
use successor_protocol::{PerSystem, System};
use successor_runner::sandbox::Run;
use successor_runner::{Spool, equality};

use crate::commands::Commands;
use crate::custodian::Custodian;
use crate::error::Error;

/// What is kept of a complaint, or of an output that never ended.
const EXCERPT_BYTES: u64 = 1 << 20;
/// A checker's way to say no. Any other failure is its own.
const REJECTED: Stop = Stop::Status(1);

/// The runs on one workload, and what was wrong with them.
pub(crate) struct Judgement {
    pub(crate) runs: PerSystem<Run>,
    pub(crate) failures: Vec<Failure>,
    /// Set if the checker neither accepted nor rejected.
    pub(crate) fault: Option<Fault>,
    objections: Vec<(System, Run)>,
}

impl Judgement {
    pub(crate) fn of(
        bench: &Commands<'_>,
        input: &Spool,
        runs: PerSystem<Run>,
    ) -> Result<Self, Error> {
        let stopped = runs.iter().filter_map(|(system, run)| Some((system, run.stop?)));
        let mut failures: Vec<_> =
            stopped.map(|(system, stop)| Failure { system, cause: stop.into() }).collect();
        let mut judge = Judge { bench, input, runs: &runs, objections: Vec::new(), fault: None };
        // Without the incumbent's output there is nothing to hold the others to.
        if runs.current.stop.is_none() {
            failures.extend(judge.wrong_outputs()?);
        }
        failures.sort_by_key(|failure| failure.system);
        let Judge { objections, fault, .. } = judge;
        Ok(Self { runs, failures, fault, objections })
    }

    pub(crate) fn is_clean(&self) -> bool {
        self.failures.is_empty() && self.fault.is_none()
    }

    /// Gives the custodian everything that the programs wrote. The operator gets none of it.
    pub(crate) fn hand_over(&self, custodian: &mut Custodian) -> Result<(), Error> {
        let excerpt = |spool: &Spool, most: u64| -> Result<_, Error> {
            Ok(spool.reopened()?.take(spool.size()?.min(most)))
        };
        for (system, run) in self.runs.iter() {
            let most = if run.stop == Some(Stop::Output) { EXCERPT_BYTES } else { u64::MAX };
            let errors = Exhibit::Errors { system, stop: run.stop };
            for (exhibit, content) in [
                (Exhibit::Output(system), excerpt(&run.stdout, most)?),
                (errors, excerpt(&run.stderr, EXCERPT_BYTES)?),
            ] {
                let size = content.limit();
                custodian.exhibit(exhibit, content, size)?;
            }
        }
        for (system, run) in &self.objections {
            let stdout = excerpt(&run.stdout, EXCERPT_BYTES)?;
            let stderr = excerpt(&run.stderr, EXCERPT_BYTES)?;
            let size = stdout.limit() + stderr.limit();
            custodian.exhibit(Exhibit::Checker(*system), stdout.chain(stderr), size)?;
        }
        Ok(())
    }
}

struct Judge<'a> {
    bench: &'a Commands<'a>,
    input: &'a Spool,
    runs: &'a PerSystem<Run>,
    objections: Vec<(System, Run)>,
    fault: Option<Fault>,
}

impl Judge<'_> {
    fn wrong_outputs(&mut self) -> Result<Vec<Failure>, Error> {
        let expected = &self.runs.current.stdout;
        let incumbent = |cause| vec![Failure { system: System::Current, cause }];
        if self.bench.judges_the_incumbent() && !self.accepts(System::Current, expected)? {
            return Ok(incumbent(Cause::WrongOutput));
        }
        let mut wrong = Vec::new();
        for (system, run) in self.runs.iter().skip(1).filter(|(_, run)| run.stop.is_none()) {
            if !self.is_as_good(system, &run.stdout)? {
                wrong.push(Failure { system, cause: Cause::WrongOutput });
            }
        }
        if wrong.is_empty() || self.fault.is_some() {
            return Ok(wrong);
        }
        // A wrong output bars a release for good, so first see that the reference can pass itself.
        let again = self.bench.run(System::Current, self.input)?;
        let is_steady = again.stop.is_some() || self.is_as_good(System::Current, &again.stdout)?;
        Ok(if is_steady { wrong } else { incumbent(Cause::Unsteady) })
    }

    /// The same bytes as the incumbent's accepted output need no second opinion.
    fn is_as_good(&mut self, system: System, output: &Spool) -> Result<bool, Error> {
        let expected = self.runs.current.stdout.reopened()?;
        Ok(equality::equal(&Equality::Bytes, expected, output.reopened()?)?
            || self.accepts(system, output)?)
    }

    fn accepts(&mut self, system: System, output: &Spool) -> Result<bool, Error> {
        let opinion = self.bench.check(self.input, &self.runs.current.stdout, output)?;
        if let Some(run) = opinion.checker.filter(|_| !opinion.accepted) {
            let own_failure = run.stop.filter(|stop| *stop != REJECTED);
            self.fault = self.fault.or(own_failure.map(Fault::CheckerFailed));
            self.objections.push((system, run));
        }
        Ok(opinion.accepted)
    }
}
