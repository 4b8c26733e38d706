//! Agreements: a buyer offers a sum for work, a seller delivers, and a resolver settles disputes.
//!
//! Each party signs its steps into an [`Envelope`]. A reference authority, which is one home's
//! journal, holds synthetic balances and records the steps that keep to the rules of an [`Order`].

mod bounty;
mod ledger;
mod order;
mod steps;
#[cfg(test)]
mod tests;

pub use bounty::Evidence;
pub use ledger::{AgreementStep, Balance, Opening, Record};
pub use order::{Order, Payout, Refusal, Stage};
pub use steps::{Action, Decision, Envelope, Finding, Parties, Role, Silence, Step, Terms, Work};
