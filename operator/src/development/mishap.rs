//! What went wrong on one development input, with all that an examination would keep back.

use std::io;

use serde::Serialize;
use similar::TextDiff;
use successor_protocol::System;
use successor_protocol::fault::{Fault, Stop};
use successor_protocol::mission::{Check, Equality, Mission};
use successor_protocol::receipt::{Cause, Failure, Gate};
use successor_runner::Spool;
use successor_runner::contest::Judgement;

use crate::error::Error;

/// As much of an output as is looked at for a diff.
const DIFF_BYTES: u64 = 1 << 20;
const SHOWN_LINES: usize = 30;
const SHOWN_COLUMNS: usize = 200;

#[derive(Serialize)]
pub(crate) struct Mishap {
    /// The input's file, or its seed and family.
    pub(crate) input: String,
    pub(crate) system: System,
    pub(crate) gate: Gate,
    pub(crate) cause: Cause,
    #[serde(skip)]
    pub(crate) stop: Option<Stop>,
    /// From the incumbent's output to this system's.
    pub(crate) diff: Option<String>,
    pub(crate) stderr: String,
    /// What the checker said.
    pub(crate) checker: String,
}

impl Mishap {
    /// One for each broken gate. A checker that neither accepted nor rejected is an error.
    pub(super) fn all(
        input: &str,
        judgement: &Judgement,
        mission: &Mission,
    ) -> Result<Vec<Self>, Error> {
        let objection = |system| -> io::Result<String> {
            let run =
                judgement.objections.iter().find(|(about, _)| *about == system).map(|it| &it.1);
            let said = run.map(|run| {
                Ok::<_, io::Error>([last_words(&run.stdout)?, last_words(&run.stderr)?].join("\n"))
            });
            Ok(said.transpose()?.unwrap_or_default().trim().to_owned())
        };
        if let Some(fault) = judgement.fault {
            let last =
                judgement.objections.last().map(|(system, _)| objection(*system)).transpose()?;
            return Err(checker_failed(input, fault, last.unwrap_or_default()));
        }
        let mut mishaps = Vec::new();
        for &Failure { system, cause } in &judgement.failures {
            let Some(run) = judgement.runs.get(system) else { continue };
            let has_diff = cause == Cause::WrongOutput && system != System::Current;
            let is_unordered = mission.check == Check::Equal(Equality::Lines);
            mishaps.push(Self {
                input: input.to_owned(),
                system,
                gate: cause.gate(),
                cause,
                stop: run.stop,
                diff: has_diff
                    .then(|| diff(&judgement.runs.current.stdout, &run.stdout, is_unordered))
                    .transpose()?,
                stderr: last_words(&run.stderr)?,
                checker: objection(system)?,
            });
        }
        Ok(mishaps)
    }
}

fn checker_failed(input: &str, fault: Fault, said: String) -> Error {
    Error::CheckerFailed { on: input.to_owned(), fault, said }
}

fn shorten<'a>(lines: impl Iterator<Item = &'a str>) -> String {
    Vec::from_iter(lines.map(|line| console::truncate_str(line, SHOWN_COLUMNS, "…"))).join("\n")
}

/// The last lines of a complaint, where a traceback has its cause.
pub(super) fn last_words(complaint: &Spool) -> io::Result<String> {
    let text = complaint.excerpt(DIFF_BYTES)?;
    Ok(shorten(text.lines().skip(text.lines().count().saturating_sub(SHOWN_LINES))))
}

fn diff(expected: &Spool, actual: &Spool, is_unordered: bool) -> io::Result<String> {
    let read = |spool: &Spool| -> io::Result<String> {
        let text = spool.excerpt(DIFF_BYTES)?;
        let mut lines = Vec::from_iter(text.lines());
        lines.sort_unstable();
        Ok(if is_unordered { lines.join("\n") + "\n" } else { text.clone() })
    };
    let (expected, actual) = (read(expected)?, read(actual)?);
    let mut config = TextDiff::configure();
    let changes = config.timeout(std::time::Duration::from_secs(1)).diff_lines(&expected, &actual);
    let text = changes.unified_diff().context_radius(2).to_string();
    let more = text.lines().count().saturating_sub(SHOWN_LINES);
    Ok(match shorten(text.split('\n').take(SHOWN_LINES)).trim_end_matches('\n') {
        "" => "The first MiB of the two reads the same as text.".to_owned(),
        shown if more > 0 => format!("{shown}\n… and {more} more lines"),
        shown => shown.to_owned(),
    })
}
