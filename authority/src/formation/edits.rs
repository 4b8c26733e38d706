//! A formation that edits Current's files: what it is asked to do, and what it leaves behind.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use successor_protocol::freeze::Isolation;
use successor_protocol::mission::{Case, InvalidTerms, Limits, within};
use successor_protocol::program::{Access, Origin, Program, Release};
use successor_protocol::rule::{Direction, EQUAL_BPS};
use successor_protocol::v2::spec::ProgramSpec;
use successor_protocol::v2::{Assessment, Mission, Rule, is_absent};
use successor_protocol::{Digest, Name, PerSystem, Score, System, canonical, limits};

use super::model::{self, Consultation};

/// What edits the files.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize, JsonSchema, strum::IntoStaticStr)]
#[serde(rename_all = "lowercase")]
#[strum(serialize_all = "lowercase")]
#[schemars(rename = "Editor")]
#[expect(clippy::large_enum_variant, reason = "a formation has one")]
pub enum Supplier {
    Command(ProgramSpec),
    /// The language model that the home is configured with.
    Model,
}

/// How a candidate is to be formed.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
#[schemars(rename = "FormationTerms")]
pub struct Terms {
    pub supplier: Supplier,
    pub rounds: u32,
    /// The time for all rounds together.
    pub time_budget_ms: u64,
    /// The time that a command has for one round.
    pub round_ms: u64,
    /// The memory limit of a command.
    pub memory_bytes: u64,
    /// The generator's seed for the first development workload.
    pub seed: u32,
    /// How many development workloads there are.
    pub units: u16,
    /// Whether the institution's latest admitted memory is offered.
    pub uses_memory: bool,
    /// Pairs of further formations, with and without what the first formation learnt.
    pub trials: u32,
    /// Whether a command's paths start in the mission's folder, and not in the working one.
    #[serde(default, skip_serializing_if = "is_absent")]
    pub starts_beside_mission: bool,
}

/// One formation, round by round.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
#[schemars(rename = "Rework")]
pub struct EditFormation {
    /// The generator's seed for this formation's first development workload.
    pub seed: u64,
    /// The admitted memory that the supplier is offered.
    pub memory: Option<Digest>,
    pub isolation: Isolation,
    pub rounds: Vec<Round>,
}

/// One call of the supplier. Auditors see this record, so the round's text is kept in a blob.
#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Round {
    pub outcome: Outcome,
    /// The files that the supplier left, if they differ from the files that it was given.
    pub snapshot: Option<Digest>,
    /// What the build made of those files.
    #[serde(default, skip_serializing_if = "is_absent")]
    pub built: Option<Digest>,
    /// Whether that build did not write the binary that the command runs.
    #[serde(default, skip_serializing_if = "is_absent")]
    pub kept_executable: bool,
    pub fitness: Option<Fitness>,
    pub consultation: Option<Consultation>,
    /// The blob with the round's patch, diffs and stderr.
    pub notes: Option<Digest>,
    pub elapsed_ns: u64,
}

/// How a round ended.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
#[schemars(rename = "RoundOutcome")]
pub enum Outcome {
    /// The edited program passed, and is the best so far.
    Improved,
    /// The edited program passed but was no better, so it was dropped.
    NoBetter,
    /// The edited program did not build, or broke a gate.
    Broken,
    /// The supplier changed nothing.
    Unchanged,
    /// What the supplier left cannot be frozen.
    Unusable,
    /// The supplier ran out of time.
    TimedOut,
    /// The command or the model failed.
    SupplierFailed,
    /// The round began, and the operator stopped before its end.
    #[default]
    CutShort,
}

/// A candidate against Current, on the development workloads.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum Fitness {
    SpeedupBps(u64),
    /// The candidate's mean score less Current's.
    Difference(Score),
}

impl Fitness {
    pub fn of(estimate: &Assessment) -> Option<Self> {
        let speedup = estimate.comparisons.get(&System::Current).map(|time| time.speedup_bps);
        let difference = estimate.differences.get(&System::Current).map(|score| score.difference);
        speedup.map(Self::SpeedupBps).or(difference.map(Self::Difference))
    }

    /// Whether this is better than the best round so far or, without a `leader`, than Current.
    pub fn beats(self, leader: Option<Self>, rule: &Rule) -> bool {
        match (self, leader) {
            (Self::SpeedupBps(own), Some(Self::SpeedupBps(best))) => own > best,
            (Self::SpeedupBps(own), _) => own > EQUAL_BPS,
            (Self::Difference(own), leader) => {
                let best =
                    if let Some(Self::Difference(best)) = leader { best } else { Score::ZERO };
                let is_less_better =
                    rule.score.is_some_and(|scoring| scoring.direction == Direction::Min);
                if is_less_better { own < best } else { own > best }
            }
        }
    }
}

