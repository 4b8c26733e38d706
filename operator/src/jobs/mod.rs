//! Work as a sealed graph of jobs, each authorized, run and accepted by separate signed steps.
//!
//! [`Graph::compile`] checks a graph and a [`Seal`] fixes it. An [`Authorization`] opens one attempt
//! at a job, a [`Dispatcher`] runs its tool, and an [`Acceptance`] closes it. The signed steps go
//! through [`Authority::apply`](crate::authority::Authority::apply). `docs/internals/jobs.md` has the rules.

mod dispatcher;

pub use dispatcher::{Dispatcher, Halt};
pub(crate) use successor_authority::institution::jobs::JobRow;
pub use successor_authority::institution::jobs::{
    Acceptance, Authorization, Compiled, Edge, EdgeKind, Family, Graph, Job, JobRecovery,
    JobRevocation, JobState, Seal, ToolCall, ToolStep,
};
