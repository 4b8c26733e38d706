//! Work as a sealed graph of jobs, each authorized, run and accepted by separate signed steps.
//!
//! [`Graph::compile`] checks a graph and a [`Seal`] fixes it. An [`Authorization`] opens one attempt
//! at a job, a [`Dispatcher`] runs its tool, and an [`Acceptance`] closes it. The signed steps go
//! through [`Authority::apply`](crate::authority::Authority::apply). `docs/jobs.md` has the rules.

mod attempts;
mod decisions;
mod dispatcher;
mod graph;

pub use attempts::{JobState, ToolCall, ToolStep};
pub use decisions::{Acceptance, Authorization, JobRecovery, JobRevocation, Seal};
pub use dispatcher::{Dispatcher, Halt};
pub use graph::{Compiled, Edge, EdgeKind, Family, Graph, Job};

pub(crate) use attempts::JobRow;
