//! The state machine: the facts that make up an institution's history, and what each must pass.
//!
//! Nothing here touches a clock or a file. A fact is checked against the state and its time, and
//! only then applied, so that anyone can replay a history and be refused at the same places.

use std::collections::BTreeSet;
use std::path::Path;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use successor_protocol::trust::Trust;
use successor_protocol::{Digest, Name, PublicKey, Timestamp, canonical, limits};
use successor_store::journal::{Checkpoint, State};

use super::actions::{Action, ActionRow, Dispatch, Progress};
use super::books::{Books, Pen, SOLE, Stop, row};
use super::budget::Amounts;
use super::command::Command;
use super::cutover::Succession;
use super::refusal::{Checked, Code, Stored};
use super::registry::{self, Setting, Withdrawal};
use crate::jobs::ToolCall;

/// Something that happened to an institution.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case", deny_unknown_fields)]
#[non_exhaustive]
pub enum Fact {
    /// A signed decision was applied.
    Decided(Command),
    /// An action was queued, and its cost reserved.
    Dispatched(Box<Dispatch>),
    /// The handler of the action with this id is about to be called.
    Started(Name),
    /// A handler returned.
    Finished {
        /// The action.
        action_id: Name,
        /// The SHA-256 of its output.
        output: Digest,
        /// What it spent.
        spent: Amounts,
    },
    /// A queued action was dropped, and its reservation freed.
    Cancelled {
        /// The action.
        action_id: Name,
        /// Why.
        reason: Code,
    },
    /// An action was refused, at dispatch or at execution.
    Denied {
        /// The action.
        action: Box<Action>,
        /// Why.
        reason: Code,
    },
    /// A job's tool was called, or returned.
    Tool(ToolCall),
    /// The institution came from another home.
    Imported(Box<Import>),
}

/// What an institution brings from another home. None of it is authority.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
#[non_exhaustive]
pub struct Import {
    /// The SHA-256 of the package's file, which is kept as a blob.
    pub package: Digest,
    /// The source's identity, and how far its journal had come.
    pub checkpoint: Checkpoint,
    /// Its cutovers so far.
    pub lineage: Vec<Succession>,
    /// The attempts that it had spent.
    pub attempts: u32,
}
row!(Import, "import");

/// A fact and its time.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
#[non_exhaustive]
pub struct Happening {
    /// The number of its journal entry.
    pub sequence: u64,
    /// When it was journalled.
    pub time: Timestamp,
    /// What happened.
    pub fact: Fact,
}
row!(Happening, "history");

impl Fact {
    /// Refuses what the rules do not allow now, and otherwise says whether the fact is new.
    /// `operator` is the journal's key.
    pub(crate) fn check(&self, state: &State<'_>, operator: PublicKey, id: &Name) -> Checked<bool> {
        self.require_exportable()?;
        let books = || Books::of(state, id);
        let action = |id| books()?.find::<ActionRow>(id);
        match self {
            Self::Decided(command) => {
                return command.decision().check(&Books::or_blank(state, id)?, operator);
            }
            Self::Dispatched(dispatch) => dispatch.check(&books()?, operator),
            Self::Started(action_id) => books()?.check_start(action_id),
            Self::Finished { action_id, .. } => action(action_id)?.require(Progress::Started),
            Self::Cancelled { action_id, .. } => action(action_id)?.require(Progress::Queued),
            Self::Denied { .. } => books().map(drop),
            Self::Tool(call) => call.check(&books()?),
            Self::Imported(_) => {
                Code::InstitutionExists.unless(!Books::or_blank(state, id)?.exists(), id)
            }
        }?;
        Ok(true)
    }

    /// A package holds a fact up to eight levels down, and must stay within the depth of JSON.
    fn require_exportable(&self) -> Checked {
        match canonical::to_bytes(&[[[[[[[[self]]]]]]]]) {
            Ok(bytes) => Code::TooLarge.unless(bytes.len() <= limits::FACT_BYTES, "record"),
            Err(cause) => Err(Code::TooLarge.about(cause)),
        }
    }

    pub(crate) fn apply(&self, state: &mut State<'_>, id: &Name, sequence: u64) -> Stored {
        Pen::write(state, id, |pen| {
            pen.institution.history_length += 1;
            let happening = Happening { sequence, time: pen.now(), fact: self.clone() };
            pen.put(pen.institution.history_length, &happening)?;
            self.write(pen)
        })
    }

