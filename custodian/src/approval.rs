//! The stored approvals: which missions the custodian draws for.
//!
//! A checker or a comparator could leak a case through its verdict or its running time, and a
//! program with network access could send the case away. So an approval covers every such program,
//! by digest.

use serde::{Deserialize, Serialize};
use successor_protocol::ledger::Approval;
use successor_protocol::v2::DrawTerms;
use successor_store::Error as StoreError;
use successor_store::journal::{Row, State};

#[derive(Serialize, Deserialize)]
struct Approved;

impl Row for Approved {
    const TABLE: &'static str = "approval";
    type Key = str;
}

fn key(approval: Approval) -> String {
    format!("{}/{}", approval.terms, approval.incumbent)
}

pub(crate) fn is_given(state: &State<'_>, terms: &DrawTerms) -> Result<bool, StoreError> {
    Ok(state.get::<Approved>(&key(terms.approval()?))?.is_some())
}

pub(crate) fn store(state: &mut State<'_>, approval: Approval) -> Result<(), StoreError> {
    state.put(key(approval).as_str(), &Approved)
}
