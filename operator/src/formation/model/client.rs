//! Sends one request to the model, under one deadline.

use std::sync::Arc;
use std::sync::mpsc::{self, RecvTimeoutError};
use std::thread;
use std::time::Duration;

use serde_json::{Value, json};
use successor_authority::formation::model::{Consultation, ProviderFault};
use successor_ipc::Interrupt;
use successor_protocol::fault::Fault;
use successor_protocol::limits;
use successor_store::Home;
use ureq::tls::{RootCerts, TlsConfig};
use zeroize::Zeroizing;

use super::reply::{self, Reply};
use crate::formation::Error;
use crate::formation::secrets::Secrets;
use crate::formation::strategy::Question;
use crate::journal::endpoint::ResponseFormat;
use crate::journal::{Configuration, Endpoint};

const INTERRUPT_PERIOD: Duration = Duration::from_millis(50);

/// The configured model, with its credential.
pub(crate) struct Provider {
    endpoint: Endpoint,
    key: Option<Zeroizing<String>>,
}

impl Provider {
    pub(crate) fn of(home: &Home) -> Result<Self, Error> {
        let endpoint = Endpoint::of(&Configuration::of(home)?);
        let endpoint =
            endpoint.map_err(|why| Error::InvalidModel(why.into()))?.ok_or(Error::NoModel)?;
        let key = std::env::var(&endpoint.key_variable).ok();
        let key =
            key.map(|key| Zeroizing::new(key.trim().to_owned())).filter(|key| !key.is_empty());
        if key
            .as_ref()
            .is_some_and(|key| !key.chars().all(|character| character.is_ascii_graphic()))
        {
            let name = &endpoint.key_variable;
            return Err(Error::InvalidModel(format!("`{name}` has characters that no key has")));
        }
        Ok(Self { endpoint, key })
    }

    pub(crate) fn ask(&self, question: &Question, interrupt: &Interrupt) -> Result<Reply, Error> {
        let mut request = self.agent().post(&self.endpoint.url).content_type("application/json");
        if let Some(key) = &self.key {
            request = request.header("Authorization", format!("Bearer {}", **key));
        }
        let (body, (sender, receiver)) = (self.body(question).to_string(), mpsc::channel());
        let exchange = move || {
            let mut response = request.send(body)?;
            let bytes = response.body_mut().with_config().limit(limits::MODEL_REPLY_BYTES);
            let bytes = bytes.read_to_vec()?;
            Ok((response.status().as_u16(), bytes))
        };
        // The request runs on its own thread, so that Ctrl+C need not wait for the deadline.
        thread::Builder::new().spawn(move || sender.send(exchange()))?;
        let received: Result<_, ureq::Error> = loop {
            match receiver.recv_timeout(INTERRUPT_PERIOD) {
                _ if interrupt.is_raised() => return Err(Fault::Interrupted.into()),
                Ok(received) => break received,
                Err(RecvTimeoutError::Timeout) => {}
                Err(RecvTimeoutError::Disconnected) => break Err(ureq::Error::ConnectionFailed),
            }
        };
        let mut secrets = Secrets::default();
        secrets.extend(self.key.as_deref().map(String::as_str));
        let asked = Consultation { requested: self.endpoint.model.clone(), ..Default::default() };
        Ok(match received {
            Ok((status, bytes)) => reply::read(asked, status, &bytes, &secrets),
            Err(error) => Reply::failed(asked, fault(&error), &error.to_string(), &secrets),
        })
    }

    #[expect(deprecated, reason = "the provider with post-quantum key exchange is a large C build")]
    fn agent(&self) -> ureq::Agent {
        let tls = TlsConfig::builder()
            .root_certs(RootCerts::PlatformVerifier)
            .unversioned_rustls_crypto_provider(Arc::new(rustls::crypto::ring::default_provider()));
        let settings = ureq::Agent::config_builder()
            .timeout_global(Some(self.endpoint.timeout))
            .max_redirects(0)
            .http_status_as_error(false)
            .user_agent(concat!("successor/", env!("CARGO_PKG_VERSION")))
            .tls_config(tls.build());
        // A local model is never reached through a proxy, which would take the request off this
        // host unencrypted.
        if self.endpoint.is_remote { settings } else { settings.proxy(None) }.build().new_agent()
    }

    fn body(&self, Question { instructions, matter, schema }: &Question) -> Value {
        let format = match self.endpoint.format {
            ResponseFormat::JsonObject => json!({"type": "json_object"}),
            ResponseFormat::JsonSchema => json!({
                "type": "json_schema",
                "json_schema": {"name": "proposal", "strict": true, "schema": schema},
            }),
        };
        let token_field: &str = self.endpoint.token_field.into();
        json!({
            "model": self.endpoint.model,
            "messages": [
                {"role": "system", "content": instructions},
                {"role": "user", "content": matter},
            ],
            "response_format": format,
            "stream": false,
            token_field: self.endpoint.output_tokens,
        })
    }
}

fn fault(error: &ureq::Error) -> ProviderFault {
    match error {
        ureq::Error::Timeout(_) => ProviderFault::Timeout,
        ureq::Error::BodyExceedsLimit(_) | ureq::Error::LargeResponseHeader(..) => {
            ProviderFault::TooLarge
        }
        ureq::Error::Io(cause) if cause.kind() == std::io::ErrorKind::UnexpectedEof => {
            ProviderFault::Truncated
        }
        ureq::Error::Protocol(_) => ProviderFault::Malformed,
        _ => ProviderFault::Unreachable,
    }
}
