//! Format 1: those records of release 0.1.0 that format 2 has types of its own for.
//!
//! Never change these types. They define which bytes are format 1, and programs that were written
//! against the release use them at their released paths. Their methods are in `compat`.

mod draw;
mod receipt;
mod replication;
mod terms;

pub use draw::{Closed, Closing, Commitment, DrawTerms, Ending, Event};
pub use receipt::{
    Assessment, Comparison, Difference, Measurements, Receipt, Unit, Usage, Withheld,
};
pub use replication::Replication;
pub use terms::{Check, Freeze, Mission, Rule};
