//! A language model behind an OpenAI-compatible Chat Completions endpoint.

mod client;
#[cfg(any(test, feature = "fuzzing"))]
pub(crate) mod fuzzing;
mod reply;
mod waiting;

pub(crate) use client::{CUT_PROMPT, Provider};
pub(super) use reply::Reply;
