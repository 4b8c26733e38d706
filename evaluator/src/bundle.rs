//! A folder that `successor export --bundle` wrote. It can come from anyone.

use std::path::PathBuf;

use successor_protocol::envelope::Envelope;
use successor_protocol::examination::Mismatch;
use successor_protocol::v2::{Examination, Freeze};
use successor_protocol::{Digest, canonical};
use successor_store::{Blobs, private};

use crate::error::CommonError;

/// Why a bundle, or a freeze from elsewhere, is refused.
#[derive(Debug, thiserror::Error)]
pub(crate) enum Error {
    #[error(transparent)]
    Common(CommonError),
    #[error("{} does not verify: {}", .0.display(), .1)]
    NotAuthentic(PathBuf, Mismatch),
    #[error("the bundle's blobs/{0} is missing, or is not the one that was frozen")]
    SwappedSnapshot(Digest),
    /// Holds a list of what each program asks for.
    #[error("{0}")]
    AsksForAccess(String),
}

impl<E: Into<CommonError>> From<E> for Error {
    fn from(error: E) -> Self {
        Self::Common(error.into())
    }
}

pub(crate) struct Bundle(pub(crate) PathBuf);

impl Bundle {
    /// The examination that gave the result's verdict.
    pub(crate) fn examination(&self) -> Result<Examination, Error> {
        let path = self.0.join("result.json");
        let open = |envelope: Envelope| -> Result<_, Mismatch> {
            let first = &envelope.open()?.evidence["study"]["generation_one"];
            Examination::verify(
                canonical::from_value(&first["freeze"])?,
                canonical::from_value(&first["receipt"])?,
            )
        };
        open(private::read_json(&path)?).map_err(|mismatch| match mismatch {
            Mismatch::Encoding(cause) if cause.is_newer() => {
                successor_store::Error::Malformed { path, cause }.into()
            }
            mismatch => Error::NotAuthentic(path, mismatch),
        })
    }

    /// The bundle's blobs, after checking that each one that `freeze` names matches its digest.
    pub(crate) fn blobs(&self, freeze: &Freeze) -> Result<Blobs, Error> {
        let blobs = Blobs::at(self.0.join("blobs"));
        freeze
            .blobs()
            .find(|blob| !blobs.holds(blob))
            .map_or(Ok(blobs), |blob| Err(Error::SwappedSnapshot(blob)))
    }
}

/// Refuses programs that ask for this host's network or variables, unless the user allows that.
pub(crate) fn require_no_access(freeze: &Freeze, allows_access: bool) -> Result<(), Error> {
    let openings: Vec<_> = (freeze.openings().iter())
        .map(|(program, access)| format!("{program} asks for {access}"))
        .collect();
    if openings.is_empty() || allows_access {
        Ok(())
    } else {
        Err(Error::AsksForAccess(openings.join("; ")))
    }
}
