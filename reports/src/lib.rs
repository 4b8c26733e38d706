//! What people and scripts are told of a result, a custody record or a task, in English and French.
//!
//! Everything here is pure, so the command line and the browser show the same words.
//!
//! Only successor's own crates use this one. Its items are no part of the API.

#![forbid(unsafe_code)]
#![doc(hidden)]
#![allow(missing_docs, reason = "nothing here is offered to other programs")]
#![cfg_attr(not(test), warn(unused_crate_dependencies))]

pub mod advice;
pub mod audit;
mod axis;
pub mod catalogue;
pub mod contrast;
pub mod excerpt;
mod explanation;
pub mod exports;
pub mod failure;
mod families;
pub mod figures;
pub mod formation;
pub mod guards;
mod hints;
pub mod html;
pub mod language;
mod markdown;
pub mod names;
pub mod notes;
mod other_measures;
mod page;
pub mod refusals;
mod rehearsal;
pub mod report;
mod requests;
mod rows;
mod scale;
pub mod series;
pub mod step;
pub mod summary;
pub mod table;
pub mod tasks;
mod terms;
mod text;
pub mod timeline;
pub mod verdict;
pub mod verification;
mod withdrawals;

pub use explanation::Explanation;
pub use hints::{Hints, shell_words};
pub use language::Language;
pub use page::{Line, Page, Tone};
pub use report::Report;
pub use series::Series;
pub use step::Step;
