//! What has been taken back since the examination.

use super::{Report, say};
use successor_authority::institution::Withdrawal;

impl Report<'_> {
    /// Whether the result no longer supports the candidate. A revoked grant leaves it standing.
    pub(crate) fn is_withdrawn(&self) -> bool {
        self.annotations.withdrawals.iter().any(|kind| !matches!(kind, Withdrawal::Grant(_)))
    }

    pub(crate) fn withdrawals(&self) -> Option<String> {
        let language = self.language;
        let sentence = |kind: &Withdrawal| match kind {
            Withdrawal::Evidence => say!(language, "withdrawn-evidence"),
            Withdrawal::Evaluator => say!(language, "withdrawn-evaluator"),
            Withdrawal::Verifier => say!(language, "withdrawn-verifier"),
            Withdrawal::Memory => say!(language, "withdrawn-memory"),
            Withdrawal::Proofs => say!(language, "withdrawn-proofs"),
            Withdrawal::Grant(grant) => say!(language, "withdrawn-grant", grant),
        };
        let sentences = self.annotations.withdrawals.iter().map(sentence);
        sentences.reduce(|first, next| format!("{first} {next}"))
    }
}
