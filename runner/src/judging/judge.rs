//! Which system broke a gate on one input, and what each scored.

use std::collections::BTreeMap;
use std::ops::RangeInclusive;
use std::time::{Duration, Instant};

use successor_protocol::fault::{Fault, Stop};
use successor_protocol::mission::Equality;
use successor_protocol::receipt::{Cause, Failure};
use successor_protocol::v2::{Rows, Usage};
use successor_protocol::{PerSystem, Score, System};

use super::{CheckOutcome, InstalledMission};
use crate::sandbox::{Error, Run};
use crate::serving::RequestTimes;
use crate::{Spool, equality};

/// How often Current runs again before another system's output is called wrong. A Current that
/// picks one of two outputs at random gets through once in 256 times at the least, and once in a
/// million at the most.
const STEADY_RUNS: RangeInclusive<u32> = 8..=20;
/// After this long, the least of those runs will do.
const STEADY_TIME: Duration = Duration::from_secs(3);
/// A printed time of day has changed after this long.
const CLOCK_TICK: Duration = Duration::from_millis(1100);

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
    /// What each system scored, if the metric is a score and all passed.
    pub scores: Option<PerSystem<Score>>,
    /// The times within the runs, if the programs are long-lived.
    #[doc(hidden)]
    pub requests: Option<PerSystem<RequestTimes>>,
    /// Which systems got each row right, if the input is rows of a table.
    #[doc(hidden)]
    pub rows: Rows,
    /// What each system used on average, if it ran once for each of those rows.
    pub(super) mean_usage: Option<PerSystem<Usage>>,
}

impl Judgement {
    pub(super) fn new(failures: Vec<Failure>, runs: PerSystem<Run>) -> Self {
        let (fault, objections, scores, requests, rows, mean_usage) = Default::default();
        Self { runs, failures, fault, objections, scores, requests, rows, mean_usage }
    }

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
        Self::new(runs.iter().filter_map(failure).collect(), runs)
    }
}

impl InstalledMission<'_> {
    /// Checks the outputs against the `label`, or without a label against Current's output.
    pub fn judge(
        &self,
        input: &Spool,
        label: Option<&Spool>,
        runs: PerSystem<Run>,
    ) -> Result<Judgement, Error> {
        self.judge_with(input, label, runs, self.is_current_steady)
    }

    /// Like [`Self::judge`]. If Current `is_steady`, it is not run again to see that.
    pub(super) fn judge_with(
        &self,
        input: &Spool,
        label: Option<&Spool>,
        runs: PerSystem<Run>,
        is_steady: bool,
    ) -> Result<Judgement, Error> {
        let stopped = runs.iter().filter_map(|(system, run)| {
            Some(Failure { system, cause: self.failure_of(run)?.into() })
        });
        let mut failures: Vec<_> = stopped.collect();
        let (objections, outcomes) = Default::default();
        let mut judge = Judge { mission: self, input, label, runs: &runs, objections, outcomes };
        // With no label and no output from Current, there is nothing to check against.
        if label.is_some() || self.failure_of(&runs.current).is_none() {
            failures.extend(judge.wrong_outputs(is_steady)?);
        }
        failures.sort_by_key(|failure| failure.system);
        let score = |system, _| match judge.outcomes.get(&system) {
            Some(CheckOutcome::Accepted(Some(score))) => Ok(*score),
            _ => Err(()),
        };
        let (scores, fault, objections) =
            (runs.try_map(score).ok(), judge.fault(), judge.objections);
        Ok(Judgement { fault, objections, scores, ..Judgement::new(failures, runs) })
    }
}

struct Judge<'a> {
    mission: &'a InstalledMission<'a>,
    input: &'a Spool,
    label: Option<&'a Spool>,
    runs: &'a PerSystem<Run>,
    objections: Vec<(System, Run)>,
    outcomes: BTreeMap<System, CheckOutcome>,
}

