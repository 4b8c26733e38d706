//! JUnit's XML, with a test case for each candidate or commit.

use std::io;

use askama::Template;
use successor_protocol::printable;

use super::{Record, TestOutcome};

#[derive(Template)]
#[template(path = "junit.xml")]
struct Suite<'a> {
    cases: Vec<(&'a Record, TestOutcome)>,
}

impl Suite<'_> {
    fn count(&self, wanted: TestOutcome) -> usize {
        self.cases.iter().filter(|(_, outcome)| *outcome == wanted).count()
    }

    fn seconds(&self) -> String {
        seconds(
            &self
                .cases
                .iter()
                .fold(0, |sum: u64, (record, _)| sum.saturating_add(record.elapsed_ns)),
        )
    }
}

fn seconds(nanoseconds: &u64) -> String {
    format!("{:.3}", *nanoseconds as f64 / 1e9)
}

/// XML has no way to write most control characters, U+FFFE or U+FFFF.
fn text(lines: &str) -> String {
    lines
        .lines()
        .map(printable)
        .collect::<Vec<_>>()
        .join("\n")
        .replace(['\u{fffe}', '\u{ffff}'], "\u{fffd}")
}

pub(super) fn document(records: &[Record]) -> io::Result<String> {
    let cases = records.iter().filter_map(|record| Some((record, record.test?))).collect();
    Suite { cases }.render().map(|xml| xml + "\n").map_err(askama::Error::into_io_error)
}