impl Terms {
    pub fn validate(&self) -> Result<(), InvalidTerms> {
        within("the number of trials", self.trials.into(), 0..=limits::TRIALS.into())?;
        let most_rounds = limits::ROUNDS / self.formations();
        within("the number of rounds", self.rounds.into(), 1..=most_rounds.into())?;
        within("the number of workloads", self.units.into(), 1..=256)?;
        let limits = Limits { examination_ms: self.time_budget_ms, ..self.limits(u64::MAX) };
        limits.validate()
    }

    /// The number of formations: the first, and two for each trial.
    pub fn formations(&self) -> u32 {
        1 + 2 * self.trials
    }

    /// The limits of a supplier's command for one round, with `left_ms` of the time budget left.
    pub fn limits(&self, left_ms: u64) -> Limits {
        let time_ms = self.round_ms.min(left_ms);
        Limits { time_ms, memory_bytes: self.memory_bytes, ..Limits::default() }
    }

    /// The generator's first seed in `trial`, where 0 is the first formation. No two trials share a
    /// workload.
    pub fn seed_of(&self, trial: u32) -> u64 {
        u64::from(self.seed) + u64::from(trial) * u64::from(self.units)
    }

    /// What a command is given beyond its files.
    pub fn access(&self) -> Access {
        if let Supplier::Command(program) = &self.supplier {
            program.access.clone()
        } else {
            Access::default()
        }
    }
}

impl EditFormation {
    pub fn elapsed_ns(&self) -> u64 {
        self.rounds.iter().fold(0, |sum, round| sum.saturating_add(round.elapsed_ns))
    }

    /// The best round, with its number.
    pub fn leader(&self) -> Option<(usize, &Round)> {
        let numbered = self.rounds.iter().enumerate().map(|(place, round)| (place + 1, round));
        numbered.rev().find(|(_, round)| round.outcome == Outcome::Improved)
    }

    /// The candidate: Current's command on the files of the best round. None if no round improved.
    pub fn candidate(
        &self,
        terms: &Terms,
        current: &Release,
        given: &ProgramSpec,
    ) -> Result<Option<Release>, canonical::Error> {
        let origin = Some(Origin {
            supplier: Name::fixed((&terms.supplier).into()),
            formation: Digest::of("formation", &(terms, self))?,
            parent: Some(current.digest()?),
            memory: self.memory.into_iter().collect(),
            model: model::usage(self.rounds.iter().filter_map(|round| round.consultation.as_ref())),
        });
        let edited = self.leader().and_then(|(_, round)| round.release(&editable(current, given)?));
        Ok(edited.map(|release| Release { origin, ..release }))
    }
}

/// Current as a candidate, with the access and the preparation that candidates are `given`.
pub fn editable(current: &Release, given: &ProgramSpec) -> Option<Release> {
    let mut setup = current.setup().clone();
    setup.prepare.clone_from(&given.prepare);
    Some(Release::with_setup(
        Program { access: given.access.clone(), ..current.program()?.clone() },
        setup,
    ))
}

impl Round {
    /// `base` with this round's files. None if it left none, or they were never built.
    pub fn release(&self, base: &Release) -> Option<Release> {
        let (mut setup, mut snapshot) = (base.setup().clone(), self.snapshot?);
        setup.revision.iter_mut().for_each(|revision| revision.changed = true);
        if let Some(build) = &mut setup.build {
            (build.source, build.kept_executable) = (snapshot, self.kept_executable);
            snapshot = self.built?;
        }
        Some(Release::with_setup(Program { snapshot, ..base.program()?.clone() }, setup))
    }

    pub fn has_cut_prompt(&self) -> bool {
        self.consultation.as_ref().is_some_and(|consultation| consultation.prompt_cut)
    }

    /// The snapshots that it names.
    pub fn snapshots(&self) -> impl Iterator<Item = Digest> + use<> {
        self.snapshot.into_iter().chain(self.built)
    }
}

/// All that is frozen before the first round, so that no later change to a file has any effect.
#[derive(Clone, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct FrozenInputs {
    pub tenure: Option<Digest>,
    pub mission: Mission,
    /// The candidate starts as a copy of Current, with the access that the mission gives a
    /// candidate.
    pub systems: PerSystem<Release>,
    pub samples: Vec<Case>,
    /// The supplier's command. None for a model.
    pub supplier: Option<Program>,
    pub isolation: Isolation,
    /// The admitted memory that the first formation is offered.
    pub memory: Option<Digest>,
}
