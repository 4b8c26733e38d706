//! What an institution brings from another home. None of it is authority: it is knowledge, or a
//! restriction that must not be lost on the way.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use successor_protocol::freeze::Isolation;
use successor_protocol::program::Release;
use successor_protocol::v2::{Mission, RuleNumber};
use successor_protocol::{Digest, Name, PublicKey, canonical};
use successor_store::journal::Checkpoint;

use super::cutover::Succession;
use super::refusal::{Checked, Code, Stored};
use super::tables::{InstitutionReader, InstitutionWriter, SOLE, Stop, row};
use super::{ReleaseRow, registry};

/// The record of an institution's arrival from another home.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
#[non_exhaustive]
pub struct Import {
    /// The digest of the package that the institution came in.
    pub package: Digest,
    /// The earlier home's identity, and how far its journal had come.
    pub checkpoint: Checkpoint,
    /// The attempts that the institution had spent there.
    pub attempts: u32,
    /// The failing workloads that its custodians there keep.
    #[serde(default, skip_serializing_if = "successor_protocol::v2::is_absent")]
    pub failures: u32,
    /// Whether its history came along and passed the rules again, with every signature.
    pub history_replayed: bool,
    /// Whether the earlier home was read-only by then.
    pub source_retired: bool,
}
row!(Import, "import");

/// One thing that an institution brought from an earlier home.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case", deny_unknown_fields)]
#[non_exhaustive]
#[schemars(rename = "Legacy")]
pub enum InheritedItem {
    /// A cutover in the earlier home.
    Succession(Succession),
    /// A release, which is neither registered nor proved here.
    Release(Box<InheritedRelease>),
    /// A release that gave a wrong output, and may not be examined under those terms again.
    Barred(Bar),
    /// Evidence that was revoked, or derives from some that was.
    RevokedEvidence(Digest),
    /// A key in which trust was withdrawn.
    WithdrawnKey {
        /// One of the key's names in the earlier home.
        name: Name,
        /// The key.
        public_key: PublicKey,
    },
    /// A file, which is kept as a blob.
    Artifact {
        /// Its SHA-256.
        digest: Digest,
        /// What it is.
        kind: ArtifactKind,
        /// The key of the home that first stored it.
        producer: PublicKey,
    },
}
row!(InheritedItem, "legacy");

/// A release of an earlier home.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
#[non_exhaustive]
#[schemars(rename = "Heirloom")]
pub struct InheritedRelease {
    /// Its manifest.
    pub release: Release,
    /// The release that this one replaced in the earlier home.
    pub predecessor: Option<Digest>,
}
row!(InheritedRelease, "heirloom");

/// A release, and the check that it failed.
#[derive(
    Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize, JsonSchema,
)]
#[serde(deny_unknown_fields)]
#[non_exhaustive]
pub struct Bar {
    /// The release.
    pub release: Digest,
    /// The digest of what the bar covers: the mission's check under rule 1, and its `bar_terms`
    /// under rule 2.
    pub check: Digest,
}
row!(Bar, "inherited-bar");

/// What a blob holds.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum ArtifactKind {
    /// A program's files.
    Snapshot,
    /// A public input.
    Case,
    /// A signed result.
    Result,
    /// A mission's frozen terms, with its comparators.
    Mission,
    /// The signed head of a package, or a whole package that another program wrote.
    Package,
    /// A package's manifest.
    Manifest,
    /// An institution's history in an earlier home.
    History,
    /// The input, a result or the stages of a task.
    Task,
}

#[derive(Clone, Serialize, Deserialize)]
struct Revoked;
row!(Revoked, "inherited-revocation");

#[derive(Clone, Serialize, Deserialize)]
struct InheritedMission(Digest);
row!(InheritedMission, "inherited-mission");

impl Bar {
    /// The bar on `release` and, if it was formed, the bar on the same program with no origin.
    pub(crate) fn both(release: &Release, check: Digest) -> Result<Vec<Self>, canonical::Error> {
        let bare = release.origin.as_ref().map(|_| Release { origin: None, ..release.clone() });
        let bar = |release: &Release| Ok(Self { release: release.identity()?, check });
        [release].into_iter().chain(&bare).map(bar).collect()
    }

