//! An HTTP request as a line of a workload, and a response as a line of an output.

use std::collections::BTreeMap;

use base64::Engine;
use base64::engine::general_purpose::STANDARD as BASE64;
use serde::{Deserialize, Serialize};
use serde_json::Value;
use serde_json::value::RawValue;
use successor_protocol::v2::Serve;
use ureq_proto::client::state::RecvResponse;
use ureq_proto::client::{Call, SendRequestResult};
use ureq_proto::http::{Method, Request, Uri, header};

/// The headers that say how a body travels, which is ours to decide.
const FRAMING: [&str; 3] = ["content-length", "transfer-encoding", "expect"];

#[derive(Default, Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct HttpRequest {
    method: Option<String>,
    path: String,
    headers: Option<BTreeMap<String, Value>>,
    /// Text is sent as it is, and any other value as JSON.
    body: Option<Box<RawValue>>,
}

impl HttpRequest {
    /// Reads a JSON object, or a line such as `GET /path`.
    pub(crate) fn parse(line: &[u8]) -> Option<Self> {
        let line = str::from_utf8(line).ok()?.trim();
        if line.starts_with('{') {
            return serde_json::from_str(line).ok();
        }
        let (method, path) = match line.split_whitespace().take(4).collect::<Vec<_>>()[..] {
            [path] => ("GET", path),
            [method, path] | [method, path, "HTTP/1.0" | "HTTP/1.1"] => (method, path),
            _ => return None,
        };
        Some(Self { method: Some(method.into()), path: path.into(), ..Self::default() })
    }

    /// The bytes to send, and what then reads the response.
    pub(crate) fn encode(self) -> Option<(Vec<u8>, Call<RecvResponse>)> {
        let text = self.body.as_ref().map(|body| serde_json::from_str::<String>(body.get()));
        let is_json = matches!(text, Some(Err(_)));
        let body = text.and_then(Result::ok).or(self.body.map(|body| body.get().to_owned()));
        let usual = if body.is_some() { "POST" } else { "GET" };
        let method: Method = self.method.as_deref().unwrap_or(usual).to_uppercase().parse().ok()?;
        let has_body =
            body.is_some() || [Method::POST, Method::PUT, Method::PATCH].contains(&method);
        // Of a whole URL, only the path counts.
        let uri: Uri = self.path.parse().ok()?;
        let path = uri.path_and_query().filter(|path| path.path().starts_with('/'))?;
        let mut request = Request::builder()
            .method(method)
            .uri(format!("http://localhost:{}{path}", Serve::PORT));
        for (name, value) in self.headers.unwrap_or_default() {
            if !FRAMING.iter().any(|own| name.eq_ignore_ascii_case(own)) {
                request = request
                    .header(name, value.as_str().map_or_else(|| value.to_string(), str::to_owned));
            }
        }
        if is_json && !request.headers_ref()?.contains_key(header::CONTENT_TYPE) {
            request = request.header(header::CONTENT_TYPE, "application/json");
        }
        let body = body.unwrap_or_default();
        if has_body {
            request = request.header(header::CONTENT_LENGTH, body.len());
        }
        let request = request.body(()).ok()?;
        let headers =
            request.headers().iter().map(|(name, value)| name.as_str().len() + value.len() + 4);
        let mut bytes =
            vec![
                0;
                256 + request.method().as_str().len() + self.path.len() + headers.sum::<usize>()
            ];
        let mut call = Call::new(request).ok()?;
        call.allow_non_standard_methods(true);
        if has_body {
            call.force_send_body();
        }
        let mut call = call.proceed();
        let length = call.write(&mut bytes).ok()?;
        bytes.truncate(length);
        let call = match call.proceed().ok()?? {
            SendRequestResult::RecvResponse(call) => call,
            SendRequestResult::SendBody(mut call) => {
                bytes.extend_from_slice(body.as_bytes());
                call.consume_direct_write(body.len()).ok()?;
                call.proceed()?
            }
            SendRequestResult::Await100(_) => return None,
        };
        Some((bytes, call))
    }
}

