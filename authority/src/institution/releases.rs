//! Registering releases.

use std::collections::BTreeMap;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use successor_protocol::program::Release;
use successor_protocol::proof::Claim;
use successor_protocol::{Digest, Name, PublicKey, Timestamp};

use super::Erasure;
use super::admission::Basis;
use super::command::{Signer, Transition, signed_as};
use super::evidence::Use;
use super::refusal::{Checked, Code, Stored};
use super::tables::{InstitutionReader, InstitutionWriter, row};

/// Registers a release, with no proof, admission or grant. A descendant names its parent in the
/// manifest's `origin`, and inherits none of the three.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Nomination {
    /// The complete manifest.
    pub release: Release,
}
signed_as!(Nomination, "nomination", Producer);

#[derive(Clone, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
#[doc(hidden)]
pub struct ReleaseRow {
    pub manifest: Release,
    pub(super) producer: PublicKey,
    /// The ids of its latest proofs, the oldest first.
    pub proofs: Vec<Name>,
    /// No proof of a claim counts if it was issued by this time.
    pub(super) voided_until: BTreeMap<Claim, Timestamp>,
    /// What its latest admission rests on. None before the first, and after a refusal.
    pub(super) admission: Option<Basis>,
    /// The ids of its latest grants, the oldest first. Every active grant is among them.
    pub grants: Vec<Name>,
    /// Whether a rollback ended its latest time in service.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub(super) rolled_back: bool,
}
row!(ReleaseRow, "release", UnknownRelease);

impl ReleaseRow {
    /// Refuses a signer who produced this release. Keys are compared, so a second name does not
    /// help.
    pub(super) fn not_produced_by(&self, by: &Signer) -> Checked {
        Code::OwnRelease.unless(self.producer != by.key, by.key)
    }

    pub(super) fn void(&mut self, claim: Claim, until: Timestamp) {
        let voided = self.voided_until.entry(claim).or_insert(until);
        *voided = until.max(*voided);
    }
}

/// Releases are numbered, so that the latest can be listed without reading the others.
#[derive(Serialize, Deserialize)]
struct Numbered(Digest);
row!(Numbered, "release-number");

impl InstitutionReader<'_> {
    /// The latest `most` releases, the newest first.
    pub fn latest_releases(&self, most: u64) -> Stored<Vec<Digest>> {
        let count = self.institution.release_count;
        let rows = self.numbered((count.saturating_sub(most) + 1..=count).rev())?;
        Ok(rows.into_iter().map(|Numbered(digest)| digest).collect())
    }

    pub(super) fn usable_release(&self, release: &Digest) -> Checked<ReleaseRow> {
        let row: ReleaseRow = self.find(release)?;
        self.still_trusted(&row.producer)?;
        if let Some(program) = row.manifest.program() {
            Code::ReleaseErased
                .unless(Erasure::of(self.state, &program.snapshot)?.is_none(), release)?;
        }
        self.has_usable_memory(&row.manifest).map(|()| row)
    }

    fn has_usable_memory(&self, release: &Release) -> Checked {
        let mut memories = release.origin.iter().flat_map(|origin| &origin.memory);
        memories.try_for_each(|memory| self.memory_for(memory, Use::Formation).map(drop))
    }
}

impl Transition for Nomination {
    fn check(&self, reader: &InstitutionReader<'_>, _: &Signer) -> Checked {
        let digest = self.release.digest()?;
        reader.constitution()?;
        Code::ReleaseExists.unless(reader.get::<ReleaseRow>(digest)?.is_none(), digest)?;
        if let Some(parent) = self.release.origin.as_ref().and_then(|origin| origin.parent) {
            reader.find::<ReleaseRow>(parent)?;
        }
        reader.has_usable_memory(&self.release)
    }

    fn apply(&self, writer: &mut InstitutionWriter<'_, '_>, by: &Signer) -> Stored {
        let row = ReleaseRow {
            manifest: self.release.clone(),
            producer: by.key,
            proofs: Vec::new(),
            voided_until: BTreeMap::new(),
            admission: None,
            grants: Vec::new(),
            rolled_back: false,
        };
        let digest = self.release.digest()?;
        writer.institution.release_count += 1;
        writer.put(writer.institution.release_count, &Numbered(digest))?;
        writer.put(digest, &row)
    }
}
