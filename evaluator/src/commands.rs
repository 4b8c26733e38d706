//! Frozen commands, run in the sandbox.

use std::cell::RefCell;
use std::io::{self, Read};
use std::time::Instant;

use successor_protocol::System;
use successor_protocol::fault::Stop;
use successor_protocol::mission::Limits;
use successor_protocol::receipt::Failure;
use successor_protocol::v2::drawing::FailureFile;
use successor_protocol::v2::{Extension, Observations, Rows, WeakOutputs};
use successor_protocol::v2::{Freeze, Unit};
use successor_protocol::{PerSystem, limits};
use successor_runner::judging::OutputWatch;
use successor_runner::judging::{InstalledMission, Judgement};
use successor_runner::sandbox::Sandbox;
use successor_runner::{Spool, Workspace, redaction};
use successor_store::Blobs;

use crate::custodian::Custodian;
use crate::error::CommonError;
use crate::observer::Observer;
use crate::systems::{Purpose, is_obsolete, skips_warm_up};
use crate::systems::{Rechecked, Systems, UnitOutcome};

/// The median of this many runs on an empty input is a system's start-up time.
const START_UP_RUNS: usize = 3;
/// A candidate is slower on an earlier failure's workload only if it is so this many times in a row.
/// With many such workloads, one stall would otherwise be likely to cost it a win.
const SLOW_RUNS: u32 = 3;
/// How much is kept of a stderr, or of an output that passed its limit.
const EXCERPT_BYTES: u64 = 1 << 20;

pub(crate) struct Commands<'a> {
    installed: InstalledMission<'a>,
    freeze: &'a Freeze,
    workspace: &'a Workspace,
    blobs: Blobs,
    outputs: RefCell<OutputWatch>,
    observer: RefCell<Observer>,
    rows: RefCell<Rows>,
    /// The extension of the latest workload.
    extension: RefCell<Option<Extension>>,
}

impl<'a> Commands<'a> {
    pub(crate) fn install(
        freeze: &'a Freeze,
        blobs: &Blobs,
        sandbox: Sandbox<'a>,
    ) -> Result<Self, CommonError> {
        let archives = |snapshot: &_| blobs.file(snapshot);
        let installed =
            InstalledMission::new(&freeze.mission, &freeze.systems, &archives, sandbox)?;
        Ok(Self {
            installed,
            freeze,
            workspace: sandbox.workspace,
            blobs: blobs.clone(),
            outputs: RefCell::default(),
            observer: RefCell::default(),
            rows: RefCell::default(),
            extension: RefCell::default(),
        })
    }

    /// Under rule 1, the custodian is not sent a public case, and outputs are not watched.
    fn is_first_rule(&self) -> bool {
        self.freeze.rule_number().is_first()
    }

    /// Runs every system once, and judges them.
    fn judge(&self, input: &Spool, label: Option<&Spool>) -> Result<Judgement, CommonError> {
        Ok(self.installed.run_and_judge(input, label, &self.installed.order(0))?)
    }

    /// The gates that were broken. If anything went wrong, the `custodian` gets the failure files.
    fn failures(
        &self,
        judgement: Judgement,
        custodian: Option<&mut Custodian>,
    ) -> Result<Vec<Failure>, CommonError> {
        if let Some(custodian) = custodian.filter(|_| !judgement.is_clean()) {
            self.send_failure_files(&judgement, custodian)?;
        }
        judgement.fault.map_or(Ok(judgement.failures), |fault| Err(fault.into()))
    }

