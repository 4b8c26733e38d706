//! Takes one whole request off a connection, within its limits, before anything looks at it.

use std::time::Duration;

use axum::http::{StatusCode, Uri};
use tokio::io::{AsyncRead, AsyncReadExt};

use super::boundary::Refusal;

const HEAD_BYTES: usize = 16 << 10;
const HEADERS: usize = 64;
const BODY_BYTES: usize = 512 << 10;
/// For the whole request, however it drips.
const DEADLINE: Duration = Duration::from_secs(15);

const MALFORMED: Refusal = Refusal(
    StatusCode::BAD_REQUEST,
    "BAD_FRAMING",
    "the request is malformed, or its body is not as long as its one Content-Length says",
);
const NO_LENGTH: Refusal =
    Refusal(StatusCode::LENGTH_REQUIRED, "LENGTH_REQUIRED", "this request needs a Content-Length");
const TOO_LARGE: Refusal = Refusal(
    StatusCode::PAYLOAD_TOO_LARGE,
    "TOO_LARGE",
    "a request takes 16 KiB of headers and 512 KiB of body",
);
const TOO_SLOW: Refusal =
    Refusal(StatusCode::REQUEST_TIMEOUT, "TIMEOUT", "the request did not arrive within 15 seconds");

/// None if nothing was sent at all, as on a connection that a browser opened ahead of need.
pub(super) async fn receive(
    reader: &mut (impl AsyncRead + Unpin),
) -> Option<Result<Vec<u8>, Refusal>> {
    let mut bytes = Vec::new();
    let outcome = tokio::time::timeout(DEADLINE, fill(reader, &mut bytes)).await;
    (!bytes.is_empty()).then(|| outcome.unwrap_or(Err(TOO_SLOW)).map(|()| bytes))
}

async fn fill(reader: &mut (impl AsyncRead + Unpin), bytes: &mut Vec<u8>) -> Result<(), Refusal> {
    let mut whole = None;
    while whole.is_none_or(|length| bytes.len() < length) {
        bytes.reserve(HEAD_BYTES);
        reader.read_buf(bytes).await.ok().filter(|count| *count > 0).ok_or(MALFORMED)?;
        whole = whole.map_or_else(|| length(bytes), |known| Ok(Some(known)))?;
    }
    if whole == Some(bytes.len()) { Ok(()) } else { Err(MALFORMED) }
}

/// The length of the request that starts with `bytes`. None until its head is complete.
fn length(bytes: &[u8]) -> Result<Option<usize>, Refusal> {
    let mut headers = [httparse::EMPTY_HEADER; HEADERS];
    let mut request = httparse::Request::new(&mut headers);
    let head = match request.parse(&bytes[..bytes.len().min(HEAD_BYTES)]) {
        Ok(httparse::Status::Complete(head)) => head,
        Ok(httparse::Status::Partial) if bytes.len() < HEAD_BYTES => return Ok(None),
        Ok(httparse::Status::Partial) | Err(httparse::Error::TooManyHeaders) => {
            return Err(TOO_LARGE);
        }
        Err(_) => return Err(MALFORMED),
    };
    request.path.and_then(|path| path.parse::<Uri>().ok()).ok_or(MALFORMED)?;
    let values = |name: &str| {
        let named = request.headers.iter().filter(|it| it.name.eq_ignore_ascii_case(name));
        Vec::from_iter(named.map(|it| it.value))
    };
    let is_number = |text: &[u8]| !text.is_empty() && text.iter().all(u8::is_ascii_digit);
    let body = match (&values("content-length")[..], values("transfer-encoding").is_empty()) {
        ([], true) if matches!(request.method, Some("GET" | "HEAD" | "OPTIONS")) => 0,
        ([], _) => return Err(NO_LENGTH),
        ([digits], true) if is_number(digits) => {
            let length = String::from_utf8_lossy(digits).parse().ok();
            length.filter(|it| *it <= BODY_BYTES).ok_or(TOO_LARGE)?
        }
        _ => return Err(MALFORMED),
    };
    Ok(Some(head + body))
}
