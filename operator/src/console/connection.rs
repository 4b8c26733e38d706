//! One connection: hyper reads its one request, within our limits, before any route sees it.

use std::error::Error;
use std::io;
use std::pin::Pin;
use std::sync::{Mutex, MutexGuard, PoisonError};
use std::task::{Context, Poll, ready};
use std::time::Duration;

use axum::Router;
use axum::body::{Body, to_bytes};
use axum::http::{Request, StatusCode, header};
use axum::response::IntoResponse;
use hyper::body::Incoming;
use hyper::server::conn::http1;
use hyper::service::{Service, service_fn};
use hyper_util::rt::{TokioIo, TokioTimer};
use hyper_util::service::TowerToHyperService;
use tokio::io::{AsyncRead, AsyncReadExt, AsyncWriteExt, ReadBuf};
use tokio::net::TcpStream;
use tokio::time::{Instant, timeout, timeout_at};

use super::boundary::{Refusal, with_protective_headers};

const HEAD_BYTES: usize = 16 << 10;
const HEADERS: usize = 64;
const BODY_BYTES: usize = 512 << 10;
/// For the head and the body together, however slowly they arrive.
const DEADLINE: Duration = Duration::from_secs(15);
/// For the work behind a reply, and again for the client to take the reply.
const REPLY_TIME: Duration = Duration::from_secs(3600);
/// Closing on unread bytes would reset the connection, and the client could lose our refusal.
const LINGER: Duration = Duration::from_secs(2);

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

pub(super) async fn answer(mut stream: TcpStream, router: Router) -> Option<()> {
    let reply = timeout(REPLY_TIME, reply(&mut stream, router)).await.ok()??;
    timeout(REPLY_TIME, stream.write_all(&reply)).await.ok()?.ok()?;
    stream.shutdown().await.ok()?;
    let mut unread = stream.take(16 << 20);
    timeout(LINGER, tokio::io::copy(&mut unread, &mut tokio::io::sink())).await.ok()?.ok().map(drop)
}

/// None if nothing was sent at all, as on a connection that a browser opened ahead of need.
async fn reply(stream: &mut TcpStream, router: Router) -> Option<Vec<u8>> {
    let (deadline, received) = (Instant::now() + DEADLINE, Received::default());
    let routes = TowerToHyperService::new(router);
    let service = service_fn(|request| async {
        let request = timeout_at(deadline, read_body(request, &received)).await;
        let Ok(response) = routes.call(request.unwrap_or(Err(TOO_SLOW))?).await;
        Ok::<_, Refusal>(response)
    });
    let mut http = http1::Builder::new();
    http.keep_alive(false).half_close(true).max_headers(HEADERS).max_header_size(HEAD_BYTES);
    http.timer(TokioTimer::new()).header_read_timeout(DEADLINE);

    // hyper's own refusals lack our JSON and our headers, so hyper writes to a buffer that we can drop.
    let mut reply = Vec::new();
    let io = TokioIo::new(tokio::io::join(Recorder { stream, received: &received }, &mut reply));
    let refusal = match http.serve_connection(io, service).await {
        _ if received.bytes().is_empty() => return None,
        // The client sent blank lines and nothing else.
        Ok(()) if reply.is_empty() => MALFORMED,
        Ok(()) => return Some(reply),
        Err(error) => refusal_for(&error, &received),
    };

    // hyper only writes a response to a request, so it gets an empty request to refuse.
    reply.clear();
    let io = TokioIo::new(tokio::io::join(&b"GET / HTTP/1.1\r\n\r\n"[..], &mut reply));
    let refuse = |_| async { Ok::<_, Refusal>(with_protective_headers(refusal.into_response())) };
    http.serve_connection(io, service_fn(refuse)).await.ok()?;
    Some(reply)
}

fn refusal_for(error: &hyper::Error, received: &Received) -> Refusal {
    match error.source().and_then(|source| source.downcast_ref()) {
        Some(refusal) => *refusal,
        None if error.is_timeout() => TOO_SLOW,
        None if error.is_parse_too_large() || received.has_excessive_length() => TOO_LARGE,
        None => MALFORMED,
    }
}

/// Reads the whole body, which must be as long as the request's one `Content-Length` says.
async fn read_body(
    request: Request<Incoming>,
    received: &Received,
) -> Result<Request<Body>, Refusal> {
    let (head, body) = request.into_parts();
    let is_encoded = head.headers.contains_key(header::TRANSFER_ENCODING);
    match (received.content_lengths().len(), is_encoded) {
        (0, false) if matches!(head.method.as_str(), "GET" | "HEAD" | "OPTIONS") => {}
        (0, _) => return Err(NO_LENGTH),
        (1, false) if received.has_excessive_length() => return Err(TOO_LARGE),
        (1, false) => {}
        _ => return Err(MALFORMED),
    }
    let body = to_bytes(Body::new(body), BODY_BYTES).await.map_err(|_| MALFORMED)?;
    let expected = received.head().len() + body.len();
    if received.bytes().len() != expected {
        return Err(MALFORMED);
    }
    Ok(Request::from_parts(head, body.into()))
}

/// A copy of what hyper has read. hyper does not tell of a `Content-Length` that is repeated or
/// comes with `Transfer-Encoding`, nor of bytes after the body, and we refuse all three.
#[derive(Default)]
struct Received(Mutex<Vec<u8>>);

impl Received {
    fn bytes(&self) -> MutexGuard<'_, Vec<u8>> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }

    /// The bytes up to the end of the first blank line that follows the request line.
    fn head(&self) -> Vec<u8> {
        let bytes = self.bytes();
        let start = bytes.len() - bytes.trim_ascii_start().len();
        let is_head = |head: &[u8]| head.ends_with(b"\n\r\n") || head.ends_with(b"\n\n");
        let end = (start..bytes.len()).find(|last| is_head(&bytes[start..=*last]));
        end.map(|last| bytes[..=last].to_vec()).unwrap_or_default()
    }

    fn content_lengths(&self) -> Vec<String> {
        let head = String::from_utf8_lossy(&self.head()).to_ascii_lowercase();
        let values = head.lines().filter_map(|line| line.strip_prefix("content-length:"));
        values.map(|value| value.trim().to_owned()).collect()
    }

    /// Works on the digits, since hyper takes a length that overflows for a malformed one.
    fn has_excessive_length(&self) -> bool {
        let [digits] = &self.content_lengths()[..] else { return false };
        let is_number = !digits.is_empty() && digits.bytes().all(|byte| byte.is_ascii_digit());
        is_number && !digits.parse().is_ok_and(|length: usize| length <= BODY_BYTES)
    }
}

/// Reads from `stream`, and copies each byte to `received`.
struct Recorder<'a> {
    stream: &'a mut TcpStream,
    received: &'a Received,
}

impl AsyncRead for Recorder<'_> {
    fn poll_read(
        mut self: Pin<&mut Self>,
        context: &mut Context<'_>,
        buffer: &mut ReadBuf<'_>,
    ) -> Poll<io::Result<()>> {
        let known = buffer.filled().len();
        ready!(Pin::new(&mut *self.stream).poll_read(context, buffer))?;
        self.received.bytes().extend_from_slice(&buffer.filled()[known..]);
        Poll::Ready(Ok(()))
    }
}