    /// The median time of `system` on an empty input. None if it does not finish.
    fn start_up_time(&self, system: System, typical_ns: u64) -> Result<Option<u64>, CommonError> {
        let empty = self.workspace.spool()?.with_extension(self.extension.borrow().as_ref())?;
        let limits = self.freeze.mission.limits;
        let limits =
            Limits { time_ms: limits.time_ms.min(2 * typical_ns / 1_000_000 + 50), ..limits };
        let mut times = Vec::new();
        for _ in 0..START_UP_RUNS {
            let run = self.installed.run_within(system, &empty, &limits)?;
            // A run counts whatever its exit status. One that stalled leaves the others to speak.
            if matches!(run.stop, None | Some(Stop::Status(_) | Stop::Signal(_))) {
                times.push(run.usage.wall_ns);
                // The empty input takes as long as a workload. Noise would hardly cause that, so
                // further runs would tell nothing new.
                if run.usage.wall_ns.abs_diff(typical_ns) < typical_ns / 20 {
                    break;
                }
            }
        }
        Ok(median(times))
    }

    /// Gives the custodian everything that the programs wrote. The operator gets none of it.
    fn send_failure_files(
        &self,
        judgement: &Judgement,
        custodian: &mut Custodian,
    ) -> Result<(), CommonError> {
        let secrets: Vec<_> = self.installed.secrets().collect();
        let excerpt = |spool: &Spool, most: u64| -> Result<_, CommonError> {
            Ok(spool.reopened()?.take(spool.size()?.min(most)))
        };
        let mut send =
            |kind: (FailureFile, bool), content: &mut dyn Read, size| -> Result<(), CommonError> {
                let (content, size) = redaction::without(&secrets, content, size)?;
                Ok(custodian.send_failure_file(kind, content, size)?)
            };
        for (system, run) in judgement.runs.iter() {
            let most = if run.stop == Some(Stop::Output) { EXCERPT_BYTES } else { u64::MAX };
            for (kind, mut content) in [
                (
                    (FailureFile::Output(system), run.stdout.is_folder()),
                    excerpt(&run.stdout, most)?,
                ),
                (
                    (FailureFile::Errors { system, stop: run.stop }, false),
                    excerpt(&run.stderr, EXCERPT_BYTES)?,
                ),
            ] {
                let size = content.limit();
                send(kind, &mut content, size)?;
            }
        }
        for (system, run) in &judgement.objections {
            let (stdout, stderr) =
                (excerpt(&run.stdout, EXCERPT_BYTES)?, excerpt(&run.stderr, EXCERPT_BYTES)?);
            let size = stdout.limit() + stderr.limit();
            send((FailureFile::Checker(*system), false), &mut stdout.chain(stderr), size)?;
        }
        Ok(())
    }
}

