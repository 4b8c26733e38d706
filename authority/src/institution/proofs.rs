//! Recording proofs, when they count, and impairing them.

use std::collections::BTreeSet;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use successor_protocol::proof::{Claim, Finding, Proof};
use successor_protocol::trust::Provenance;
use successor_protocol::{Digest, Name, PublicKey, Timestamp, limits};

use super::builds::Build;
use super::command::{Signer, Transition, require_text, signed_as};
use super::evidence::Use;
use super::refusal::{Checked, Code, Stored};
use super::releases::ReleaseRow;
use super::tables::{InstitutionReader, InstitutionWriter, row};

#[derive(Clone, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct ProofRow {
    pub(super) terms: Proof,
    pub(super) signer: PublicKey,
    /// When the proof was issued, but no later than it was recorded: a date in the future would put
    /// it out of an impairment's reach.
    pub(super) dated: Timestamp,
}
row!(ProofRow, "proof", UnknownProof);

impl InstitutionReader<'_> {
    /// The proof `id`, if it shows `claim` of `release` now.
    pub(super) fn usable_proof(
        &self,
        id: &Name,
        release: &ReleaseRow,
        claim: Claim,
    ) -> Checked<ProofRow> {
        let row: ProofRow = self.find(id)?;
        let proof = &row.terms;
        Code::WrongRelease.unless(proof.release == release.manifest.digest()?, id)?;
        Code::WrongMission.unless(self.has_adopted(&proof.mission)?, id)?;
        Code::ClaimNotProved.unless(proof.claims.get(&claim) == Some(&Finding::Passed), claim)?;
        Code::ProofExpired.unless(self.now() < proof.valid_until, id)?;
        Code::NoDisclosure.unless(proof.disclosure.is_complete(), id)?;
        let voided_until = release.voided_until.get(&claim);
        Code::ProofVoided.unless(voided_until.is_none_or(|until| row.dated > *until), claim)?;
        self.still_trusted(&row.signer)?;
        Build::not_revoked_in(self.state, &proof.environment)?;
        self.evidence_for(&proof.evidence, Use::Proof)?;
        if claim == Claim::Alpha {
            Code::Overrun.unless(!self.institution.has_overrun, &self.institution.id)?;
            if let Some(cost) = self.unknown_costs(&proof.unknown_costs)?.first() {
                return Err(Code::UnknownCost.about(cost));
            }
        }
        Ok(row)
    }

    /// Refuses a proof under an earlier mission. It keeps an admission alive, but supports no new
    /// one.
    pub(super) fn require_current_terms(&self, id: &Name, proof: &Proof) -> Checked {
        Code::WrongMission.unless(self.has_adopted(&proof.mission)?, id)?;
        Code::MissionAmended.unless(proof.mission == self.constitution()?.mission, id)
    }

    /// A usable proof, under the terms that are in force.
    pub(super) fn current_proof(
        &self,
        id: &Name,
        release: &ReleaseRow,
        claim: Claim,
    ) -> Checked<Proof> {
        let proof = self.usable_proof(id, release, claim)?.terms;
        self.require_current_terms(id, &proof).map(|()| proof)
    }

    /// The constitution's unknown costs and `others`, less those that were settled.
    pub(super) fn unknown_costs(&self, others: &BTreeSet<Name>) -> Checked<BTreeSet<Name>> {
        Ok(&(&self.constitution()?.unknown_costs | others) - &self.institution.settled_costs)
    }
}

/// A proof is recorded whatever it found, since a failed claim voids the earlier proofs of it.
impl Transition for Proof {
    fn check(&self, reader: &InstitutionReader<'_>, by: &Signer) -> Checked {
        reader.find::<ReleaseRow>(self.release)?.not_produced_by(by)?;
        Code::Incomplete.unless(!self.claims.is_empty(), "claims")?;
        let is_backed = self.provenance == Provenance::Local || by.provenance == self.provenance;
        Code::NotIndependent.unless(is_backed, &by.decision_id)
    }

    fn apply(&self, writer: &mut InstitutionWriter<'_, '_>, by: &Signer) -> Stored {
        let dated = self.issued_at.min(writer.now());
        writer.put(&by.decision_id, &ProofRow { terms: self.clone(), signer: by.key, dated })?;
        writer.change(self.release, |release: &mut ReleaseRow| {
            if release.proofs.len() == limits::RECENT_PROOFS {
                release.proofs.remove(0);
            }
            release.proofs.push(by.decision_id.clone());
            let failed = self.claims.iter().filter(|(_, finding)| **finding == Finding::Failed);
            failed.for_each(|(claim, _)| release.void(*claim, dated));
        })
    }
}

/// Voids every proof so far of some claims of a release, and so all that rests on them.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Impairment {
    /// The release.
    pub release: Digest,
    /// The claims that are in doubt.
    pub claims: BTreeSet<Claim>,
    /// Why.
    pub reason: String,
}
signed_as!(Impairment, "impairment", Controller);

impl Transition for Impairment {
    fn check(&self, reader: &InstitutionReader<'_>, _: &Signer) -> Checked {
        reader.find::<ReleaseRow>(self.release)?;
        Code::Incomplete.unless(!self.claims.is_empty(), "claims")?;
        require_text(&self.reason, "reason")
    }

    fn apply(&self, writer: &mut InstitutionWriter<'_, '_>, _: &Signer) -> Stored {
        let now = writer.now();
        writer.change(self.release, |release: &mut ReleaseRow| {
            self.claims.iter().for_each(|claim| release.void(*claim, now));
        })
    }
}
