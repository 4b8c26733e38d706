//! Which system broke a gate on one input, and what each scored.

use std::collections::BTreeMap;

use successor_protocol::fault::{Fault, Stop};
use successor_protocol::mission::Equality;
use successor_protocol::receipt::{Cause, Failure};
use successor_protocol::{PerSystem, Score, System};

use super::{Contest, Opinion};
use crate::sandbox::{Error, Run};
use crate::{Spool, equality};

/// The runs on one input, and what was wrong with them.
#[derive(Debug)]
#[non_exhaustive]
pub struct Judgement {
    /// The runs.
    pub runs: PerSystem<Run>,
    /// The gates that were broken.
    pub failures: Vec<Failure>,
    /// Set if the checker neither accepted nor rejected.
    pub fault: Option<Fault>,
    /// The checker's run on each output that it did not accept.
    pub objections: Vec<(System, Run)>,
    /// What each scored, if the metric is a score and all passed.
    pub scores: Option<PerSystem<Score>>,
}

impl Judgement {
    /// Whether every system passed.
    pub fn is_clean(&self) -> bool {
        self.failures.is_empty() && self.fault.is_none()
    }

    /// On a malformed input, every system must exit with a status other than zero.
    pub(super) fn of_refusals(runs: PerSystem<Run>) -> Self {
        let failure = |(system, run): (System, &Run)| match run.stop {
            Some(Stop::Status(_)) => None,
            stop => {
                Some(Failure { system, cause: stop.map_or(Cause::AcceptedMalformed, Cause::from) })
            }
        };
        let failures = runs.iter().filter_map(failure).collect();
        Self { runs, failures, fault: None, objections: Vec::new(), scores: None }
    }
}

impl Contest<'_> {
    /// Holds the outputs to the `label`, or without one to the incumbent's output.
    pub fn judge(
        &self,
        input: &Spool,
        label: Option<&Spool>,
        runs: PerSystem<Run>,
    ) -> Result<Judgement, Error> {
        let stopped = runs
            .iter()
            .filter_map(|(system, run)| Some(Failure { system, cause: run.stop?.into() }));
        let mut failures: Vec<_> = stopped.collect();
        let (objections, opinions) = Default::default();
        let mut judge = Judge { contest: self, input, label, runs: &runs, objections, opinions };
        // Without either there is nothing to hold the others to.
        if label.is_some() || runs.current.stop.is_none() {
            failures.extend(judge.wrong_outputs()?);
        }
        failures.sort_by_key(|failure| failure.system);
        let score = |system, _| match judge.opinions.get(&system) {
            Some(Opinion::Accepted(Some(score))) => Ok(*score),
            _ => Err(()),
        };
        let (scores, fault, objections) =
            (runs.try_map(score).ok(), judge.fault(), judge.objections);
        Ok(Judgement { runs, failures, fault, objections, scores })
    }
}

struct Judge<'a> {
    contest: &'a Contest<'a>,
    input: &'a Spool,
    label: Option<&'a Spool>,
    runs: &'a PerSystem<Run>,
    objections: Vec<(System, Run)>,
    opinions: BTreeMap<System, Opinion>,
}

fn cause(opinion: Opinion) -> Option<Cause> {
    match opinion {
        Opinion::Accepted(_) => None,
        Opinion::Unscorable => Some(Cause::InvalidScore),
        Opinion::Rejected | Opinion::Fault(_) => Some(Cause::WrongOutput),
    }
}

impl Judge<'_> {
    fn fault(&self) -> Option<Fault> {
        self.opinions.values().find_map(|opinion| match opinion {
            Opinion::Fault(fault) => Some(*fault),
            _ => None,
        })
    }

    fn wrong_outputs(&mut self) -> Result<Vec<Failure>, Error> {
        let mut wrong = Vec::new();
        for (system, run) in self.runs.iter().filter(|(_, run)| run.stop.is_none()) {
            let opinion = self.opinion(system, &run.stdout)?;
            self.opinions.insert(system, opinion);
            wrong.extend(cause(opinion).map(|cause| Failure { system, cause }));
            if system == System::Current && !wrong.is_empty() && self.label.is_none() {
                return Ok(wrong);
            }
        }
        if wrong.is_empty() || self.fault().is_some() || self.label.is_some() {
            return Ok(wrong);
        }
        // A wrong output bars a release for good, so first see that the reference can pass itself.
        let again = self.contest.run(System::Current, self.input)?;
        let is_steady =
            again.stop.is_some() || cause(self.opinion(System::Current, &again.stdout)?).is_none();
        Ok(if is_steady {
            wrong
        } else {
            vec![Failure { system: System::Current, cause: Cause::Unsteady }]
        })
    }

    fn opinion(&mut self, system: System, output: &Spool) -> Result<Opinion, Error> {
        let incumbents = &self.runs.current.stdout;
        match self.opinions.get(&System::Current) {
            // The same bytes as the incumbent's accepted output need no second opinion.
            Some(known @ Opinion::Accepted(_))
                if equality::equal(
                    &Equality::Bytes,
                    incumbents.reopened()?,
                    output.reopened()?,
                )? =>
            {
                return Ok(*known);
            }
            None if !self.could_fault_the_incumbent() => return Ok(Opinion::Accepted(None)),
            _ => {}
        }
        let (opinion, run) =
            self.contest.check(self.input, self.label.unwrap_or(incumbents), output)?;
        self.objections.extend(run.filter(|_| cause(opinion).is_some()).map(|run| (system, run)));
        Ok(opinion)
    }

    /// Otherwise its output is simply the reference.
    fn could_fault_the_incumbent(&self) -> bool {
        self.label.is_some()
            || self.contest.checker.is_some()
            || *self.contest.equality() == Equality::Json
    }
}
