//! One round: the supplier edits a copy, and what it leaves is frozen and tried.

use std::fs::File;
use std::io;

use successor_protocol::fault::{Fault, SandboxFault, SandboxStep};
use successor_protocol::program::{Program, Release};
use successor_protocol::{Digest, PerSystem};
use successor_runner::missions::Shelf;
use successor_runner::sandbox::Sandbox;
use successor_runner::{WorkingCopy, Workspace, freezing};
use successor_store::Blobs;

use super::notes::Notes;
use super::{Contents, Fitness, Outcome, Rework, Reworker, Round, patch};
use crate::continuity::erasure;
use crate::development::trial::Trial;
use crate::development::{Stock, Workshop};
use crate::error::Error;
use crate::formation::Unformed;
use crate::formation::secrets::Secrets;
use crate::lifecycle::BlobShelf;
use crate::reports::development::headline;

/// Enough of a patch for its notes, which cut it further.
const PATCH_BYTES: usize = 64 << 10;

/// A round in progress.
pub(super) struct Play<'a> {
    pub(super) reworker: &'a Reworker<'a>,
    pub(super) rework: &'a Rework,
    pub(super) sandbox: Sandbox<'a>,
    /// Only a snapshot that leads is kept in the home.
    shelf: BlobShelf<'a>,
    pub(super) secrets: Secrets,
    pub(super) round: Round,
    pub(super) notes: Notes,
}

impl Reworker<'_> {
    pub(super) fn play(&self, rework: &Rework) -> Result<(Round, Notes), Error> {
        self.stage(rework, |mut play| {
            play.round.outcome = play.outcome()?;
            Ok((play.round, play.notes.cleaned(&play.secrets)))
        })
    }

    /// Refuses a mission on which no round could pass. It gives the number of inputs that ran.
    pub(crate) fn try_incumbent(&self, rework: &Rework) -> Result<usize, Error> {
        self.stage(rework, |play| {
            play.passed(&play.trial(play.incumbent()?.snapshot)?, Unformed::Unsound)
        })
    }

    /// Runs the stored winner on the public cases again, and refuses one that passed them by luck.
    pub(crate) fn challenge(&self, rework: &Rework, winner: Digest) -> Result<usize, Error> {
        erasure::open(self.home, &winner)?;
        self.stage(rework, |play| {
            play.passed(&play.workshop(winner, |it| it.try_cases())?, Unformed::NothingBetter)
        })
    }

    fn stage<T>(
        &self,
        rework: &Rework,
        work: impl FnOnce(Play<'_>) -> Result<T, Error>,
    ) -> Result<T, Error> {
        let (workspace, interrupt, ground) = (Workspace::new()?, self.interrupt, self.ground);
        let systems = ground.systems.iter().filter_map(|(_, release)| release.program());
        let programs = systems.chain(ground.mission.tools().map(|(_, it)| it));
        let names = programs.chain(&ground.supplier).flat_map(|it| &it.access.pass_env);
        let mut secrets = Secrets::default();
        names.flat_map(std::env::var).for_each(|value| secrets.extend([&*value]));
        work(Play {
            reworker: self,
            rework,
            sandbox: Sandbox { isolation: ground.isolation, workspace: &workspace, interrupt },
            shelf: BlobShelf { blobs: Blobs::at(workspace.folder()?), interrupt },
            secrets,
            round: Round::default(),
            notes: Notes::default(),
        })
    }
}

