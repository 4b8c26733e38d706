//! What a user means by an id, when exporting or erasing it.

use std::collections::BTreeMap;

use successor_protocol::Id;
use successor_protocol::{Digest, Name};
use successor_store::journal::State;

use super::Error;
use crate::authority::{InheritedRelease, ReleaseRow};
use crate::journal::ExaminationRow;
use crate::journal::{self, Run, find_run};

/// The fewest digits of an id that are accepted. A shorter prefix could too easily match the wrong
/// artifact.
pub(super) const LEAST_DIGITS: usize = 8;

pub(super) struct Artifact {
    /// The digest of a release, or else of a blob.
    pub(super) identity: Digest,
    pub(super) blobs: Vec<Digest>,
}

impl Artifact {
    /// Finds what the id `word` names: a release with its snapshot, the result of a request, or one
    /// of `blobs`.
    pub(super) fn find(
        state: &State<'_>,
        word: &str,
        within: Option<&Name>,
        blobs: impl Iterator<Item = Digest>,
    ) -> Result<Self, Error> {
        let prefix = word.trim().to_ascii_lowercase();
        if prefix.len() < LEAST_DIGITS {
            return Err(Error::Usage(format!(
                "`{word}` is too short; give {LEAST_DIGITS} digits of the id or more"
            )));
        }
        let blobs = blobs.filter(|blob| blob.to_string().starts_with(&prefix));
        let mut found: BTreeMap<_, _> = blobs.map(|blob| (blob, vec![blob])).collect();
        let is_within = |key: &String| within.is_none_or(|id| key.ends_with(&format!("/{id}")));
        let mut releases = Vec::new();
        for key in state
            .keys_with_prefix::<ReleaseRow>(&prefix, usize::MAX)?
            .iter()
            .filter(|key| is_within(key))
        {
            releases.push(state.require::<ReleaseRow>(key.as_str())?.manifest);
        }
        for key in state
            .keys_with_prefix::<InheritedRelease>(&prefix, usize::MAX)?
            .iter()
            .filter(|key| is_within(key))
        {
            releases.push(state.require::<InheritedRelease>(key.as_str())?.release);
        }
        // The releases of a comparison are registered nowhere, and only its freeze names them.
        for id in state
            .keys_with_prefix::<ExaminationRow>("", usize::MAX)?
            .iter()
            .filter(|_| within.is_none())
            .flat_map(|key| key.parse::<Id>())
        {
            for (_, release) in state.require::<ExaminationRow>(&id)?.freeze.systems.iter() {
                releases.extend(
                    release.digest()?.to_string().starts_with(&prefix).then(|| release.clone()),
                );
            }
        }
        for release in releases {
            found.insert(
                release.digest()?,
                release
                    .program()
                    .map(|program| program.snapshot)
                    .into_iter()
                    .chain(release.setup().build.as_ref().map(|build| build.source))
                    .collect(),
            );
        }
        match find_run(state, &prefix) {
            Ok(Run { outcome: Some(outcome), .. }) => {
                drop(found.insert(outcome.result, vec![outcome.result]))
            }
            Ok(run) => return Err(journal::Error::Unfinished(run.request.id()).into()),
            Err(journal::Error::UnknownId(_)) => {}
            Err(error) => return Err(error.into()),
        }
        match (found.pop_first(), found.is_empty()) {
            (Some((identity, blobs)), true) => Ok(Self { identity, blobs }),
            (Some(_), false) => Err(journal::Error::AmbiguousId(word.to_owned()).into()),
            (None, _) => Err(journal::Error::UnknownId(word.to_owned()).into()),
        }
    }
}
