//! A language model behind an OpenAI-compatible Chat Completions endpoint.

mod client;
mod reply;

pub(crate) use client::Provider;
