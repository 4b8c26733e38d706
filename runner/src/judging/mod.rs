//! Runs the systems of a mission on one input, and judges their outputs.
//!
//! An examination and a development run both go through here, so that they cannot disagree.

mod generator;
mod judge;
mod labels;
mod rows;
mod running;
mod weak_outputs;

use std::fs::File;

use successor_protocol::fault::{Fault, Stop};
use successor_protocol::mission::{Case, Equality, Limits};
use successor_protocol::program::Release;
use successor_protocol::v2::{Check, Metric, Mission, Refusal, Usage};
use successor_protocol::{Digest, PerSystem, Score, System, Unscored};

use crate::sandbox::uncompiled_environments;
use crate::sandbox::{Error, Installed, Installer, Invocation, Precision, Run, Sandbox};
use crate::serving::{self, Serving};
use crate::{Spool, equality};

pub use generator::Generator;
pub use judge::Judgement;
#[doc(hidden)]
pub use running::Order;
#[doc(hidden)]
pub use weak_outputs::OutputWatch;

/// The exit status with which a checker rejects an output. Any other failure is the checker's
/// fault.
const REJECTED: Stop = Stop::Status(1);
/// A checker's output that is longer than this cannot be a score.
const SCORE_BYTES: u64 = 4096;

/// Opens the snapshot with a digest.
pub type Archives<'a> = &'a dyn Fn(&Digest) -> std::io::Result<File>;

/// The systems and the check of a mission, unpacked and ready to run.
pub struct InstalledMission<'a> {
    sandbox: Sandbox<'a>,
    installer: Installer<'a>,
    mission: Mission,
    systems: PerSystem<Installed>,
    checker: Option<Installed>,
    without_bytecode: Vec<System>,
    /// Whether Current was found to agree with itself, and need not be run again to see that.
    #[doc(hidden)]
    pub is_current_steady: bool,
}

/// What a check made of one output.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum CheckOutcome {
    /// The output is correct. It has this score if the mission measures scores.
    Accepted(Option<Score>),
    /// The output is wrong.
    Rejected,
    /// The output's score is not finite.
    Unscorable,
    /// The checker neither accepted nor rejected the output.
    Fault(Fault),
}

impl<'a> InstalledMission<'a> {
    /// Unpacks the programs.
    #[doc(hidden)]
    pub fn new(
        mission: &Mission,
        systems: &PerSystem<Release>,
        archives: Archives<'_>,
        sandbox: Sandbox<'a>,
    ) -> Result<Self, Error> {
        let mut installer = Installer::new(sandbox.workspace);
        let programs =
            systems.try_map(|_, release| release.program().ok_or(Error::InvalidSnapshot))?;
        let measures = |metric| mission.rule.measures(metric);
        let precision = Precision { cpu: measures(Metric::Cpu), memory: measures(Metric::Memory) };
        let systems = systems.try_map(|_, release| {
            let snapshot = release.program().ok_or(Error::InvalidSnapshot)?.snapshot;
            let mut installed = installer.install_release(release, archives(&snapshot)?)?;
            installed.precision = precision;
            Ok::<_, Error>(installed)
        })?;
        let uncompiled = programs.map(|_, program| uncompiled_environments(program));
        // An environment that all systems share slows them alike.
        let is_shared = uncompiled.iter().all(|(_, own)| *own == uncompiled.current);
        let mut without_bytecode = Vec::new();
        for ((system, program), (_, installed)) in programs.iter().zip(systems.iter()) {
            let is_compiled = sandbox.compile_python(program, installed, &mission.limits)?
                && (is_shared || uncompiled.get(system).is_none_or(Vec::is_empty));
            without_bytecode.extend((!is_compiled).then_some(system));
        }
        let checker = match &mission.check {
            Check::Equal(_) | Check::None => None,
            Check::Program(checker) => {
                Some(installer.install(checker, archives(&checker.snapshot)?)?)
            }
            _ => unreachable!("a kind of check cannot be run"),
        };
        let installed = Self {
            is_current_steady: false,
            sandbox,
            installer,
            mission: mission.clone(),
            systems,
            checker,
            without_bytecode,
        };
        if let Some(serving) = installed.serving() {
            installed.systems.try_map(|_, program| serving.require_fit(program))?;
        }
        Ok(installed)
    }

    /// The systems that take part.
    pub fn systems(&self) -> PerSystem<System> {
        self.systems.map(|system, _| system)
    }

    /// The systems that may have to compile Python on every run, where the others need not.
    #[doc(hidden)]
    pub fn without_bytecode(&self) -> &[System] {
        &self.without_bytecode
    }

    /// What the sandbox has refused each system so far.
    #[doc(hidden)]
    pub fn refusals(&self) -> Vec<(System, Refusal)> {
        let own = |(system, installed): (System, &Installed)| {
            installed.refusals().into_iter().map(move |refusal| (system, refusal))
        };
        self.systems.iter().flat_map(own).collect()
    }

    /// What each system used, with the size of its answer where the verdict rests on that.
    #[doc(hidden)]
    pub fn usage(&self, judgement: &Judgement) -> Result<PerSystem<Usage>, Error> {
        if let Some(mean) = &judgement.mean_usage {
            return Ok(mean.clone());
        }
        judgement.runs.try_map(|system, run| {
            let mut usage = Usage::from(run.usage);
            if self.mission.rule.measures(Metric::Size) {
                usage.answer_bytes = run.stdout.answer_bytes()?;
            }
            if let Some(times) = judgement.requests.as_ref().and_then(|times| times.get(system)) {
                (usage.start_ns, usage.p50_ns, usage.p99_ns) =
                    (times.start_ns, times.percentile(50), times.percentile(99));
            }
            Ok(usage)
        })
    }

