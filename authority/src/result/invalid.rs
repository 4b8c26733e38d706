//! Why a signed document is not believed.

use successor_protocol::examination::Mismatch;
use successor_protocol::freeze::Parties;
use successor_protocol::trust::{Anchor, Trust, TrustError};
use successor_protocol::{PublicKey, Record, Signed, Verified, canonical};

use crate::institution;

#[derive(Debug, thiserror::Error)]
pub enum InvalidResult {
    #[error(transparent)]
    Mismatch(#[from] Mismatch),
    #[error("its history does not replay: {0}")]
    History(#[from] institution::Error),
}

impl From<canonical::Error> for InvalidResult {
    fn from(error: canonical::Error) -> Self {
        Self::Mismatch(error.into())
    }
}

impl InvalidResult {
    /// Whether the document is not flawed, but was written by a later release.
    pub fn is_newer(&self) -> bool {
        matches!(self, Self::Mismatch(Mismatch::Encoding(cause)) if cause.is_newer())
    }

    pub fn binding(cause: &'static str) -> Self {
        Mismatch::Binding(cause).into()
    }
}

pub fn require(holds: bool, otherwise: &'static str) -> Result<(), InvalidResult> {
    if holds { Ok(()) } else { Err(InvalidResult::binding(otherwise)) }
}

/// Checks a seal that only the party with `key` may have made.
pub fn sealed_by<S: Record>(seal: Signed<S>, key: PublicKey) -> Result<Verified<S>, TrustError> {
    seal.verify(&Trust::from_iter([(Parties::principal(S::ROLE), Anchor::local(key, [S::ROLE]))]))
}
