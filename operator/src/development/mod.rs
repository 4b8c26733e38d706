//! A mission's programs on development workloads, which anyone may see.
//!
//! They run in the same sandbox and under the same checks as in an examination, but in this
//! process, with no custodian, no journal entry and no attempt.

pub(crate) mod calibration;
pub(crate) mod checkup;
mod error;
pub(crate) mod failure;
mod frozen_workloads;
pub(crate) mod repetition;
pub(crate) mod samples;
pub(crate) mod trial;

pub(crate) use error::Error;

use std::io;

use successor_authority::request::{Source, SystemSource};
use successor_ipc::Interrupt;
use successor_protocol::fault::Fault;
use successor_protocol::freeze::Isolation;
use successor_protocol::mission::{Case, Workloads};
use successor_protocol::program::Release;
use successor_protocol::v2::evaluation::Progress;
use successor_protocol::v2::{Mission, Refusal, Unit};
use successor_protocol::{Digest, Name, PerSystem, System};
use successor_runner::judging::{Archives, Generator, InstalledMission, Judgement};
use successor_runner::sandbox::{self, Sandbox};
use successor_runner::seeds::public_seed;
use successor_runner::{Spool, Workspace};
use successor_store::{Blobs, Home};

use crate::examination::mission::{self, ServingRelease};
use crate::examination::{Builds, SnapshotWriter, Watcher, choose_isolation};
use crate::journal::open_blob;
use frozen_workloads::FrozenWorkloads;

/// What is needed to freeze a mission for a development run.
pub(crate) struct Setup<'a> {
    pub(crate) source: &'a Source,
    /// The home, if any. Its serving release is Current.
    pub(crate) home: Option<&'a Home>,
    /// Without a candidate, Current runs against itself.
    pub(crate) candidate: Option<&'a SystemSource>,
    pub(crate) has_beta: bool,
    pub(crate) isolation: Option<Isolation>,
    pub(crate) interrupt: &'a Interrupt,
    pub(crate) watcher: &'a dyn Watcher,
}

/// A mission that is frozen.
pub(crate) struct FrozenParts<'a> {
    pub(crate) mission: &'a Mission,
    pub(crate) systems: &'a PerSystem<Release>,
    pub(crate) samples: &'a [Case],
    /// Opens the mission's snapshots, cases and samples.
    pub(crate) archives: Archives<'a>,
}

/// A mission that is frozen, unpacked and ready to run.
pub(crate) struct DevelopmentRunner<'a> {
    pub(crate) mission: &'a Mission,
    pub(crate) systems: &'a PerSystem<Release>,
    pub(crate) isolation: Isolation,
    installed: InstalledMission<'a>,
    generator: Option<Generator<'a>>,
    frozen: Option<FrozenWorkloads>,
    samples: &'a [Case],
    workspace: &'a Workspace,
    archives: Archives<'a>,
    watcher: &'a dyn Watcher,
}

/// A development workload or a public case.
struct Input {
    /// The input's file, or its seed and family.
    name: String,
    family: Option<Name>,
    content: Spool,
    label: Option<Spool>,
}

impl Input {
    fn plain(name: String, content: Spool) -> Self {
        Self { name, family: None, content, label: None }
    }
}

