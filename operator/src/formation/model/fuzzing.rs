//! Reads any bytes as the reply of a model's server.

use super::reply;
use crate::fixture::Target;
use crate::formation::secrets::Secrets;

/// Its body, which also stands for its `Retry-After` header.
pub(crate) const MODEL_REPLIES: Target = Target {
    seeds: || {
        let choice = r#"{"finish_reason": "stop", "message": {"content": [{"text": "<think>é</think> a-secret-key"}]}}"#;
        vec![
            format!(r#"{{"model": "m", "usage": {{"prompt_tokens": 1}}, "choices": [{choice}]}}"#)
                .into(),
        ]
    },
    read: |bytes| {
        let mut secrets = Secrets::default();
        secrets.extend(["a-secret-key"]);
        let read = |status: u16| {
            let mut response =
                ureq::http::Response::builder().status(status).body(bytes.to_vec()).ok()?;
            response
                .headers_mut()
                .extend(bytes.try_into().map(|wait| (ureq::http::header::RETRY_AFTER, wait)));
            reply::read(Default::default(), &response, &secrets).text.map(drop).ok()
        };
        read(429).or(read(200))
    },
};
