//! What `try`, `check` and `calibrate` found.

mod calibration;
mod checkup;
mod trial;

pub(crate) use calibration::Calibrated;
pub(crate) use checkup::Checked;
use successor_protocol::fault::Stop;
use successor_protocol::receipt::{Cause, Failure};
use successor_protocol::v2::Mission;

use super::verdict::{failure_phrase, with_subject};
use super::{Language, Line, Page, Tone};
use crate::development::failure::GateFailure;

pub(crate) use trial::Tried;

/// Which system broke which gate, and on which input.
pub(crate) fn headline(failure: &GateFailure, mission: &Mission) -> String {
    let GateFailure { system, cause, stop, .. } = *failure;
    // A receipt omits the status or the signal, which could leak data. A public run can show them.
    let phrase = match (cause, stop) {
        (Cause::ExitStatus, Some(Stop::Status(status))) => {
            with_subject(system, &format!("exited with status {status}"), Language::En)
        }
        (Cause::Signal, Some(Stop::Signal(signal))) => {
            with_subject(system, &format!("was killed by signal {signal}"), Language::En)
        }
        _ => failure_phrase(&Failure { system, cause }, mission, Language::En),
    };
    format!("on {}, {phrase}.", failure.input)
}

/// The diff, and what the program and the checker said.
fn details(failure: &GateFailure) -> Page {
    let mut page = Page::default();
    if let Some(diff) = &failure.diff {
        page.push(Line::new(Tone::Faint, "From Current's output (-) to its own (+):"));
        for line in diff.split('\n') {
            let tone = match line.chars().next() {
                Some('-') => Tone::Bad,
                Some('+') => Tone::Good,
                _ => Tone::Plain,
            };
            page.push(Line::new(tone, format!("  {line}")));
        }
    }
    page.quote("Its stderr:", &failure.stderr);
    page.quote("The checker said:", &failure.checker);
    page
}
