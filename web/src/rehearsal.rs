//! Writes a rehearsal's request, which only the executables can carry out.

use serde_json::json;
use successor_authority::request::RehearsalRequest;
use successor_protocol::Id;
use successor_reports::{Tone, say};

use crate::{Answer, Error, Form};

pub(crate) fn request(form: &mut Form) -> Result<Answer, Error> {
    let (language, id) = (form.language, Id::from_random(form.random));
    let request: RehearsalRequest =
        form.rest([("request_id", json!(id)), ("language", json!(language))])?;
    let headline = say!(language, "web-request-written", id = id.short());
    let mut answer = Answer::new(Tone::Plain, headline, [say!(language, "web-request-next")]);
    answer.command = "successor run request.json --output result.json";
    Ok(answer.offering("request.json", format!("{:#}\n", json!(request))))
}
