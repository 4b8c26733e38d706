//! Frozen commands, unpacked and ready to run in the sandbox.

use successor_protocol::fault::{Fault, Stop};
use successor_protocol::freeze::Freeze;
use successor_protocol::mission::{Check, Equality, Limits};
use successor_protocol::program::Program;
use successor_protocol::receipt::Unit;
use successor_protocol::{PerSystem, System, limits};
use successor_runner::sandbox::{Installed, Installer, Invocation, Run, Sandbox};
use successor_runner::{Spool, equality};
use successor_store::Blobs;

use crate::bench::{Bench, Trial};
use crate::custodian::{Custodian, FOREIGN};
use crate::error::Error;
use crate::judge::Judgement;

/// The quickest of this many runs on an empty input is a system's start-up time.
const START_UP_RUNS: usize = 3;

pub(crate) struct Commands<'a> {
    sandbox: Sandbox<'a>,
    installer: Installer<'a>,
    systems: PerSystem<Installed>,
    check: ReadyCheck<'a>,
    limits: Limits,
}

enum ReadyCheck<'a> {
    Equal(&'a Equality),
    Program(Installed),
}

/// What a check made of one output.
pub(crate) struct Opinion {
    pub(crate) accepted: bool,
    /// The checker's run, where there was one.
    pub(crate) checker: Option<Run>,
}

impl<'a> Commands<'a> {
    pub(crate) fn install(
        freeze: &'a Freeze,
        blobs: &Blobs,
        sandbox: Sandbox<'a>,
    ) -> Result<Self, Error> {
        let mut installer = Installer::new(sandbox.workspace);
        let mut install = |program: &Program| -> Result<Installed, Error> {
            Ok(installer.install(program, blobs.open(&program.snapshot)?.0)?)
        };
        let systems = freeze
            .systems
            .try_map(|_, release| install(release.program().ok_or(Fault::InvalidFreeze)?))?;
        let check = match &freeze.mission.check {
            Check::Equal(equality) => ReadyCheck::Equal(equality),
            Check::Program(checker) => ReadyCheck::Program(install(checker)?),
        };
        Ok(Self { sandbox, installer, systems, check, limits: freeze.mission.limits })
    }

    pub(crate) fn run(&self, system: System, input: &Spool) -> Result<Run, Error> {
        self.run_within(self.systems.get(system).ok_or(FOREIGN)?, input, &self.limits)
    }

    fn run_within(&self, system: &Installed, input: &Spool, limits: &Limits) -> Result<Run, Error> {
        let files = [("input", input)];
        let invocation =
            Invocation { files: &files, stdin: Some("input"), ..Invocation::default() };
        Ok(self.sandbox.run(system, &invocation, limits)?)
    }

    /// Checks `output`, given the incumbent's.
    pub(crate) fn check(
        &self,
        input: &Spool,
        expected: &Spool,
        output: &Spool,
    ) -> Result<Opinion, Error> {
        let checker = match &self.check {
            ReadyCheck::Equal(equality) => {
                let accepted = equality::equal(equality, expected.reopened()?, output.reopened()?)?;
                return Ok(Opinion { accepted, checker: None });
            }
            ReadyCheck::Program(checker) => checker,
        };
        let files = [("input", input), ("output", output), ("expected", expected)];
        let invocation =
            Invocation { files: &files, stdin: Some("output"), ..Invocation::default() };
        let run = self.sandbox.run(checker, &invocation, &self.limits.for_tools())?;
        Ok(Opinion { accepted: run.stop.is_none(), checker: Some(run) })
    }

    /// Whether the check could reject the incumbent's own output.
    pub(crate) fn judges_the_incumbent(&self) -> bool {
        matches!(self.check, ReadyCheck::Program(_) | ReadyCheck::Equal(Equality::Json))
    }
}

impl Bench for Commands<'_> {
    fn trial(&self, custodian: &mut Custodian) -> Result<Trial, Error> {
        let input = self.sandbox.workspace.spool()?;
        let Some(workload) = custodian.draw(input.rewound()?, limits::WORKLOAD_BYTES)? else {
            return Ok(Trial::Exhausted);
        };
        let runs = workload.in_drawn_order(&self.systems, |system| {
            self.run_within(system, &input, &self.limits)
        })?;
        let judgement = Judgement::of(self, &input, runs)?;
        if judgement.is_clean() {
            return Ok(Trial::Passed(workload.into_unit(judgement.runs.map(|_, run| run.usage))));
        }
        judgement.hand_over(custodian)?;
        judgement.fault.map_or(Ok(Trial::Failed(judgement.failures)), |fault| Err(fault.into()))
    }

    /// Whatever its exit status. It only informs a report, so it runs after the units and gets
    /// little more time than they took.
    fn start_up_times(&self, units: &[Unit]) -> Result<PerSystem<Option<u64>>, Error> {
        let empty = self.sandbox.workspace.spool()?;
        self.systems.try_map(|system, installed| {
            let times = units.iter().filter_map(|unit| Some(unit.runs.get(system)?.wall_ns));
            let Some(quickest_ns) = times.min() else { return Ok(None) };
            let time_ms = self.limits.time_ms.min(2 * quickest_ns / 1_000_000 + 50);
            let mut least = u64::MAX;
            for _ in 0..START_UP_RUNS {
                let run = self.run_within(installed, &empty, &Limits { time_ms, ..self.limits })?;
                if !matches!(run.stop, None | Some(Stop::Status(_))) {
                    return Ok(None);
                }
                least = least.min(run.usage.wall_ns);
            }
            Ok(Some(least))
        })
    }

    fn confirm_unchanged(&self) -> Result<(), Error> {
        Ok(self.installer.confirm_unchanged()?)
    }
}
