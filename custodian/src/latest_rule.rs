//! The latest rule under which each institution was drawn for. An institution never goes back to
//! an earlier rule, so a peer gains nothing by posing as an earlier release.

use serde::{Deserialize, Serialize};
use successor_protocol::Name;
use successor_protocol::fault::{Fault, Party};
use successor_protocol::v2::{DrawTerms, Format, RuleNumber};
use successor_store::Error as StoreError;
use successor_store::journal::{Row, State};

use crate::error::CommonError;

#[derive(Serialize, Deserialize)]
struct LatestRule(RuleNumber);

impl Row for LatestRule {
    const TABLE: &'static str = "rule";
    type Key = Name;
}

fn latest(state: &State<'_>, terms: &DrawTerms) -> Result<RuleNumber, StoreError> {
    Ok(state.get(&terms.institution_id)?.map_or(RuleNumber::One, |LatestRule(rule)| rule))
}

/// Records the rule of a draw that the custodian has committed to.
pub(crate) fn record(state: &mut State<'_>, terms: &DrawTerms) -> Result<(), StoreError> {
    if terms.rule_number() > latest(state, terms)? {
        state.put(&terms.institution_id, &LatestRule(terms.rule_number()))?;
    }
    Ok(())
}

/// Refuses terms under an earlier rule than the institution's latest. The operator is named as
/// outdated if the evaluator's `protocol` could have carried that rule.
pub(crate) fn require(
    state: &State<'_>,
    terms: &DrawTerms,
    protocol: Format,
) -> Result<(), CommonError> {
    let latest = latest(state, terms)?;
    if terms.rule_number() >= latest {
        return Ok(());
    }
    let outdated = if protocol.latest_rule() < latest { Party::Evaluator } else { Party::Operator };
    Err(Fault::PeerOutdated(outdated).into())
}
