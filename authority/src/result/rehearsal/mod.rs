//! A rehearsal's result, and the plan that its request implies.

mod coherence;
mod evidence;
mod exercise;
mod outputs;
mod plan;
mod restoration;
mod search_decision;

pub use coherence::Outcome;
pub use evidence::{Evidence, Lifecycle, VerifiedRehearsal};
pub(super) use evidence::{SCOPE, check, is_ours};
pub use exercise::{Exercise, proof_of_current};
pub use outputs::{Challenged, Examined, Gathered, Output, Recorded, Renewed};
pub use plan::{Ancestry, designation};
pub use restoration::{Restoration, Restored, RestoredStatus};
pub use search_decision::{Choice, SearchDecision, Situation};
use successor_protocol::v2::Examination;

use crate::formation::{self, grammar};

/// In a rehearsal every formation is examined.
pub type Formed = formation::Formed<grammar::Formation, Examination>;