impl Setup<'_> {
    pub(crate) fn open<T>(
        &self,
        work: impl FnOnce(&DevelopmentRunner<'_>) -> Result<T, Error>,
    ) -> Result<T, Error> {
        let outcome = self.run(work);
        if self.interrupt.is_raised() { Err(Fault::Interrupted.into()) } else { outcome }
    }

    fn run<T>(
        &self,
        work: impl FnOnce(&DevelopmentRunner<'_>) -> Result<T, Error>,
    ) -> Result<T, Error> {
        let (workspace, interrupt, file) = (Workspace::new()?, self.interrupt, &self.source.file);
        let isolation = choose_isolation(&sandbox::probe(&workspace, interrupt)?, self.isolation)?;
        let snapshots = SnapshotWriter { blobs: Blobs::at(workspace.folder()?), interrupt };
        let serving =
            self.home.map(|home| ServingRelease::of(home, &file.name)).transpose()?.flatten();
        let serving = serving.map(|serving| serving.release);
        if let Some((home, program)) = self.home.zip(serving.as_ref().and_then(Release::program)) {
            snapshots.blobs.copy_snapshot(open_blob(home, &program.snapshot)?)?;
        }
        let builds = Builds::new(self.home, interrupt, self.watcher);
        let guarded = self.home.filter(|_| isolation != Isolation::None);
        let freezer = mission::freezer(self.source, guarded, builds.builder(Some(isolation)))?;
        let (mission, mut systems) =
            mission::freeze(self.source, &freezer, serving, self.candidate, &snapshots)?;
        systems.beta.take_if(|_| !self.has_beta);

        let parts = FrozenParts {
            mission: &mission,
            systems: &systems,
            samples: &freezer.freeze_samples(&file.samples, mission.options.folders, &snapshots)?,
            archives: &|snapshot| snapshots.blobs.file(snapshot),
        };
        let sandbox = Sandbox { isolation, workspace: &workspace, interrupt };
        work(&DevelopmentRunner::open(parts, sandbox, self.watcher)?)
    }
}

impl<'a> DevelopmentRunner<'a> {
    pub(crate) fn open(
        FrozenParts { mission, systems, samples, archives }: FrozenParts<'a>,
        sandbox: Sandbox<'a>,
        watcher: &'a dyn Watcher,
    ) -> Result<Self, Error> {
        let generator = match &mission.workloads {
            Workloads::Generator { program, .. } => {
                let archive = archives(&program.snapshot)?;
                Some(Generator::install(program, archive, &mission.limits, sandbox)?)
            }
            _ => None,
        };
        let installed = InstalledMission::new(mission, systems, archives, sandbox)?;
        let Sandbox { isolation, workspace, .. } = sandbox;
        Ok(Self {
            mission,
            systems,
            isolation,
            installed,
            generator,
            frozen: samples
                .is_empty()
                .then(|| FrozenWorkloads::open(mission, archives, workspace))
                .transpose()?
                .flatten(),
            samples,
            workspace,
            archives,
            watcher,
        })
    }

    /// The workloads that `trial` runs for the same `seed` and `units`.
    pub(crate) fn workloads(&self, seed: u64, units: usize) -> Result<Vec<Spool>, Error> {
        (0..self.available(units)).map(|index| Ok(self.workload(seed, index)?.content)).collect()
    }

    /// How many different workloads there are to be had, up to `wanted`.
    fn available(&self, wanted: usize) -> usize {
        if self.generator.is_some() { wanted } else { wanted.min(self.listed()) }
    }

    /// How many workloads there are, where no generator makes them.
    fn listed(&self) -> usize {
        self.frozen.as_ref().map_or(self.samples.len(), |frozen| frozen.count(self.mission))
    }

    fn case(&self, case: &Case) -> Result<Input, Error> {
        let content =
            self.workspace.spool()?.with_extension(self.mission.extension_of(case).as_ref())?;
        io::copy(&mut (self.archives)(&case.content)?, &mut content.rewound()?)?;
        Ok(Input::plain(case.name.clone(), content))
    }

    /// The workload at `index`. A generator gets `seed + index` as its `{seed}`, and the families
    /// in turn. Without a generator, the samples or the mission's own workloads are taken in turn.
    fn workload(&self, seed: u64, index: usize) -> Result<Input, Error> {
        let Some(generator) = &self.generator else {
            let turn = (usize::try_from(seed).unwrap_or(0).wrapping_add(index))
                .checked_rem(self.listed())
                .ok_or(Error::NoDevelopmentWorkloads)?;
            return match &self.frozen {
                Some(frozen) => Ok(frozen.input(turn, self.mission, self.workspace)?),
                None => self.case(&self.samples[turn]),
            };
        };
        self.generate(generator, seed.wrapping_add(index as u64), index)
    }

    /// Like [`Self::workload`], but a generator gets seeds that are as large and as scattered as an
    /// examination's.
    fn workload_like_hidden(&self, index: usize) -> Result<Input, Error> {
        let Some(generator) = &self.generator else { return self.workload(1, index) };
        let bits = Digest::of_encoded("check-seed", &(index as u64).to_be_bytes());
        self.generate(generator, Generator::decimal(&bits), index)
    }

    fn generate(&self, generator: &Generator<'_>, seed: u64, index: usize) -> Result<Input, Error> {
        let families = self.mission.workloads.families();
        let family = index.checked_rem(families.len()).map(|turn| families[turn].clone());
        let seed = public_seed(seed);
        let run = generator.run(&seed, family.as_ref())?;
        let of_family =
            family.as_ref().map(|family| format!(", family {family}")).unwrap_or_default();
        let name = format!("seed {}{of_family}", Generator::decimal(&seed));
        match run.stop {
            None => Ok(Input {
                name,
                family,
                label: None,
                content: run.stdout.with_extension(self.mission.extension.as_ref())?,
            }),
            Some(stop) => Err(Error::GeneratorFailed {
                on: name,
                stop,
                said: failure::last_lines(&run.stderr)?,
            }),
        }
    }

    /// Runs every system on `input`, in an order that depends on `turn`, and judges the outputs.
    fn run_and_judge(&self, input: &Input, turn: usize) -> Result<Judgement, Error> {
        Ok(self.installed.run_and_judge(
            &input.content,
            input.label.as_ref(),
            &self.installed.order(turn as u64),
        )?)
    }

    fn report_progress(&self, done: usize, of: usize) {
        let [done, next_look] = [done, of].map(|count| count.try_into().unwrap_or(u32::MAX));
        self.watcher.progress(Progress::Measuring { done, next_look });
    }

    fn unit(&self, input: &Input, judgement: &Judgement) -> Result<Unit, Error> {
        let runs = self.installed.usage(judgement)?;
        let mut unit = Unit::new(Digest::from_bytes([0; 32]), runs);
        (unit.family, unit.scores) = (input.family.clone(), judgement.scores.clone());
        Ok(unit)
    }

    /// What the sandbox has refused each system so far.
    pub(crate) fn refusals(&self) -> Vec<(System, Refusal)> {
        self.installed.refusals()
    }
}
