//! A gate that was broken on a public input, with the details that an examination would withhold.

use std::path::PathBuf;

use serde::Serialize;
use successor_protocol::System;
use successor_protocol::fault::Stop;
use successor_protocol::receipt::{Cause, Failure, Gate};
use successor_protocol::v2::Mission;

use super::excerpt::{Excerpt, excerpts};
use super::verdict::{failure_phrase, midway, with_subject};
use super::{Language, Page, Step, shell_words};

#[derive(Serialize)]
pub struct GateFailure {
    /// The input's file, or its seed and family.
    pub input: String,
    pub system: System,
    pub gate: Gate,
    pub cause: Cause,
    #[serde(skip)]
    pub stop: Option<Stop>,
    /// How Current ended on the same input.
    #[serde(skip)]
    pub currents_stop: Option<Stop>,
    /// A diff from Current's output to this system's.
    pub diff: Option<String>,
    pub stderr: String,
    /// What the checker said.
    pub checker: String,
    /// A file that the program missed, which lies in the working folder but was not frozen.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub unseen_file: Option<PathBuf>,
}

/// Which system broke which gate, and on which input.
pub fn headline(failure: &GateFailure, mission: &Mission) -> String {
    let GateFailure { system, cause, stop, .. } = *failure;
    // A receipt omits the status or the signal, which could leak data. A public run can show them.
    let phrase = match (cause, stop) {
        (Cause::ExitStatus, Some(stop @ Stop::Prepare)) => {
            with_subject(system, &stop.to_string(), Language::En)
        }
        (Cause::ExitStatus, _) if mission.options.same_status => {
            let status = |stop| if let Some(Stop::Status(status)) = stop { status } else { 0 };
            let phrase = format!(
                "exited with status {}, and Current with {}",
                status(stop),
                status(failure.currents_stop)
            );
            with_subject(system, &phrase, Language::En)
        }
        (Cause::ExitStatus | Cause::Signal, Some(stop @ (Stop::Status(_) | Stop::Signal(_)))) => {
            with_subject(system, &midway(stop.to_string(), mission, Language::En), Language::En)
        }
        _ => failure_phrase(&Failure { system, cause }, mission, Language::En),
    };
    format!("on {}, {phrase}.", failure.input)
}

/// How to give a program the file that it missed. `has_file` says whether a mission's file set the terms.
pub fn unseen_file_step(failure: &GateFailure, has_file: bool) -> Option<Step> {
    let file = shell_words([&*failure.unseen_file.as_ref()?.to_string_lossy()]);
    let remedy = match (has_file, failure.system) {
        (true, System::Candidate) => {
            "Name it in the command, or freeze its whole folder with --candidate-root DIR"
                .to_owned()
        }
        (true, _) => "Add it to that system's `include`".to_owned(),
        _ => format!("Add --include {file}"),
    };
    Some(Step::say(format!("It cannot see {file}, which its command does not name. {remedy}.")))
}

/// The diff, and what the program and the checker said.
pub fn details(failure: &GateFailure) -> Page {
    excerpts(Excerpt::of_failure(failure, Language::En))
}
