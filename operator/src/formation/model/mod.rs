//! A language model behind an OpenAI-compatible Chat Completions endpoint.

mod client;
mod reply;
mod waiting;

pub(crate) use client::{CUT_PROMPT, Provider};
pub(super) use reply::Reply;
