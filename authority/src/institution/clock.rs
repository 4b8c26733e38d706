//! Setting an institution's time back, after the journal ran ahead of the clock.
//!
//! Nobody can tell a clock that was wrong from one that was turned back to revive a grant. So every
//! expiry moves back with the time: what had expired stays expired, and the rest keeps what it had left.

use std::collections::BTreeSet;

use successor_protocol::{Digest, Name, Timestamp};

use super::command::Command;
use super::evidence::EvidenceRow;
use super::grants::GrantRow;
use super::history::{Fact, HistoryEntry};
use super::jobs::JobRow;
use super::memory::MemoryAdmission;
use super::proofs::ProofRow;
use super::refusal::Stored;
use super::releases::ReleaseRow;
use super::tables::{InForce, InstitutionWriter};

impl InstitutionWriter<'_, '_> {
    pub(super) fn set_back(&mut self, to: Timestamp) -> Stored {
        let lead = self.now().since(to);
        let shift = |expiry: &mut Timestamp| *expiry = expiry.before(lead);
        // A memory or a job can be decided on many times, and has only one row.
        let (mut memories, mut jobs) = (BTreeSet::<Digest>::new(), BTreeSet::<Name>::new());
        for number in 1..=self.institution.history_length {
            let Fact::Decided(command) = self.row::<HistoryEntry>(number)?.fact else { continue };
            let id = command.decision_id();
            match &command {
                Command::Proof(_) => self.change(id, |row: &mut ProofRow| {
                    shift(&mut row.terms.valid_until);
                    row.dated = row.dated.min(to);
                })?,
                Command::Grant(_) => {
                    self.change(id, |row: &mut GrantRow| shift(&mut row.terms.expires_at))?
                }
                Command::Evidence(signed) => {
                    let evidence = signed.unverified().terms.digest;
                    self.change(evidence, |row: &mut EvidenceRow| {
                        shift(&mut row.terms.valid_until);
                        shift(&mut row.first_expiry.0);
                    })?;
                }
                // A date in the future would void every proof that is still to come.
                Command::Nomination(signed) => {
                    self.change(
                        signed.unverified().terms.release.digest()?,
                        |row: &mut ReleaseRow| {
                            row.voided_until.values_mut().for_each(|until| *until = to.min(*until));
                        },
                    )?;
                }
                Command::MemoryAdmission(signed) => {
                    memories.extend([signed.unverified().terms.memory()?])
                }
                Command::Authorization(signed) => {
                    jobs.extend([signed.unverified().terms.job_id.clone()])
                }
                _ => {}
            }
        }
        for memory in memories {
            self.change(memory, |row: &mut InForce<MemoryAdmission>| {
                shift(&mut row.terms.valid_until)
            })?;
        }
        jobs.into_iter().try_for_each(|job| {
            self.change(job, |row: &mut JobRow| row.expiry().into_iter().for_each(shift))
        })
    }
}
