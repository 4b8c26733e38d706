//! Finds everything that institutions refer to, for backups, packs and packages.

use std::collections::{BTreeMap, BTreeSet};

use successor_protocol::mission::Workloads;
use successor_protocol::program::{Program, Release};
use successor_protocol::v2::Freeze;
use successor_protocol::{Digest, Name, PublicKey, Version};
use successor_store::Error;
use successor_store::journal::State;

use super::manifest::About;
use crate::authority::{ArtifactKind, InheritedItem, Institution, InstitutionReader, ReleaseRow};
use crate::journal::tasks::TaskRow;
use crate::journal::{Erasure, ExaminationIndex, Run};

#[derive(Default)]
pub(super) struct References {
    pub(super) blobs: BTreeMap<Digest, About>,
    pub(super) erased: BTreeSet<Digest>,
    /// The things outside the home, each as a name such as `file:PATH`, with its digest or key.
    pub(super) external: BTreeSet<(String, String)>,
}

/// The ids of all institutions: those with a history, and one for each Current of `compare`, which
/// has only examinations.
pub(super) fn institutions(state: &State<'_>) -> Result<BTreeSet<Name>, Error> {
    let founded = state
        .with_prefix::<Institution>("", usize::MAX)?
        .into_iter()
        .map(|institution| institution.id);
    let examined = state.with_prefix::<ExaminationIndex>("", usize::MAX)?.into_iter();
    Ok(founded.chain(examined.map(|index| index.institution)).collect())
}

/// The name under which the ledger of a verifier's custodian is listed.
pub(super) fn ledger(verifier: &Name) -> String {
    format!("ledger:{verifier}")
}

impl References {
    /// All that the institution `id` refers to. `own` is the home's key.
    pub(super) fn of(state: &State<'_>, id: &Name, own: PublicKey) -> Result<Self, Error> {
        let (mut found, reader) = (Self::default(), InstitutionReader::or_blank(state, id)?);
        // Inherited artifacts are noted first, so that each keeps its original producer.
        let inherited_items = reader.inherited_items()?;
        for item in &inherited_items {
            if let InheritedItem::Artifact { digest, kind, producer } = *item {
                found.note(digest, kind, producer);
            }
        }
        for item in &inherited_items {
            if let InheritedItem::Release(inherited) = item {
                found.note_release(&inherited.release, own);
            }
        }
        for digest in reader.latest_releases(u64::MAX)? {
            reader.get::<ReleaseRow>(digest)?.inspect(|row| found.note_release(&row.manifest, own));
        }
        for freeze in ExaminationIndex::of(state, id)?.freezes(state) {
            let freeze = freeze?;
            found.note_freeze(&freeze, own);
            if let Some(outcome) = state.require::<Run>(&freeze.request_id)?.outcome {
                found.note(outcome.result, ArtifactKind::Result, own);
            }
        }
        for digest in found.blobs.keys() {
            found.erased.extend(Erasure::of(state, digest)?.map(|_| *digest));
        }
        Ok(found)
    }

    pub(super) fn note_tasks(&mut self, state: &State<'_>, own: PublicKey) -> Result<(), Error> {
        for blob in
            state.with_prefix::<TaskRow>("", usize::MAX)?.into_iter().flat_map(|task| task.blobs)
        {
            self.note(blob, ArtifactKind::Task, own);
            self.erased.extend(Erasure::of(state, &blob)?.map(|_| blob));
        }
        Ok(())
    }

    pub(super) fn merge(&mut self, other: Self) {
        for (digest, about) in other.blobs {
            self.blobs.entry(digest).or_insert(about);
        }
        self.erased.extend(other.erased);
        self.external.extend(other.external);
    }

    pub(super) fn note(&mut self, digest: Digest, kind: ArtifactKind, producer: PublicKey) {
        self.blobs.entry(digest).or_insert(About { kind, schema_version: Version, producer });
    }

    fn note_release(&mut self, release: &Release, own: PublicKey) {
        release.program().inspect(|program| self.note_program(program, own));
        release.source().inspect(|source| self.note(*source, ArtifactKind::Snapshot, own));
    }

    fn note_program(&mut self, program: &Program, own: PublicKey) {
        self.note(program.snapshot, ArtifactKind::Snapshot, own);
        let installed = program.interpreters.iter();
        self.external
            .extend(installed.map(|file| (format!("file:{}", file.path), file.digest.to_string())));
    }

    fn note_freeze(&mut self, freeze: &Freeze, own: PublicKey) {
        freeze.systems.iter().for_each(|(_, release)| self.note_release(release, own));
        freeze.mission.tools().for_each(|(_, program)| self.note_program(program, own));
        freeze.mission.inputs().for_each(|input| self.note(input, ArtifactKind::Case, own));
        let workloads = match &freeze.mission.workloads {
            Workloads::Corpus(name) => Some(format!("corpus:{name}")),
            Workloads::Folder { path } => Some(format!("folder:{path}")),
            _ => None,
        };
        let held = workloads.into_iter().chain([ledger(&freeze.verifier_name)]);
        self.external.extend(held.map(|name| (name, freeze.parties.custodian.to_string())));
    }
}