    /// What a bar that was earned under `rule` covers. Current's origin changes no output.
    pub(crate) fn terms(
        rule: RuleNumber,
        mission: &Mission,
        current: &Release,
        isolation: Isolation,
    ) -> Result<Digest, canonical::Error> {
        match rule {
            RuleNumber::One => Digest::of("check", &mission.check),
            _ => mission
                .bar_terms(Release { origin: None, ..current.clone() }.identity()?, isolation),
        }
    }

    pub(crate) fn key(&self) -> String {
        format!("{}-{}", self.release, self.check)
    }
}

impl InheritedRelease {
    #[doc(hidden)]
    pub fn new(release: Release, predecessor: Option<Digest>) -> Self {
        Self { release, predecessor }
    }
}

impl Import {
    /// An arrival whose history was not replayed, from a source that was not retired.
    #[doc(hidden)]
    pub fn new(package: Digest, checkpoint: Checkpoint, attempts: u32) -> Self {
        Self {
            package,
            checkpoint,
            attempts,
            failures: 0,
            history_replayed: false,
            source_retired: false,
        }
    }

    pub(super) fn apply(&self, writer: &mut InstitutionWriter<'_, '_>) -> Stored {
        writer.institution.stopped = Some(Stop::Imported);
        writer.put(SOLE, self)
    }
}

impl InheritedItem {
    /// Items are inherited only right after the import, before any decision is applied.
    pub(super) fn check(&self, reader: &InstitutionReader<'_>) -> Checked {
        let institution = &reader.institution;
        let is_arriving = institution.stopped == Some(Stop::Imported) && institution.revision == 0;
        Code::InstitutionExists.unless(is_arriving, &institution.id)
    }

    pub(super) fn apply(&self, writer: &mut InstitutionWriter<'_, '_>, sequence: u64) -> Stored {
        writer.institution.legacy_length += 1;
        writer.put(writer.institution.legacy_length, self)?;
        match self {
            Self::Succession(succession) => writer.extend_lineage(succession),
            Self::Release(inherited) => writer.put(inherited.release.digest()?, &**inherited),
            Self::Barred(bar) => writer.put(bar.key(), bar),
            Self::RevokedEvidence(evidence) => writer.put(evidence, &Revoked),
            Self::WithdrawnKey { name, public_key } => {
                registry::withdraw(writer.state, name, public_key, sequence)
            }
            Self::Artifact { digest, kind: ArtifactKind::Mission, .. } => {
                writer.put(SOLE, &InheritedMission(*digest))
            }
            Self::Artifact { .. } => Ok(()),
        }
    }
}

impl InstitutionReader<'_> {
    pub fn import(&self) -> Stored<Option<Import>> {
        self.get(SOLE)
    }

    pub fn inherited_items(&self) -> Stored<Vec<InheritedItem>> {
        self.all(self.institution.legacy_length)
    }

    /// The blob with the mission that was in force in the institution's previous home.
    pub fn inherited_mission(&self) -> Stored<Option<Digest>> {
        Ok(self.get(SOLE)?.map(|InheritedMission(blob)| blob))
    }

    /// `release` as it can be registered here: its origin loses any parent or memory that this home
    /// does not know. A memory that was revoked in an earlier home is refused instead. `coming` is
    /// a release that will be registered first, and so counts as known.
    pub fn for_this_home(&self, mut release: Release, coming: Option<Digest>) -> Checked<Release> {
        if let Some(origin) = &mut release.origin {
            for memory in origin.memory.clone() {
                self.not_revoked_earlier(&memory)?;
                if !self.knows_memory(&memory)? {
                    origin.memory.remove(&memory);
                }
            }
            let parent =
                origin.parent.map(|digest| self.get::<ReleaseRow>(digest)).transpose()?.flatten();
            origin.parent.take_if(|digest| parent.is_none() && Some(*digest) != coming);
        }
        Ok(release)
    }

    pub(super) fn not_revoked_earlier(&self, evidence: &Digest) -> Checked {
        Code::EvidenceRevoked.unless(self.get::<Revoked>(evidence)?.is_none(), evidence)
    }
}
