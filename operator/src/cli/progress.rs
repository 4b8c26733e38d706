//! The progress bar. It has no thread: it is drawn only when the evaluator's heartbeat comes.

use std::io::{self, Write};

use indicatif::{ProgressBar, ProgressFinish, ProgressStyle};
use successor_authority::formation::rounds::RoundReport;
use successor_authority::request::Request;
use successor_protocol::printable;
use successor_protocol::v2::evaluation::Progress;
use successor_runner::building::Notice;

use super::output::Output;
use crate::examination::Watcher;
use crate::jobs::Family;
use crate::reports::formation::round_line;

/// A progress bar on stderr, if stderr is a terminal. It is cleared when dropped.
pub(super) struct Bar {
    bar: ProgressBar,
    output: Output,
    /// Whether builds go unlogged, since there are several for each commit of a range.
    is_range: bool,
}

impl Bar {
    pub(super) fn new(output: Output, request: &Request) -> Self {
        Self::saying(
            output,
            match request {
                Request::Rehearsal(_) => "Rehearsing",
                _ => "Freezing the programs",
            },
        )
    }

    pub(super) fn saying(output: Output, message: &'static str) -> Self {
        let bar = if output.json { ProgressBar::hidden() } else { ProgressBar::no_length() };
        let bar = Self { bar: bar.with_finish(ProgressFinish::AndClear), output, is_range: false };
        bar.say(message);
        bar
    }

    pub(super) fn for_commits(output: Output) -> Self {
        Self { is_range: true, ..Self::saying(output, "Building") }
    }

    pub(super) fn commit_begins(&self, number: usize, of: usize) {
        self.bar.set_prefix(format!("commit {number}/{of} "));
        self.say("Building");
    }

    /// Writes a line to stderr, also where that is a log with no bar.
    pub(super) fn log(&self, line: &str) {
        if !self.output.json {
            self.bar.suspend(|| _ = writeln!(io::stderr(), "{}", printable(line)));
        }
    }

    /// Makes the bar count whole examinations in place of workloads.
    pub(super) fn count_to(&self, examinations: usize) {
        self.restyle("Examining {wide_bar:.cyan} {pos}/{len} candidates ");
        self.bar.set_length(examinations as u64);
    }

    pub(super) fn count(&self) {
        self.bar.inc(1);
    }

    fn say(&self, message: &'static str) {
        self.restyle("{prefix}{spinner:.cyan} {msg}");
        self.bar.set_message(message);
    }

    fn restyle(&self, template: &str) {
        if let Ok(style) = ProgressStyle::with_template(template) {
            self.bar.set_style(style.progress_chars("━╸─"));
        }
    }
}

impl Watcher for Bar {
    fn phase(&self, family: Family) {
        self.bar.set_prefix(format!("{family:<13}"));
        self.say("Working");
    }

    fn round_begins(&self, number: usize, of: u32) {
        self.bar.set_prefix(format!("{:<13}", format!("round {number}/{of}")));
        self.say("The supplier is at work");
    }

    fn notice(&self, notice: Notice<'_>) {
        // A build can take minutes, so a log that has no bar is told too.
        if !self.is_range {
            self.log(&notice_line(notice));
        }
    }

    fn model_is_busy(&self, wait: std::time::Duration, said: &str) {
        let seconds = wait.as_secs();
        self.log(&format!("Waiting {seconds} s, as the model's server is busy. {said:.160}"));
    }

    fn round_ends(&self, report: &RoundReport) {
        self.bar.println(printable(&round_line(report)));
    }

    fn progress(&self, progress: Progress) {
        match progress {
            Progress::Waiting => self.say("Waiting for the evaluator"),
            Progress::Preparing => self.say("Preparing the examination"),
            Progress::Measuring { done, next_look } => {
                self.restyle(
                    "{prefix}Measuring {wide_bar:.cyan} {pos}/{len} workloads, next look in {eta} ",
                );
                self.bar.update(|bar| {
                    bar.set_len(next_look.into());
                    bar.set_pos(done.into());
                });
            }
        }
    }
}

fn notice_line(notice: Notice<'_>) -> String {
    const NAMED: usize = 5;
    match notice {
        Notice::Building(system, command) => format!("Building {system}: {command}"),
        Notice::Reused(system) => format!("The {system} build is kept from before."),
        Notice::Uncommitted(revision) => format!(
            "Note: your uncommitted changes are not in `{revision}`. To compare those, give --git only the base."
        ),
        Notice::Untracked(paths) => {
            let names: Vec<_> =
                paths.iter().take(NAMED).map(|path| path.display().to_string()).collect();
            let more = if paths.len() > NAMED { ", …" } else { "" };
            format!(
                "Note: left out, since git does not track them: {}{more}. `git add` takes one in.",
                names.join(", ")
            )
        }
    }
}
