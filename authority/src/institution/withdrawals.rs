//! What has been taken back since an examination. Its signed result cannot say.

use successor_protocol::Name;
use successor_protocol::v2::Examination;
use successor_store::journal::State;

use super::builds::Build;
use super::evidence::EvidenceRow;
use super::refusal::{Checked, Code, Error, passes};
use super::registry::still_trusted;
use super::releases::ReleaseRow;
use super::tables::InstitutionReader;

#[doc(hidden)]
#[derive(Clone, PartialEq, Eq)]
pub enum Withdrawal {
    /// The examination's own evidence was revoked.
    Evidence,
    /// The evaluator's executable was.
    Evaluator,
    /// The verifier's key is no longer trusted.
    Verifier,
    /// The memory from which the candidate was formed was revoked.
    Memory,
    /// The candidate's proofs were voided, by an impairment or by a later examination.
    Proofs,
    /// This grant to the candidate was revoked.
    Grant(Name),
}

impl Withdrawal {
    pub fn since(state: &State<'_>, examination: &Examination) -> Checked<Vec<Self>> {
        let (freeze, receipt) = (examination.freeze(), examination.receipt());
        let reader = InstitutionReader::or_blank(state, &freeze.institution_id)?;
        let candidate = examination.releases().candidate;
        let release = reader.get::<ReleaseRow>(candidate)?;
        let is_voided = release.as_ref().is_some_and(|release| {
            release.voided_until.values().any(|until| *until > receipt.issued_at)
        });
        let lost_memory = matches!(
            reader.usable_release(&candidate),
            Err(Error::Refused(refusal)) if refusal.code == Code::EvidenceRevoked
        );
        let evidence = reader.get::<EvidenceRow>(receipt.freeze)?;
        let build = &freeze.environment.implementation;
        let kinds = [
            (evidence.is_some_and(|row| row.revoked == Some(receipt.freeze)), Self::Evidence),
            (!passes(Build::not_revoked(state, build))?, Self::Evaluator),
            (!passes(still_trusted(state, &freeze.parties.verifier))?, Self::Verifier),
            (lost_memory, Self::Memory),
            (is_voided && receipt.assessment.expectation_held, Self::Proofs),
        ];
        let mut all: Vec<_> =
            kinds.into_iter().filter_map(|(applies, kind)| applies.then_some(kind)).collect();
        for grant in
            release.map(|release| reader.grants_of(&release)).transpose()?.into_iter().flatten()
        {
            all.extend(
                (grant.ended_by == Some(Code::GrantRevoked)).then_some(Self::Grant(grant.id)),
            );
        }
        Ok(all)
    }
}
