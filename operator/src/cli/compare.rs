//! `successor compare`.

mod flags;

use std::fs;
use std::path::{Path, PathBuf};

use successor_protocol::Id;
use successor_store::{Home, private};

use super::output::Exit;
use super::{Context, run};
use crate::error::Error;
use crate::lifecycle::Request;
use crate::lifecycle::evidence::Finding;
use crate::reports::{Hints, Report, Step};

const EXAMPLE: &str = "\
Each command is one string. It runs directly, or through sh if it has shell operators. The workload
arrives on stdin and as the file {input}; the answer is stdout. Files that a command names are
frozen with it, and it sees no others.

Example:
  successor compare 'gzip -9' 'gzip -1' --generate 'sh gen.sh {seed}' \\
      --check 'sh same.sh {input} {output}' --output evidence

Exit status: 0 the expectation held, 1 error, 2 usage, 3 a tie or a better comparator,
4 insufficient evidence, 5 the candidate failed a gate.";

#[derive(clap::Args)]
#[command(after_help = EXAMPLE)]
pub(super) struct Arguments {
    #[command(flatten)]
    flags: flags::Flags,
    /// Write the request, the signed result, a report and the public key to this new folder
    #[arg(long, value_name = "DIR", help_heading = "Output")]
    output: Option<PathBuf>,
    /// Write the report to this new Markdown file
    #[arg(long, value_name = "FILE", help_heading = "Output")]
    export_markdown: Option<PathBuf>,
}

impl Arguments {
    pub(super) fn result_file(&self) -> Option<PathBuf> {
        Some(self.output.as_ref()?.join(RESULT))
    }

    pub(super) fn run(self, context: &Context) -> Result<Exit, Error> {
        let request = self.flags.into_request(Id::from_random(successor_store::random()?))?;
        let folder = self.output.as_deref();
        folder.map(private::require_new).transpose()?;
        self.export_markdown.as_deref().map(|file| run::prepare_file(file, folder)).transpose()?;
        let home = context.home_or_new()?;
        folder.map(|folder| start_folder(folder, &request, &home)).transpose()?;

        let finding = run::settle(context, &home, &request, false).inspect_err(|error| {
            if let Some(folder) = folder.filter(|_| !error.is_resumable()) {
                withdraw_folder(folder);
            }
        })?;
        let report = Report::new(&finding.examination, request.labels());
        let written = write_files(&report, &finding, folder, self.export_markdown.as_deref());
        // The verdict is worth showing even if a file could not be written.
        let last = evidence_step(request.id(), folder.filter(|_| written.is_ok()), &context.hints);
        let page = report.page(&context.hints, Some(last));
        context.output.print(&report.summary(&context.hints), &page)?;
        written?;
        Ok(Exit::from(&finding.examination.receipt().assessment))
    }
}

const REQUEST: &str = "request.json";
const PUBLIC_KEY: &str = "public-key.txt";
const RESULT: &str = "result.json";

/// The request is written first, so that a run which is killed can be found and resumed.
fn start_folder(folder: &Path, request: &Request, home: &Home) -> Result<(), Error> {
    let new = private::NewFolder::at(folder)?;
    private::write_json(&new.path().join(REQUEST), request)?;
    private::write(&new.path().join(PUBLIC_KEY), format!("{}\n", home.key().public()).as_bytes())?;
    Ok(new.finish()?)
}

/// Frees the name for the corrected command. Whatever else has been put there stays.
fn withdraw_folder(folder: &Path) {
    let files =
        [REQUEST, PUBLIC_KEY].iter().try_for_each(|name| fs::remove_file(folder.join(name)));
    // The error that brought us here is the one to report.
    let _ = files.and_then(|()| fs::remove_dir(folder));
}

fn write_files(
    report: &Report<'_>,
    finding: &Finding,
    folder: Option<&Path>,
    markdown: Option<&Path>,
) -> Result<(), Error> {
    if let Some(folder) = folder {
        private::write_json(&folder.join(RESULT), &finding.envelope)?;
        private::write(&folder.join("REPORT.txt"), report.document(&finding.envelope).as_bytes())?;
    }
    if let Some(file) = markdown {
        private::write(file, report.markdown().as_bytes())?;
    }
    Ok(())
}

fn evidence_step(request: Id, folder: Option<&Path>, hints: &Hints) -> Step {
    let Some(folder) = folder else { return run::export_step(request, hints) };
    let [result, key] = [RESULT, PUBLIC_KEY].map(|name| folder.join(name).display().to_string());
    let verify = hints.homeless(&["verify", &result, "--public-key", &key]);
    Step::run(
        "Check the signed result like this. Others should get your key from you, not from here:",
        verify,
    )
}
