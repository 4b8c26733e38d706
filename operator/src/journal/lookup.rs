//! Finds a request by its id, and a blob by its digest.

use std::fs::File;

use successor_protocol::Digest;
use successor_store::Home;
use successor_store::journal::State;

use super::{Erasure, Error, ExaminationRow, OperatorMachine, Run};

/// The run whose own id, or that of one of its examinations, starts with `prefix`.
pub(crate) fn find_run(state: &State<'_>, prefix: &str) -> Result<Run, Error> {
    let digits = prefix.trim().to_ascii_lowercase();
    let runs = state.with_prefix::<Run>(&digits, 2)?.into_iter().map(|run| run.request.id());
    let examinations = state.with_prefix::<ExaminationRow>(&digits, 2)?;
    let mut ids: Vec<_> =
        runs.chain(examinations.iter().map(|each| each.freeze.request_id)).collect();
    ids.sort_unstable();
    ids.dedup();
    match ids.as_slice() {
        [id] if !digits.is_empty() => Ok(state.require(id)?),
        [] | [_] => Err(Error::UnknownId(prefix.to_owned())),
        _ => Err(Error::AmbiguousId(prefix.to_owned())),
    }
}

/// Opens a blob and checks its digest. An erased blob gives a different error than a lost blob.
pub(crate) fn open_blob(home: &Home, digest: &Digest) -> Result<File, Error> {
    home.blobs().open_checked(digest).map_err(|damage| {
        match home.journal::<OperatorMachine>().read(|state| Erasure::of(state, digest)) {
            Ok(Some(reason)) => Error::Erased { digest: *digest, reason },
            _ => damage.into(),
        }
    })
}
