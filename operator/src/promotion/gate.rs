//! Whether a release, or a file of one, may serve at this moment.

use std::fs::File;
use std::path::{Path, PathBuf};

use serde::Serialize;
use successor_protocol::program::Program;
use successor_protocol::{Digest, Name, Timestamp};
use successor_store::{Error as StoreError, Home};

use super::Error;
use crate::authority::lookup::{self, Wanted};
use crate::authority::{Code, Institution, InstitutionReader, ReleaseRow};
use crate::journal::{self, OperatorMachine, open_blob};

/// A release that is proved, admitted, granted and serving.
#[derive(Serialize)]
pub(crate) struct OpenGate {
    pub(crate) institution_id: Name,
    pub(crate) release: Digest,
    pub(crate) serving_until: Option<Timestamp>,
    /// Whether the release was found by one of its files, in which case only that file was
    /// compared.
    pub(crate) by_file: bool,
}

/// `wanted` is a release, or the path of a file that the serving release's command names.
pub(crate) fn gate(home: &Home, wanted: Wanted<'_>) -> Result<OpenGate, Error> {
    let journal = home.journal::<OperatorMachine>();
    let path = Path::new(wanted.prefix);
    // Decided by spelling alone, and not by which files exist, so that no file can stand in for an
    // id, nor a mistyped id for a file.
    let is_id = wanted.prefix.trim().bytes().all(|byte| byte.is_ascii_hexdigit());
    let (institution_id, release) = match is_id {
        true => journal.read(|state| wanted.one::<ReleaseRow, _>(state, Code::UnknownRelease))?,
        false if path.is_dir() => {
            return Err(Error::GateOnFolder);
        }
        false => wanted.only(serving_from(home, path, wanted.within)?, Code::NotServing)?,
    };
    journal.read(|state| {
        let reader = InstitutionReader::of(state, &institution_id)?;
        let standing = reader.standing(&release)?;
        standing.serving?;
        reader.not_paused()?;
        let serving_until = standing.grants.iter().map(|grant| grant.until).max();
        Ok(OpenGate {
            institution_id: institution_id.clone(),
            release,
            serving_until,
            by_file: !is_id,
        })
    })
}

/// The serving releases whose command names a file with the content of the one at `path`.
fn serving_from(
    home: &Home,
    path: &Path,
    within: Option<&str>,
) -> Result<Vec<(Name, Digest)>, Error> {
    let content =
        File::open(path).and_then(Digest::of_stream).map_err(StoreError::io("read", path))?;
    let serving = home.journal::<OperatorMachine>().read(|state| {
        let within = within.map(|prefix| lookup::institution(state, prefix)).transpose()?;
        let mut serving = Vec::new();
        for Institution { id, serving: release, .. } in state.with_prefix("", usize::MAX)? {
            if let Some(release) =
                release.filter(|_| within.as_ref().is_none_or(|within| *within == id))
            {
                let ReleaseRow { manifest, .. } =
                    InstitutionReader::of(state, &id)?.find(release)?;
                serving.extend(manifest.program().map(|program| (id, release, program.clone())));
            }
        }
        Ok::<_, Error>(serving)
    })?;
    let (mut found, mut unread) = (Vec::new(), None);
    for (id, release, program) in serving {
        match named_files(home, &program) {
            Ok(files) if files.iter().any(|(_, digest)| *digest == content) => {
                found.push((id, release))
            }
            // One institution's unreadable snapshot must not shut the gate for another institution.
            other => unread = unread.or(other.err()),
        }
    }
    unread.filter(|_| found.is_empty()).map_or(Ok(found), |error| Err(error.into()))
}

/// The files that the program's command names, each with its SHA-256.
pub(crate) fn named_files(
    home: &Home,
    program: &Program,
) -> Result<Vec<(PathBuf, Digest)>, journal::Error> {
    Ok(successor_runner::named_files(program, open_blob(home, &program.snapshot)?)?)
}
