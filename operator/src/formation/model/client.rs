//! Sends one request to the model, under one deadline.

use std::sync::mpsc::{self, RecvTimeoutError};
use std::thread;
use std::time::Duration;

use serde_json::{Value, json};
use successor_authority::formation::model::{Consultation, ProviderFault};
use successor_ipc::Interrupt;
use successor_protocol::fault::Fault;
use successor_store::Home;
use ureq::http::Response;
use zeroize::Zeroizing;

use super::reply::{self, Reply};
use crate::formation::Error;
use crate::formation::secrets::Secrets;
use crate::formation::strategy::Question;
use crate::journal::endpoint::{ResponseFormat, TokenField, http_agent, require_usable_proxy};
use crate::journal::{Configuration, Endpoint};

pub(super) const INTERRUPT_PERIOD: Duration = Duration::from_millis(50);
/// The most bytes in a reply, with the model's thoughts. Its answer has a lower limit.
const BODY_BYTES: u64 = 16 << 20;

/// What the user is told of a [`Consultation`] whose prompt was cut.
pub(crate) const CUT_PROMPT: &str = "The model's server counted too few tokens for the prompt, so it seems to have cut it short. Give the server a larger context.";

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
        if endpoint.is_remote {
            require_usable_proxy().map_err(Error::InvalidModel)?;
        }
        Ok(Self { endpoint, key })
    }

    /// Sends one request, which ends after `llm_timeout` or `time_left`, whichever is less.
    pub(crate) fn ask(
        &self,
        question: &Question,
        time_left: Duration,
        interrupt: &Interrupt,
    ) -> Result<Reply, Error> {
        let agent = http_agent(self.endpoint.timeout.min(time_left), self.endpoint.is_remote);
        let mut request = agent.post(&self.endpoint.url).content_type("application/json");
        if let Some(key) = &self.key {
            request = request.header("Authorization", format!("Bearer {}", **key));
        }
        let (body, (sender, receiver)) = (self.body(question).to_string(), mpsc::channel());
        let exchange = move || {
            let (head, mut body) = request.send(body)?.into_parts();
            Ok(Response::from_parts(head, body.with_config().limit(BODY_BYTES).read_to_vec()?))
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
        let mut reply = match received {
            Ok(response) => reply::read(asked, &response, &secrets),
            Err(error) => Reply::failed(asked, fault(&error), &error.to_string(), &secrets),
        };
        // A server that cuts a prompt to fit its context gives no sign but the count. One that
        // does not count says 0.
        let fewest = fewest_tokens(&question.instructions) + fewest_tokens(&question.matter);
        let counted = reply.consultation.prompt_tokens.unwrap_or(0) as usize;
        reply.consultation.prompt_cut = (1..fewest).contains(&counted);
        Ok(reply)
    }

    fn body(&self, Question { instructions, matter, schema }: &Question) -> Value {
        let mut body = json!({
            "model": self.endpoint.model,
            "messages": [
                {"role": "system", "content": instructions},
                {"role": "user", "content": matter},
            ],
            "stream": false,
        });
        match self.endpoint.format {
            ResponseFormat::JsonObject => body["response_format"] = json!({"type": "json_object"}),
            ResponseFormat::JsonSchema => {
                let schema = json!({"name": "proposal", "strict": true, "schema": schema});
                body["response_format"] = json!({"type": "json_schema", "json_schema": schema});
            }
            ResponseFormat::None => {}
        }
        if self.endpoint.token_field != TokenField::None {
            body[<&str>::from(self.endpoint.token_field)] = json!(self.endpoint.output_tokens);
        }
        body
    }
}

/// A lower bound on the tokens in `text`. Tokenizers spend one at least on each word, and on each
/// run of punctuation that is too long to be joined to the next word.
fn fewest_tokens(text: &str) -> usize {
    let is_letter = |character: char| character.is_alphanumeric();
    let words = text.split(|character| !is_letter(character)).filter(|word| word.len() > 1);
    words.count() + text.split(is_letter).filter(|gap| gap.trim().chars().count() > 1).count()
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
