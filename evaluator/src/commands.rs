//! Frozen commands, run in the sandbox.

use std::fs::File;
use std::io::{self, Read};

use successor_protocol::fault::Stop;
use successor_protocol::mission::{Case, Limits};
use successor_protocol::receipt::Failure;
use successor_protocol::v2::drawing::FailureFile;
use successor_protocol::v2::{Freeze, Mission, Unit};
use successor_protocol::{PerSystem, limits};
use successor_runner::judging::{InstalledMission, Judgement};
use successor_runner::sandbox::Sandbox;
use successor_runner::{Spool, Workspace, redaction};
use successor_store::Blobs;

use crate::custodian::Custodian;
use crate::error::CommonError;
use crate::systems::{Rechecked, Systems, UnitOutcome};

/// The quickest of this many runs on an empty input is a system's start-up time.
const START_UP_RUNS: usize = 3;
/// How much is kept of a stderr, or of an output that passed its limit.
const EXCERPT_BYTES: u64 = 1 << 20;

pub(crate) struct Commands<'a> {
    installed: InstalledMission<'a>,
    mission: &'a Mission,
    workspace: &'a Workspace,
    blobs: Blobs,
}

impl<'a> Commands<'a> {
    pub(crate) fn install(
        freeze: &'a Freeze,
        blobs: &Blobs,
        sandbox: Sandbox<'a>,
    ) -> Result<Self, CommonError> {
        let archives = |snapshot: &_| File::open(blobs.path(snapshot));
        let installed =
            InstalledMission::new(&freeze.mission, &freeze.systems, &archives, sandbox)?;
        Ok(Self {
            installed,
            mission: &freeze.mission,
            workspace: sandbox.workspace,
            blobs: blobs.clone(),
        })
    }

    fn judge_case(&self, case: &Case) -> Result<Judgement, CommonError> {
        let input = self.workspace.spool()?;
        io::copy(&mut self.blobs.open(&case.content)?.0, &mut input.rewound()?)?;
        Ok(self.installed.try_case(case, &input)?)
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
        let mut send = |kind, content: &mut dyn Read, size| -> Result<(), CommonError> {
            let (content, size) = redaction::without(&secrets, content, size)?;
            Ok(custodian.send_failure_file(kind, content, size)?)
        };
        for (system, run) in judgement.runs.iter() {
            let most = if run.stop == Some(Stop::Output) { EXCERPT_BYTES } else { u64::MAX };
            for (kind, mut content) in [
                (FailureFile::Output(system), excerpt(&run.stdout, most)?),
                (
                    FailureFile::Errors { system, stop: run.stop },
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
            send(FailureFile::Checker(*system), &mut stdout.chain(stderr), size)?;
        }
        Ok(())
    }
}

impl Systems for Commands<'_> {
    fn case_count(&self) -> usize {
        self.mission.cases.len()
    }

    fn try_case(&self, index: usize) -> Result<Vec<Failure>, CommonError> {
        let judgement = self.judge_case(&self.mission.cases[index])?;
        judgement.fault.map_or(Ok(judgement.failures), |fault| Err(fault.into()))
    }

    fn run_unit(&self, custodian: &mut Custodian) -> Result<UnitOutcome, CommonError> {
        let input = self.workspace.spool()?;
        let Some(workload) = custodian.draw(input.rewound()?, limits::WORKLOAD_BYTES)? else {
            return Ok(UnitOutcome::Exhausted);
        };
        let label = custodian.label(&workload, self.workspace)?;
        let runs = workload.in_drawn_order(&self.installed.systems(), |system| {
            Ok(self.installed.run(*system, &input)?)
        })?;
        let judgement = self.installed.judge(&input, label.as_ref(), runs)?;
        if judgement.is_clean() {
            let mut unit = workload.into_unit(judgement.runs.map(|_, run| run.usage.into()));
            unit.scores = judgement.scores;
            return Ok(UnitOutcome::Passed(unit));
        }
        self.send_failure_files(&judgement, custodian)?;
        judgement
            .fault
            .map_or(Ok(UnitOutcome::Failed(judgement.failures)), |fault| Err(fault.into()))
    }

    fn recheck(&self, input: &Spool, label: Option<&Spool>) -> Result<Rechecked, CommonError> {
        let runs =
            self.installed.systems().try_map(|system, _| self.installed.run(system, input))?;
        let judgement = self.installed.judge(input, label, runs)?;
        judgement
            .fault
            .map_or(Ok((judgement.failures, judgement.scores)), |fault| Err(fault.into()))
    }

    /// A run counts whatever its exit status. These times only inform a report, so they are taken
    /// after the units, with a time limit of about twice the quickest unit.
    fn start_up_times(&self, units: &[Unit]) -> Result<PerSystem<Option<u64>>, CommonError> {
        let (empty, limits) = (self.workspace.spool()?, self.mission.limits);
        self.installed.systems().try_map(|system, _| {
            let times = units.iter().filter_map(|unit| Some(unit.runs.get(system)?.wall_ns));
            let Some(quickest_ns) = times.min() else { return Ok(None) };
            let time_ms = limits.time_ms.min(2 * quickest_ns / 1_000_000 + 50);
            let mut least = u64::MAX;
            for _ in 0..START_UP_RUNS {
                let run =
                    self.installed.run_within(system, &empty, &Limits { time_ms, ..limits })?;
                if !matches!(run.stop, None | Some(Stop::Status(_))) {
                    return Ok(None);
                }
                least = least.min(run.usage.wall_ns);
                // The empty input takes as long as a workload. Noise would hardly cause that, so
                // further runs would tell nothing new.
                if least.abs_diff(quickest_ns) < quickest_ns / 20 {
                    break;
                }
            }
            Ok(Some(least))
        })
    }

    fn confirm_unchanged(&self) -> Result<(), CommonError> {
        Ok(self.installed.confirm_unchanged()?)
    }
}
