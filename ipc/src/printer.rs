//! The output of the evaluator's and the custodian's commands.

use std::io::{self, BufWriter, Write};
use std::process::ExitCode;

use serde::Serialize;
use serde_json::json;
use successor_protocol::printable;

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
        ExitCode::FAILURE
    }
}
