//! From a request to a signed result: freezing its programs, and having them examined.

mod builds;
mod channel;
pub(crate) mod comparison;
pub(crate) mod documents;
mod error;
mod evaluator;
mod group;
pub(crate) mod history;
pub(crate) mod mission;
mod request_lock;
pub(crate) mod requests;
pub(crate) mod results;
mod runner;
mod single;
mod snapshots;
pub(crate) mod soundness;
pub(crate) mod verifiers;

pub(crate) use builds::{Builds, kept_builds};
pub(crate) use error::Error;
pub(crate) use evaluator::{PinnedEvaluator, Subject, Unwatched, Watcher, choose_isolation};
pub(crate) use group::CandidateGroup;
pub(crate) use request_lock::{any_running, is_running, lock_action, progress_of};
pub(crate) use runner::{RequestError, RequestRunner};
pub(crate) use single::examine;
pub(crate) use snapshots::SnapshotWriter;
