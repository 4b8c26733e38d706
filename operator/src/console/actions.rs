//! What the operator can do from the console.

use std::path::Path;
use std::sync::{MutexGuard, PoisonError};
use std::thread::{self, JoinHandle};

use axum::Json;
use axum::http::StatusCode;
use axum::response::Html;
use serde::Deserialize;
use serde::de::DeserializeOwned;
use serde_json::{Value, json};
use successor_authority::request::{RehearsalRequest, Request};
use successor_ipc::catch_bug;
use successor_protocol::envelope::Envelope;
use successor_protocol::fault::Party;
use successor_protocol::{Id, Name, canonical};
use successor_store::Home;

use super::routes::Call;
use super::{Console, Error, pages};
use crate::authority::Authority;
use crate::authority::lookup::Wanted;
use crate::continuity::consent::{Answer, ListedConsent};
use crate::continuity::pack;
use crate::examination::{self, RequestRunner, Unwatched, is_running, results};
use crate::formation;
use crate::journal::{self, OperatorMachine, sentence};
use crate::promotion::annotations;
use crate::promotion::steps::{self, StepTaken};
use crate::reports::verification::ResultVerified;
use crate::reports::{Hints, Report};
use crate::tasks::{self, files::Received};

/// The latest rehearsal that was started here.
pub(super) struct Rehearsing {
    id: Id,
    thread: JoinHandle<Result<(), Error>>,
}

impl Call {
    /// An empty body stands for an empty object.
    pub(super) fn json<T: DeserializeOwned>(&self) -> Result<T, Error> {
        let body: &[u8] = if self.body.is_empty() { b"{}" } else { &self.body };
        canonical::from_file_bytes(body).map_err(|cause| Error::Usage(cause.to_string()))
    }
}

fn reason(text: &str) -> Result<String, Error> {
    sentence(text).map_err(|why| Error::Usage(format!("reason: {why}")))
}

impl Console {
    pub(super) fn status(&self, _: &Call) -> Result<Json<Value>, Error> {
        let (paused, checkpoint) = (self.home.journal::<OperatorMachine>())
            .read_checkpointed(crate::authority::registry::is_paused)?;
        Ok(Json(
            json!({"public_key": self.home.key().public(), "paused": paused, "checkpoint": checkpoint}),
        ))
    }

    pub(super) fn request(&self, call: &Call) -> Result<Json<Request>, Error> {
        Ok(Json(results::run(&self.home, &call.id)?.request))
    }

    pub(super) fn result(&self, call: &Call) -> Result<Json<Envelope>, Error> {
        Ok(Json(results::find(&self.home, &call.id)?.envelope))
    }

    pub(super) fn report(&self, call: &Call) -> Result<Html<String>, Error> {
        let result = results::find(&self.home, &call.id)?;
        let report = Report::of(&result).annotated(annotations::read(&self.home, &result)?);
        Ok(Html(
            report.in_language(call.options.language).sheet(&[], &Hints::default()).document()?,
        ))
    }

    /// Starts a rehearsal, unless one is running. The reply waits until the request is journalled,
    /// so that its page exists.
    pub(super) fn rehearse(&self, call: &Call) -> Result<(StatusCode, Json<Value>), Error> {
        let mut settings: serde_json::Map<String, Value> = call.json()?;
        let fresh = successor_store::new_id()?;
        settings.entry("request_id").or_insert(json!(fresh));
        let request: RehearsalRequest = canonical::from_value(&settings.into())
            .map_err(|cause| Error::Usage(cause.to_string()))?;
        let (id, mut latest) = (request.request_id, self.rehearsing());
        if let Some(earlier) = latest.as_ref().filter(|rehearsal| !rehearsal.thread.is_finished()) {
            return Err(examination::Error::Running(earlier.id).into());
        }
        let (home, interrupt) =
            (Home::open(self.home.path(), Party::Operator)?, self.interrupt.clone());
        let helpers = self.helpers;
        let thread = thread::Builder::new().spawn(move || {
            let runner = RequestRunner {
                home: &home.kept_open(),
                interrupt: &interrupt,
                watcher: &Unwatched,
            };
            catch_bug(|| formation::run(&runner, &Request::Rehearsal(request), true, helpers))??;
            Ok(())
        })?;
        // The journal is read first: `is_running` briefly takes the lock that the rehearsal needs to start.
        let has_begun = || {
            results::run(&self.home, &id.to_string()).is_ok_and(|run| {
                run.outcome.is_none() && run.stopped_by.is_none() && is_running(&self.home, id)
            })
        };
        while !thread.is_finished() && !has_begun() {
            thread::sleep(std::time::Duration::from_millis(10));
        }
        if thread.is_finished() {
            thread.join().unwrap_or(Err(journal::Error::Unfinished(id).into()))?;
        } else {
            *latest = Some(Rehearsing { id, thread });
        }
        Ok((StatusCode::ACCEPTED, Json(json!({"request_id": id}))))
    }

