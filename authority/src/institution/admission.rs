//! Admitting a release on its proofs.

use std::collections::BTreeSet;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use successor_protocol::proof::Proof;
use successor_protocol::{Digest, Name, PublicKey, limits};

use super::command::{Signer, Transition, require_text, signed_as};
use super::proofs::ProofRow;
use super::refusal::{Checked, Code, Stored, first_passing};
use super::releases::ReleaseRow;
use super::tables::{InstitutionReader, InstitutionWriter};

/// What is decided about a release.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase", deny_unknown_fields)]
pub enum Ruling {
    /// The release may be given grants.
    Admit {
        /// The digest of the environment in which the release was proved, and may act.
        environment: Digest,
        /// The ids of proofs that between them cover the constitution's required claims.
        proofs: BTreeSet<Name>,
    },
    /// The release may be given no grant, and its grants end.
    Refuse,
}

/// Rules on a release. The latest ruling counts.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Admission {
    /// The release.
    pub release: Digest,
    /// The ruling.
    pub ruling: Ruling,
    /// Why.
    pub reason: String,
}
signed_as!(Admission, "admission", Admission);

/// What an admission rests on.
#[derive(Clone, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct Basis {
    pub(super) environment: Digest,
    pub(super) proofs: BTreeSet<Name>,
    signer: PublicKey,
}

impl Admission {
    fn basis(&self, by: &Signer) -> Option<Basis> {
        let Ruling::Admit { environment, proofs } = self.ruling.clone() else { return None };
        Some(Basis { environment, proofs, signer: by.key })
    }
}

impl InstitutionReader<'_> {
    /// Refuses unless each required claim has a usable proof in `basis`.
    pub(super) fn supports(&self, basis: &Basis, release: &ReleaseRow) -> Checked {
        self.supports_with(basis, release, |_| true, Code::ClaimNotProved)
    }

    /// Like [`Self::supports`], but only proofs that are `good_enough` count.
    pub(super) fn supports_with(
        &self,
        basis: &Basis,
        release: &ReleaseRow,
        good_enough: fn(&Proof) -> bool,
        otherwise: Code,
    ) -> Checked {
        self.still_trusted(&basis.signer)?;
        for claim in self.constitution()?.required_claims {
            let shows = |id| {
                let proof = self.usable_proof(id, release, claim)?.terms;
                Code::WrongEnvironment.unless(proof.environment == basis.environment, id)?;
                otherwise.unless(good_enough(&proof), claim)
            };
            first_passing(basis.proofs.iter().map(shows))?.ok_or_else(|| otherwise.about(claim))?;
        }
        Ok(())
    }

    /// The release and what its admission rests on, if the admission holds now.
    pub(crate) fn admitted(&self, digest: &Digest) -> Checked<(ReleaseRow, Basis)> {
        let release = self.usable_release(digest)?;
        Code::NoProof.unless(!release.proofs.is_empty(), digest)?;
        let basis = release.admission.clone().ok_or_else(|| Code::NotAdmitted.about(digest))?;
        self.supports(&basis, &release).map(|()| (release, basis))
    }
}

impl Transition for Admission {
    fn check(&self, reader: &InstitutionReader<'_>, by: &Signer) -> Checked {
        reader.find::<ReleaseRow>(self.release)?.not_produced_by(by)?;
        require_text(&self.reason, "reason")?;
        let Some(basis) = self.basis(by) else { return Ok(()) };
        Code::TooLarge.unless(basis.proofs.len() <= limits::RECENT_PROOFS, "proofs")?;
        for id in &basis.proofs {
            let proof = reader.find::<ProofRow>(id)?.terms;
            Code::WrongRelease.unless(proof.release == self.release, id)?;
            reader.require_current_terms(id, &proof)?;
        }
        reader.supports(&basis, &reader.usable_release(&self.release)?)
    }

    fn apply(&self, writer: &mut InstitutionWriter<'_, '_>, by: &Signer) -> Stored {
        if self.ruling == Ruling::Refuse {
            for grant in writer.row::<ReleaseRow>(self.release)?.grants {
                writer.end_grant(&grant, Code::NotAdmitted)?;
            }
        }
        writer.change(self.release, |release: &mut ReleaseRow| release.admission = self.basis(by))
    }
}
