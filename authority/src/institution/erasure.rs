//! Which blobs were erased. A release whose files are gone cannot be used.

use serde::{Deserialize, Serialize};
use successor_protocol::Digest;
use successor_store::Error;
use successor_store::journal::{Row, State};

/// Why a blob was erased, until the same bytes are frozen again.
#[doc(hidden)]
#[derive(Clone, Serialize, Deserialize)]
pub struct Erasure(pub(crate) Option<String>);

impl Row for Erasure {
    const TABLE: &'static str = "erasure";
    type Key = Digest;
}

impl Erasure {
    pub fn of(state: &State<'_>, blob: &Digest) -> Result<Option<String>, Error> {
        Ok(state.get_often(blob)?.and_then(|Self(reason)| reason))
    }

    pub(crate) fn lift(state: &mut State<'_>, blob: &Digest) -> Result<(), Error> {
        Self::of(state, blob)?.map_or(Ok(()), |_| state.put(blob, &Self(None)))
    }
}