    fn rehearsing(&self) -> MutexGuard<'_, Option<Rehearsing>> {
        self.rehearsing.lock().unwrap_or_else(PoisonError::into_inner)
    }

    /// Waits for the rehearsal's thread. Its outcome is in the journal, so it is dropped here.
    pub(super) fn finish_rehearsal(&self) {
        drop(self.rehearsing().take().map(|rehearsal| rehearsal.thread.join()));
    }

    /// The request's body is the result to check.
    pub(super) fn verify(&self, call: &Call) -> Result<Json<Value>, Error> {
        // The command line also takes a file's name as a key, but a client must not make us read files.
        let given = call.options.public_key.as_deref().unwrap_or_default().trim();
        let key =
            given.to_ascii_lowercase().parse().map_err(|_| Error::InvalidKey(given.to_owned()))?;
        let checked =
            successor_authority::documents::check_result(Path::new("the file"), &call.body)
                .map_err(|error| {
                    Received::of(&call.body).map_or(error.into(), |other| {
                        tasks::Error::invalid("the file", other.where_to_verify())
                    })
                })?;
        let signers = checked.signers(&[(Party::Operator, key)])?;
        let sheet = |result| {
            let is_own = key == self.home.key().public();
            let annotations = is_own.then(|| annotations::read(&self.home, result)).transpose()?;
            let report = Report::as_frozen(result).annotated(annotations.unwrap_or_default());
            Ok::<_, Error>(report.sheet(&signers, &Hints::default()))
        };
        let sheet = checked.finding.as_ref().map(sheet).transpose()?;
        let mut verified = json!(ResultVerified::new(&checked, &signers, false));
        verified["html"] =
            pages::render(&pages::Verified { sheet, time: successor_store::now() })?.into();
        Ok(Json(verified))
    }

    pub(super) fn set_paused(&self, paused: bool) -> Result<Json<Value>, Error> {
        Authority::new(&self.home).set_paused(paused)?;
        Ok(Json(json!({"paused": paused})))
    }

    pub(super) fn revoke(&self, call: &Call) -> Result<Json<StepTaken>, Error> {
        #[derive(Deserialize)]
        #[serde(deny_unknown_fields)]
        struct Revocation {
            reason: String,
            institution: Option<String>,
        }
        let given: Revocation = call.json()?;
        let wanted = Wanted { prefix: &call.id, within: given.institution.as_deref() };
        let why = reason(&given.reason)?;
        Ok(Json(steps::take(&self.home, |controller| controller.revoke(wanted, why))?))
    }

    /// An approver who is a principal signs with their own key, which the console never takes.
    pub(super) fn rule(&self, call: &Call, approved: bool) -> Result<Json<ListedConsent>, Error> {
        #[derive(Deserialize)]
        #[serde(deny_unknown_fields)]
        struct Ruling {
            approver: Name,
            reason: Option<String>,
        }
        let Ruling { approver, reason: why } = call.json()?;
        let reason = why.as_deref().map(reason).transpose()?;
        Ok(Json(
            Answer { prefix: &call.id, approver, approved, reason, key: None }.give(&self.home)?,
        ))
    }

    pub(super) fn drill(&self, _: &Call) -> Result<Json<Value>, Error> {
        Ok(Json(json!({"status": "passed", "pack": pack::drill(&self.home, &self.interrupt)?})))
    }
}
