//! Work as a sealed graph of jobs, each authorized, run and accepted by separate signed steps.

mod attempts;
mod decisions;
mod graph;

pub use attempts::{JobRow, JobState, ToolCall, ToolStep};
pub use decisions::{Acceptance, Authorization, JobRecovery, JobRevocation, Seal};
pub use graph::{Compiled, Edge, EdgeKind, Family, Graph, Job};
