//! Reads a Chat Completions reply into the model's text or a fault.

use serde::Deserialize;
use successor_authority::formation::model::{Consultation, ProviderFault};

use crate::formation::secrets::Secrets;
use crate::journal::endpoint::NAME_BYTES;

const SHOWN_BYTES: usize = 1000;

pub(crate) struct Reply {
    pub(crate) consultation: Consultation,
    /// The model's text, or a fault with what the server said.
    pub(crate) text: Result<String, (ProviderFault, String)>,
}

/// Servers add keys of their own, so unknown ones pass.
#[derive(Deserialize)]
struct Completion {
    choices: [Choice; 1],
    model: Option<String>,
    system_fingerprint: Option<String>,
    usage: Option<Usage>,
}

#[derive(Deserialize)]
struct Choice {
    finish_reason: Option<String>,
    message: Message,
}

#[derive(Deserialize)]
struct Message {
    content: Option<String>,
    refusal: Option<String>,
}

#[derive(Default, Deserialize)]
struct Usage {
    prompt_tokens: Option<u32>,
    completion_tokens: Option<u32>,
}

impl Reply {
    pub(super) fn failed(
        consultation: Consultation,
        fault: ProviderFault,
        said: &str,
        secrets: &Secrets,
    ) -> Self {
        Self { consultation, text: Err((fault, secrets.excerpt(said, SHOWN_BYTES))) }
    }
}

pub(super) fn read(asked: Consultation, status: u16, body: &[u8], secrets: &Secrets) -> Reply {
    let completion = match status {
        200 => serde_json::from_slice(body).map_err(|_| ProviderFault::Malformed),
        300..400 => Err(ProviderFault::Redirected),
        _ => Err(ProviderFault::Status(status)),
    };
    let Completion { choices: [choice], model, system_fingerprint, usage } = match completion {
        Ok(completion) => completion,
        Err(fault) => return Reply::failed(asked, fault, &String::from_utf8_lossy(body), secrets),
    };
    let Usage { prompt_tokens, completion_tokens } = usage.unwrap_or_default();
    let [reported, fingerprint] = [model, system_fingerprint]
        .map(|given| given.map(|name| secrets.excerpt(&name, NAME_BYTES)));
    let consultation =
        Consultation { reported, fingerprint, prompt_tokens, completion_tokens, ..asked };
    let Message { content, refusal } = choice.message;
    let (content, refusal) = (content.unwrap_or_default(), refusal.unwrap_or_default());
    let (fault, said) = match choice.finish_reason.as_deref() {
        _ if !refusal.is_empty() => (ProviderFault::Refused, refusal),
        Some("stop") => return Reply { consultation, text: Ok(secrets.blank(&content)) },
        Some("length") => (ProviderFault::Truncated, content),
        Some("content_filter") => (ProviderFault::Refused, content),
        other => (ProviderFault::Malformed, format!("finish_reason: {}", other.unwrap_or("null"))),
    };
    Reply::failed(consultation, fault, &said, secrets)
}
