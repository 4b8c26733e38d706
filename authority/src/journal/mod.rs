//! The operator's journal: its events, and how each changes the state.

mod checkpoints;
pub mod consents;
mod continuity;
mod formations;
pub mod improvement;
mod index;
pub mod payments;
mod rows;
pub mod tasks;
mod verifiers;

pub use checkpoints::{CheckpointMismatch, CheckpointSearch};
pub use continuity::{Configured, Continuity, Drill, LastDrill, MachineId, Retirement};
pub use formations::{
    EditFormationRow, EditStep, FormationRow, GrammarStep, JobSettings, MissionFormations,
    first_formation,
};
pub use index::ExaminationIndex;
pub use rows::{
    Attempts, ExaminationRow, LocalVerifier, Outcome, Run, RunTerms, Stage, StopReason,
    latest_runs, run_count,
};
pub use verifiers::{Launcher, RemoteVerifier};

pub use crate::institution::Erasure;

use serde::{Deserialize, Serialize};
use successor_protocol::custody::Nonce;
use successor_protocol::envelope::request_hash;
use successor_protocol::receipt::{Cause, Failure};
use successor_protocol::v2::{Commitment, Freeze, Receipt};
use successor_protocol::{Id, Name, Signed, System};
use successor_store::Error;
use successor_store::journal::{Entry, HOME_VERSION, Machine, State};

use crate::agreements::AgreementStep;
use crate::formation::edits::FrozenInputs;
use crate::institution::Fact;
use crate::institution::registry::Setting;
use crate::institution::{Build, LastFailure};
use crate::request::Request;

/// The state machine over an operator's journal.
pub struct OperatorMachine;

/// What an operator journals. The serialized names are stored, so they never change.
#[derive(Serialize, Deserialize, strum::IntoStaticStr)]
#[serde(rename_all = "snake_case", deny_unknown_fields)]
#[strum(serialize_all = "snake_case")]
pub enum Event {
    VerifierPinned(LocalVerifier),
    VerifierSet(RemoteVerifier),
    Requested(Box<Request>),
    Frozen(Box<Freeze>),
    Committed {
        commitment: Box<Signed<Commitment>>,
        nonce: Box<Signed<Nonce>>,
    },
    Examined(Box<Signed<Receipt>>),
    Abandoned {
        examination_id: Id,
    },
    Opened {
        request_id: Id,
        opening: JobSettings,
    },
    /// A step of a search in the built-in mission's grammar.
    Formation {
        slot: String,
        step: GrammarStep,
    },
    /// The inputs of a formation that edits Current's files were frozen.
    #[serde(rename = "grounded")]
    #[strum(serialize = "grounded")]
    InputsFrozen {
        request_id: Id,
        #[serde(rename = "groundwork")]
        inputs: Box<FrozenInputs>,
    },
    /// A step of a formation that edits Current's files.
    #[serde(rename = "rework")]
    #[strum(serialize = "rework")]
    Edited {
        slot: String,
        step: EditStep,
    },
    Stopped {
        request_id: Id,
        #[serde(rename = "setback")]
        reason: StopReason,
    },
    Resumed {
        request_id: Id,
    },
    Completed {
        request_id: Id,
        outcome: Outcome,
    },
    Set(Box<Setting>),
    Continuity(Continuity),
    Institution {
        id: Name,
        fact: Fact,
    },
    Task {
        task_id: Id,
        step: tasks::TaskStep,
    },
    Payment(payments::PaymentStep),
    Agreement(AgreementStep),
    Improvement(improvement::ImprovementStep),
}

impl Machine for OperatorMachine {
    type Event = Event;

    const VERSION: u64 = HOME_VERSION;

