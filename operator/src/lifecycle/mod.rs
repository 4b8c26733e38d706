//! From a request to a signed result.

mod claim;
pub(crate) mod comparison;
pub(crate) mod documents;
mod evaluator;
pub(crate) mod evidence;
mod examiner;
pub(crate) mod flaw;
pub(crate) mod forming;
pub(crate) mod lookup;
pub(crate) mod mission;
pub(crate) mod rehearsal;
mod request;
mod run;
mod shelf;
pub(crate) mod single;
pub(crate) mod soundness;
pub(crate) mod verifiers;
pub(crate) mod workflow;

pub(crate) use claim::{is_running, progress_of};
pub(crate) use examiner::{Examiner, Subject, Unwatched, Watcher, choose_isolation};
pub(crate) use request::Request;
pub(crate) use run::Conductor;
pub(crate) use shelf::BlobShelf;
