//! What has happened to the home itself.

use serde::{Deserialize, Serialize};
use successor_protocol::{Digest, Id, Timestamp};
use successor_store::Error;
use successor_store::journal::{Row, State};

use super::consents::{Consent, Proposal, Ruling};
use crate::continuity::manifest::Place;

const SOLE: &str = "home";

#[derive(Serialize, Deserialize)]
#[serde(rename_all = "snake_case", deny_unknown_fields)]
pub(crate) enum Continuity {
    /// It goes on from a backup, perhaps on another host.
    Restored {
        manifest_id: Id,
        from: Place,
        to: Place,
        source_retired: bool,
    },
    Retired {
        reason: String,
    },
    /// The blob with its settings.
    Configured(Digest),
    Drilled(Drill),
    /// This blob is removed.
    Erased {
        digest: Digest,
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
pub(crate) enum Drill {
    /// With this pack.
    Passed(Digest),
    /// With this error's code.
    Failed(String),
}

/// Its reason, until a backup of it is restored.
#[derive(Serialize, Deserialize)]
pub(crate) struct Retirement(Option<String>);

#[derive(Serialize, Deserialize)]
pub(crate) struct Configured(Digest);

#[derive(Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct LastDrill {
    pub(crate) drill: Drill,
    pub(crate) time: Timestamp,
}

/// Why a blob was erased, until the same bytes are frozen again.
#[derive(Serialize, Deserialize)]
pub(crate) struct Erasure(Option<String>);

impl Row for Erasure {
    const TABLE: &'static str = "erasure";
    type Key = Digest;
}

impl Erasure {
    pub(crate) fn of(state: &State<'_>, blob: &Digest) -> Result<Option<String>, Error> {
        Ok(state.get(blob)?.and_then(|Self(reason)| reason))
    }

    pub(super) fn lift(state: &mut State<'_>, blob: &Digest) -> Result<(), Error> {
        Self::of(state, blob)?.map_or(Ok(()), |_| state.put(blob, &Self(None)))
    }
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
    pub(crate) fn load(state: &State<'_>) -> Result<Option<String>, Error> {
        Ok(state.get(SOLE)?.and_then(|Self(reason)| reason))
    }
}

impl Configured {
    pub(crate) fn load(state: &State<'_>) -> Result<Option<Digest>, Error> {
        Ok(state.get(SOLE)?.map(|Self(blob)| blob))
    }
}

impl LastDrill {
    pub(crate) fn load(state: &State<'_>) -> Result<Option<Self>, Error> {
        state.get(SOLE)
    }
}

impl Continuity {
    pub(super) fn apply(&self, state: &mut State<'_>, time: Timestamp) -> Result<(), Error> {
        match self {
            Self::Restored { .. } => state.put(SOLE, &Retirement(None)),
            Self::Retired { reason } => state.put(SOLE, &Retirement(Some(reason.clone()))),
            Self::Configured(blob) => state.put(SOLE, &Configured(*blob)),
            Self::Drilled(drill) => state.put(SOLE, &LastDrill { drill: drill.clone(), time }),
            Self::Erased { digest, reason } => state.put(digest, &Erasure(Some(reason.clone()))),
            Self::Proposed(proposal) => Consent::open(state, proposal),
            Self::Ruled { hash, ruling } => Consent::close(state, *hash, ruling),
        }
    }
}
