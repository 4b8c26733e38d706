//! What went wrong on one development input, with the details that an examination would withhold.

use std::collections::BTreeSet;
use std::io::{self, Read, Seek, SeekFrom};
use std::path::{Path, PathBuf};

use successor_protocol::System;
use successor_protocol::fault::Fault;
use successor_protocol::program::Release;
use successor_protocol::receipt::{Cause, Failure};
use successor_runner::Spool;
use successor_runner::diff::of_answers;
use successor_runner::judging::Judgement;
use successor_runner::snapshot_files;

use super::DevelopmentRunner;
use super::Error;

pub(crate) use successor_reports::failure::GateFailure;

/// The most bytes of an output that are read.
const EXCERPT_BYTES: u64 = 1 << 20;
const SHOWN_LINES: usize = 30;
const SHOWN_COLUMNS: usize = 200;

impl DevelopmentRunner<'_> {
    /// A failure for each gate that was broken. A checker that neither accepted nor rejected is an
    /// error.
    pub(super) fn failures(
        &self,
        input: &str,
        judgement: &Judgement,
    ) -> Result<Vec<GateFailure>, Error> {
        let input = &judgement.rows.failed_on.map_or(input.to_owned(), |row| format!("row {row}"));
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
            let diff = || {
                of_answers(
                    judgement.runs.current.stdout.answer()?,
                    run.stdout.answer()?,
                    &self.mission.check,
                    self.mission.options.serve,
                )
            };
            let stderr = last_lines(&run.stderr)?;
            let program = self.systems.get(system).and_then(Release::program);
            let frozen = program
                .map(|program| snapshot_files((self.archives)(&program.snapshot)?))
                .transpose()?;
            let frozen: Vec<_> = frozen.into_iter().flatten().map(|(path, _)| path).collect();
            failures.push(GateFailure {
                input: input.to_owned(),
                system,
                gate: cause.gate(),
                cause,
                stop: run.stop,
                currents_stop: judgement.runs.current.stop,
                diff: has_diff.then(diff).transpose()?,
                unseen_file: unseen_file(&stderr, &frozen),
                stderr,
                checker: objection(system)?,
            });
        }
        Ok(failures)
    }
}

/// How programs say that they miss a file.
const COMPLAINTS: [&str; 8] = [
    "no such file",
    "not found",
    "cannot open",
    "can't open",
    "no module named",
    "cannot find",
    "can't locate",
    "cannot load",
];

/// A file that `stderr` complains about, and that exists here, in the working folder or beside one
/// of the `frozen` files.
fn unseen_file(stderr: &str, frozen: &[PathBuf]) -> Option<PathBuf> {
    let is_complaint =
        |line: &&str| COMPLAINTS.iter().any(|words| line.to_lowercase().contains(words));
    let words =
        stderr.lines().filter(is_complaint).flat_map(|line| line.split_whitespace().skip(1));
    // A name is quoted, has a dot or a slash, or stands before a colon. Other words are prose.
    let words = words.filter(|word| word.contains(['\'', '"', '.', '/', ':']));
    let words = words.map(|word| word.trim_matches(|each| "'\"`:,()".contains(each)));
    let folders: BTreeSet<_> =
        frozen.iter().filter_map(|file| file.parent()).chain([Path::new("")]).collect();
    // A path may start with the sandbox's own folders, and a module is named without its ending.
    let tails = words.flat_map(|word| {
        let starts = word.match_indices('/').map(|(slash, _)| slash + 1);
        [0].into_iter().chain(starts).map(move |start| &word[start..])
    });
    let names = tails.filter(|tail| !tail.is_empty() && !tail.starts_with(['/', '.']));
    let names =
        names.flat_map(|name| ["", ".py", ".js", ".rb"].map(|ending| format!("{name}{ending}")));
    let mut paths = names.flat_map(|name| folders.iter().map(move |folder| folder.join(&name)));
    paths.find(|path| path.exists() && !frozen.iter().any(|file| file.starts_with(path)))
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
