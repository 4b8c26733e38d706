//! What people and scripts are told. Nothing here reads or writes a file.

mod advice;
pub(crate) mod audit;
pub(crate) mod continuity;
mod contrast;
pub(crate) mod development;
pub(crate) mod figures;
pub(crate) mod formation;
pub(crate) mod group;
mod guide;
mod hints;
pub(crate) mod html;
mod language;
pub(crate) mod listing;
mod markdown;
pub(crate) mod moving;
mod notes;
mod page;
pub(crate) mod principals;
pub(crate) mod promotion;
mod rehearsal;
mod remedy;
mod report;
pub(crate) mod samples;
mod summary;
mod table;
mod text;
pub(crate) mod timeline;
mod verdict;
pub(crate) mod verification;

pub(crate) use advice::Step;
pub(crate) use guide::Guide;
pub(crate) use hints::{Hints, shell_words};
pub(crate) use language::{Language, say};
pub(crate) use page::{Line, Page, Tone};
pub(crate) use remedy::{explanation, remedy, to_enable};
pub(crate) use report::{Report, frozen_label};
