//! Runs a code task's program in the sandbox. The expected answers stay in this process.

use std::io::{Read, Write};

use serde_json::value::RawValue;
use successor_engines::code::Input;
use successor_engines::input::Mistake;
use successor_engines::json;
use successor_engines::record::Attempt;
use successor_protocol::System;
use successor_protocol::mission::Limits;
use successor_protocol::v2::spec::ProgramSpec;
use successor_runner::Workspace;
use successor_runner::missions::MissionFreezer;
use successor_runner::sandbox::{self, Installer, Sandbox};
use successor_store::{Blobs, Home};

use super::error::require_success;
use super::{Error, Worker, model};
use crate::examination::{SnapshotWriter, choose_isolation};
use crate::journal::Configuration;

const CALLER: &str = "call_cases.py";
/// The limits of one run of all the cases.
const TIME_MS: u64 = 30_000;
const OUTPUT_BYTES: u64 = 32 << 20;

pub(super) fn require_allowed(home: &Home) -> Result<(), Error> {
    if Configuration::of(home)?.allow_code_execution { Ok(()) } else { Err(Error::CodeNotAllowed) }
}

pub(super) fn solve(
    worker: Worker<'_>,
    goal: &str,
    input: &Input,
    attempt: &mut Attempt,
) -> Result<Box<RawValue>, Error> {
    require_allowed(worker.home)?;
    let (code, method) = match input.given_code() {
        Some(code) => (code.to_owned(), "The code came with the task, and ran in the sandbox."),
        None if model::is_configured(worker.home)? => (
            model::code(worker, goal, &input.examples, attempt)?,
            "A model wrote the code from the goal and the examples, and it ran in the sandbox.",
        ),
        None => return Err(Error::NoCode),
    };
    let milliseconds = pass_twice(worker, input, &code)?;
    let answer = input.describe(code, milliseconds, method.into());
    answer.and_then(|answer| json::sorted(&answer)).map_err(Error::WrongResult)
}

/// Refuses `code` unless it passes every case in each of two fresh processes. Gives the
/// milliseconds of the second.
pub(super) fn pass_twice(worker: Worker<'_>, input: &Input, code: &str) -> Result<f64, Error> {
    let (workspace, interrupt) = (&Workspace::new()?, worker.interrupt);
    let isolation = choose_isolation(&sandbox::probe(workspace, interrupt)?, None)?;
    let (folder, snapshots) =
        (workspace.folder()?, SnapshotWriter { blobs: Blobs::at(workspace.folder()?), interrupt });
    std::fs::write(folder.join(CALLER), include_str!("../../assets/call_cases.py"))?;
    let mut caller = ProgramSpec::default();
    caller.run = format!("python3 -I {CALLER}");
    let freezer =
        MissionFreezer::new(&folder, &Home::exists_at, vec![worker.home.path().to_owned()])?;
    let release = freezer.freeze_system(System::Candidate, &caller, None, &snapshots)?;
    let archive = release.program().map(|program| snapshots.blobs.file(&program.snapshot));
    let archive = archive.ok_or(std::io::Error::from(std::io::ErrorKind::NotFound))??;
    let program = Installer::new(workspace).install_release(&release, archive)?;

    let calls = workspace.spool()?;
    calls
        .rewound()?
        .write_all(input.sandbox_input(code).map_err(Error::WrongResult)?.get().as_bytes())?;
    let limits = Limits { time_ms: TIME_MS, output_bytes: Some(OUTPUT_BYTES), ..Limits::default() };
    let pass = || {
        let run = Sandbox { isolation, workspace, interrupt }.run_on(&program, &calls, &limits)?;
        require_success("the code", &run)?;
        let mut output = String::new();
        let read = run.stdout.reopened()?.read_to_string(&mut output);
        read.map_err(|cause| Mistake::new("", cause))
            .and_then(|_| input.judge(&output))
            .map_err(Error::WrongResult)?;
        Ok((run.usage.wall_ns / 1000) as f64 / 1000.0)
    };
    pass().and_then(|_| pass())
}
