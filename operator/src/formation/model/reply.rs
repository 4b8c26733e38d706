//! Reads a Chat Completions reply into the model's answer or a fault.
//!
//! Servers differ in nearly every key, so a reply is searched, and not held to one form.

use std::time::{Duration, SystemTime};

use serde_json::Value;
use successor_authority::formation::model::{Consultation, ProviderFault};
use successor_protocol::limits;
use ureq::http::Response;
use ureq::http::header::RETRY_AFTER;

use crate::formation::secrets::Secrets;
use crate::journal::endpoint::NAME_BYTES;

const SHOWN_BYTES: usize = 1000;

pub(crate) struct Reply {
    pub(crate) consultation: Consultation,
    /// The model's answer, or a fault with what the server said.
    pub(crate) text: Result<String, (ProviderFault, String)>,
    /// Set if the server is busy: the wait that it asks for, or zero if it names none.
    pub(super) retry_after: Option<Duration>,
}

impl Reply {
    pub(super) fn failed(
        consultation: Consultation,
        fault: ProviderFault,
        said: &str,
        secrets: &Secrets,
    ) -> Self {
        let text = Err((fault, secrets.excerpt(said, SHOWN_BYTES)));
        Self { consultation, text, retry_after: None }
    }
}

pub(super) fn read(asked: Consultation, response: &Response<Vec<u8>>, secrets: &Secrets) -> Reply {
    let raw = || String::from_utf8_lossy(response.body()).into_owned();
    let body = serde_json::from_slice(response.body()).unwrap_or_else(|_| Value::String(raw()));
    let choice = &body["choices"][0];
    let error = [&body["error"], &choice["error"]]
        .into_iter()
        .find(|error| error.is_object() || error.as_str().is_some_and(|text| !text.is_empty()));
    let fault = match (response.status().as_u16(), error) {
        // A gateway that has begun its reply can give the real status only in the body.
        (200, Some(error)) if error["code"] == 429 => ProviderFault::Status(429),
        (200, Some(error)) if error["code"] == 503 => ProviderFault::Status(503),
        (200, Some(_)) => ProviderFault::Reported,
        (200, None) if choice["message"].is_object() => return completion(asked, &body, secrets),
        (200, None) => ProviderFault::Malformed,
        (300..400, _) => ProviderFault::Redirected,
        (status, _) => ProviderFault::Status(status),
    };
    let error = error.unwrap_or(&body);
    let said = error["message"].as_str().or(error.as_str());
    let said = said.map_or_else(|| error.to_string(), str::to_owned);
    // An account without credit gets a 429 too, and no wait mends that.
    let is_busy =
        matches!(fault, ProviderFault::Status(429 | 503)) && error["code"] != "insufficient_quota";
    let header = response.headers().get(RETRY_AFTER).and_then(|value| value.to_str().ok());
    let wait = header.and_then(|header| wait_in(header, SystemTime::now())).unwrap_or_default();
    Reply { retry_after: is_busy.then_some(wait), ..Reply::failed(asked, fault, &said, secrets) }
}

/// The wait in a `Retry-After` header, which holds seconds or a date.
fn wait_in(header: &str, now: SystemTime) -> Option<Duration> {
    match header.parse() {
        Ok(seconds) => Duration::try_from_secs_f64(seconds).ok(),
        Err(_) => httpdate::parse_http_date(header).ok()?.duration_since(now).ok(),
    }
}

fn completion(asked: Consultation, body: &Value, secrets: &Secrets) -> Reply {
    let [reported, fingerprint] = ["model", "system_fingerprint"]
        .map(|key| body[key].as_str().map(|name| secrets.excerpt(name, NAME_BYTES)));
    let [prompt_tokens, completion_tokens] = ["prompt_tokens", "completion_tokens"]
        .map(|key| body["usage"][key].as_u64().and_then(|count| count.try_into().ok()));
    let consultation =
        Consultation { reported, fingerprint, prompt_tokens, completion_tokens, ..asked };
    let choice = &body["choices"][0];
    let content = text_of(&choice["message"]["content"]);
    let refusal = choice["message"]["refusal"].as_str().unwrap_or_default();
    let answer = secrets.blank(after_thinking(&content));
    let (fault, said) = match choice["finish_reason"].as_str().unwrap_or("null") {
        _ if !refusal.is_empty() => (ProviderFault::Refused, refusal.to_owned()),
        "length" => (ProviderFault::Truncated, content),
        "content_filter" => (ProviderFault::Refused, content),
        reason if answer.is_empty() => {
            (ProviderFault::Malformed, format!("it has no answer, and finish_reason is {reason}"))
        }
        // The answer goes to the formation process as a JSON string, which must fit in a frame.
        _ if Value::from(&*answer).to_string().len() as u64 > limits::MODEL_REPLY_BYTES => {
            (ProviderFault::TooLarge, answer)
        }
        _ => return Reply { consultation, text: Ok(answer), retry_after: None },
    };
    Reply::failed(consultation, fault, &said, secrets)
}

/// The text of `content`, which is a string or an array of parts. Parts with thoughts are left out.
fn text_of(content: &Value) -> String {
    let Some(parts) = content.as_array() else {
        return content.as_str().unwrap_or_default().to_owned();
    };
    let is_text = |part: &&Value| part["type"].as_str().is_none_or(|kind| kind == "text");
    parts
        .iter()
        .filter(is_text)
        .filter_map(|part| part["text"].as_str().or(part.as_str()))
        .collect()
}

/// `content` without its `<think>` block, where a draft could be taken for the answer. Some chat
/// templates put the opening tag into the prompt, so that only the closing tag comes back.
fn after_thinking(content: &str) -> &str {
    let content = content.trim();
    match content.split_once("</think>") {
        // An answer may quote the tag.
        _ if content.starts_with(['{', '`']) => content,
        Some((_, answer)) => answer.trim_start(),
        None if content.starts_with("<think>") => "",
        None => content,
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn retry_after_holds_seconds_or_a_date() {
        let now = SystemTime::UNIX_EPOCH + Duration::from_secs(30);
        for (header, seconds) in [
            ("7", Some(7)),
            ("Thu, 01 Jan 1970 00:02:00 GMT", Some(90)),
            ("Thu, 01 Jan 1970 00:00:01 GMT", None),
            ("-1", None),
            ("1e99", None),
            ("soon", None),
        ] {
            assert_eq!(wait_in(header, now), seconds.map(Duration::from_secs), "{header}");
        }
    }
}
