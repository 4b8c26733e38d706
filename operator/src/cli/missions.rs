//! The commands that take a mission's file, or write one.

use std::path::{Path, PathBuf};

use successor_authority::request::{
    ExaminationKind, ExaminationRequest, Request, Source, SystemSource,
};
use successor_ipc::Interrupt;
use successor_protocol::freeze::Isolation;
use successor_protocol::{Name, Version, limits};
use successor_store::Home;

use super::examining::{Confinement, Outputs, Question};
use super::output::Exit;
use super::progress::Bar;
use super::{Context, Error, group};
use crate::development::{self, DevelopmentRunner, Setup, samples};
use crate::examination::mission;
use crate::journal::{Attempts, OperatorMachine};
use crate::reports::development::{Calibrated, Checked, Tried};
use crate::reports::samples::{Examples, Started};

#[derive(clap::Args)]
pub(super) struct MissionArguments {
    /// The mission's file, or the folder that has it as `mission.toml`
    #[arg(value_name = "MISSION.toml")]
    pub(super) mission: PathBuf,
    #[command(flatten)]
    confinement: Confinement,
}

/// Where a candidate's files come from.
#[derive(clap::Args)]
struct CandidateFiles {
    /// Freeze this whole folder, less .git, and run the candidate in it
    #[arg(long, value_name = "DIR")]
    candidate_root: Option<PathBuf>,
    /// Take the candidate from this revision, or with `.` from the working tree. Its command is then Current's, unless one is given
    #[arg(long, value_name = "REVISION")]
    git: Option<String>,
}

impl CandidateFiles {
    /// The candidate with the command `run`, or else with Current's, in Current's folder.
    fn source(&self, run: Option<String>, mission: &Source) -> SystemSource {
        let (root, revision) = (self.candidate_root.clone(), self.git.clone());
        let Some(run) = run else {
            let current = &mission.file.current;
            let folder = Path::new(".")
                .join(&mission.path)
                .with_file_name(current.root.as_deref().unwrap_or(Path::new("")));
            return SystemSource {
                run: current.run.clone(),
                root: root.or(Some(folder)),
                revision,
            };
        };
        SystemSource { run, root, revision }
    }
}

impl MissionArguments {
    pub(super) fn read(&self) -> Result<(Source, Option<Isolation>), Error> {
        let source = mission::read(&self.mission)?;
        let isolation = mission::isolation(&source, self.confinement.level()?)?;
        Ok((source, isolation))
    }

    /// Gives `work` the mission's programs, and the number that the next attempt would have.
    fn with_runner<T>(
        &self,
        context: &Context,
        (candidate, has_beta): (Option<&SystemSource>, bool),
        work: impl FnOnce(&DevelopmentRunner<'_>, &Source, u32) -> Result<T, development::Error>,
    ) -> Result<T, Error> {
        let (source, isolation) = self.read()?;
        let home = context.home_if_any()?;
        let spent = |home: &Home| {
            home.journal::<OperatorMachine>()
                .read(|state| Attempts::spent(state, &source.file.name))
        };
        let attempt = home.as_ref().map(spent).transpose()?.unwrap_or(0) + 1;
        let (interrupt, watcher) =
            (&Interrupt::on_signals()?, &Bar::saying(context.output, "Freezing the programs"));
        let setup = Setup {
            source: &source,
            home: home.as_ref(),
            candidate,
            has_beta,
            isolation,
            interrupt,
            watcher,
        };
        Ok(setup.open(|runner| work(runner, &source, attempt))?)
    }
}

const EXAMINE: &str = "\
Exit status: 0 the expectation held, 1 error, 2 usage, 3 a tie or a better comparator,
4 insufficient evidence, 5 the candidate failed a gate. Of several, one winner is enough for 0.";

#[derive(clap::Args)]
#[command(after_help = EXAMINE)]
pub(super) struct Examine {
    #[command(flatten)]
    mission: MissionArguments,
    /// Each candidate's command, as one string. Several share one attempt
    #[arg(value_name = "CANDIDATE", required_unless_present = "git")]
    candidates: Vec<String>,
    #[command(flatten)]
    files: CandidateFiles,
    /// Have this verifier examine them, and not the home's own evaluator
    #[arg(long, value_name = "NAME")]
    pub(super) verifier: Option<Name>,
    /// Examine this many at a time. Outside Slurm, those on one host still take turns
    #[arg(long, value_name = "N", default_value_t = 1, value_parser = clap::value_parser!(u16).range(1..))]
    jobs: u16,
    #[command(flatten)]
    question: Question,
    #[command(flatten)]
    pub(super) outputs: Outputs,
}

impl Examine {
    pub(super) fn run(self, context: &Context) -> Result<Exit, Error> {
        let (source, isolation) = self.mission.read()?;
        let request = |run| {
            Ok::<_, Error>(Request::Examination(Box::new(ExaminationRequest {
                schema_version: Version,
                kind: ExaminationKind::Examination,
                request_id: successor_store::new_id()?,
                source: source.clone(),
                candidate: self.files.source(run, &source),
                derived_from: None,
                formation: None,
                expect: self.question.expectation(),
                isolation,
                verifier: self.verifier.clone(),
            })))
        };
        let currents = self.candidates.is_empty().then_some(None);
        match &self
            .candidates
            .into_iter()
            .map(Some)
            .chain(currents)
            .map(request)
            .collect::<Result<Vec<_>, _>>()?[..]
        {
            [only] => self.outputs.run_and_report(only, None, context),
            several => group::examine(several, self.jobs.into(), &self.outputs, context),
        }
    }