    /// How `run` failed to give an answer, if it did.
    #[doc(hidden)]
    pub fn failure_of(&self, run: &Run) -> Option<Stop> {
        run.stop
            .filter(|stop| !(self.mission.options.same_status && matches!(stop, Stop::Status(_))))
    }

    /// Runs one system on `input`.
    pub fn run(&self, system: System, input: &Spool) -> Result<Run, Error> {
        self.run_within(system, input, &self.mission.limits)
    }

    /// Runs one system on `input`, under other limits than the mission's.
    pub fn run_within(&self, system: System, input: &Spool, limits: &Limits) -> Result<Run, Error> {
        let program = self.systems.get(system).ok_or(Error::InvalidSnapshot)?;
        match self.serving() {
            Some(serving) => Serving { limits: *limits, ..serving }.run_alone(program, input),
            None => self.sandbox.run_on(program, input, limits),
        }
    }

    /// How the systems are run, if they are long-lived.
    fn serving(&self) -> Option<Serving<'a>> {
        let Mission { options, limits, rule, .. } = &self.mission;
        Some(Serving {
            sandbox: self.sandbox,
            serve: options.serve?,
            limits: *limits,
            warm_up: options.warm_up_requests(),
            alternates: Metric::ALL.into_iter().any(|metric| rule.measures(metric)),
        })
    }

    /// Runs every system on a public case, whose content is `input`, and judges them.
    pub fn try_case(&self, case: &Case, input: &Spool) -> Result<Judgement, Error> {
        let order = self.order(0);
        if case.malformed {
            Ok(Judgement::of_refusals(self.run_all(input, &order)?.0))
        } else {
            self.run_and_judge(input, None, &order)
        }
    }

    /// Checks `output`. Also returns the checker's run, where there was one.
    pub fn check(
        &self,
        input: &Spool,
        expected: &Spool,
        output: &Spool,
    ) -> Result<(CheckOutcome, Option<Run>), Error> {
        let is_scored = self.mission.rule.score.is_some();
        let Some(checker) = &self.checker else {
            let is_equal =
                self.mission.check == Check::None || self.same_answers(expected, output)?;
            let outcome = match (is_scored, is_equal) {
                (true, _) => {
                    CheckOutcome::Accepted(Some(if is_equal { Score::ONE } else { Score::ZERO }))
                }
                (_, true) => CheckOutcome::Accepted(None),
                _ => CheckOutcome::Rejected,
            };
            return Ok((outcome, None));
        };
        let files = [("input", input), ("output", output), ("expected", expected)];
        let invocation =
            Invocation { files: &files, stdin: Some("output"), ..Invocation::default() };
        let run = self.sandbox.run(checker, &invocation, &self.mission.limits.for_tools())?;
        let is_accuracy = self.mission.is_scored_by_labels();
        let outcome = match run.stop {
            Some(REJECTED) if is_accuracy => CheckOutcome::Accepted(Some(Score::ZERO)),
            None if is_accuracy => CheckOutcome::Accepted(Some(Score::ONE)),
            Some(REJECTED) => CheckOutcome::Rejected,
            Some(stop) => CheckOutcome::Fault(Fault::CheckerFailed(stop)),
            None if !is_scored => CheckOutcome::Accepted(None),
            None if run.stdout.size()? > SCORE_BYTES => CheckOutcome::Fault(Fault::NoScore),
            None => match Score::from_checker(&run.stdout.excerpt(SCORE_BYTES)?) {
                Ok(score) => CheckOutcome::Accepted(Some(score)),
                Err(Unscored::NotFinite) => CheckOutcome::Unscorable,
                Err(Unscored::NotANumber) => CheckOutcome::Fault(Fault::NoScore),
            },
        };
        Ok((outcome, Some(run)))
    }

    /// Checks `output` against the `label`, or without a label against `currents` output.
    fn check_output(
        &self,
        input: &Spool,
        label: Option<&Spool>,
        currents: &Spool,
        output: &Spool,
    ) -> Result<(CheckOutcome, Option<Run>), Error> {
        match label {
            Some(label) => self.check_against_label(input, label, output),
            None => self.check(input, currents, output),
        }
    }

    fn same_answers(&self, expected: &Spool, actual: &Spool) -> std::io::Result<bool> {
        match self.mission.options.serve {
            Some(serve) => serving::same_answers(serve, self.equality(), expected, actual),
            None => equality::same_answers(self.equality(), expected, actual),
        }
    }

    fn equality(&self) -> &Equality {
        match &self.mission.check {
            Check::Equal(equality) => equality,
            _ => &Equality::Bytes,
        }
    }

    /// The values of the variables that any of the programs is passed.
    pub fn secrets(&self) -> impl Iterator<Item = &str> {
        self.systems
            .iter()
            .map(|(_, system)| system)
            .chain(&self.checker)
            .flat_map(Installed::secrets)
    }

    /// Refuses if any interpreter has changed since it was installed.
    pub fn confirm_unchanged(&self) -> Result<(), Error> {
        self.installer.confirm_unchanged()
    }
}
