//! Format 2 and protocol 2, which the three executables share. Other programs are not offered them.
//!
//! Only the records that must grow have types here. The rest, such as a release, a proof and the
//! limits, are the same in both formats. `docs/formats.md` has the rules in full:
//!
//! - A field that is added later is left out of the bytes while it is absent. So terms that use
//!   nothing new keep their digest, and with it their attempts, bars and approvals.
//! - These types also hold a record of format 1, and write it with its own bytes again. Such a record
//!   passes only if its type in `v1` reads it too.

pub mod drawing;
pub mod evaluation;
pub mod ledger;
pub mod spec;

mod custody;
mod examination;
mod extension;
mod format;
mod freeze;
mod from_v1;
mod measurements;
mod mission;
mod options;
mod receipt;
mod replication;
mod rows;
pub(crate) mod rule;
mod setup;

pub use custody::{Closing, Commitment, DrawTerms};
pub use examination::Examination;
pub use extension::Extension;
pub use format::{Format, RuleNumber, with_same_bytes};
pub use freeze::Freeze;
pub use measurements::{Earlier, Measurements, Unit, Usage, WeakOutputs, Withheld};
pub use mission::{Check, Mission, validate_terms};
pub use options::{Options, Serve, WarmUp};
pub use receipt::{Observations, Receipt, Refusal, RequestsSeen, Survey};
pub use replication::Replication;
pub use rows::{Rows, Tally};
pub use rule::{
    Assessment, Change, Comparison, Difference, GuardState, Guards, Metric, Rule, Schedule,
};
pub use setup::{Build, OUTPUT, Revision, Setup, WORK};

/// Whether a field is absent, and so is left out of the bytes.
pub fn is_absent<T: Default + PartialEq>(field: &T) -> bool {
    *field == T::default()
}