impl Systems for Commands<'_> {
    fn case_count(&self) -> usize {
        self.freeze.mission.cases.len()
    }

    fn try_case(
        &self,
        number: u32,
        custodian: Option<&mut Custodian>,
    ) -> Result<Vec<Failure>, CommonError> {
        let case = &self.freeze.mission.cases[number as usize];
        let extension = self.freeze.mission.extension_of(case).filter(|_| !self.is_first_rule());
        let input = self.workspace.spool()?.with_extension(extension.as_ref())?;
        io::copy(&mut self.blobs.open(&case.content)?.0, &mut input.rewound()?)?;
        let judgement = self.installed.try_case(case, &input)?;
        let mut custodian =
            custodian.filter(|custodian| !custodian.protocol.is_first() && !judgement.is_clean());
        custodian.as_mut().map(|custodian| custodian.send_case(number, &input)).transpose()?;
        self.failures(judgement, custodian)
    }

    fn try_workload(
        &self,
        input: &Spool,
        custodian: &mut Custodian,
    ) -> Result<Vec<Failure>, CommonError> {
        let judgement = self.judge(input, None)?;
        self.rows.borrow_mut().failed_on = judgement.rows.failed_on;
        self.failures(judgement, Some(custodian))
    }

    fn run_unit(
        &self,
        purpose: Purpose,
        custodian: &mut Custodian,
    ) -> Result<UnitOutcome, CommonError> {
        let input = self.workspace.spool()?;
        let Some(workload) = custodian.draw(input.rewound()?, limits::WORKLOAD_BYTES)? else {
            return Ok(UnitOutcome::Exhausted);
        };
        let input = input.with_extension(workload.extension.as_ref())?;
        self.extension.replace(workload.extension.clone());
        let label = custodian.label(&workload, self.workspace)?;
        let (started, options) = (Instant::now(), &self.freeze.mission.options);
        if purpose == Purpose::WarmUp && skips_warm_up(self.freeze, &input) {
            return Ok(UnitOutcome::Unrun);
        }
        let mut done = 0;
        let (unit, judgement) = loop {
            let order = workload.order(&self.installed.systems())?;
            let judgement = self.installed.run_and_judge(&input, label.as_ref(), order)?;
            self.rows.borrow_mut().merge(&judgement.rows);
            if purpose == Purpose::EarlierFailure && is_obsolete(&judgement.failures) {
                return Ok(UnitOutcome::Skipped);
            }
            if !judgement.is_clean() {
                return self.failures(judgement, Some(custodian)).map(UnitOutcome::Failed);
            }
            let mut unit = workload.unit(self.installed.usage(&judgement)?);
            unit.scores.clone_from(&judgement.scores);
            done += 1;
            let is_enough = match purpose {
                Purpose::EarlierFailure => {
                    done == SLOW_RUNS || !self.freeze.mission.rule.does_worse_on(&unit)
                }
                Purpose::WarmUp => options.is_warm(done, started.elapsed()),
                Purpose::Unit => true,
            };
            if is_enough {
                break (unit, judgement);
            }
        };
        if purpose == Purpose::Unit && !self.is_first_rule() {
            self.observer
                .borrow_mut()
                .see(&judgement.runs.try_map(|_, run| run.stdout.answer_bytes())?);
            judgement
                .requests
                .iter()
                .for_each(|times| self.observer.borrow_mut().see_requests(times));
            self.outputs.borrow_mut().see(&self.installed, (&input, label.as_ref()), judgement)?;
        }
        Ok(UnitOutcome::Passed { unit, repeats: workload.repeats })
    }

    fn candidate_fails(&self, input: &Spool, label: Option<&Spool>) -> Result<bool, CommonError> {
        let Judgement { failures, .. } =
            self.installed.run_and_judge_with(input, label, &self.installed.order(0), true)?;
        Ok(!failures.is_empty() && !is_obsolete(&failures))
    }

    fn recheck(&self, input: &Spool, label: Option<&Spool>) -> Result<Rechecked, CommonError> {
        let judgement = self.judge(input, label)?;
        let scores = judgement.scores.clone();
        self.rows.borrow_mut().merge(&judgement.rows);
        Ok((self.failures(judgement, None)?, scores))
    }

    /// These times only inform a report, so they are taken after the units, with a time limit of
    /// about twice the typical unit.
    fn start_up_times(&self, units: &[Unit]) -> Result<PerSystem<Option<u64>>, CommonError> {
        self.installed.systems().try_map(|system, _| {
            let times = units.iter().filter_map(|unit| Some(unit.runs.get(system)?.wall_ns));
            median(times.collect()).map_or(Ok(None), |typical| self.start_up_time(system, typical))
        })
    }

    fn weak_outputs(&self) -> Option<WeakOutputs> {
        self.outputs.borrow().weakness()
    }

    fn rows(&self) -> Rows {
        self.rows.borrow().clone()
    }

    fn observations(&self) -> Observations {
        let mut observations = self.observer.borrow().observations(&self.installed.systems());
        if !self.is_first_rule() {
            observations.without_bytecode = self.installed.without_bytecode().to_vec();
            // A program could spell out a little of a private case in what it tries, or in its times.
            if self.freeze.mission.is_private() {
                observations.requests.iter_mut().for_each(|requests| requests.times.clear());
            } else {
                observations.refusals = self.installed.refusals();
            }
        }
        observations
    }

    fn confirm_unchanged(&self) -> Result<(), CommonError> {
        Ok(self.installed.confirm_unchanged()?)
    }
}

fn median(mut times: Vec<u64>) -> Option<u64> {
    times.sort_unstable();
    times.get(times.len().saturating_sub(1) / 2).copied()
}
