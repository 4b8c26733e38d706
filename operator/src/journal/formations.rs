//! The rows that let a rehearsal, or `form`, go on from wherever it was cut short.

use serde::{Deserialize, Serialize};
use successor_protocol::{Digest, Id, Timestamp};
use successor_store::Error;
use successor_store::journal::{Row, State};

use crate::formation::grammar::{Attempt, Formation};
use crate::formation::model::Consultation;
use crate::formation::rework::{Groundwork, Rework, Round};

/// What is fixed when a request's jobs are sealed.
#[derive(Clone, Copy, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct Opening {
    /// The digest of the one environment in which its jobs may run.
    pub(crate) environment: Digest,
    /// When its evidence, memory, authorizations and grants expire.
    pub(crate) valid_until: Timestamp,
    /// The blob with the settings that it began under.
    pub(crate) configuration: Option<Digest>,
}

impl Row for Opening {
    const TABLE: &'static str = "opening";
    type Key = Id;
}

/// A formation so far.
#[derive(Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct Forming {
    pub(crate) formation: Formation,
    /// The latest examination of its best program.
    pub(crate) examination: Option<Id>,
}

impl Row for Forming {
    const TABLE: &'static str = "formation";
    type Key = str;
}

#[derive(Serialize, Deserialize)]
#[serde(rename_all = "snake_case", deny_unknown_fields)]
pub(crate) enum FormationStep {
    Predicted(Box<Formation>),
    Consulted(Consultation),
    Tried(Attempt),
    Frozen(Id),
}

impl FormationStep {
    pub(super) fn apply(&self, state: &mut State<'_>, slot: &str) -> Result<(), Error> {
        let row = match (self, state.get(slot)?) {
            (Self::Predicted(formation), None) => {
                Forming { formation: *formation.clone(), examination: None }
            }
            (Self::Tried(attempt), Some(Forming { mut formation, examination: None })) => {
                formation.attempts.push(*attempt);
                Forming { formation, examination: None }
            }
            (Self::Consulted(it), Some(Forming { mut formation, examination: None })) => {
                formation.consultations.push(it.clone());
                Forming { formation, examination: None }
            }
            (Self::Frozen(id), Some(row)) => Forming { examination: Some(*id), ..row },
            _ => return Err(state.inconsistent(format_args!("formation {slot} is out of order"))),
        };
        state.put(slot, &row)
    }
}

impl Row for Groundwork {
    const TABLE: &'static str = "groundwork";
    type Key = Id;
}

/// A rework so far.
#[derive(Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct Reworking {
    pub(crate) rework: Rework,
    /// The latest examination of its best round.
    pub(crate) examination: Option<Id>,
}

impl Row for Reworking {
    const TABLE: &'static str = "rework";
    type Key = str;
}

#[derive(Serialize, Deserialize)]
#[serde(rename_all = "snake_case", deny_unknown_fields)]
pub(crate) enum ReworkStep {
    Opened(Box<Rework>),
    /// The supplier is about to be called. The round counts, whether or not it ends.
    Began,
    Ended(Box<Round>),
    Frozen(Id),
}

impl ReworkStep {
    pub(super) fn apply(&self, state: &mut State<'_>, slot: &str) -> Result<(), Error> {
        let is_open = |rework: &Rework| rework.rounds.last() == Some(&Round::default());
        let (rework, examination) = match (self, state.get(slot)?) {
            (Self::Opened(rework), None) => (*rework.clone(), None),
            (Self::Began, Some(Reworking { mut rework, examination: None })) => {
                rework.rounds.push(Round::default());
                (rework, None)
            }
            (Self::Ended(round), Some(Reworking { mut rework, examination: None }))
                if is_open(&rework) =>
            {
                rework.rounds.pop();
                rework.rounds.push(*round.clone());
                (rework, None)
            }
            (Self::Frozen(id), Some(Reworking { rework, .. })) => (rework, Some(*id)),
            _ => return Err(state.inconsistent(format_args!("formation {slot} is out of order"))),
        };
        state.put(slot, &Reworking { rework, examination })
    }
}
