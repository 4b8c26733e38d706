//! The state machine: the facts that make up an institution's history, and what each must pass.
//!
//! Nothing here touches a clock or a file. A fact is checked against the state and its time, and
//! only then applied, so that anyone can replay a history and be refused at the same places.

use std::ops::RangeInclusive;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use successor_protocol::{Digest, Name, PublicKey, Timestamp, canonical, limits};
use successor_store::journal::State;

use super::actions::{Action, ActionRow, Dispatch, Progress};
use super::budget::Amounts;
use super::command::Command;
use super::inherited::{Import, InheritedItem};
use super::jobs::ToolCall;
use super::listings::{self, Founded};
use super::refusal::{Checked, Code, Stored};
use super::tables::{InstitutionReader, InstitutionWriter, row};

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
    /// The institution brought this item from its earlier home.
    Inherited(InheritedItem),
    /// The home's time was set back to this, and every expiry by as much.
    ClockSetBack(Timestamp),
}

/// A fact and its time.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
#[non_exhaustive]
#[schemars(rename = "Happening")]
pub struct HistoryEntry {
    /// The number of its journal entry.
    pub sequence: u64,
    /// When it was journalled.
    pub time: Timestamp,
    /// What happened.
    pub fact: Fact,
}
row!(HistoryEntry, "history");

impl Fact {
    /// Refuses what the rules do not allow now, and otherwise says whether the fact is new.
    /// `operator` is the journal's key.
    #[doc(hidden)]
    pub fn check(&self, state: &State<'_>, operator: PublicKey, id: &Name) -> Checked<bool> {
        self.require_exportable()?;
        let reader = || InstitutionReader::of(state, id);
        let action = |id| reader()?.find::<ActionRow>(id);
        match self {
            Self::Decided(command) => {
                return command
                    .decision()
                    .check(&InstitutionReader::or_blank(state, id)?, operator);
            }
            Self::Dispatched(dispatch) => dispatch.check(&reader()?, operator),
            Self::Started(action_id) => reader()?.check_start(action_id),
            Self::Finished { action_id, .. } => action(action_id)?.require(Progress::Started),
            Self::Cancelled { action_id, .. } => action(action_id)?.require(Progress::Queued),
            Self::Denied { .. } | Self::ClockSetBack(_) => reader().map(drop),
            Self::Tool(call) => call.check(&reader()?),
            Self::Imported(_) => Code::InstitutionExists
                .unless(!InstitutionReader::or_blank(state, id)?.exists(), id),
            Self::Inherited(item) => item.check(&reader()?),
        }?;
        Ok(true)
    }

    /// Refuses a fact that is too large or too deep to export. A result nests a fact up to eight
    /// levels down, and must stay within the limit on JSON's depth.
    fn require_exportable(&self) -> Checked {
        match canonical::to_bytes(&[[[[[[[[self]]]]]]]]) {
            Ok(bytes) => Code::TooLarge.unless(bytes.len() <= limits::FACT_BYTES, "record"),
            Err(cause) => Err(Code::TooLarge.about(cause)),
        }
    }

    #[doc(hidden)]
    pub fn apply(&self, state: &mut State<'_>, id: &Name, sequence: u64) -> Stored {
        InstitutionWriter::write(state, id, |writer| {
            if writer.institution.history_length == 0 {
                listings::push(writer.state, &Founded(id.clone()))?;
            }
            writer.institution.history_length += 1;
            let entry = HistoryEntry { sequence, time: writer.now(), fact: self.clone() };
            writer.put(writer.institution.history_length, &entry)?;
            self.write(writer, sequence)
        })
    }

    fn write(&self, writer: &mut InstitutionWriter<'_, '_>, sequence: u64) -> Stored {
        match self {
            Self::Decided(command) => command.decision().apply(writer),
            Self::Dispatched(dispatch) => dispatch.apply(writer),
            Self::Started(id) => {
                writer.change(id, |row: &mut ActionRow| row.progress = Progress::Started)
            }
            Self::Finished { action_id, output, spent } => {
                writer.end_action(action_id, Progress::Finished(*output), spent)
            }
            Self::Cancelled { action_id, reason } => {
                writer.end_action(action_id, Progress::Cancelled(*reason), &Amounts::new())
            }
            Self::Denied { .. } => Ok(()),
            Self::Tool(call) => call.apply(writer),
            Self::Imported(import) => import.apply(writer),
            Self::Inherited(item) => item.apply(writer, sequence),
            Self::ClockSetBack(to) => writer.set_back(*to),
        }
    }

    /// The principals whose keys are needed to check the fact.
    #[doc(hidden)]
    pub fn principals(&self) -> Vec<&Name> {
        match self {
            Self::Decided(Command::Seal(seal)) => {
                let jobs = seal.unverified().terms.graph.jobs.iter();
                jobs.flat_map(|job| [&job.worker, &job.acceptor])
                    .chain([seal.principal()])
                    .collect()
            }
            Self::Decided(command) => vec![command.decision().principal()],
            Self::Dispatched(dispatch) => {
                dispatch.approval.iter().map(|approval| approval.principal()).collect()
            }
            _ => Vec::new(),
        }
    }
}

impl InstitutionReader<'_> {
    pub fn history(&self) -> Stored<Vec<HistoryEntry>> {
        self.all(self.institution.history_length)
    }

    /// The entries of the history with these `numbers`, which count from 1.
    pub fn history_entries(&self, numbers: RangeInclusive<u64>) -> Stored<Vec<HistoryEntry>> {
        self.numbered(numbers)
    }
}
