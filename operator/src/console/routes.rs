//! Every route. None admits, grants or cuts over.

use std::sync::Arc;

use askama::Template;
use axum::body::Bytes;
use axum::extract::rejection::QueryRejection;
use axum::extract::{Path, Query, State};
use axum::http::{HeaderMap, StatusCode, header};
use axum::response::{Html, IntoResponse, Response};
use axum::routing::{MethodRouter, get, post};
use axum::{Json, Router, middleware};
use serde::Deserialize;
use successor_ipc::catch_bug;
use successor_protocol::Digest;

use super::boundary::{self, Refusal};
use super::{Console, Error, pages};
use crate::examination::any_running;
use crate::reports::Language;
use crate::reports::html::STYLE;

/// Whatever a route may be given.
pub(super) struct Call {
    /// The id in the request's path.
    pub(super) id: String,
    pub(super) options: Options,
    pub(super) headers: HeaderMap,
    pub(super) body: Bytes,
}

#[derive(Deserialize)]
pub(super) struct Options {
    /// Pages count from 1.
    pub(super) page: Option<u32>,
    pub(super) language: Option<Language>,
    /// A journal entry's number and hash, to list back from.
    pub(super) entry: Option<u64>,
    pub(super) hash: Option<Digest>,
    pub(super) public_key: Option<String>,
    /// The words that each row of a list must have.
    pub(super) search: Option<String>,
    /// The state that each row of a list must be in.
    pub(super) filter: Option<String>,
}

type Route = MethodRouter<Arc<Console>>;

pub(super) fn router(console: Arc<Console>) -> Router {
    let asset = |kind: &'static str, text: &'static str| {
        get(move || async move { ([(header::CONTENT_TYPE, kind)], text) })
    };
    let private = Router::new()
        .route("/view/institutions", view(pages::institutions))
        .route("/view/institutions/{id}", view(pages::institution))
        .route("/view/examinations", view(pages::examinations))
        .route("/view/examinations/{id}", view(pages::examination))
        .route("/view/tasks", view(pages::tasks))
        .route("/view/tasks/new", view(pages::new_task))
        .route("/view/tasks/{id}", view(pages::task))
        .route("/view/tasks/submit", act(Console::submit_text))
        .route("/view/grants", view(pages::grants))
        .route("/view/consents", view(pages::consents))
        .route("/view/journal", view(pages::journal))
        .route("/view/tools", view(pages::tools))
        .route("/view/running", read(|console, _| Ok(Json(any_running(&console.home).is_some()))))
        .route("/api/status", read(Console::status))
        .route("/api/requests/{id}/request.json", read(Console::request))
        .route("/api/requests/{id}/result.json", read(Console::result))
        .route("/api/requests/{id}/report.html", read(Console::report))
        .route("/api/missions", read(Console::list_tasks).merge(act(Console::submit_task)))
        .route("/api/missions/{id}", read(Console::show_task))
        .route("/api/missions/{id}/execute", act(Console::execute_task))
        .route("/api/missions/{id}/review", act(Console::review_task))
        .route("/api/missions/{id}/recover", act(Console::recover_task))
        .route("/api/missions/{id}/export", read(Console::export_task))
        .route("/api/missions/{id}/report.html", read(Console::task_report))
        .route("/api/control", act(Console::control))
        .route("/api/rehearsals", act(Console::rehearse))
        .route("/api/verify", act(Console::verify))
        .route("/api/pause", act(|console, _| console.set_paused(true)))
        .route("/api/resume", act(|console, _| console.set_paused(false)))
        .route("/api/revoke/{id}", act(Console::revoke))
        .route("/api/consents/{id}/approve", act(|console, call| console.rule(call, true)))
        .route("/api/consents/{id}/reject", act(|console, call| console.rule(call, false)))
        .route("/api/drill", act(Console::drill))
        .method_not_allowed_fallback(Refusal(
            StatusCode::METHOD_NOT_ALLOWED,
            "USAGE",
            "it takes another method",
        ))
        .fallback(Refusal(StatusCode::NOT_FOUND, "NOT_FOUND", "there is no such page"))
        .layer(middleware::from_fn_with_state(Arc::clone(&console), boundary::authenticate));
    Router::new()
        .route("/", asset("text/html; charset=utf-8", include_str!("../../assets/console.html")))
        .route("/console.js", asset("text/javascript", include_str!("../../assets/console.js")))
        .route("/errors.js", asset("text/javascript", include_str!("../../assets/errors.js")))
        .route("/patch.js", asset("text/javascript", include_str!("../../assets/patch.js")))
        .route("/tasks.js", asset("text/javascript", include_str!("../../assets/tasks.js")))
        .route("/console.css", asset("text/css", include_str!("../../assets/console.css")))
        .route("/sheet.css", asset("text/css; charset=utf-8", STYLE))
        .route("/icon.svg", asset("image/svg+xml", include_str!("../../assets/icon.svg")))
        .route("/healthz", asset("application/json", r#"{"status":"ok"}"#))
        .merge(private)
        .layer(middleware::from_fn_with_state(Arc::clone(&console), boundary::guard))
        .with_state(console)
}

type Work<T> = fn(&Console, &Call) -> Result<T, Error>;
type Given =
    (State<Arc<Console>>, Option<Path<String>>, Result<Query<Options>, QueryRejection>, HeaderMap);

fn read<T: IntoResponse + 'static>(work: Work<T>) -> Route {
    get(move |given, body| respond(given, body, work))
}

fn act<T: IntoResponse + 'static>(work: Work<T>) -> Route {
    post(move |given, body| respond(given, body, work))
}

