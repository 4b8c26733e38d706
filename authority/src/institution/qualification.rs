//! Whether a release meets its institution's designation policy. Meeting it grants nothing.

use std::collections::BTreeSet;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use successor_protocol::proof::{Claim, ComparatorFamily};
use successor_protocol::trust::Provenance;
use successor_protocol::{Digest, Name};

use super::command::{Signer, Transition, signed_as};
use super::proofs::ProofRow;
use super::refusal::{Checked, Code, Error, Stored, passes};
use super::releases::ReleaseRow;
use super::tables::{InForce, InstitutionReader, InstitutionWriter, SOLE};

/// Sets what a release must show to qualify. The latest policy counts.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Designation {
    /// The claim that must be proved.
    pub claim: Claim,
    /// How many independent verifiers must prove the claim, each externally replicated. At least
    /// one.
    pub verifiers: u32,
    /// The kinds of comparator that each verifier's proof must be against. At least one.
    pub comparators: BTreeSet<ComparatorFamily>,
}
signed_as!(Designation, "designation", Controller);

impl Transition for Designation {
    fn check(&self, _: &InstitutionReader<'_>, _: &Signer) -> Checked {
        Code::Incomplete.unless(self.verifiers > 0, "verifiers")?;
        Code::Incomplete.unless(!self.comparators.is_empty(), "comparators")
    }

    fn apply(&self, writer: &mut InstitutionWriter<'_, '_>, by: &Signer) -> Stored {
        writer.put(SOLE, &InForce { terms: self.clone(), signer: by.key })
    }
}

/// Something that stands between a release and qualification.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case", deny_unknown_fields)]
#[non_exhaustive]
pub enum Lack {
    /// No designation policy is in force.
    Policy,
    /// No usable proof shows this claim.
    Proof(Claim),
    /// Too few independent verifiers have proved the claim.
    IndependentVerifiers {
        /// How many have proved it.
        have: u32,
        /// How many the policy demands.
        need: u32,
    },
    /// Too few of their proofs were externally replicated.
    Replication,
    /// Too few of the replicated proofs were against this kind of comparator.
    Comparator(ComparatorFamily),
    /// This cost is unknown, and the claim is alpha.
    UnknownCost(Name),
    /// The institution has overrun, and the claim is alpha.
    Overrun,
}

/// Whether a release qualifies.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize, JsonSchema, strum::Display)]
#[serde(rename_all = "UPPERCASE")]
#[strum(serialize_all = "UPPERCASE")]
pub enum Qualification {
    /// Something is lacking.
    Hold,
    /// Nothing is lacking.
    Qualified,
}

impl Qualification {
    /// The qualification of a release with these `lacks`.
    pub fn of(lacks: &[Lack]) -> Self {
        if lacks.is_empty() { Self::Qualified } else { Self::Hold }
    }
}

/// Verifiers are counted by key, so that one cannot stand for several.
fn verifiers<'a>(proofs: impl Iterator<Item = &'a ProofRow>) -> u32 {
    let keys: BTreeSet<_> = proofs.map(|proof| proof.signer).collect();
    keys.len().try_into().unwrap_or(u32::MAX)
}

impl Designation {
    fn unmet_by(&self, mut proofs: Vec<ProofRow>) -> Vec<Lack> {
        let (need, mut lacks) = (self.verifiers, Vec::new());
        lacks.extend(proofs.is_empty().then_some(Lack::Proof(self.claim)));
        proofs.retain(|proof| proof.terms.provenance == Provenance::Independent);
        let have = verifiers(proofs.iter());
        lacks.extend((have < need).then_some(Lack::IndependentVerifiers { have, need }));
        proofs.retain(|proof| proof.terms.disclosure.externally_replicated);
        lacks.extend((verifiers(proofs.iter()) < need).then_some(Lack::Replication));
        for family in &self.comparators {
            let against =
                proofs.iter().filter(|proof| proof.terms.comparators.contains_key(family));
            lacks.extend((verifiers(against) < need).then_some(Lack::Comparator(*family)));
        }
        lacks
    }
}

impl InstitutionReader<'_> {
    pub fn lacks(&self, digest: &Digest) -> Checked<Vec<Lack>> {
        let release: ReleaseRow = self.find(digest)?;
        let policy = match self.get::<InForce<Designation>>(SOLE)? {
            Some(policy) if passes(self.still_trusted(&policy.signer))? => policy.terms,
            _ => return Ok(vec![Lack::Policy]),
        };
        let (mut usable, is_usable) = (Vec::new(), passes(self.usable_release(digest))?);
        for id in release.proofs.iter().filter(|_| is_usable) {
            match self.usable_proof(id, &release, policy.claim) {
                Err(Error::Refused(_)) => {}
                proof => usable.push(proof?),
            }
        }
        let mut lacks = policy.unmet_by(usable);
        if policy.claim == Claim::Alpha && !lacks.is_empty() {
            let mut named = BTreeSet::new();
            for id in &release.proofs {
                named.extend(self.find::<ProofRow>(id)?.terms.unknown_costs);
            }
            lacks.extend(self.unknown_costs(&named)?.into_iter().map(Lack::UnknownCost));
            lacks.extend(self.institution.has_overrun.then_some(Lack::Overrun));
        }
        Ok(lacks)
    }
}
