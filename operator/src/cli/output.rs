//! The one place that prints, and that chooses the exit status.

use std::io::{self, Write};
use std::process::ExitCode;

use serde::Serialize;
use serde_json::json;
use successor_protocol::fault::Fault;
use successor_protocol::rule::{Assessment, Verdict};

use crate::error::Error;
use crate::reports::{Hints, Line, Page, Step, Tone, explanation, remedy};

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Exit {
    Done,
    Error,
    Usage,
    NotBetter,
    Undecided,
    Failed,
    Interrupted,
    /// The status of the program that `act` ran.
    Passed(u8),
    /// That program was stopped at a limit.
    PastLimit,
    /// `act` refused.
    NotRun,
}

impl From<Exit> for ExitCode {
    fn from(exit: Exit) -> Self {
        Self::from(match exit {
            Exit::Done => 0,
            Exit::Error => 1,
            Exit::Usage => 2,
            Exit::NotBetter => 3,
            Exit::Undecided => 4,
            Exit::Failed => 5,
            // As `timeout` has these two, and as a shell reports SIGINT.
            Exit::PastLimit => 124,
            Exit::NotRun => 125,
            Exit::Interrupted => 130,
            Exit::Passed(status) => status,
        })
    }
}

impl From<&Assessment> for Exit {
    fn from(assessment: &Assessment) -> Self {
        match assessment.verdict {
            _ if assessment.expectation_held => Self::Done,
            Verdict::Fail => Self::Failed,
            Verdict::Tie | Verdict::RetainIncumbent | Verdict::RetainAlternative => Self::NotBetter,
            Verdict::LocalAdvantage | Verdict::InsufficientEvidence => Self::Undecided,
        }
    }
}

impl From<&Error> for Exit {
    fn from(error: &Error) -> Self {
        match error {
            Error::Usage(_) | Error::Terms(_) => Self::Usage,
            _ if error.fault() == Some(Fault::Interrupted) => Self::Interrupted,
            _ => Self::Error,
        }
    }
}

#[derive(Clone, Copy)]
pub(super) struct Output {
    pub(super) json: bool,
}

impl Output {
    /// Prints `record` for a script, or `page` for a person.
    pub(super) fn print(self, record: &impl Serialize, page: &Page) -> Result<(), Error> {
        let text = if self.json {
            serde_json::to_string(record).map_err(io::Error::from)? + "\n"
        } else {
            page.render(console::colors_enabled())
        };
        self.write(text.as_bytes())
    }

    pub(super) fn write(self, bytes: &[u8]) -> Result<(), Error> {
        match io::stdout().write_all(bytes) {
            // A reader such as `head` has seen enough.
            Err(error) if error.kind() != io::ErrorKind::BrokenPipe => Err(error.into()),
            _ => Ok(()),
        }
    }

    pub(super) fn fail(self, error: &Error, hints: &Hints) -> Exit {
        let text = match self.json {
            true => format!(
                "{}\n",
                json!({"error": error.code(), "message": explanation(error, hints)})
            ),
            false => error_page(error, remedy(error, hints)),
        };
        // There is nowhere left to report a failure to report.
        let _ = io::stderr().write_all(text.as_bytes());
        error.into()
    }
}

fn error_page(error: &Error, step: Option<Step>) -> String {
    let mut page = Page::from(Line::new(Tone::Bad, "error: ").then(Tone::Plain, error.to_string()));
    page.indent(error.excerpt().unwrap_or_default());
    page.append(step.map(Step::page).unwrap_or_default());
    page.render(console::colors_enabled_stderr())
}
