//! Ascension: a list of jobs under one Merkle root that a contract can check, and the signed
//! delivery of an approved task for one of them. Nothing here touches a chain.

mod delivery;
mod plan;

pub use delivery::{Delivered, MOST_DELIVERY_BYTES, deliver, is_delivery, verify_delivery};
pub use plan::{Checked, Job, MOST_PLAN_BYTES, Plan};

/// Jobs for the sample tasks, to start from.
pub const SAMPLE_JOBS: &str = include_str!("../../samples/ascension-jobs.json");
