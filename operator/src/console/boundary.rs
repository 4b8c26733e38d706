//! Who may ask, and what every reply carries.

use std::net::{IpAddr, Ipv4Addr, Ipv6Addr, SocketAddr};
use std::sync::Arc;

use axum::Json;
use axum::extract::{Request, State};
use axum::http::{HeaderMap, HeaderName, HeaderValue, StatusCode, header};
use axum::middleware::Next;
use axum::response::{IntoResponse, Response};
use serde_json::json;
use subtle::ConstantTimeEq;
use zeroize::Zeroizing;

use super::Console;

const POLICY: &str = "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self'; \
                      connect-src 'self'; base-uri 'none'; form-action 'none'; frame-ancestors 'none'";
const HEADERS: [(HeaderName, &str); 4] = [
    (header::CACHE_CONTROL, "no-store"),
    (header::X_CONTENT_TYPE_OPTIONS, "nosniff"),
    (header::CONTENT_SECURITY_POLICY, POLICY),
    (header::REFERRER_POLICY, "no-referrer"),
];

/// A status, with the code and the message of its JSON.
#[derive(Debug, Clone, Copy, thiserror::Error)]
#[error("{2}")]
pub(super) struct Refusal(pub(super) StatusCode, pub(super) &'static str, pub(super) &'static str);

impl IntoResponse for Refusal {
    fn into_response(self) -> Response {
        (self.0, Json(json!({"error": self.1, "message": self.2}))).into_response()
    }
}

pub(super) struct Token(pub(super) Zeroizing<[u8; 32]>);

/// The header's value, if there is exactly one.
fn sole(headers: &HeaderMap, name: HeaderName) -> Option<&str> {
    let mut values = headers.get_all(name).into_iter();
    values.next().filter(|_| values.next().is_none())?.to_str().ok()
}

/// Whether `host` names loopback or the address that we listen on. No other name will do, since its
/// owner could point it here.
fn names_us(host: &str, listening: SocketAddr) -> bool {
    // A browser leaves out port 80.
    let (name, port) =
        host.rsplit_once(':').filter(|_| !host.ends_with(']')).unwrap_or((host, "80"));
    let name = if name.eq_ignore_ascii_case("localhost") { "127.0.0.1" } else { name };
    let named = format!("{name}:{port}").parse::<SocketAddr>();
    let ours: [IpAddr; 3] =
        [Ipv4Addr::LOCALHOST.into(), Ipv6Addr::LOCALHOST.into(), listening.ip()];
    // A container's port can be published under any number.
    let may_be_published = !listening.ip().is_loopback();
    named.is_ok_and(|named| {
        ours.contains(&named.ip()) && (may_be_published || named.port() == listening.port())
    })
}

/// Checks `Host` and `Origin`, since another site's page can send requests to loopback.
fn check_source(headers: &HeaderMap, listening: SocketAddr) -> Result<(), Refusal> {
    let host = sole(headers, header::HOST).filter(|host| names_us(host, listening));
    let host = host.ok_or(Refusal(
        StatusCode::FORBIDDEN,
        "WRONG_HOST",
        "use the address that `serve` printed",
    ))?;
    let is_same = sole(headers, header::ORIGIN).and_then(|origin| origin.strip_prefix("http://"))
        == Some(host);
    if is_same || !headers.contains_key(header::ORIGIN) {
        Ok(())
    } else {
        Err(Refusal(StatusCode::FORBIDDEN, "WRONG_ORIGIN", "only the console's own page may ask"))
    }
}

/// Middleware for every route: checks the request's source, and adds the protective headers.
pub(super) async fn guard(
    State(console): State<Arc<Console>>,
    request: Request,
    next: Next,
) -> Response {
    with_protective_headers(match check_source(request.headers(), console.address) {
        Ok(()) => next.run(request).await,
        Err(refusal) => refusal.into_response(),
    })
}

pub(super) fn with_protective_headers(mut response: Response) -> Response {
    response
        .headers_mut()
        .extend(HEADERS.map(|(name, value)| (name, HeaderValue::from_static(value))));
    response
}

/// Middleware for every route that reads or changes the home: demands the token.
pub(super) async fn authenticate(
    State(console): State<Arc<Console>>,
    request: Request,
    next: Next,
) -> Response {
    let given =
        sole(request.headers(), header::AUTHORIZATION).and_then(|value| value.split_once(' '));
    let given = given.filter(|(scheme, _)| scheme.eq_ignore_ascii_case("bearer"));
    let given = given.and_then(|(_, token)| hex::decode(token.trim()).ok());
    if given.is_some_and(|token| token.ct_eq(&*console.token.0).into()) {
        return next.run(request).await;
    }
    let message = "that is not the token in this home's `api.token`";
    (
        [(header::WWW_AUTHENTICATE, "Bearer")],
        Refusal(StatusCode::UNAUTHORIZED, "UNAUTHORIZED", message),
    )
        .into_response()
}
