//! A folder that `successor export --bundle` wrote. It can come from anyone.

use std::path::PathBuf;

use successor_protocol::canonical;
use successor_protocol::envelope::Envelope;
use successor_protocol::examination::{Examination, Mismatch};
use successor_protocol::freeze::Freeze;
use successor_store::{Blobs, private};

use crate::error::Error;

pub(crate) struct Bundle(pub(crate) PathBuf);

impl Bundle {
    /// The examination that gave its result's verdict.
    pub(crate) fn examination(&self) -> Result<Examination, Error> {
        let path = self.0.join("result.json");
        let open = |envelope: Envelope| -> Result<_, Mismatch> {
            let first = &envelope.open()?.evidence["study"]["generation_one"];
            Examination::verify(
                canonical::from_value(&first["freeze"])?,
                canonical::from_value(&first["receipt"])?,
            )
        };
        open(private::read_json(&path)?).map_err(|cause| Error::NotAuthentic(path, cause))
    }

    /// Its blobs, once those of `freeze` have all been matched to their digests.
    pub(crate) fn blobs(&self, freeze: &Freeze) -> Result<Blobs, Error> {
        let blobs = Blobs::at(self.0.join("blobs"));
        freeze
            .blobs()
            .find(|blob| !blobs.holds(blob))
            .map_or(Ok(blobs), |blob| Err(Error::SwappedSnapshot(blob)))
    }
}

/// A stranger's programs get neither this host's network nor its variables unasked.
pub(crate) fn require_shut(freeze: &Freeze, allows_access: bool) -> Result<(), Error> {
    let openings = Vec::from_iter(
        freeze.openings().iter().map(|(program, access)| format!("{program} asks for {access}")),
    );
    if openings.is_empty() || allows_access {
        Ok(())
    } else {
        Err(Error::Opened(openings.join("; ")))
    }
}
