//! The checkpoint of a verifier's or a custodian's home, which shows up a backup that is older.

use serde::de::IgnoredAny;
use serde::{Deserialize, Serialize};
use successor_protocol::Digest;
use successor_store::Home;
use successor_store::journal::Checkpoint;

use super::{Error, home_view};
use crate::examination;
use crate::journal::CheckpointSearch;

/// A [`Checkpoint`], which for a verifier also has that of the custodian in its home. A reveal or a
/// change to a corpus moves only the custodian's ledger.
#[derive(Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct HomeCheckpoint {
    identity: String,
    pub(crate) sequence: u64,
    head: Digest,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    custodian: Option<Checkpoint>,
}

impl From<Checkpoint> for HomeCheckpoint {
    fn from(Checkpoint { identity, sequence, head }: Checkpoint) -> Self {
        Self { identity, sequence, head, custodian: None }
    }
}

impl HomeCheckpoint {
    /// Where a verifier's or a custodian's `home` stands now.
    pub(crate) fn of(home: &Home) -> Result<Self, Error> {
        let custodian = home_view::nested(home.path())?.pop();
        let custodian = custodian.map(|custodian| verify_log(&custodian, None)).transpose()?;
        Ok(Self { custodian, ..verify_log(home, None)?.into() })
    }

    pub(super) fn own(&self) -> Checkpoint {
        Checkpoint { identity: self.identity.clone(), sequence: self.sequence, head: self.head }
    }

    /// Refuses if the custodian in `home` is behind this checkpoint.
    pub(super) fn require_custodian(&self, home: &Home) -> Result<(), Error> {
        let Some(retained) = &self.custodian else { return Ok(()) };
        // Without a custodian, the home's own log is refused as another's.
        let custodian = home_view::nested(home.path())?.pop();
        verify_log(custodian.as_ref().unwrap_or(home), Some(retained)).map(drop)
    }
}

/// Checks the whole log of a verifier, or the ledger of a custodian, and gives its last position.
/// With a `retained` checkpoint, also checks that it has only grown since.
pub(super) fn verify_log(home: &Home, retained: Option<&Checkpoint>) -> Result<Checkpoint, Error> {
    let mut search = CheckpointSearch::new(retained);
    let last = home.follow_chain(|_: IgnoredAny, position| search.pass(&position))?;
    search.finish(&last).map_err(examination::Error::from)?;
    Ok(last)
}