/// A route that gives markup, which the console's script puts into the page.
fn view<T: Template + 'static>(page: Work<T>) -> Route {
    let work =
        move |console: &Console, call: &Call| Ok(Html(pages::render(&page(console, call)?)?));
    get(move |given, body| respond(given, body, work))
}

/// Runs `work` on a thread of its own, since reading the journal blocks.
async fn respond<T: IntoResponse>(
    (State(console), id, options, headers): Given,
    body: Bytes,
    work: impl FnOnce(&Console, &Call) -> Result<T, Error> + Send + 'static,
) -> Response {
    let options = match options {
        Ok(Query(options)) => options,
        Err(refusal) => {
            return failure(&console, &Error::Usage(refusal.body_text())).into_response();
        }
    };
    let call = Call { id: id.map(|Path(id)| id).unwrap_or_default(), options, headers, body };
    let reply = move || {
        let outcome = catch_bug(|| work(&console, &call)).unwrap_or_else(|bug| Err(bug.into()));
        outcome.map_err(|error| failure(&console, &error)).into_response()
    };
    let reply = tokio::task::spawn_blocking(reply).await;
    reply.unwrap_or_else(|_| StatusCode::INTERNAL_SERVER_ERROR.into_response())
}

/// An error's status, with the JSON object that the command line prints for it.
fn failure(console: &Console, error: &Error) -> impl IntoResponse + use<> {
    let status = match error.code() {
        "UNKNOWN_ID" | "UNKNOWN_INSTITUTION" | "UNKNOWN_GRANT" => StatusCode::NOT_FOUND,
        "USAGE" | "INVALID_TASK" | "MALFORMED" | "INVALID_KEY" | "NOT_AUTHENTIC"
        | "WRONG_SIGNER" => StatusCode::UNPROCESSABLE_ENTITY,
        "HOST_FAILED" | "HOME_DAMAGED" | "INTERNAL_ERROR" => StatusCode::INTERNAL_SERVER_ERROR,
        "TASK_FAILED" => StatusCode::BAD_GATEWAY,
        _ => StatusCode::CONFLICT,
    };
    (status, Json((console.explain)(error, &console.hints).json()))
}
