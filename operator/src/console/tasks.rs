//! The routes of tasks, which the API calls missions.

use std::path::Path;

use axum::Json;
use axum::http::{StatusCode, header};
use axum::response::{Html, IntoResponse};
use serde::Deserialize;
use serde_json::{Value, json};
use successor_engines::record::Record;
use successor_protocol::Id;

use super::routes::Call;
use super::{Console, Error};
use crate::journal::OperatorMachine;
use crate::journal::tasks::TaskRow;
use crate::reports::Language;
use crate::reports::html::Sheet;
use crate::reports::tasks::{Provenance, TaskListed, TaskReport};
use crate::tasks::files::{self, Brought, Settings};
use crate::tasks::{self, Worker};

/// How many tasks one page of the list has.
const LISTED: usize = 1000;
const ORIGIN: &str = "the console";

type Created = (StatusCode, Json<Record>);

impl Console {
    fn worker(&self) -> Worker<'_> {
        Worker { home: &self.home, settings: self.settings, interrupt: &self.interrupt }
    }

    fn answer(&self, row: &TaskRow) -> Result<Json<Record>, Error> {
        Ok(Json(tasks::record(&self.home, row)?))
    }

    pub(super) fn list_tasks(&self, call: &Call) -> Result<Json<Vec<TaskListed>>, Error> {
        let skipped =
            (call.options.page.unwrap_or(1) as usize).saturating_sub(1).saturating_mul(LISTED);
        let rows = self
            .home
            .journal::<OperatorMachine>()
            .read(|state| TaskRow::latest(state, skipped, LISTED))?;
        Ok(Json(rows.into_iter().map(TaskListed::from).collect()))
    }

    /// The request's body is the task.
    pub(super) fn submit_task(&self, call: &Call) -> Result<Created, Error> {
        self.queue(
            call,
            files::from_bytes(Path::new("task.json"), &call.body, &Settings::default())?,
        )
    }

    /// For the console's form, whose text may be a table.
    pub(super) fn submit_text(&self, call: &Call) -> Result<Created, Error> {
        #[derive(Deserialize)]
        #[serde(deny_unknown_fields)]
        struct Form {
            text: String,
            settings: Settings,
        }
        let Form { text, settings } = call.json()?;
        self.queue(call, files::from_bytes(Path::new("the text"), text.as_bytes(), &settings)?)
    }

    fn queue(&self, call: &Call, Brought { task, unread, .. }: Brought) -> Result<Created, Error> {
        let parse =
            |key: &header::HeaderValue| key.to_str().ok()?.trim().to_lowercase().parse::<Id>().ok();
        let id = call.headers.get("idempotency-key").map(|key| {
            parse(key).ok_or_else(|| Error::Usage("`Idempotency-Key` takes a UUID".into()))
        });
        let brought = Brought { task, origin: ORIGIN.into(), unread };
        Ok((
            StatusCode::CREATED,
            self.answer(&tasks::submit(&self.home, &brought, id.transpose()?)?)?,
        ))
    }

    pub(super) fn show_task(&self, call: &Call) -> Result<Json<Record>, Error> {
        self.answer(&tasks::require(&self.home, &call.id)?)
    }

    pub(super) fn execute_task(&self, call: &Call) -> Result<Json<Record>, Error> {
        let row = self.worker().execute(&tasks::require(&self.home, &call.id)?)?;
        Ok(Json(tasks::record_unless_failed(&self.home, &row)?))
    }

    pub(super) fn review_task(&self, call: &Call) -> Result<Json<Record>, Error> {
        let row = tasks::require(&self.home, &call.id)?;
        self.answer(&self.worker().review(&row, call.json()?)?)
    }

    pub(super) fn recover_task(&self, call: &Call) -> Result<Json<Record>, Error> {
        self.answer(&self.worker().recover(&tasks::require(&self.home, &call.id)?)?)
    }

    pub(super) fn export_task(&self, call: &Call) -> Result<impl IntoResponse + use<>, Error> {
        let (text, _) = tasks::export(&self.home, &tasks::require(&self.home, &call.id)?)?;
        Ok(([(header::CONTENT_TYPE, "application/json")], text))
    }

    pub(super) fn task_sheet(&self, row: &TaskRow) -> Result<Sheet, Error> {
        let report =
            TaskReport::of(&tasks::record(&self.home, row)?, Provenance::Home, Language::En);
        Ok(report.map_err(tasks::unreadable(&self.home))?.sheet())
    }

    pub(super) fn task_report(&self, call: &Call) -> Result<Html<String>, Error> {
        Ok(Html(self.task_sheet(&tasks::require(&self.home, &call.id)?)?.document()?))
    }

    pub(super) fn control(&self, call: &Call) -> Result<Json<Value>, Error> {
        #[derive(Deserialize, serde::Serialize)]
        #[serde(rename_all = "lowercase")]
        enum State {
            Paused,
            Ready,
        }
        #[derive(Deserialize)]
        #[serde(deny_unknown_fields)]
        struct Control {
            state: State,
        }
        let Control { state } = call.json()?;
        let Json(mut reply) = self.set_paused(matches!(state, State::Paused))?;
        reply["state"] = json!(state);
        Ok(Json(reply))
    }
}
