//! Evidence, the rights that come with it, and what derives from it.

use std::collections::BTreeSet;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use successor_protocol::{Digest, Name, PublicKey, Timestamp};

use super::command::{Signer, Transition, require_text, signed_as};
use super::refusal::{Checked, Code, Stored};
use super::tables::{InstitutionReader, InstitutionWriter, row};

/// What evidence or memory may be used for.
#[derive(
    Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize, JsonSchema,
)]
#[serde(rename_all = "lowercase")]
#[non_exhaustive]
pub enum Use {
    /// Making a candidate.
    Formation,
    /// Proving a claim.
    Proof,
}

/// Records a piece of evidence and its rights.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Evidence {
    /// The digest of its content, which is its identity.
    pub digest: Digest,
    /// What the evidence is, and who owns it.
    pub description: String,
    /// The field in which it may be used.
    pub scope: Name,
    /// What it may be used for.
    pub uses: BTreeSet<Use>,
    /// Conditions that everything derived from it must repeat.
    pub restrictions: BTreeSet<String>,
    /// Whether it holds anything from a final examination. No memory may rest on such evidence.
    pub protected: bool,
    /// The evidence that it derives from.
    pub parents: BTreeSet<Digest>,
    /// When it expires.
    pub valid_until: Timestamp,
}
signed_as!(Evidence, "evidence", Acceptance);

#[derive(Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
#[doc(hidden)]
pub struct EvidenceRow {
    pub(super) terms: Evidence,
    signer: PublicKey,
    pub(super) is_revoked: bool,
}
row!(EvidenceRow, "evidence", UnknownEvidence);

impl Evidence {
    fn keeps_within(&self, parent: &Self) -> bool {
        self.scope == parent.scope
            && self.uses.is_subset(&parent.uses)
            && self.restrictions.is_superset(&parent.restrictions)
            && (self.protected || !parent.protected)
    }
}

impl InstitutionReader<'_> {
    /// The named evidence, if all of it and all that it derives from is usable. Rights never change
    /// once recorded, so only expiry, revocation and trust are checked again.
    fn usable_evidence(&self, named: &BTreeSet<Digest>) -> Checked<Vec<Evidence>> {
        let (mut found, mut seen) = (Vec::new(), named.clone());
        let mut unread: Vec<_> = named.iter().copied().collect();
        while let Some(digest) = unread.pop() {
            let EvidenceRow { terms, signer, is_revoked } = self.find(digest)?;
            Code::EvidenceRevoked.unless(!is_revoked, digest)?;
            Code::EvidenceExpired.unless(self.now() < terms.valid_until, digest)?;
            self.still_trusted(&signer)?;
            unread.extend(terms.parents.iter().filter(|parent| seen.insert(**parent)));
            found.extend(named.contains(&digest).then_some(terms));
        }
        Ok(found)
    }

    /// The named evidence, of which there must be some, if it may serve `purpose` now.
    pub fn evidence_for(&self, named: &BTreeSet<Digest>, purpose: Use) -> Checked<Vec<Evidence>> {
        Code::Incomplete.unless(!named.is_empty(), "evidence")?;
        let found = self.usable_evidence(named)?;
        for evidence in &found {
            Code::UseNotPermitted.unless(evidence.uses.contains(&purpose), evidence.digest)?;
        }
        Ok(found)
    }
}

impl Transition for Evidence {
    fn check(&self, reader: &InstitutionReader<'_>, _: &Signer) -> Checked {
        Code::EvidenceExists
            .unless(reader.get::<EvidenceRow>(self.digest)?.is_none(), self.digest)?;
        reader.not_revoked_earlier(&self.digest)?;
        Code::EvidenceExpired.unless(reader.now() < self.valid_until, self.digest)?;
        require_text(&self.description, "description")?;
        (reader.usable_evidence(&self.parents)?.iter()).try_for_each(|parent| {
            Code::RightsWidened.unless(self.keeps_within(parent), parent.digest)
        })
    }

    fn apply(&self, writer: &mut InstitutionWriter<'_, '_>, by: &Signer) -> Stored {
        writer.put(
            self.digest,
            &EvidenceRow { terms: self.clone(), signer: by.key, is_revoked: false },
        )
    }
}

/// Revokes evidence for good. All that derives from it lapses.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct EvidenceRevocation {
    /// The evidence.
    pub evidence: Digest,
    /// Why.
    pub reason: String,
}
signed_as!(EvidenceRevocation, "evidence-revocation", Controller);

impl Transition for EvidenceRevocation {
    fn check(&self, reader: &InstitutionReader<'_>, _: &Signer) -> Checked {
        reader.find::<EvidenceRow>(self.evidence)?;
        require_text(&self.reason, "reason")
    }

    fn apply(&self, writer: &mut InstitutionWriter<'_, '_>, _: &Signer) -> Stored {
        writer.change(self.evidence, |row: &mut EvidenceRow| row.is_revoked = true)
    }
}
