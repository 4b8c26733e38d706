//! Solves a task with the built-in engine, and checks the result. Nothing is journalled or signed.

use std::path::Path;

use successor_engines::files::{self, Brought, START_BYTES, Settings, Sources};
use successor_engines::task::{Kind, MOST_BYTES};
use successor_reports::tasks::TaskReport;
use successor_reports::{Language, Tone, say};

use crate::form::File;
use crate::{Answer, Error, Form};

pub(crate) fn solve(form: &mut Form) -> Result<Answer, Error> {
    let (language, brought) = (form.language, read(form)?);
    let task = &brought.task;
    if task.kind() == Kind::Code {
        return Err(Error::NeedsSandbox);
    }
    let invalid = |problem: String| files::Error::invalid(&brought.origin, problem);
    let request = task.encode().map_err(|mistake| invalid(mistake.to_string()))?;
    let result = task.solve(task.search()).map_err(|cause| invalid(cause.to_string()))?;
    let report = |language| {
        TaskReport::of_solved(&brought, &result, language)
            .map_err(|mistake| invalid(mistake.to_string()))
    };
    let answer =
        Answer::new(Tone::Plain, say!(language, "web-solved"), [say!(language, "web-solved-next")]);
    let answer = answer
        .offering("task.json", request.get())
        .offering("task-result.json", format!("{result}\n"))
        .showing("report.html", &report(language)?.sheet())?;
    // A spreadsheet gets the same columns and decimal points in either language.
    Ok(match report(Language::En)?.csv().transpose()? {
        Some(table) => answer.offering("task-result.csv", table),
        None => answer,
    })
}

fn read(form: &mut Form) -> Result<Brought, Error> {
    if let Some(kind) = form.parsed::<Kind>("sample")? {
        let name = format!("{kind}.json");
        return Ok(files::from_bytes(
            name.as_ref(),
            kind.sample().as_bytes(),
            &Settings::default(),
        )?);
    }
    let (mut chosen, settings) = (form.files("task"), form.rest([])?);
    match &chosen[..] {
        [] => Err(Error::Missing("task")),
        [file] => {
            let (name, bytes) = (&file.name, file.bytes(MOST_BYTES)?);
            if files::may_be_source(name, &settings) && !files::looks_like_task(name, &bytes) {
                return sources(name, &chosen, &settings, format!("the file {}", name.display()));
            }
            Ok(files::from_bytes(name, &bytes, &settings)?)
        }
        _ if settings.goal.is_none() => Err(Error::Missing("goal")),
        _ => {
            chosen.sort_by(|one, other| one.name.cmp(&other.name));
            sources("the selection".as_ref(), &chosen, &settings, format!("{} files", chosen.len()))
        }
    }
}

/// The `chosen` files as the sources of a research task, which messages call `name`.
fn sources(
    name: &Path,
    chosen: &[File],
    settings: &Settings,
    origin: String,
) -> Result<Brought, Error> {
    let mut sources = Sources::new(name, settings)?;
    for file in chosen {
        let title = file.name.display().to_string();
        if files::is_text(&file.name, &file.start(START_BYTES)?) {
            sources.add(&file.name, title, &file.start(sources.room + 1)?)?;
        } else {
            sources.left_out.push(title);
        }
    }
    Ok(sources.finish(origin)?)
}