    fn write(&self, pen: &mut Pen<'_, '_>) -> Stored {
        match self {
            Self::Decided(command) => command.decision().apply(pen),
            Self::Dispatched(dispatch) => dispatch.apply(pen),
            Self::Started(id) => {
                pen.change(id, |row: &mut ActionRow| row.progress = Progress::Started)
            }
            Self::Finished { action_id, output, spent } => {
                pen.end_action(action_id, Progress::Finished(*output), spent)
            }
            Self::Cancelled { action_id, reason } => {
                pen.end_action(action_id, Progress::Cancelled(*reason), &Amounts::new())
            }
            Self::Denied { .. } => Ok(()),
            Self::Tool(call) => call.apply(pen),
            Self::Imported(import) => {
                pen.institution.stopped = Some(Stop::Imported);
                import.lineage.iter().try_for_each(|succession| pen.extend_lineage(succession))?;
                pen.put(SOLE, &**import)
            }
        }
    }

    /// The principals whose keys it takes to check it.
    fn principals(&self) -> Vec<&Name> {
        match self {
            Self::Decided(Command::Seal(seal)) => {
                let jobs = seal.unverified().terms.graph.jobs.iter();
                jobs.flat_map(|job| [&job.worker, &job.acceptor])
                    .chain([seal.principal()])
                    .collect()
            }
            Self::Decided(command) => vec![command.decision().principal()],
            Self::Dispatched(dispatch) => {
                dispatch.approval.iter().map(|it| it.principal()).collect()
            }
            _ => Vec::new(),
        }
    }
}

/// An institution's whole history, with the public keys that signed it.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub(crate) struct Chronicle {
    /// They check this history's signatures, and are never installed as trust by importing it.
    signers: Trust,
    /// Those of them in whom trust was withdrawn, the earliest first.
    withdrawals: Vec<Withdrawal>,
    pub(crate) history: Vec<Happening>,
}

impl Books<'_> {
    pub(crate) fn history(&self) -> Stored<Vec<Happening>> {
        self.all(self.institution.history_length)
    }

    pub(crate) fn import(&self) -> Stored<Option<Import>> {
        self.get(SOLE)
    }

    pub(crate) fn chronicle(&self) -> Stored<Chronicle> {
        let history = self.history()?;
        let names = BTreeSet::from_iter(history.iter().flat_map(|each| each.fact.principals()));
        let anchor = |name: &Name| Ok((name.clone(), registry::required_anchor(self.state, name)?));
        let signers: Trust = names.into_iter().map(anchor).collect::<Stored<_>>()?;
        let mut withdrawals = Vec::new();
        for (name, anchor) in &signers.principals {
            let withdrawal = registry::withdrawal(self.state, &anchor.public_key)?;
            withdrawals.extend(withdrawal.map(|it| Withdrawal { name: name.clone(), ..it }));
        }
        withdrawals.sort_by_key(|withdrawal| withdrawal.sequence);
        Ok(Chronicle { signers, withdrawals, history })
    }
}

impl Chronicle {
    /// Puts every fact through the rules again, and lets `look` see the state at the last one.
    pub(crate) fn replay<T>(
        &self,
        operator: PublicKey,
        id: &Name,
        look: impl FnOnce(&Books<'_>) -> Checked<T>,
    ) -> Checked<T> {
        let mut state = State::detached(Path::new("the history"));
        let set = |state: &mut State<'_>, setting: Setting, sequence| -> Checked {
            setting.check(state)?;
            Ok(setting.apply(state, sequence)?)
        };
        for (name, anchor) in self.signers.principals.clone() {
            set(&mut state, Setting::Trusted { name, anchor }, 0)?;
        }
        let mut withdrawals = self.withdrawals.iter().peekable();
        let mut withdraw_before = |state: &mut State<'_>, end| {
            std::iter::from_fn(|| withdrawals.next_if(|it| it.sequence < end))
                .try_for_each(|it| set(state, Setting::Withdrawn(it.name.clone()), it.sequence))
        };
        for Happening { sequence, time, fact } in &self.history {
            withdraw_before(&mut state, *sequence)?;
            state.advance_to(*time);
            let is_new = fact.check(&state, operator, id)?;
            Code::IdConflict.unless(is_new, format_args!("entry {sequence}"))?;
            fact.apply(&mut state, id, *sequence)?;
        }
        withdraw_before(&mut state, u64::MAX)?;
        look(&Books::of(&state, id)?)
    }
}
