//! The rows that let a rehearsal, or `form`, go on from wherever it was cut short.

use serde::{Deserialize, Serialize};
use successor_protocol::{Digest, Id, Name, Timestamp};
use successor_store::Error;
use successor_store::journal::{Row, State};

use crate::formation::edits::{EditFormation, FrozenInputs, Round};
use crate::formation::grammar::{Attempt, Formation};
use crate::formation::model::{Consultation, Retry};
use crate::formation::plan::Slot;
use crate::request::Request;

/// What is fixed when a request's jobs are sealed.
#[derive(Clone, Copy, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct JobSettings {
    /// The digest of the one environment in which the request's jobs may run.
    pub environment: Digest,
    /// When the request's evidence, memory, authorizations and grants expire.
    pub valid_until: Timestamp,
    /// The blob with the settings that the request began under.
    pub configuration: Option<Digest>,
}

impl Row for JobSettings {
    const TABLE: &'static str = "opening";
    type Key = Id;
}

/// A formation so far, under the key of its slot.
#[derive(Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct FormationRow<F> {
    pub formation: F,
    /// The latest examination of the formation's best program.
    pub examination: Option<Id>,
}

impl Row for FormationRow<Formation> {
    const TABLE: &'static str = "grammar-formation";
    type Key = str;
}

#[derive(Serialize, Deserialize)]
#[serde(rename_all = "snake_case", deny_unknown_fields)]
pub enum GrammarStep {
    Predicted(Box<Formation>),
    Waited(Retry),
    Consulted(Consultation),
    Tried(Attempt),
    Frozen(Id),
}

impl GrammarStep {
    pub(super) fn apply(&self, state: &mut State<'_>, slot: &str) -> Result<(), Error> {
        let row = match (self, state.get::<FormationRow<Formation>>(slot)?) {
            (Self::Predicted(formation), None) => {
                FormationRow { formation: *formation.clone(), examination: None }
            }
            (Self::Tried(attempt), Some(FormationRow { mut formation, examination: None })) => {
                formation.attempts.push(*attempt);
                FormationRow { formation, examination: None }
            }
            (
                Self::Consulted(consultation),
                Some(FormationRow { mut formation, examination: None }),
            ) => {
                formation.consultations.push(consultation.clone());
                FormationRow { formation, examination: None }
            }
            (Self::Waited(_), Some(FormationRow { examination: None, .. })) => return Ok(()),
            (Self::Frozen(id), Some(row)) => FormationRow { examination: Some(*id), ..row },
            _ => return Err(state.inconsistent(format_args!("formation {slot} is out of order"))),
        };
        state.put(slot, &row)
    }
}

impl Row for FrozenInputs {
    const TABLE: &'static str = "frozen-inputs";
    type Key = Id;
}

pub type EditFormationRow = FormationRow<EditFormation>;

/// The first formation of a `form` request. None for any other request.
pub fn first_formation(state: &State<'_>, request: Id) -> Result<Option<EditFormationRow>, Error> {
    state.get(Slot::First.key(request).as_str())
}

impl Row for EditFormationRow {
    const TABLE: &'static str = "edit-formation";
    type Key = str;
}

#[derive(Serialize, Deserialize)]
#[serde(rename_all = "snake_case", deny_unknown_fields)]
pub enum EditStep {
    Opened(Box<EditFormation>),
    /// The supplier is about to be called. The round counts, whether or not it ends.
    Began,
    Waited(Retry),
    Ended(Box<Round>),
    Frozen(Id),
}

impl EditStep {
    pub(super) fn apply(&self, state: &mut State<'_>, slot: &str) -> Result<(), Error> {
        let is_open =
            |formation: &EditFormation| formation.rounds.last() == Some(&Round::default());
        let (formation, examination) = match (self, state.get::<EditFormationRow>(slot)?) {
            (Self::Opened(formation), None) => (*formation.clone(), None),
            (Self::Began, Some(FormationRow { mut formation, examination: None })) => {
                formation.rounds.push(Round::default());
                (formation, None)
            }
            (Self::Waited(_), Some(row)) if is_open(&row.formation) => return Ok(()),
            (Self::Ended(round), Some(FormationRow { mut formation, examination: None }))
                if is_open(&formation) =>
            {
                formation.rounds.pop();
                formation.rounds.push(*round.clone());
                (formation, None)
            }
            (Self::Frozen(id), Some(FormationRow { formation, .. })) => (formation, Some(*id)),
            _ => return Err(state.inconsistent(format_args!("formation {slot} is out of order"))),
        };
        state.put(slot, &FormationRow { formation, examination })
    }
}

/// The formations that were asked for under one mission's name.
#[derive(Default, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct MissionFormations {
    pub count: u64,
    /// The ids of the latest requests, the newest first.
    pub latest: Vec<Id>,
}

impl Row for MissionFormations {
    const TABLE: &'static str = "mission-formations";
    type Key = Name;
}

impl MissionFormations {
    const KEPT: usize = 5;

    pub(super) fn note(state: &mut State<'_>, request: &Request) -> Result<(), Error> {
        let Request::Examination(asked) = request else { return Ok(()) };
        if asked.formation.is_none() {
            return Ok(());
        }
        let mut all: Self = state.get(&asked.source.file.name)?.unwrap_or_default();
        all.count += 1;
        all.latest.insert(0, asked.request_id);
        all.latest.truncate(Self::KEPT);
        state.put(&asked.source.file.name, &all)
    }
}
