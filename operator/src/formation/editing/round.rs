//! One round: the supplier edits a copy, and what it leaves is frozen and tried.

use std::fs::File;
use std::io;

use successor_authority::formation::NoCandidate;
use successor_authority::formation::edits::{EditFormation, Fitness, Outcome, Round};
use successor_authority::formation::rounds::Notes;
use successor_protocol::fault::{Fault, SandboxFault, SandboxStep};
use successor_protocol::program::Release;
use successor_protocol::rule::EQUAL_BPS;
use successor_protocol::v2::Metric;
use successor_protocol::{Digest, PerSystem};
use successor_runner::missions::BlobSink;
use successor_runner::sandbox::Sandbox;
use successor_runner::{WorkingCopy, Workspace, freezing};
use successor_store::Blobs;

use super::{Contents, EditSession, notes, patch};
use crate::development::trial::Trial;
use crate::development::{self, DevelopmentRunner, FrozenParts};
use crate::examination::{self, RequestError, SnapshotWriter};
use crate::formation::secrets::Secrets;
use crate::formation::slots::SlotJournal;
use crate::formation::{CUT_PROMPT, Error};
use crate::journal::open_blob;

/// How much of a patch is generated for a round's notes, which shorten it further.
const PATCH_BYTES: usize = 64 << 10;
/// How far past a guard a round may seem to be, for the noise of a few workloads.
const GUARD_SLACK_BPS: u64 = 1000;

/// A round in progress.
pub(super) struct OpenRound<'a> {
    pub(super) session: &'a EditSession<'a>,
    pub(super) formation: &'a EditFormation,
    pub(super) sandbox: Sandbox<'a>,
    /// A temporary store. A snapshot is copied to the home only if it is the best so far.
    pub(super) snapshots: SnapshotWriter<'a>,
    pub(super) secrets: Secrets,
    pub(super) round: Round,
    pub(super) notes: Notes,
}

impl EditSession<'_> {
    pub(super) fn run_round(
        &self,
        formation: &EditFormation,
        journal: &SlotJournal<'_>,
    ) -> Result<(Round, Notes), Error> {
        self.with_round(formation, |mut open| {
            open.round.outcome = open.outcome(journal)?;
            if open.round.has_cut_prompt() {
                open.notes.problem = format!("{} {CUT_PROMPT}", open.notes.problem).trim().into();
            }
            Ok((open.round, notes::cleaned(open.notes, &open.secrets)))
        })
    }

    /// Tries Current's own files as the candidate, and refuses a mission on which no round could
    /// pass. Returns the number of inputs that ran.
    pub(crate) fn try_current(&self, formation: &EditFormation) -> Result<usize, Error> {
        self.with_round(formation, |open| {
            open.passed(&open.trial(open.base())?, NoCandidate::Unsound)
        })
    }

    /// Runs the stored winner on the public cases again, and refuses one that passed them by luck.
    pub(crate) fn challenge(
        &self,
        formation: &EditFormation,
        winner: &Release,
    ) -> Result<usize, Error> {
        open_blob(self.home, &winner.program().ok_or(Fault::InvalidSnapshot)?.snapshot)?;
        self.with_round(formation, |open| {
            open.passed(
                &open.runner(winner, |runner| runner.try_cases())?,
                NoCandidate::NothingBetter,
            )
        })
    }

    fn with_round<T>(
        &self,
        formation: &EditFormation,
        work: impl FnOnce(OpenRound<'_>) -> Result<T, Error>,
    ) -> Result<T, Error> {
        let (workspace, interrupt, inputs) = (Workspace::new()?, self.interrupt, self.inputs);
        let systems = inputs.systems.iter().filter_map(|(_, release)| release.program());
        let programs = systems.chain(inputs.mission.tools().map(|(_, program)| program));
        let names = programs.chain(&inputs.supplier).flat_map(|program| &program.access.pass_env);
        let mut secrets = Secrets::default();
        names.flat_map(std::env::var).for_each(|value| secrets.extend([&*value]));
        work(OpenRound {
            session: self,
            formation,
            sandbox: Sandbox { isolation: inputs.isolation, workspace: &workspace, interrupt },
            snapshots: SnapshotWriter { blobs: Blobs::at(workspace.folder()?), interrupt },
            secrets,
            round: Round::default(),
            notes: Notes::default(),
        })
    }
}

