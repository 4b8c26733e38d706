//! From a proof to serving, one signed step at a time, and back.

pub(crate) mod acting;
pub(crate) mod annotations;
mod error;
pub(crate) mod gate;
pub(crate) mod status;
pub(crate) mod steps;

pub(crate) use error::Error;

/// The one kind of action that `act` takes, in the words of a grant.
const ACTION: &str = "run";
const TOOL: &str = "sandbox";
const TARGET: &str = "stdin";
const CONTEXT: &str = "act";
/// What each such action spends one of.
pub(crate) const RUNS: &str = "runs";
