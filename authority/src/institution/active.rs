//! The proofs and grants that are usable now. Finding them reads the institution's whole history.

use successor_protocol::Name;

use super::command::Command;
use super::history::Fact;
use super::refusal::{Checked, first_passing, passes};
use super::tables::InstitutionReader;

/// The ids of the proofs and the grants that are usable.
#[derive(Default)]
#[doc(hidden)]
pub struct Active {
    pub proofs: Vec<Name>,
    pub grants: Vec<Name>,
}

impl InstitutionReader<'_> {
    pub fn active(&self) -> Checked<Active> {
        let mut active = Active::default();
        for entry in self.history()? {
            match entry.fact {
                Fact::Decided(Command::Proof(signed)) => {
                    let (id, proof) =
                        (&signed.unverified().decision_id, &signed.unverified().terms);
                    let shows_a_claim = self.usable_release(&proof.release).and_then(|release| {
                        first_passing(
                            proof
                                .claims
                                .keys()
                                .map(|claim| self.usable_proof(id, &release, *claim)),
                        )
                    });
                    active.proofs.extend(passes(shows_a_claim)?.then(|| id.clone()));
                }
                Fact::Decided(Command::Grant(signed)) => {
                    let id = &signed.unverified().decision_id;
                    active
                        .grants
                        .extend(passes(self.require_live(&self.find(id)?))?.then(|| id.clone()));
                }
                _ => {}
            }
        }
        Ok(active)
    }
}
