//! Why a record does not belong where it was found, and the released check of a receipt.

use crate::canonical;
pub use crate::compat::Examination;
use crate::mission::InvalidTerms;
use crate::rule::ScheduleViolation;
use crate::trust::TrustError;

/// Why a record does not belong where it was found.
#[derive(Debug, Clone, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum Mismatch {
    /// A signature is wrong.
    #[error(transparent)]
    Trust(#[from] TrustError),
    /// A record has no canonical form.
    #[error(transparent)]
    Encoding(#[from] canonical::Error),
    /// The frozen terms are out of bounds.
    #[error(transparent)]
    Terms(#[from] InvalidTerms),
    /// The measurements did not follow the rule's schedule.
    #[error(transparent)]
    Schedule(#[from] ScheduleViolation),
    /// Two records disagree.
    #[error("{0}")]
    Binding(&'static str),
}

pub(crate) fn require(holds: bool, otherwise: &'static str) -> Result<(), Mismatch> {
    if holds { Ok(()) } else { Err(Mismatch::Binding(otherwise)) }
}