fn cause(outcome: CheckOutcome) -> Option<Cause> {
    match outcome {
        CheckOutcome::Accepted(_) => None,
        CheckOutcome::Unscorable => Some(Cause::InvalidScore),
        CheckOutcome::Rejected | CheckOutcome::Fault(_) => Some(Cause::WrongOutput),
    }
}

impl Judge<'_> {
    fn fault(&self) -> Option<Fault> {
        self.outcomes.values().find_map(|outcome| match outcome {
            CheckOutcome::Fault(fault) => Some(*fault),
            _ => None,
        })
    }

    fn wrong_outputs(&mut self, is_steady: bool) -> Result<Vec<Failure>, Error> {
        let mut wrong = Vec::new();
        for (system, run) in
            self.runs.iter().filter(|(_, run)| self.mission.failure_of(run).is_none())
        {
            if !self.has_currents_status(run) {
                wrong.push(Failure { system, cause: Cause::ExitStatus });
                continue;
            }
            let outcome = self.outcome(system, &run.stdout)?;
            self.outcomes.insert(system, outcome);
            wrong.extend(cause(outcome).map(|cause| Failure { system, cause }));
            if system == System::Current && !wrong.is_empty() && self.label.is_none() {
                return Ok(wrong);
            }
        }
        if wrong.is_empty() || self.fault().is_some() || self.label.is_some() {
            return Ok(wrong);
        }
        let unsteady = Failure { system: System::Current, cause: Cause::Unsteady };
        Ok(if is_steady || self.is_current_steady(&wrong)? { wrong } else { vec![unsteady] })
    }

    /// A wrong output bars a release, so Current must first agree with itself again and again.
    fn is_current_steady(&mut self, wrong: &[Failure]) -> Result<bool, Error> {
        let started = Instant::now();
        for done in 0..*STEADY_RUNS.end() {
            if STEADY_RUNS.contains(&done) && started.elapsed() > STEADY_TIME {
                break;
            }
            if !self.passes_again(System::Current)? {
                return Ok(false);
            }
        }
        // A system that is right this time may print the clock, and so may Current.
        for failure in wrong {
            if self.passes_again(failure.system)? {
                std::thread::sleep(CLOCK_TICK.saturating_sub(started.elapsed()));
                return self.passes_again(System::Current);
            }
        }
        Ok(true)
    }

    /// Whether `run` gave an answer, with the exit status of Current's if that gave one too.
    fn has_currents_status(&self, run: &Run) -> bool {
        let answered = |run| self.mission.failure_of(run).is_none();
        answered(run) && (run.stop == self.runs.current.stop || !answered(&self.runs.current))
    }

    fn passes_again(&mut self, system: System) -> Result<bool, Error> {
        let (again, objections) = (self.mission.run(system, self.input)?, self.objections.len());
        let passes = self.has_currents_status(&again)
            && cause(self.outcome(system, &again.stdout)?).is_none();
        // The checker has had its say on the other systems already.
        if system != System::Current {
            self.objections.truncate(objections);
        }
        Ok(passes)
    }

    fn outcome(&mut self, system: System, output: &Spool) -> Result<CheckOutcome, Error> {
        let currents_output = &self.runs.current.stdout;
        match self.outcomes.get(&System::Current) {
            // An output with the same bytes as Current's accepted one needs no check of its own.
            Some(known @ CheckOutcome::Accepted(_))
                if equality::same_answers(&Equality::Bytes, currents_output, output)? =>
            {
                return Ok(*known);
            }
            None if !self.can_current_be_wrong() => return Ok(CheckOutcome::Accepted(None)),
            _ => {}
        }
        let (outcome, run) =
            self.mission.check_output(self.input, self.label, currents_output, output)?;
        self.objections.extend(run.filter(|_| cause(outcome).is_some()).map(|run| (system, run)));
        Ok(outcome)
    }

    /// Whether a check could reject Current's output. If not, that output is simply the reference.
    fn can_current_be_wrong(&self) -> bool {
        self.label.is_some()
            || self.mission.checker.is_some()
            || (*self.mission.equality() == Equality::Json && self.mission.serving().is_none())
    }
}