impl<'a> OpenRound<'a> {
    /// Current as a candidate, before any edit.
    pub(super) fn base(&self) -> &'a Release {
        &self.session.inputs.systems.candidate
    }

    pub(super) fn failed(&mut self, outcome: Outcome, problem: impl ToString) -> Outcome {
        self.notes.problem = problem.to_string();
        outcome
    }

    /// The number of inputs that passed in `trial`. A broken gate is an error, with `otherwise` as
    /// its cause.
    fn passed(&self, trial: &Trial, otherwise: NoCandidate) -> Result<usize, Error> {
        let Some(failure) = trial.failures.first() else {
            return Ok(trial.cases + trial.units.len());
        };
        let said =
            [&(self.session.describe)(failure, &self.session.inputs.mission), &*failure.stderr]
                .join("\n");
        Err(Error::no_candidate(otherwise, self.secrets.blank(&said)))
    }

    fn outcome(&mut self, journal: &SlotJournal<'_>) -> Result<Outcome, Error> {
        let (home, leader) = (self.session.home, self.formation.leader().map(|(_, round)| round));
        let best = leader
            .and_then(|round| round.snapshot)
            .or(self.base().source())
            .ok_or(Fault::InvalidSnapshot)?;
        let given = Contents::of(open_blob(home, &best)?)?;
        let copy = WorkingCopy::unpack(self.archive(&best)?, &self.sandbox.workspace.folder()?)?;
        if let Some(failure) = self.supply(&given, &copy, journal)? {
            return Ok(failure);
        }
        let products = self.build_products(&given, &copy)?;
        let snapshot = match self.snapshots.keep(&|sink| copy.pack_without(products.clone(), sink))
        {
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
        if let Some(failure) = self.build(snapshot)? {
            return Ok(failure);
        }
        if !self.passes(&self.round.release(self.base()).ok_or(Fault::InvalidSnapshot)?)? {
            return Ok(Outcome::Broken);
        }
        // If development workloads give no fitness, the latest round that passes counts as the
        // best.
        let (best, rule) =
            (leader.and_then(|round| round.fitness), &self.session.inputs.mission.rule);
        if self.round.fitness.is_some_and(|own| !own.beats(best, rule)) {
            return Ok(Outcome::NoBetter);
        }
        for snapshot in self.round.snapshots() {
            home.blobs().copy_snapshot(self.archive(&snapshot)?)?;
        }
        Ok(Outcome::Improved)
    }

    /// Puts the patch into the notes. Returns an outcome if the edit is not to be tried, because it
    /// holds a secret or changes nothing that runs.
    fn review(&mut self, given: &Contents, left: &Contents) -> io::Result<Option<Outcome>> {
        let changes = given.changes(left);
        for path in &changes {
            let [old, new] = [given.bytes(path)?, left.bytes(path)?].map(Option::unwrap_or_default);
            if self.secrets.is_added(&old, &new) {
                let problem = format!("`{}` holds the value of a passed variable", path.display());
                return Ok(Some(self.failed(Outcome::Unusable, problem)));
            }
        }
        let mut start = io::Cursor::new(vec![0; PATCH_BYTES].into_boxed_slice());
        // The write fails once the buffer is full. Only the start of the patch is wanted.
        let _ = patch::write(given, left, &mut start);
        self.notes.patch = String::from_utf8_lossy(start.get_ref()).trim_end_matches('\0').into();
        if let Some(problem) = self.never_compiled(left, &changes)? {
            return Ok(Some(self.failed(Outcome::Unusable, problem)));
        }
        Ok(changes.is_empty().then_some(Outcome::Unchanged))
    }

    /// Whether `candidate` passes every gate. Current has passed already, so any failure is put down
    /// to the edit.
    fn passes(&mut self, candidate: &Release) -> Result<bool, Error> {
        let mission = &self.session.inputs.mission;
        let trial = match self.trial(candidate) {
            Err(Error::Run(development::Error::CheckerFailed { on, fault, said })) => {
                (self.notes.problem, self.notes.checker) = (format!("on {on}, {fault}."), said);
                return Ok(false);
            }
            Err(failure)
                if let Some(Fault::SandboxFailed(SandboxFault {
                    step: SandboxStep::Execute,
                    error,
                })) = failure.of_examination().and_then(examination::Error::fault) =>
            {
                self.notes.problem = format!("the candidate cannot be started: {error}");
                return Ok(false);
            }
            trial => trial?,
        };
        let Some(failure) = trial.failures.into_iter().max_by_key(|failure| failure.system) else {
            self.notes.stderr = trial.remark.unwrap_or_default();
            let estimate = mission.rule.estimate(&trial.units);
            let lacks_labels = mission.is_scored_by_labels() && mission.is_private();
            self.round.fitness = Fitness::of(&estimate).filter(|_| !lacks_labels);
            // These few workloads give no bound, so only a clear excess counts.
            let is_far_past = |&(metric, limit): &(Metric, u32)| {
                let allowed = EQUAL_BPS + u64::from(limit) + GUARD_SLACK_BPS;
                estimate.guards.get(&metric).is_some_and(|figures| {
                    figures.speedup_bps.saturating_mul(allowed) < EQUAL_BPS * EQUAL_BPS
                })
            };
            let broken = mission.rule.guards.each().find(is_far_past);
            self.notes.problem = broken
                .map(|(metric, _)| format!("the candidate breaks the guard on {metric}."))
                .unwrap_or_default();
            return Ok(broken.is_none());
        };
        self.notes.problem = (self.session.describe)(&failure, mission);
        self.notes.diff = failure.diff.unwrap_or_default();
        (self.notes.stderr, self.notes.checker) = (failure.stderr, failure.checker);
        Ok(false)
    }

    fn trial(&self, candidate: &Release) -> Result<Trial, Error> {
        let units = self.session.terms.units.into();
        self.runner(candidate, |runner| runner.trial(self.formation.seed, units))
    }

    /// Gives `work` a runner with this `candidate`.
    pub(super) fn runner<T>(
        &self,
        candidate: &Release,
        work: impl FnOnce(&DevelopmentRunner<'_>) -> Result<T, development::Error>,
    ) -> Result<T, Error> {
        let inputs = self.session.inputs;
        let candidate = candidate.clone();
        let parts = FrozenParts {
            mission: &inputs.mission,
            systems: &PerSystem { candidate, beta: None, current: inputs.systems.current.clone() },
            samples: &inputs.samples,
            archives: &|digest| self.archive(digest),
        };
        Ok(work(&DevelopmentRunner::open(parts, self.sandbox, self.session.watcher)?)?)
    }

    pub(super) fn archive(&self, digest: &Digest) -> io::Result<File> {
        self.snapshots.blobs.file(digest).or_else(|_| self.session.home.blobs().file(digest))
    }
}
