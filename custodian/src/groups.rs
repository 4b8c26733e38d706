//! Candidates that were registered together, and share one attempt.

use serde::{Deserialize, Serialize};
use successor_protocol::fault::{DeclineReason, Fault, Party};
use successor_protocol::v2::{DrawTerms, RuleNumber};
use successor_protocol::{Digest, Id};
use successor_store::Error as StoreError;
use successor_store::journal::{Row, State};

use crate::error::CommonError;

#[derive(Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
struct Group {
    attempt: u32,
    /// The rule that judges every member.
    rule: RuleNumber,
    /// The digest of the terms that the members have in common.
    common: Digest,
    /// The candidates that have had their draw.
    drawn_for: Vec<Digest>,
}

impl Row for Group {
    const TABLE: &'static str = "group";
    type Key = Id;
}

/// The attempt that the group of `terms` took, if it has taken one. Each member gets one draw, or
/// a member could spend its share of the error rate repeatedly.
pub(crate) fn attempt(state: &State<'_>, terms: &DrawTerms) -> Result<Option<u32>, CommonError> {
    let Some(group) = &terms.group else { return Ok(None) };
    match state.get::<Group>(&group.id)? {
        Some(known)
            if known.common != terms.common()?
                || known.rule != terms.rule_number()
                || known.drawn_for.contains(&terms.releases.candidate) =>
        {
            Err(Fault::Declined(Party::Custodian, DeclineReason::Group).into())
        }
        known => Ok(known.map(|known| known.attempt)),
    }
}

pub(crate) fn count(
    state: &mut State<'_>,
    terms: &DrawTerms,
    attempt: u32,
) -> Result<(), StoreError> {
    let Some(group) = &terms.group else { return Ok(()) };
    let mut drawn_for =
        state.get::<Group>(&group.id)?.map(|known| known.drawn_for).unwrap_or_default();
    drawn_for.push(terms.releases.candidate);
    state.put(
        &group.id,
        &Group { attempt, rule: terms.rule_number(), common: terms.common()?, drawn_for },
    )
}
