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

/// Each formation's evidence derives from the one before, so the chain of parents grows without end.
/// A row therefore sums up itself and all that it derives from, and a check reads only that row.
#[derive(Clone, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
#[doc(hidden)]
pub struct EvidenceRow {
    pub(super) terms: Evidence,
    /// The revoked evidence that this is, or derives from.
    pub(super) revoked: Option<Digest>,
    /// The earliest expiry in the chain, and the evidence that has it.
    pub(super) first_expiry: (Timestamp, Digest),
    /// Everyone who signed any of the chain.
    signers: BTreeSet<PublicKey>,
    /// How many [`Child`] rows it has.
    children: u64,
}
row!(EvidenceRow, "evidence", UnknownEvidence);

/// Evidence that names another as its parent. A revocation follows these rows.
#[derive(Serialize, Deserialize)]
struct Child(Digest);
row!(Child, "evidence-child");

fn child_key(parent: Digest, number: u64) -> String {
    format!("{parent}-{number}")
}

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
        let usable = |digest| {
            let EvidenceRow { terms, revoked, first_expiry: (expiry, expiring), signers, .. } =
                self.find(digest)?;
            if let Some(revoked) = revoked {
                return Err(Code::EvidenceRevoked.about(revoked));
            }
            Code::EvidenceExpired.unless(self.now() < expiry, expiring)?;
            signers.iter().try_for_each(|signer| self.still_trusted(signer)).map(|()| terms)
        };
        named.iter().map(usable).collect()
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
        let mut row = EvidenceRow {
            terms: self.clone(),
            revoked: None,
            first_expiry: (self.valid_until, self.digest),
            signers: [by.key].into(),
            children: 0,
        };
        for &digest in &self.parents {
            let mut parent: EvidenceRow = writer.row(digest)?;
            row.revoked = row.revoked.or(parent.revoked);
            row.first_expiry = row.first_expiry.min(parent.first_expiry);
            row.signers.extend(&parent.signers);
            parent.children += 1;
            writer.put(child_key(digest, parent.children), &Child(self.digest))?;
            writer.put(digest, &parent)?;
        }
        writer.put(self.digest, &row)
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
        let mut lapsing = vec![self.evidence];
        while let Some(digest) = lapsing.pop() {
            let mut row: EvidenceRow = writer.row(digest)?;
            // What had lapsed before has taken its descendants with it already.
            let is_new = row.revoked.is_none();
            for number in (1..=row.children).take_while(|_| is_new) {
                lapsing.push(writer.row::<Child>(child_key(digest, number))?.0);
            }
            if is_new || digest == self.evidence {
                row.revoked = Some(self.evidence);
                writer.put(digest, &row)?;
            }
        }
        Ok(())
    }
}