    fn apply(state: &mut State<'_>, entry: &Entry<Event>) -> Result<(), Error> {
        if let Some(reason) = Retirement::load(state)?
            && !matches!(entry.event, Event::Continuity(Continuity::Restored { .. }))
        {
            return Err(Error::Retired(reason));
        }
        match &entry.event {
            Event::Continuity(change) => change.apply(state, entry.time, entry.sequence),
            Event::Set(setting) => setting.apply(state, entry.sequence),
            Event::Institution { id, fact } => fact.apply(state, id, entry.sequence),
            Event::Task { task_id, step } => step.apply(state, *task_id, entry),
            Event::Payment(step) => step.apply(state),
            Event::Agreement(step) => step.apply(state),
            Event::Improvement(step) => step.apply(state),
            Event::VerifierPinned(keys) => keys.store(state),
            Event::VerifierSet(remote) => state.put(&remote.name, remote),
            Event::Requested(request) => {
                let run = Run {
                    request: *request.clone(),
                    request_hash: request_hash(request)?,
                    requested_at: entry.time,
                    last_examination: None,
                    stopped_by: None,
                    outcome: None,
                };
                MissionFormations::note(state, request)?;
                run.insert(state)
            }
            Event::Frozen(freeze) => {
                change_run(state, freeze.request_id, |run| {
                    run.last_examination = Some(freeze.examination_id);
                    run.stopped_by = None;
                })?;
                ExaminationIndex::enter(state, freeze)?;
                Build::note(state, &freeze.environment)?;
                RunTerms::note(state, &freeze.mission)?;
                let sources = freeze.systems.iter().filter_map(|(_, release)| release.source());
                freeze.blobs().chain(sources).try_for_each(|blob| Erasure::lift(state, &blob))?;
                let examination_row =
                    ExaminationRow { freeze: *freeze.clone(), stage: Stage::Frozen };
                state.put(&freeze.examination_id, &examination_row)
            }
            Event::Committed { commitment, .. } => {
                let Commitment { examination_id, attempt, .. } = *commitment.unverified();
                let ExaminationRow { freeze, .. } = state.require(&examination_id)?;
                attempt.map(|attempt| Attempts::count(state, &freeze, attempt)).transpose()?;
                advance(state, examination_id, Stage::Committed)
            }
            Event::Examined(receipt) => {
                let (id, receipt) = (examination_of(receipt), receipt.unverified());
                let ExaminationRow { freeze, .. } = state.require(&id)?;
                let wrong = Failure { system: System::Candidate, cause: Cause::WrongOutput };
                if receipt.measurements.failures.contains(&wrong) {
                    ExaminationIndex::bar(state, &freeze)?;
                }
                if let kept @ 1.. = receipt.closing.unverified().kept {
                    ExaminationIndex::count_kept(state, &freeze, kept)?;
                }
                LastFailure::update(state, &freeze, receipt)?;
                advance(state, id, Stage::Examined)
            }
            Event::Abandoned { examination_id } => {
                advance(state, *examination_id, Stage::Abandoned)
            }
            Event::Opened { request_id, opening } => state.put(request_id, opening),
            Event::Formation { slot, step } => step.apply(state, slot),
            Event::InputsFrozen { request_id, inputs } => state.put(request_id, &**inputs),
            Event::Edited { slot, step } => step.apply(state, slot),
            Event::Stopped { request_id, reason } => {
                change_run(state, *request_id, |run| run.stopped_by = Some(*reason))
            }
            Event::Resumed { request_id } => {
                change_run(state, *request_id, |run| run.stopped_by = None)
            }
            Event::Completed { request_id, outcome } => change_run(state, *request_id, |run| {
                run.outcome = Some(*outcome);
                run.stopped_by = None;
            }),
        }
    }
}

/// The examination that a receipt says it is for.
pub fn examination_of(receipt: &Signed<Receipt>) -> Id {
    receipt.unverified().commitment.unverified().examination_id
}

fn change_run(state: &mut State<'_>, id: Id, change: impl FnOnce(&mut Run)) -> Result<(), Error> {
    let mut run = state.require(&id)?;
    change(&mut run);
    state.put(&id, &run)
}

fn advance(state: &mut State<'_>, id: Id, to: Stage) -> Result<(), Error> {
    let ExaminationRow { freeze, stage } = state.require(&id)?;
    if !stage.leads_to(to) {
        return Err(state.inconsistent(format_args!("examination {id} went from {stage} to {to}")));
    }
    state.put(&id, &ExaminationRow { freeze, stage: to })
}
