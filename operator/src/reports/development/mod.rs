//! What `try`, `check` and `calibrate` found.

mod calibration;
mod checkup;
mod trial;

pub(crate) use calibration::Calibrated;
pub(crate) use checkup::Checked;
use successor_protocol::System;
use successor_protocol::fault::Stop;
use successor_protocol::receipt::{Cause, Failure};
use successor_protocol::v2::Mission;

use super::excerpt::{Excerpt, excerpts};
use super::verdict::{failure_phrase, midway, with_subject};
use super::{Language, Page, Step, shell_words};
use crate::development::failure::GateFailure;

pub(crate) use trial::Tried;

/// Which system broke which gate, and on which input.
pub(crate) fn headline(failure: &GateFailure, mission: &Mission) -> String {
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
pub(super) fn unseen_file_step(failure: &GateFailure, has_file: bool) -> Option<Step> {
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
pub(super) fn details(failure: &GateFailure) -> Page {
    excerpts(Excerpt::of_failure(failure, Language::En))
}
