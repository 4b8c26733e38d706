//! The output of the evaluator's and the custodian's commands.

use std::io::{self, BufWriter, IsTerminal, Write};
use std::path::Path;
use std::process::ExitCode;

use serde::Serialize;
use serde_json::json;
use successor_protocol::printable;

use crate::Bug;

/// Prints for a script or for a person. A closed stdout is not an error.
#[derive(Debug, Clone, Copy)]
pub struct Printer {
    /// Whether to print JSON, for a script.
    pub json: bool,
}

impl Printer {
    /// Prints `record` for a script, or `lines` for a person.
    pub fn print<E: From<io::Error>>(
        self,
        record: &impl Serialize,
        lines: impl IntoIterator<Item = String>,
    ) -> Result<(), E> {
        let mut stdout = BufWriter::new(io::stdout().lock());
        let written = if self.json {
            let written = serde_json::to_writer(&mut stdout, record);
            written.map_err(io::Error::from).and_then(|()| writeln!(stdout))
        } else {
            lines.into_iter().try_for_each(|line| writeln!(stdout, "{}", printable(&line)))
        };
        match written.and_then(|()| stdout.flush()) {
            Err(error) if error.kind() != io::ErrorKind::BrokenPipe => Err(error.into()),
            _ => Ok(()),
        }
    }

    /// Prints an error on stderr.
    pub fn fail(self, code: &str, message: &str) -> ExitCode {
        let text = if self.json {
            json!({"error": code, "message": message}).to_string()
        } else {
            format!("error: {}", printable(message))
        };
        let _ = writeln!(io::stderr(), "{text}");
        if code == Bug::CODE { Bug::EXIT_STATUS.into() } else { ExitCode::FAILURE }
    }

    /// The printer for these flags. An owner's child shares its parent's stderr, on which a script
    /// may expect JSON, so such a child writes notes only to a terminal.
    #[doc(hidden)]
    pub fn for_flags(json: bool, for_owner: bool) -> Self {
        Self { json: json || (for_owner && !io::stderr().is_terminal()) }
    }

    /// Prints a line on stderr for a person, and nothing for a script.
    #[doc(hidden)]
    pub fn note(self, text: &str) {
        if !self.json {
            let _ = writeln!(io::stderr(), "{}", printable(text));
        }
    }

    /// Tells a person that this process is waiting for the file `lock`.
    #[doc(hidden)]
    pub fn note_long_wait(lock: &Path) {
        Self { json: false }
            .note(&format!("Waiting for another process, which has locked {}.", lock.display()));
    }
}
