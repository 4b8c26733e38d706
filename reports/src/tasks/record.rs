//! A task's record: its state, its checks and its review.

use std::path::Path;

use serde_json::value::RawValue;
use successor_engines::export::{Refusal, Verified};
use successor_engines::files::Brought;
use successor_engines::input::Mistake;
use successor_engines::record::Record;
use successor_engines::task::Task;
use successor_engines::{files, json};
use successor_protocol::PublicKey;

use super::{Body, TaskReport, kinds};
use crate::language::capitalised;
use crate::{Hints, Language, Step, Tone, say};
use successor_authority::journal::tasks::{TaskRow, TaskState};

/// Where a record was read.
#[derive(Clone, Copy)]
pub enum Provenance<'a> {
    Home,
    /// In an export, whose key the reader brought if it `is_pinned`.
    Export {
        verified: &'a Verified,
        signer: PublicKey,
        is_pinned: bool,
    },
}

#[derive(Default, serde::Deserialize)]
#[serde(default)]
struct MethodAndLimits {
    method: String,
    limits: String,
}

impl MethodAndLimits {
    /// The method, the `checks` and the limits, under their headings.
    fn sections(self, checks: &[String], language: Language) -> [(String, Vec<String>); 3] {
        let some =
            |text: &str| (!text.is_empty()).then(|| language.translate(text)).into_iter().collect();
        let checks = checks.iter().map(|check| language.translate(&(capitalised(check) + ".")));
        [
            (say!(language, "section-method"), some(&self.method)),
            (say!(language, "section-checked"), checks.collect()),
            (say!(language, "section-limits"), some(&self.limits)),
        ]
    }
}

fn subject(task: &Task, language: Language) -> String {
    format!("{} · {}", say!(language, "task-kind", kind = task.kind()), task.goal)
}

pub fn tone_of(state: TaskState) -> Tone {
    match state {
        TaskState::Completed => Tone::Good,
        TaskState::Review => Tone::Doubtful,
        TaskState::Rejected | TaskState::Failed => Tone::Bad,
        TaskState::Queued | TaskState::Running => Tone::Plain,
    }
}

impl TaskReport {
    /// The export in `file`, whose key the reader brought if it `is_pinned`.
    pub fn of_export(
        file: &Path,
        verified: &Verified,
        signer: PublicKey,
        is_pinned: bool,
        language: Language,
    ) -> Result<Self, files::Error> {
        Self::of(&verified.record, Provenance::Export { verified, signer, is_pinned }, language)
            .map_err(|mistake| files::Error::refused(file, Refusal::Wrong(mistake)))
    }

    /// A `result` that no home has recorded. It is checked here.
    pub fn of_solved(
        brought: &Brought,
        result: &RawValue,
        language: Language,
    ) -> Result<Self, Mistake> {
        let (task, words) = (&brought.task, json::parse::<MethodAndLimits>(result.get())?);
        let verification = task.check(result)?;
        let mut body = kinds::body(task, result, language)?;
        body.warnings.splice(0..0, brought.unread.clone());
        Ok(Self {
            language,
            subject: subject(task, language),
            tone: Tone::Plain,
            headline: say!(language, "task-solved"),
            code: "unreviewed".into(),
            body,
            sections: words.sections(&verification.checks, language).into(),
            facts: vec![(say!(language, "fact-result-hash"), verification.result_hash.to_string())],
            steps: Vec::new(),
        })
    }

