//! An evaluator in a home of its own, whose owner does not trust the operator.

mod allowance;
pub(crate) mod approve;
pub(crate) mod commands;
mod listing;
pub(crate) mod log;

pub(crate) use allowance::Allowance;