/// What counts of a response.
#[derive(Debug, Default, PartialEq)]
pub(crate) struct HttpAnswer {
    pub(crate) status: u16,
    pub(crate) body: Vec<u8>,
}

#[derive(Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
struct AnswerLine {
    status: u16,
    #[serde(skip_serializing_if = "Option::is_none")]
    body: Option<String>,
    /// In place of a body that is not UTF-8.
    #[serde(skip_serializing_if = "Option::is_none")]
    body_base64: Option<String>,
}

impl HttpAnswer {
    pub(crate) fn to_line(&self) -> Vec<u8> {
        let body = str::from_utf8(&self.body).ok().map(str::to_owned);
        let body_base64 = body.is_none().then(|| BASE64.encode(&self.body));
        serde_json::to_vec(&AnswerLine { status: self.status, body, body_base64 })
            .unwrap_or_default()
    }

    pub(crate) fn from_line(line: &[u8]) -> Option<Self> {
        let AnswerLine { status, body, body_base64 } = serde_json::from_slice(line).ok()?;
        let body = body.map(String::into_bytes).or_else(|| BASE64.decode(body_base64?).ok())?;
        Some(Self { status, body })
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use proptest::test_runner::RngSeed;

    use super::*;

    fn sent(line: &str) -> Option<String> {
        let (bytes, _) = HttpRequest::parse(line.as_bytes())?.encode()?;
        Some(String::from_utf8(bytes).unwrap().replace("\r\n", "|"))
    }

    #[test]
    fn a_request_is_read_as_people_write_it() {
        for line in [
            "GET /a?b=1",
            " get  /a?b=1 HTTP/1.1 ",
            "/a?b=1",
            "GET http://example.test/a?b=1",
            r#"{"path": "/a?b=1", "body": null}"#,
        ] {
            assert_eq!(sent(line).unwrap(), "GET /a?b=1 HTTP/1.1|host: localhost:8080||", "{line}");
        }
        assert_eq!(
            sent("POST /").unwrap(),
            "POST / HTTP/1.1|host: localhost:8080|content-length: 0||"
        );
        assert_eq!(
            sent(r#"{"path": "/", "body": {"n": 1.50}}"#).unwrap(),
            r#"POST / HTTP/1.1|host: localhost:8080|content-type: application/json|content-length: 11||{"n": 1.50}"#
        );
        assert_eq!(
            sent(r#"{"method": "delete", "path": "/", "headers": {"X-N": 7, "Content-Length": "99"}, "body": "é"}"#).unwrap(),
            "DELETE / HTTP/1.1|host: localhost:8080|x-n: 7|content-length: 2||é"
        );
    }

    #[test]
    fn a_line_that_could_smuggle_a_second_request_is_refused() {
        for line in [
            "hello",
            "GET a",
            "GET /a b",
            r#"{"path": "/\r\nGET /"}"#,
            r#"{"path": "/", "headers": {"a": "b\r\n\r\nGET /"}}"#,
            r#"{"url": "/"}"#,
        ] {
            assert_eq!(sent(line), None, "{line}");
        }
    }

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..ProptestConfig::with_cases(1000) })]

        #[test]
        fn any_answer_is_one_line_that_reads_back(status in 100..600_u16, body in prop::collection::vec(any::<u8>(), 0..6)) {
            let answer = HttpAnswer { status, body };
            prop_assert!(!answer.to_line().contains(&b'\n'));
            prop_assert_eq!(HttpAnswer::from_line(&answer.to_line()), Some(answer));
        }

        #[test]
        fn a_line_gives_one_request_or_none(line in r"(GET|put|CONNECT|é)? ?(http://)?[/a?#%:*é ]{0,6}") {
            prop_assert!(sent(&line).is_none_or(|text| text.find("||") == Some(text.len() - 2)));
        }
    }
}
