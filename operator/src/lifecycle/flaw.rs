//! Why a signed document is not believed.

use successor_protocol::examination::Mismatch;
use successor_protocol::freeze::Parties;
use successor_protocol::trust::{Anchor, Trust, TrustError};
use successor_protocol::{PublicKey, Record, Signed, Verified, canonical};
use successor_store::Home;

use crate::authority;
use crate::error::Error;

#[derive(Debug, thiserror::Error)]
pub(crate) enum Flaw {
    #[error(transparent)]
    Mismatch(#[from] Mismatch),
    #[error("its history does not replay: {0}")]
    History(#[from] authority::Error),
}

impl From<canonical::Error> for Flaw {
    fn from(error: canonical::Error) -> Self {
        Self::Mismatch(error.into())
    }
}

impl Flaw {
    pub(crate) fn binding(cause: &'static str) -> Self {
        Mismatch::Binding(cause).into()
    }

    /// For a document that was put together from `home` itself.
    pub(crate) fn in_own(self, home: &Home) -> Error {
        match self {
            Self::History(error) => error.into(),
            Self::Mismatch(cause) => successor_store::Error::damaged(home.path(), cause).into(),
        }
    }
}

pub(crate) fn require(holds: bool, otherwise: &'static str) -> Result<(), Flaw> {
    if holds { Ok(()) } else { Err(Flaw::binding(otherwise)) }
}

/// Checks a seal that only the party with `key` may have made.
pub(crate) fn sealed_by<S: Record>(
    seal: Signed<S>,
    key: PublicKey,
) -> Result<Verified<S>, TrustError> {
    seal.verify(&Trust::from_iter([(Parties::principal(S::ROLE), Anchor::local(key, [S::ROLE]))]))
}
