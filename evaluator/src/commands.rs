//! Frozen commands, run in the sandbox.

use std::fs::File;
use std::io::{self, Read};

use successor_protocol::fault::Stop;
use successor_protocol::freeze::Freeze;
use successor_protocol::messages::custody::Exhibit;
use successor_protocol::mission::{Case, Limits, Mission};
use successor_protocol::receipt::{Failure, Unit};
use successor_protocol::{PerSystem, limits};
use successor_runner::contest::{Contest, Judgement};
use successor_runner::sandbox::Sandbox;
use successor_runner::{Spool, Workspace, redaction};
use successor_store::Blobs;

use crate::bench::{Bench, Rechecked, Trial};
use crate::custodian::Custodian;
use crate::error::Error;

/// The quickest of this many runs on an empty input is a system's start-up time.
const START_UP_RUNS: usize = 3;
/// What is kept of a complaint, or of an output that never ended.
const EXCERPT_BYTES: u64 = 1 << 20;

pub(crate) struct Commands<'a> {
    contest: Contest<'a>,
    mission: &'a Mission,
    workspace: &'a Workspace,
    blobs: Blobs,
}

impl<'a> Commands<'a> {
    pub(crate) fn install(
        freeze: &'a Freeze,
        blobs: &Blobs,
        sandbox: Sandbox<'a>,
    ) -> Result<Self, Error> {
        let archives = |snapshot: &_| File::open(blobs.path(snapshot));
        let contest = Contest::install(&freeze.mission, &freeze.systems, &archives, sandbox)?;
        Ok(Self {
            contest,
            mission: &freeze.mission,
            workspace: sandbox.workspace,
            blobs: blobs.clone(),
        })
    }

    fn judge_case(&self, case: &Case) -> Result<Judgement, Error> {
        let input = self.workspace.spool()?;
        io::copy(&mut self.blobs.open(&case.content)?.0, &mut input.rewound()?)?;
        Ok(self.contest.try_case(case, &input)?)
    }

    /// Gives the custodian everything that the programs wrote. The operator gets none of it.
    fn hand_over(&self, judgement: &Judgement, custodian: &mut Custodian) -> Result<(), Error> {
        let secrets = Vec::from_iter(self.contest.secrets());
        let excerpt = |spool: &Spool, most: u64| -> Result<_, Error> {
            Ok(spool.reopened()?.take(spool.size()?.min(most)))
        };
        let mut exhibit = |exhibit, content: &mut dyn Read, size| -> Result<(), Error> {
            let (content, size) = redaction::without(&secrets, content, size)?;
            Ok(custodian.exhibit(exhibit, content, size)?)
        };
        for (system, run) in judgement.runs.iter() {
            let most = if run.stop == Some(Stop::Output) { EXCERPT_BYTES } else { u64::MAX };
            for (what, mut content) in [
                (Exhibit::Output(system), excerpt(&run.stdout, most)?),
                (Exhibit::Errors { system, stop: run.stop }, excerpt(&run.stderr, EXCERPT_BYTES)?),
            ] {
                let size = content.limit();
                exhibit(what, &mut content, size)?;
            }
        }
        for (system, run) in &judgement.objections {
            let (stdout, stderr) =
                (excerpt(&run.stdout, EXCERPT_BYTES)?, excerpt(&run.stderr, EXCERPT_BYTES)?);
            let size = stdout.limit() + stderr.limit();
            exhibit(Exhibit::Checker(*system), &mut stdout.chain(stderr), size)?;
        }
        Ok(())
    }
}

impl Bench for Commands<'_> {
    fn case_count(&self) -> usize {
        self.mission.cases.len()
    }

    fn try_case(&self, index: usize) -> Result<Vec<Failure>, Error> {
        let judgement = self.judge_case(&self.mission.cases[index])?;
        judgement.fault.map_or(Ok(judgement.failures), |fault| Err(fault.into()))
    }

    fn trial(&self, custodian: &mut Custodian) -> Result<Trial, Error> {
        let input = self.workspace.spool()?;
        let Some(workload) = custodian.draw(input.rewound()?, limits::WORKLOAD_BYTES)? else {
            return Ok(Trial::Exhausted);
        };
        let label = custodian.label(&workload, self.workspace)?;
        let runs = workload.in_drawn_order(&self.contest.systems(), |system| {
            Ok(self.contest.run(*system, &input)?)
        })?;
        let judgement = self.contest.judge(&input, label.as_ref(), runs)?;
        if judgement.is_clean() {
            let unit = workload.into_unit(judgement.runs.map(|_, run| run.usage));
            return Ok(Trial::Passed(Unit { scores: judgement.scores, ..unit }));
        }
        self.hand_over(&judgement, custodian)?;
        judgement.fault.map_or(Ok(Trial::Failed(judgement.failures)), |fault| Err(fault.into()))
    }

    fn recheck(&self, input: &Spool, label: Option<&Spool>) -> Result<Rechecked, Error> {
        let runs = self.contest.systems().try_map(|system, _| self.contest.run(system, input))?;
        let judgement = self.contest.judge(input, label, runs)?;
        judgement
            .fault
            .map_or(Ok((judgement.failures, judgement.scores)), |fault| Err(fault.into()))
    }

    /// Whatever its exit status. It only informs a report, so it runs after the units and gets
    /// little more time than they took.
    fn start_up_times(&self, units: &[Unit]) -> Result<PerSystem<Option<u64>>, Error> {
        let (empty, limits) = (self.workspace.spool()?, self.mission.limits);
        self.contest.systems().try_map(|system, _| {
            let times = units.iter().filter_map(|unit| Some(unit.runs.get(system)?.wall_ns));
            let Some(quickest_ns) = times.min() else { return Ok(None) };
            let time_ms = limits.time_ms.min(2 * quickest_ns / 1_000_000 + 50);
            let mut least = u64::MAX;
            for _ in 0..START_UP_RUNS {
                let run = self.contest.run_within(system, &empty, &Limits { time_ms, ..limits })?;
                if !matches!(run.stop, None | Some(Stop::Status(_))) {
                    return Ok(None);
                }
                least = least.min(run.usage.wall_ns);
                // It takes as long as a workload does, which noise would hardly bring about.
                if least.abs_diff(quickest_ns) < quickest_ns / 20 {
                    break;
                }
            }
            Ok(Some(least))
        })
    }

    fn confirm_unchanged(&self) -> Result<(), Error> {
        Ok(self.contest.confirm_unchanged()?)
    }
}
