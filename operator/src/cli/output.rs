//! The one place that prints, and that chooses the exit status.

use std::io::{self, Write};
use std::process::ExitCode;

use serde::Serialize;
use successor_ipc::Bug;
use successor_protocol::rule::Verdict;
use successor_protocol::v2::Assessment;

use super::Error;
use super::explain::Explain;
use crate::reports::{Explanation, Hints, Page};

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Exit {
    Done,
    Error,
    Usage,
    NotBetter,
    Undecided,
    Failed,
    Interrupted,
    /// An internal error.
    Bug,
    /// The status of the program that `act` ran.
    Passed(u8),
    /// The program that `act` ran was stopped at a limit.
    PastLimit,
    /// `act` ran the program, but could not pass on its answer.
    OutputLost,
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
            Exit::Bug => Bug::EXIT_STATUS,
            // 124 and 125 mean what they do for `timeout`, and 130 is how a shell reports SIGINT.
            Exit::PastLimit => 124,
            Exit::OutputLost => 123,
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

impl From<&Explanation> for Exit {
    fn from(error: &Explanation) -> Self {
        match error.code {
            "USAGE" | "INVALID_TERMS" => Self::Usage,
            "INTERRUPTED" => Self::Interrupted,
            Bug::CODE => Self::Bug,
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

    /// Like `print`, where the page takes time to make.
    pub(super) fn print_with<R: Serialize>(
        self,
        record: &R,
        page: impl FnOnce(&R) -> Page,
    ) -> Result<(), Error> {
        self.print(record, &if self.json { Page::default() } else { page(record) })
    }

    pub(super) fn write(self, bytes: &[u8]) -> Result<(), Error> {
        match io::stdout().write_all(bytes) {
            // A broken pipe is no error: a reader such as `head` has seen enough.
            Err(error) if error.kind() != io::ErrorKind::BrokenPipe => Err(error.into()),
            _ => Ok(()),
        }
    }

    pub(super) fn fail(self, error: &Error, hints: &Hints) -> Exit {
        let explanation = error.explain(hints);
        let text = match self.json {
            true => format!("{}\n", explanation.json()),
            false => explanation.page().render(console::colors_enabled_stderr()),
        };
        // If stderr cannot be written, there is nowhere to report that.
        let _ = io::stderr().write_all(text.as_bytes());
        Exit::from(&explanation)
    }
}
