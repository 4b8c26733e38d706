//! What has happened to the home itself.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use successor_protocol::freeze::Host;
use successor_protocol::{Digest, Id, Timestamp};
use successor_store::Error;
use successor_store::journal::{Row, State};

use super::consents::{Consent, Proposal, Ruling, SetBack};
use crate::institution::listings::{self, Founded};
use crate::institution::{Erasure, Fact};

const SOLE: &str = "home";

#[derive(Serialize, Deserialize)]
#[serde(rename_all = "snake_case", deny_unknown_fields)]
pub enum Continuity {
    /// The home was restored from a backup, perhaps on another host.
    Restored {
        manifest_id: Id,
        from: MachineId,
        to: MachineId,
        source_retired: bool,
    },
    Retired {
        reason: String,
    },
    /// The home was configured with the settings in this blob.
    Configured(Digest),
    Drilled(Drill),
    /// This blob is removed.
    Erased {
        digest: Digest,
        reason: String,
    },
    /// The journal's time lay ahead of the clock, and goes on from `to`.
    ClockSetBack {
        to: Timestamp,
        reason: String,
    },
    Proposed(Box<Proposal>),
    Ruled {
        hash: Digest,
        ruling: Ruling,
    },
}

#[derive(Clone, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Drill {
    /// The drill passed, with the pack that has this digest.
    Passed(Digest),
    /// The drill failed, with this error code.
    Failed(String),
}

/// Why the home was retired. None once a backup of it is restored.
#[derive(Serialize, Deserialize)]
pub struct Retirement(Option<String>);

#[derive(Serialize, Deserialize)]
pub struct Configured(Digest);

#[derive(Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct LastDrill {
    pub drill: Drill,
    pub time: Timestamp,
}

impl Row for Retirement {
    const TABLE: &'static str = "retirement";
    type Key = str;
}

impl Row for Configured {
    const TABLE: &'static str = "configuration";
    type Key = str;
}

impl Row for LastDrill {
    const TABLE: &'static str = "drill";
    type Key = str;
}

impl Retirement {
    pub fn load(state: &State<'_>) -> Result<Option<String>, Error> {
        Ok(state.get(SOLE)?.and_then(|Self(reason)| reason))
    }
}

impl Configured {
    pub fn load(state: &State<'_>) -> Result<Option<Digest>, Error> {
        Ok(state.get(SOLE)?.map(|Self(blob)| blob))
    }
}

impl LastDrill {
    pub fn load(state: &State<'_>) -> Result<Option<Self>, Error> {
        state.get(SOLE)
    }
}

impl Continuity {
    pub(super) fn apply(
        &self,
        state: &mut State<'_>,
        time: Timestamp,
        sequence: u64,
    ) -> Result<(), Error> {
        match self {
            Self::Restored { .. } => state.put(SOLE, &Retirement(None)),
            Self::Retired { reason } => state.put(SOLE, &Retirement(Some(reason.clone()))),
            Self::Configured(blob) => state.put(SOLE, &Configured(*blob)),
            Self::Drilled(drill) => state.put(SOLE, &LastDrill { drill: drill.clone(), time }),
            Self::Erased { digest, reason } => state.put(digest, &Erasure(Some(reason.clone()))),
            Self::ClockSetBack { to, .. } => {
                for Founded(id) in listings::latest(state, 0, usize::MAX)? {
                    Fact::ClockSetBack(*to).apply(state, &id, sequence)?;
                }
                listings::push(state, &SetBack(*to))?;
                state.set_back_to(*to);
                Ok(())
            }
            Self::Proposed(proposal) => Consent::open(state, proposal),
            Self::Ruled { hash, ruling } => Consent::close(state, *hash, ruling),
        }
    }
}

/// A machine, as far as it can be told from another.
#[derive(Clone, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
#[schemars(rename = "Place")]
pub struct MachineId {
    /// A hash of the machine's name.
    pub name: Digest,
    pub host: Host,
}
