//! What `successor-evaluator --input` writes.

pub use crate::v1::Replication;
