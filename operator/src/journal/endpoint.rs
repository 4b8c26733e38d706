//! Checks a model's settings: which endpoints may be used, and how.

use std::net::IpAddr;
use std::time::Duration;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use ureq::http::Uri;

use super::Configuration;

const KEY_VARIABLE: &str = "SUCCESSOR_LLM_KEY";
pub(crate) const NAME_BYTES: usize = 200;

/// How a model is held to JSON.
#[derive(Clone, Copy, Default, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub(crate) enum ResponseFormat {
    #[default]
    JsonObject,
    JsonSchema,
    /// By the prompt alone, for a server that refuses `response_format` or cannot think under it.
    None,
}

/// The key under which the limit on a reply is sent. Servers know one or the other.
#[derive(
    Clone, Copy, Default, PartialEq, Serialize, Deserialize, JsonSchema, strum::IntoStaticStr,
)]
#[serde(rename_all = "snake_case")]
#[strum(serialize_all = "snake_case")]
pub(crate) enum TokenField {
    #[default]
    MaxTokens,
    MaxCompletionTokens,
    /// No limit is sent, so the server's own holds.
    None,
}

/// A model's settings, checked and with their defaults filled in.
pub(crate) struct Endpoint {
    pub(crate) url: String,
    pub(crate) is_remote: bool,
    pub(crate) model: String,
    pub(crate) timeout: Duration,
    pub(crate) output_tokens: u32,
    pub(crate) token_field: TokenField,
    pub(crate) format: ResponseFormat,
    pub(crate) key_variable: String,
}

impl Endpoint {
    /// None if no model is configured. The error says which setting is wrong.
    pub(crate) fn of(settings: &Configuration) -> Result<Option<Self>, &'static str> {
        let seconds = Some(settings.llm_timeout.unwrap_or(120))
            .filter(|seconds| (1..=7200).contains(seconds));
        let seconds = seconds.ok_or("`llm_timeout` takes a number of seconds from 1 to 7200")?;
        let output_tokens = Some(settings.max_output_tokens.unwrap_or(4096))
            .filter(|tokens| (1..=1_048_576).contains(tokens))
            .ok_or("`max_output_tokens` takes a number from 1 to 1048576")?;
        let key_variable = settings.llm_key_env.as_deref().unwrap_or(KEY_VARIABLE).trim();
        if !is_variable(key_variable) {
            return Err("`llm_key_env` takes the name of a variable, and never the key itself");
        }
        let given = |text: &Option<String>| {
            text.as_deref().map(str::trim).filter(|text| !text.is_empty()).map(str::to_owned)
        };
        let (base, model) = match (given(&settings.llm_url), given(&settings.llm_model)) {
            (None, None) => return Ok(None),
            (Some(base), Some(model)) if model.len() <= NAME_BYTES => (base, model),
            _ => return Err("`llm_url` and `llm_model`, of up to 200 bytes, go together"),
        };
        let path = "/chat/completions";
        Ok(Some(Self {
            is_remote: is_remote(&base, settings.allow_remote_llm)?,
            url: format!("{}{path}", base.trim_end_matches('/').trim_end_matches(path)),
            model,
            timeout: Duration::from_secs(seconds.into()),
            output_tokens,
            token_field: settings.llm_token_field,
            format: settings.llm_response_format,
            key_variable: key_variable.to_owned(),
        }))
    }
}

pub(super) fn is_loopback(host: &str) -> bool {
    let address = host.trim_matches(['[', ']']).parse::<IpAddr>();
    host.eq_ignore_ascii_case("localhost") || address.is_ok_and(|address| address.is_loopback())
}

/// A client that follows no redirect, and has one `deadline` for a whole request.
#[expect(deprecated, reason = "the provider with post-quantum key exchange is a large C build")]
pub(crate) fn http_agent(deadline: Duration, is_remote: bool) -> ureq::Agent {
    let tls = ureq::tls::TlsConfig::builder()
        .root_certs(ureq::tls::RootCerts::PlatformVerifier)
        .unversioned_rustls_crypto_provider(std::sync::Arc::new(
            rustls::crypto::ring::default_provider(),
        ));
    let settings = ureq::Agent::config_builder()
        .timeout_global(Some(deadline))
        .max_redirects(0)
        .http_status_as_error(false)
        .user_agent(concat!("successor/", env!("CARGO_PKG_VERSION")))
        .tls_config(tls.build());
    // A proxy would take a request for this host off it, unencrypted.
    if is_remote { settings } else { settings.proxy(None) }.build().new_agent()
}

/// Refuses a proxy that ureq cannot read, since ureq would send the request without one.
pub(crate) fn require_usable_proxy() -> Result<(), String> {
    let mut names =
        ["ALL_PROXY", "all_proxy", "HTTPS_PROXY", "https_proxy", "HTTP_PROXY", "http_proxy"]
            .into_iter();
    match names.find(|name| std::env::var_os(name).is_some_and(|value| !value.is_empty())) {
        // The value is not shown, because it may hold a password.
        Some(name) if ureq::Proxy::try_from_env().is_none() => Err(format!(
            "`{name}` is not the URL of an HTTP or SOCKS proxy; correct it, or unset it"
        )),
        _ => Ok(()),
    }
}

fn is_variable(name: &str) -> bool {
    name.len() <= NAME_BYTES
        && name.starts_with(|first: char| !first.is_ascii_digit())
        && name.chars().all(|character| character.is_ascii_alphanumeric() || character == '_')
}

/// Whether `url` is on another host. Refuses a malformed URL, and a remote one unless it is https
/// and `is_allowed`.
fn is_remote(url: &str, is_allowed: bool) -> Result<bool, &'static str> {
    const EXPECTED: &str =
        "`llm_url` takes a URL such as http://127.0.0.1:8080/v1, with no user, password or query";
    let uri = url.parse::<Uri>().ok().filter(|_| !url.contains(['@', '?', '#'])).ok_or(EXPECTED)?;
    let is_local = is_loopback(uri.host().ok_or(EXPECTED)?);
    match uri.scheme_str() {
        Some("http" | "https") if is_local => Ok(false),
        Some("https") if is_allowed => Ok(true),
        Some("http" | "https") => Err(
            "a model on another host is sent your source files, so it needs an https URL and `allow_remote_llm: true`",
        ),
        _ => Err(EXPECTED),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_loopback_goes_without_https_and_permission() {
        for local in ["http://127.0.0.1:1/v1", "HTTP://LocalHost", "https://[::1]:8/v1/"] {
            assert_eq!(is_remote(local, false), Ok(false), "{local}");
        }
        assert_eq!(is_remote("https://model.invalid/v1", true), Ok(true));
        for (url, is_allowed) in [
            ("https://model.invalid/v1", false),
            ("http://model.invalid/v1", true),
            ("http://127.0.0.1.model.invalid/v1", true),
            ("http://localhost@model.invalid/v1", true),
            ("https://user:key@model.invalid/v1", true),
            ("https://model.invalid/v1?key=1", true),
            ("ftp://127.0.0.1/v1", true),
            ("127.0.0.1:8080", true),
        ] {
            assert!(is_remote(url, is_allowed).is_err(), "{url}");
        }
    }
}
