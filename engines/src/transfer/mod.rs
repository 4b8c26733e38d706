//! The transfer lab: does a forecasting policy that was learned on one series help on later ones?
//!
//! It uses whole numbers only, so that anyone gets the same figures. Amounts that end in `_milli`
//! are in thousandths. The keys and the `schema` names are those of the format that it exchanges.

mod arms;
pub mod docket;
mod policy;
mod run;
mod spec;

pub use arms::{Arm, Arms, Capability, Core, Metrics, Predicted};
pub use policy::Policy;
pub use run::{Decision, OPERATOR_REPORTED, Outcome, Review, Run};
pub use spec::{DEFAULT_SEED, Scenario, Series, Spec};

/// The largest spec, run or docket, and the largest file in a docket.
pub const MOST_BYTES: usize = 1 << 20;

/// Divides by a positive number, and rounds halves away from zero.
fn divide(amount: i64, by: i64) -> i64 {
    amount.signum() * ((2 * amount.abs() + by) / (2 * by))
}

/// A length as a number to calculate with. The lab's lists are short.
fn count(length: usize) -> i64 {
    i64::try_from(length).unwrap_or(i64::MAX)
}

#[test]
fn halves_are_rounded_away_from_zero() {
    assert_eq!(
        [-6, -5, -2, -1, 0, 1, 2, 5, 6].map(|amount| divide(amount, 4)),
        [-2, -1, -1, 0, 0, 0, 1, 1, 2]
    );
}
