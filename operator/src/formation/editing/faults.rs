//! Which of a model's faults stop a formation, and what a formation without a candidate says.

use successor_authority::formation::NoCandidate;
use successor_authority::formation::edits::{Outcome, Round};
use successor_authority::formation::model::ProviderFault;
use successor_store::Blobs;

use super::round_reports;
use crate::formation::{Details, Error};

/// The model's fault, if that is what ended `round`.
fn fault_of(round: &Round) -> Option<ProviderFault> {
    round.consultation.as_ref()?.fault.filter(|_| round.outcome == Outcome::SupplierFailed)
}

/// The latest round's fault, if further rounds would only be spent on the same. A server that has
/// never replied gets no second chance, since the settings are probably wrong.
pub(super) fn stopping_fault(rounds: &[Round]) -> Option<ProviderFault> {
    let fault = fault_of(rounds.last()?)?;
    let in_a_row = match fault {
        // A busy server has been waited for already.
        ProviderFault::Redirected | ProviderFault::Status(401..=403 | 429 | 503) => 1,
        // The server may be at work still, and charge for it.
        ProviderFault::Timeout => 2,
        _ => 5,
    };
    let had_no_reply = |round| fault_of(round).is_some_and(|fault| !fault.is_bad_reply());
    rounds.iter().rev().take(in_a_row).all(had_no_reply).then_some(fault)
}

/// The error of a formation in which no round improved. If the model never gave a usable reply,
/// its commonest fault is the cause.
pub(in crate::formation) fn why_no_candidate(rounds: &[Round], blobs: &Blobs) -> Error {
    let reports = round_reports(rounds, usize::MAX, blobs);
    let is_unfinished =
        |round: &Round| matches!(round.outcome, Outcome::CutShort | Outcome::TimedOut);
    let had_no_answer =
        rounds.iter().all(|round| fault_of(round).is_some() || is_unfinished(round));
    let count = |fault| rounds.iter().filter(|round| fault_of(round) == Some(fault)).count();
    let faults =
        rounds.iter().zip(&reports).filter_map(|(round, report)| Some((fault_of(round)?, report)));
    if had_no_answer && let Some((fault, report)) = faults.max_by_key(|(fault, _)| count(*fault)) {
        let said = report.notes.as_ref().map(|notes| notes.supplier_stderr.clone());
        return Error::no_candidate(NoCandidate::NoUsableReply(fault), said.unwrap_or_default());
    }
    let (cause, details) = (NoCandidate::NothingBetter, Details::Rounds(reports));
    Error::NoCandidate { request_id: None, cause, details }
}
