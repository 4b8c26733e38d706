//! What was in progress when a pack was made.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use successor_protocol::{Digest, Id, Name, Version};
use successor_store::Error;

use super::super::consent::{self, ConsentStatus};
use super::super::home_view::HomeView;
use crate::authority::{Institution, registry};
use crate::jobs::{JobRow, JobState};
use crate::journal::OperatorMachine;
use crate::journal::tasks::TaskRow;

/// The most entries in each list. The pack's journal has the rest.
const MOST: usize = 1000;

#[derive(Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub(crate) struct Briefing {
    schema_version: Version<1>,
    pub(crate) paused: bool,
    pub(crate) unfinished_requests: Vec<Id>,
    pub(crate) serving: Vec<(Name, Digest)>,
    /// Each as its id and its institution, with a slash between. So are the jobs.
    pub(crate) open_actions: Vec<String>,
    pub(crate) open_jobs: Vec<String>,
    pub(crate) pending_consents: Vec<Digest>,
    /// The tasks that have not been reviewed.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub(crate) open_tasks: Vec<Id>,
}

impl Briefing {
    pub(super) fn of(view: &HomeView) -> Result<Self, Error> {
        view.home().journal::<OperatorMachine>().read(|state| {
            let institutions = state.with_prefix::<Institution>("", usize::MAX)?;
            let actions = institutions.iter().flat_map(|institution| {
                institution
                    .open_actions
                    .iter()
                    .map(move |action| format!("{action}/{}", institution.id))
            });
            let mut open_jobs = Vec::new();
            for key in state.keys_with_prefix::<JobRow>("", usize::MAX)? {
                let JobRow { state: job, .. } = state.require(key.as_str())?;
                let is_open =
                    matches!(job, JobState::Authorized | JobState::Running | JobState::Done);
                open_jobs.extend((is_open && open_jobs.len() < MOST).then_some(key));
            }
            let consents = consent::all(state)?.into_iter();
            let pending = consents.filter(|consent| consent.status == ConsentStatus::Pending);
            let serving = institutions
                .iter()
                .filter_map(|institution| Some((institution.id.clone(), institution.serving?)));
            let tasks = state.with_prefix::<TaskRow>("", usize::MAX)?.into_iter();
            Ok(Self {
                open_tasks: tasks
                    .filter(|task| task.review.is_none())
                    .map(|task| task.id)
                    .take(MOST)
                    .collect(),
                schema_version: Version,
                paused: registry::is_paused(state)?,
                unfinished_requests: view.contents.unfinished.iter().copied().take(MOST).collect(),
                serving: serving.take(MOST).collect(),
                open_actions: actions.take(MOST).collect(),
                open_jobs,
                pending_consents: pending.map(|consent| consent.hash).take(MOST).collect(),
            })
        })
    }
}