impl<'a> Play<'a> {
    pub(super) fn incumbent(&self) -> Result<&'a Program, Fault> {
        self.reworker.ground.systems.candidate.program().ok_or(Fault::InvalidSnapshot)
    }

    pub(super) fn failed(&mut self, outcome: Outcome, problem: impl ToString) -> Outcome {
        self.notes.problem = problem.to_string();
        outcome
    }

    /// The number of inputs in `trial`, unless a gate was broken.
    fn passed(&self, trial: &Trial, otherwise: Unformed) -> Result<usize, Error> {
        let Some(mishap) = trial.mishaps.first() else {
            return Ok(trial.cases + trial.units.len());
        };
        let said = [&headline(mishap, &self.reworker.ground.mission), &*mishap.stderr].join("\n");
        Err(otherwise.with(self.secrets.blank(&said)))
    }

    fn outcome(&mut self) -> Result<Outcome, Error> {
        let (home, leader) = (self.reworker.home, self.rework.leader().map(|(_, round)| round));
        let best = leader.and_then(|it| it.snapshot).unwrap_or(self.incumbent()?.snapshot);
        let given = Contents::of(erasure::open(home, &best)?)?;
        let copy = WorkingCopy::unpack(self.archive(&best)?, &self.sandbox.workspace.folder()?)?;
        if let Some(failure) = self.supply(&given, &copy)? {
            return Ok(failure);
        }
        let snapshot = match self.shelf.keep(&|sink| copy.pack(sink)) {
            Err(freezing::Error::Unstored(cause)) => return Err(io::Error::other(cause).into()),
            Err(cause) => {
                let within = cause.to_string().replace(&format!("{}/", copy.path().display()), "");
                return Ok(self.failed(Outcome::Unusable, within));
            }
            Ok(snapshot) => snapshot,
        };
        if let Some(refusal) = self.review(&given, &Contents::of(self.archive(&snapshot)?)?)? {
            return Ok(refusal);
        }
        self.round.snapshot = Some(snapshot);
        if !self.passes(snapshot)? {
            return Ok(Outcome::Broken);
        }
        // Where nothing can be measured in development, the supplier's last word stands.
        let (best, rule) = (leader.and_then(|it| it.fitness), &self.reworker.ground.mission.rule);
        if self.round.fitness.is_some_and(|own| !own.beats(best, rule)) {
            return Ok(Outcome::NoBetter);
        }
        let blobs = home.blobs();
        Ok(blobs.copy(self.archive(&snapshot)?).map(|_| Outcome::Improved)?)
    }

    /// Notes the patch, and gives a reason not to try it if there is one.
    fn review(&mut self, given: &Contents, left: &Contents) -> io::Result<Option<Outcome>> {
        let changes = given.changes(left);
        for path in &changes {
            let [old, new] = [given.bytes(path)?, left.bytes(path)?].map(Option::unwrap_or_default);
            if self.secrets.entered(&old, &new) {
                let problem = format!("`{}` holds the value of a passed variable", path.display());
                return Ok(Some(self.failed(Outcome::Unusable, problem)));
            }
        }
        let mut start = io::Cursor::new(vec![0; PATCH_BYTES].into_boxed_slice());
        // It fails once the buffer is full, which is all that is wanted.
        let _ = patch::write(given, left, &mut start);
        self.notes.patch = String::from_utf8_lossy(start.get_ref()).trim_end_matches('\0').into();
        Ok(changes.is_empty().then_some(Outcome::Unchanged))
    }

    /// The incumbent has passed already, so what fails now is put down to the edit.
    fn passes(&mut self, snapshot: Digest) -> Result<bool, Error> {
        let mission = &self.reworker.ground.mission;
        let trial = match self.trial(snapshot) {
            Err(Error::CheckerFailed { on, fault, said }) => {
                (self.notes.problem, self.notes.checker) = (format!("on {on}, {fault}."), said);
                return Ok(false);
            }
            Err(Error::Fault(Fault::SandboxFailed(SandboxFault {
                step: SandboxStep::Execute,
                error,
            }))) => {
                self.notes.problem = format!("the candidate cannot be started: {error}");
                return Ok(false);
            }
            trial => trial?,
        };
        let Some(mishap) = trial.mishaps.into_iter().max_by_key(|it| it.system) else {
            self.notes.stderr = trial.remark.unwrap_or_default();
            self.round.fitness = Fitness::of(&mission.rule.estimate(&trial.units))
                .filter(|_| !mission.is_scored_by_labels());
            return Ok(true);
        };
        self.notes.problem = headline(&mishap, mission);
        self.notes.diff = mishap.diff.unwrap_or_default();
        (self.notes.stderr, self.notes.checker) = (mishap.stderr, mishap.checker);
        Ok(false)
    }

    fn trial(&self, snapshot: Digest) -> Result<Trial, Error> {
        let units = self.reworker.terms.units.into();
        self.workshop(snapshot, |workshop| workshop.trial(self.rework.seed, units))
    }

    /// With the files of `snapshot` as the candidate.
    pub(super) fn workshop<T>(
        &self,
        snapshot: Digest,
        work: impl FnOnce(&Workshop<'_>) -> Result<T, Error>,
    ) -> Result<T, Error> {
        let ground = self.reworker.ground;
        let candidate = Release::from(Program { snapshot, ..self.incumbent()?.clone() });
        let stock = Stock {
            mission: &ground.mission,
            systems: &PerSystem { candidate, beta: None, current: ground.systems.current.clone() },
            samples: &ground.samples,
            archives: &|digest| self.archive(digest),
        };
        work(&Workshop::open(stock, self.sandbox, self.reworker.watcher)?)
    }

    pub(super) fn archive(&self, digest: &Digest) -> io::Result<File> {
        File::open(self.shelf.blobs.path(digest))
            .or_else(|_| File::open(self.reworker.home.blobs().path(digest)))
    }
}
