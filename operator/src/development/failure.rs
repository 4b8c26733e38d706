//! What went wrong on one development input, with the details that an examination would withhold.

use std::io::{self, Read, Seek, SeekFrom};

use serde::Serialize;
use successor_protocol::System;
use successor_protocol::fault::{Fault, Stop};
use successor_protocol::receipt::{Cause, Failure, Gate};
use successor_protocol::v2::Mission;
use successor_runner::Spool;
use successor_runner::judging::Judgement;

use super::Error;
use super::diff::diff;

/// The most bytes of an output that are read.
const EXCERPT_BYTES: u64 = 1 << 20;
const SHOWN_LINES: usize = 30;
const SHOWN_COLUMNS: usize = 200;

#[derive(Serialize)]
pub(crate) struct GateFailure {
    /// The input's file, or its seed and family.
    pub(crate) input: String,
    pub(crate) system: System,
    pub(crate) gate: Gate,
    pub(crate) cause: Cause,
    #[serde(skip)]
    pub(crate) stop: Option<Stop>,
    /// A diff from Current's output to this system's.
    pub(crate) diff: Option<String>,
    pub(crate) stderr: String,
    /// What the checker said.
    pub(crate) checker: String,
}

impl GateFailure {
    /// A failure for each gate that was broken. A checker that neither accepted nor rejected is an
    /// error.
    pub(super) fn all(
        input: &str,
        judgement: &Judgement,
        mission: &Mission,
    ) -> Result<Vec<Self>, Error> {
        let objection = |system| -> io::Result<String> {
            let run = judgement
                .objections
                .iter()
                .find(|(about, _)| *about == system)
                .map(|objection| &objection.1);
            let said = run.map(|run| {
                Ok::<_, io::Error>([last_lines(&run.stdout)?, last_lines(&run.stderr)?].join("\n"))
            });
            Ok(said.transpose()?.unwrap_or_default().trim().to_owned())
        };
        if let Some(fault) = judgement.fault {
            let last =
                judgement.objections.last().map(|(system, _)| objection(*system)).transpose()?;
            return Err(checker_failed(input, fault, last.unwrap_or_default()));
        }
        let mut failures = Vec::new();
        for &Failure { system, cause } in &judgement.failures {
            let Some(run) = judgement.runs.get(system) else { continue };
            let has_diff = cause == Cause::WrongOutput && system != System::Current;
            failures.push(Self {
                input: input.to_owned(),
                system,
                gate: cause.gate(),
                cause,
                stop: run.stop,
                diff: has_diff
                    .then(|| {
                        Ok::<_, io::Error>(diff(
                            &judgement.runs.current.stdout.excerpt(EXCERPT_BYTES)?,
                            &run.stdout.excerpt(EXCERPT_BYTES)?,
                            &mission.check,
                        ))
                    })
                    .transpose()?,
                stderr: last_lines(&run.stderr)?,
                checker: objection(system)?,
            });
        }
        Ok(failures)
    }
}

fn checker_failed(input: &str, fault: Fault, said: String) -> Error {
    Error::CheckerFailed { on: input.to_owned(), fault, said }
}

/// The last lines of a program's output, where a traceback has its cause.
pub(crate) fn last_lines(output: &Spool) -> io::Result<String> {
    let (mut file, mut end) = (output.reopened()?, Vec::new());
    file.seek(SeekFrom::Start(output.size()?.saturating_sub(EXCERPT_BYTES)))?;
    file.take(EXCERPT_BYTES).read_to_end(&mut end)?;
    let text = String::from_utf8_lossy(&end);
    let last = text.lines().skip(text.lines().count().saturating_sub(SHOWN_LINES));
    Ok(last
        .map(|line| console::truncate_str(line, SHOWN_COLUMNS, "…"))
        .collect::<Vec<_>>()
        .join("\n"))
}
