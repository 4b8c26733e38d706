//! The rows that let a rehearsal go on from wherever it was cut short.

use serde::{Deserialize, Serialize};
use successor_protocol::{Digest, Id, Timestamp};
use successor_store::Error;
use successor_store::journal::{Row, State};

use crate::formation::{Attempt, Formation};

/// What is fixed when a rehearsal's institution is founded.
#[derive(Clone, Copy, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct Opening {
    /// The digest of the one environment in which its jobs may run.
    pub(crate) environment: Digest,
    /// When its evidence, memory, authorizations and grants expire.
    pub(crate) valid_until: Timestamp,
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
            (Self::Frozen(id), Some(row)) => Forming { examination: Some(*id), ..row },
            _ => return Err(state.inconsistent(format_args!("formation {slot} is out of order"))),
        };
        state.put(slot, &row)
    }
}