    pub(super) fn mission_file(&self) -> &Path {
        &self.mission.mission
    }
}

#[derive(clap::Args)]
#[command(after_help = "Exit status: 0 it passed, 1 error, 2 usage, 5 it failed a gate.")]
pub(super) struct Try {
    #[command(flatten)]
    mission: MissionArguments,
    /// The candidate's command, as one string. Its paths start in the working folder
    #[arg(required_unless_present = "git")]
    candidate: Option<String>,
    #[command(flatten)]
    files: CandidateFiles,
    /// The generator's {seed} for the first workload; each next one gets one more
    #[arg(long, value_name = "N", default_value_t = 1, value_parser = clap::value_parser!(u64).range(..1 << 63))]
    seed: u64,
    /// How many workloads to run
    #[arg(long, value_name = "N", default_value_t = 8, value_parser = clap::value_parser!(u16).range(1..=limits::UNITS as i64))]
    units: u16,
}

impl Try {
    pub(super) fn run(self, context: &Context) -> Result<Exit, Error> {
        let candidate = self.files.source(self.candidate, &self.mission.read()?.0);
        let tried =
            self.mission.with_runner(context, (Some(&candidate), true), |runner, source, _| {
                Tried::new(
                    runner,
                    source,
                    &candidate,
                    runner.trial(self.seed, self.units.into())?,
                    &context.hints,
                )
            })?;
        context.output.print(&tried, &tried.page())?;
        Ok(match tried.failed_system() {
            None => Exit::Done,
            Some(successor_protocol::System::Candidate) => Exit::Failed,
            Some(_) => Exit::Error,
        })
    }
}

#[derive(clap::Args)]
#[command(
    after_help = "Exit status: 0 the mission is sound, even with warnings, 1 it is not, 2 usage."
)]
pub(super) struct Check {
    #[command(flatten)]
    mission: MissionArguments,
}

impl Check {
    pub(super) fn run(self, context: &Context) -> Result<Exit, Error> {
        let checked =
            self.mission.with_runner(context, (None, true), |runner, source, attempt| {
                Ok(Checked::new(runner, source, runner.checkup(attempt)?, &context.hints))
            })?;
        context.output.print(&checked, &checked.page())?;
        Ok(if checked.is_sound() { Exit::Done } else { Exit::Error })
    }
}

#[derive(clap::Args)]
pub(super) struct Calibrate {
    #[command(flatten)]
    mission: MissionArguments,
    /// How many workloads to run
    #[arg(long, value_name = "N", default_value_t = 48, value_parser = clap::value_parser!(u16).range(8..=limits::UNITS as i64))]
    units: u16,
}

impl Calibrate {
    pub(super) fn run(self, context: &Context) -> Result<Exit, Error> {
        let calibrated =
            self.mission.with_runner(context, (None, false), |runner, source, attempt| {
                Ok(Calibrated::new(
                    runner,
                    source,
                    attempt,
                    runner.calibrate(self.units.into(), attempt)?,
                ))
            })?;
        context.output.print(&calibrated, &calibrated.page())?;
        Ok(if calibrated.is_sound() { Exit::Done } else { Exit::Error })
    }
}

#[derive(clap::Args)]
pub(super) struct New {
    /// The folder to write it into, which also gives it its name
    #[arg(value_name = "DIR")]
    folder: PathBuf,
}

impl New {
    pub(super) fn run(self, context: &Context) -> Result<(), Error> {
        let started =
            Started::new(samples::write_template(&self.folder)?, &self.folder, &context.hints);
        context.output.print(&started, &started.page())
    }
}

#[derive(clap::Args)]
pub(super) struct WriteExamples {
    /// The folder to write them into
    #[arg(long, value_name = "DIR")]
    output: PathBuf,
}

impl WriteExamples {
    pub(super) fn run(self, context: &Context) -> Result<(), Error> {
        samples::write_examples(&self.output, &context.hints.rooted().homeless(&[]))?;
        let examples = Examples::new(&self.output);
        context.output.print(&examples, &examples.page(&context.hints))
    }
}
