//! The one walk over all that institutions refer to, behind backups, packs and packages.

use std::collections::{BTreeMap, BTreeSet};

use successor_protocol::mission::Workloads;
use successor_protocol::program::Program;
use successor_protocol::v2::Freeze;
use successor_protocol::{Digest, Name, PublicKey, Version};
use successor_store::Error;
use successor_store::journal::State;

use super::manifest::About;
use crate::authority::{ArtifactKind, InheritedItem, Institution, InstitutionReader, ReleaseRow};
use crate::journal::{Erasure, ExaminationIndex, Run};

#[derive(Default)]
pub(super) struct References {
    pub(super) blobs: BTreeMap<Digest, About>,
    pub(super) erased: BTreeSet<Digest>,
    /// By what each is, with its digest or key.
    pub(super) external: BTreeSet<(String, String)>,
}

/// Those with a history, and the incumbents of `compare`, which have only examinations.
pub(super) fn institutions(state: &State<'_>) -> Result<BTreeSet<Name>, Error> {
    let founded = state.with_prefix::<Institution>("", usize::MAX)?.into_iter().map(|it| it.id);
    let examined = state.with_prefix::<ExaminationIndex>("", usize::MAX)?.into_iter();
    Ok(founded.chain(examined.map(|it| it.institution)).collect())
}

/// The name under which the ledger of a verifier's custodian is listed.
pub(super) fn ledger(verifier: &Name) -> String {
    format!("ledger:{verifier}")
}

impl References {
    /// `own` is the home's key.
    pub(super) fn of(state: &State<'_>, id: &Name, own: PublicKey) -> Result<Self, Error> {
        let (mut found, reader) = (Self::default(), InstitutionReader::or_blank(state, id)?);
        // First, so that what came from elsewhere keeps its producer.
        let legacy = reader.legacy()?;
        for item in &legacy {
            if let InheritedItem::Artifact { digest, kind, producer } = *item {
                found.note(digest, kind, producer);
            }
        }
        for item in &legacy {
            if let InheritedItem::Release(inherited) = item {
                inherited.release.program().inspect(|it| found.note_program(it, own));
            }
        }
        for digest in reader.latest_releases(u64::MAX)? {
            let release = reader.get::<ReleaseRow>(digest)?.map(|row| row.manifest);
            release.as_ref().and_then(|it| it.program()).inspect(|it| found.note_program(it, own));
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

    fn note_program(&mut self, program: &Program, own: PublicKey) {
        self.note(program.snapshot, ArtifactKind::Snapshot, own);
        let installed = program.interpreters.iter();
        self.external
            .extend(installed.map(|it| (format!("file:{}", it.path), it.digest.to_string())));
    }

    fn note_freeze(&mut self, freeze: &Freeze, own: PublicKey) {
        freeze.programs().for_each(|program| self.note_program(program, own));
        freeze.mission.cases.iter().for_each(|it| self.note(it.content, ArtifactKind::Case, own));
        let workloads = match &freeze.mission.workloads {
            Workloads::Corpus(name) => Some(format!("corpus:{name}")),
            Workloads::Folder { path } => Some(format!("folder:{path}")),
            _ => None,
        };
        let held = workloads.into_iter().chain([ledger(&freeze.verifier_name)]);
        self.external.extend(held.map(|name| (name, freeze.parties.custodian.to_string())));
    }
}
