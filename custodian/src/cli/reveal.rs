//! `reveal`: writes a failure or a draw to a folder, and shows a failure in the terminal.

use std::fs::File;
use std::path::{Path, PathBuf};

use serde::Serialize;
use successor_protocol::System;
use successor_runner::Workspace;
use successor_runner::diff::{self, Answer};
use successor_store::{Home, private};

use super::context::Context;
use super::error::Error;
use crate::failure_files::wrong_output;
use crate::reveal::{self, Revealed};

/// The most bytes of a file that are read for showing it.
const EXCERPT_BYTES: usize = 1 << 20;
const SHOWN_LINES: usize = 20;
const SHOWN_COLUMNS: usize = 160;

#[derive(clap::Args)]
pub(super) struct Arguments {
    /// The id of the examination or of its request, or the start of one
    id: String,
    /// A new folder to write to; without it, the failure is only shown
    #[arg(long, value_name = "DIR")]
    output: Option<PathBuf>,
    /// Write the entropy and every workload, even after a failure
    #[arg(long, requires = "output")]
    all: bool,
    /// Show the failure, as well as writing it
    #[arg(long)]
    show: bool,
}

/// The start or the end of one of a failure's files.
#[derive(Serialize)]
struct Excerpt {
    title: String,
    lines: Vec<String>,
}

impl Excerpt {
    fn of<'a>(title: String, lines: impl Iterator<Item = &'a str>) -> Self {
        let cut = |line: &str| match line.char_indices().nth(SHOWN_COLUMNS) {
            Some((end, _)) => format!("{}…", &line[..end]),
            None => line.to_owned(),
        };
        Self { title, lines: lines.map(cut).collect() }
    }

    fn start(title: String, text: &str) -> Self {
        let more = text.lines().nth(SHOWN_LINES).map(|_| "…");
        Self::of(title, text.lines().take(SHOWN_LINES).chain(more))
    }

    /// The end, where a traceback has its cause.
    fn end(title: String, text: &str) -> Self {
        Self::of(title, text.lines().skip(text.lines().count().saturating_sub(SHOWN_LINES)))
    }
}

/// What explains the failure whose files are in `folder`.
fn excerpts(folder: &Path, revealed: &Revealed) -> Vec<Excerpt> {
    let text = |name: &str| {
        let bytes = private::read_up_to(&folder.join(name), EXCERPT_BYTES).ok()?;
        Some(String::from_utf8_lossy(&bytes).into_owned())
    };
    let mut shown = Vec::new();
    shown.extend(text("input").map(|input| Excerpt::start("The input".into(), &input)));
    shown.extend(
        text("generator.stderr").map(|said| Excerpt::end("The generator's stderr".into(), &said)),
    );
    let file = |name: String, is_folder| {
        Some(Answer { file: File::open(folder.join(name)).ok()?, is_folder })
    };
    let answer = |system| {
        file(format!("{system}.output.tar"), true)
            .or_else(|| file(format!("{system}.stdout"), false))
    };
    for system in [System::Current, System::Beta, System::Candidate] {
        let label = file("label".into(), false).map(|label| ("the label", label));
        let currents = || {
            Some(("current's output", answer(System::Current)?))
                .filter(|_| system != System::Current)
        };
        if let Some(((name, expected), actual)) = label.or_else(currents).zip(answer(system))
            && revealed.notes.contains(&wrong_output(system))
            && let Ok(diff) = diff::of_answers(expected, actual, &revealed.check, revealed.serve)
        {
            shown.push(Excerpt::of(
                format!("From {name} (-) to {system}'s output (+)"),
                diff.lines(),
            ));
        }
        let [stderr, checker] = [format!("{system}.stderr"), format!("checker-on-{system}.txt")]
            .map(|name| text(&name));
        shown.extend(stderr.map(|said| Excerpt::end(format!("The stderr of {system}"), &said)));
        shown.extend(
            checker.map(|said| Excerpt::end(format!("The checker, on {system}'s output"), &said)),
        );
    }
    shown.retain(|excerpt| !excerpt.lines.is_empty());
    shown
}

impl Arguments {
    pub(super) fn run(&self, context: &Context) -> Result<(), Error> {
        #[derive(Serialize)]
        struct Report {
            #[serde(flatten)]
            revealed: Revealed,
            #[serde(skip_serializing_if = "Vec::is_empty")]
            shown: Vec<Excerpt>,
        }
        let (home, workspace) = (context.home(Home::open)?, Workspace::new()?);
        let folder = self.output.clone().unwrap_or(workspace.folder()?.join("failure"));
        let revealed = reveal::reveal(&home, &self.id, (self.all, self.output.is_none()), &folder)?;
        let is_shown = self.show || self.output.is_none();
        let shown = if is_shown { excerpts(&folder, &revealed) } else { Vec::new() };

        let mut lines = revealed.notes.clone();
        for Excerpt { title, lines: quoted } in &shown {
            lines.extend([String::new(), format!("{title}:")]);
            lines.extend(quoted.iter().map(|line| format!("  | {}", line.replace('\t', "    "))));
        }
        if let Some(output) = &self.output {
            lines.extend(shown.first().map(|_| String::new()));
            lines.push(format!("Wrote {}: {}", output.display(), revealed.files.join(", ")));
        }
        context.print(&Report { revealed, shown }, lines)
    }
}
