//! Tasks in brief, for `list` and the console.

use serde::Serialize;
use successor_protocol::{Digest, Id, Name, Timestamp};

use crate::{Line, Page, Tone};
use successor_authority::journal::tasks::{TaskRow, TaskState};

#[derive(Serialize)]
pub struct TaskListed {
    pub id: Id,
    revision: u64,
    pub state: TaskState,
    pub kind: Name,
    pub goal: String,
    request_hash: Digest,
    result_hash: Option<Digest>,
    pub submitted_at: Timestamp,
}

impl From<TaskRow> for TaskListed {
    fn from(
        TaskRow { id, revision, state, submission, submitted_at, result, .. }: TaskRow,
    ) -> Self {
        let (kind, goal, request_hash) = (submission.kind, submission.goal, submission.request);
        Self { id, revision, state, kind, goal, request_hash, result_hash: result, submitted_at }
    }
}

pub fn listing_page(tasks: &[TaskListed]) -> Page {
    let starts: std::collections::HashSet<_> = tasks.iter().map(|task| task.id.short()).collect();
    let width = if starts.len() == tasks.len() { 8 } else { 36 };
    let mut page = Page::from(Line::new(
        Tone::Strong,
        format!("{:<width$}  {:<25}{:<11}{:<12}GOAL", "TASK", "SUBMITTED", "STATE", "KIND"),
    ));
    for TaskListed { id, state, kind, goal, submitted_at, .. } in tasks {
        let (time, goal) = (submitted_at.to_utc(), console::truncate_str(goal, 50, "…"));
        page.push(
            Line::new(Tone::Command, format!("{:.width$}", id.to_string()))
                .then(Tone::Plain, format!("  {time}  {state:<11}{kind:<12}{goal}")),
        );
    }
    page
}
