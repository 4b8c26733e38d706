//! What programs printed and changed, to be shown as it is.

use successor_authority::formation::rounds::RoundReport;
use successor_protocol::printable;

use super::{Language, Line, Page, Tone, say};
use crate::failure::GateFailure;

pub struct Excerpt {
    pub(crate) heading: String,
    text: String,
    is_diff: bool,
}

/// Those of the `(heading, text, is_diff)` that have any text.
fn present<const N: usize>(all: [(String, &str, bool); N]) -> Vec<Excerpt> {
    let present = all.into_iter().filter(|(_, text, _)| !text.is_empty());
    present
        .map(|(heading, text, is_diff)| Excerpt { heading, text: text.to_owned(), is_diff })
        .collect()
}

impl Excerpt {
    /// `text` with no heading, unless it is empty.
    pub(crate) fn plain(text: &str) -> Vec<Self> {
        present([(String::new(), text, false)])
    }

    /// The diff, and what the program and the checker said.
    pub(crate) fn of_failure(failure: &GateFailure, language: Language) -> Vec<Self> {
        // A tab or a carriage return may be the whole difference, so those are spelt out.
        let lines = failure.diff.iter().flat_map(|diff| diff.split('\n')).map(printable);
        let diff = lines.collect::<Vec<_>>().join("\n");
        present([
            (say!(language, "excerpt-diff"), &diff, true),
            (say!(language, "excerpt-stderr"), &failure.stderr, false),
            (say!(language, "excerpt-checker"), &failure.checker, false),
        ])
    }

    /// A round's patch, its diff and what its programs printed.
    pub fn of_round(report: &RoundReport, language: Language) -> Vec<Self> {
        let Some(notes) = &report.notes else { return Vec::new() };
        present([
            (say!(language, "excerpt-supplier"), &notes.supplier_stdout, false),
            (say!(language, "excerpt-supplier-stderr"), &notes.supplier_stderr, false),
            (say!(language, "excerpt-patch"), &notes.patch, true),
            (say!(language, "excerpt-round-diff"), &notes.diff, true),
            (say!(language, "excerpt-round-stderr"), &notes.stderr, false),
            (say!(language, "excerpt-checker"), &notes.checker, false),
        ])
    }

    pub(crate) fn lines(&self) -> impl Iterator<Item = (Tone, String)> {
        self.text.lines().map(|line| {
            let tone = match line.chars().next().filter(|_| self.is_diff) {
                Some('-') => Tone::Bad,
                Some('+') => Tone::Good,
                _ => Tone::Plain,
            };
            (tone, line.replace('\t', "    "))
        })
    }
}

/// Each line is behind a bar or a diff's mark, so that it cannot pass for ours.
pub fn excerpts(all: Vec<Excerpt>) -> Page {
    let mut page = Page::default();
    for excerpt in all {
        page.push(Line::new(Tone::Faint, &excerpt.heading));
        let indent = if excerpt.is_diff { "  " } else { "  | " };
        for (tone, line) in excerpt.lines() {
            page.push(Line::new(Tone::Plain, indent).then(tone, line));
        }
    }
    page
}