    pub fn of(
        record: &Record,
        provenance: Provenance<'_>,
        language: Language,
    ) -> Result<Self, Mistake> {
        let (task, attempt) = (Task::recorded(&record.request)?, &record.attempt);
        let state = record.state.parse().map_err(|_| Mistake::new("state", "it is unknown"))?;
        let mut body = match (&record.result, &record.error) {
            (Some(result), _) => kinds::body(&task, result, language)?,
            (None, Some(failure)) => {
                let (cause, said) =
                    failure.message.split_once('\n').unwrap_or((&failure.message, ""));
                Body {
                    sentence: capitalised(cause.trim_end_matches(':')) + ".",
                    verbatim: said.into(),
                    ..Body::default()
                }
            }
            (None, None) => Body { sentence: say!(language, "task-no-result"), ..Body::default() },
        };
        body.warnings.splice(0..0, attempt.warnings.iter().cloned());
        let words: MethodAndLimits = record
            .result
            .as_ref()
            .map(|result| json::parse(result.get()))
            .transpose()?
            .unwrap_or_default();
        let provenance_stage = attempt.stages.iter().find(|stage| stage.role == "research");
        let detail = |key| provenance_stage.and_then(|stage| stage.detail.get(key)?.as_str());
        let remembered =
            detail("parent").map(|id| say!(language, "task-remembered", id = format!("{id:.8}")));
        let review = record.review.iter().map(|review| format!("\"{}\"", review.note));
        let mut facts = vec![(say!(language, "fact-task"), record.id.to_string())];
        facts.extend(
            detail("input_provenance").map(|origin| (say!(language, "fact-input"), origin.into())),
        );
        facts.extend(attempt.served_by.iter().map(|by| {
            (
                say!(language, "fact-release"),
                say!(language, "task-release", release = by.release, mission = by.institution_id),
            )
        }));
        facts.extend(
            attempt
                .verification
                .iter()
                .map(|found| (say!(language, "fact-result-hash"), found.result_hash.to_string())),
        );
        let (checks, doubt) = match provenance {
            Provenance::Home => (attempt.verification.as_ref().map(|found| &found.checks), None),
            Provenance::Export { verified, signer, is_pinned } => {
                facts.push((say!(language, "fact-signer"), signer.to_string()));
                let unpinned = say!(language, "task-unpinned");
                body.warnings.extend((!is_pinned).then_some(unpinned));
                (Some(&verified.verification.checks), Some(language.translate(verified.limits)))
            }
        };
        let [mut method, checked, mut limits] =
            words.sections(checks.map_or(&[], Vec::as_slice), language);
        method.1.extend(remembered);
        limits.1.extend(doubt);
        Ok(Self {
            language,
            subject: subject(&task, language),
            tone: tone_of(state),
            headline: say!(language, "task-state", state),
            code: record.state.clone(),
            body,
            sections: vec![
                method,
                checked,
                limits,
                (say!(language, "section-note"), review.collect()),
            ],
            facts,
            steps: Vec::new(),
        })
    }
}

/// What can be done with a task in its state.
pub fn next_steps(row: &TaskRow, hints: &Hints) -> Vec<Step> {
    // Users may choose the ids of tasks, and then many start alike.
    let (id, revision) = (row.id.to_string(), row.revision.to_string());
    let (hash, page) =
        (row.result.map(|hash| hash.to_string()).unwrap_or_default(), format!("task-{id:.8}.html"));
    let review = [
        "task",
        "review",
        &id,
        "--revision",
        &revision,
        "--result-hash",
        &hash,
        "--approve",
        "--note",
        "NOTE",
    ];
    match row.state {
        TaskState::Queued => {
            vec![Step::run("To solve it:", hints.operator(&["task", "execute", &id]))]
        }
        TaskState::Review => vec![
            Step::run(
                "To see it all on a page:",
                hints.operator(&["report", &id, "--output", &page]),
            ),
            Step::run(
                "Then say what you checked, with --approve or --reject:",
                hints.operator(&review),
            ),
        ],
        TaskState::Completed => vec![Step::run(
            "To pass it on, signed:",
            hints.operator(&["export", &id, "--output", &format!("task-{id:.8}.json")]),
        )],
        TaskState::Failed => vec![Step::run(
            "If the cause is not in its input, put that right and queue it again:",
            hints.operator(&["recover", &id]),
        )],
        TaskState::Running => {
            let end = row.since.after(successor_authority::journal::tasks::LEASE).to_utc();
            vec![Step::say(format!(
                "If its process has died, `recover` queues it again from {end}."
            ))]
        }
        TaskState::Rejected => Vec::new(),
    }
}
