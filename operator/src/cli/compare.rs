//! `successor compare`.

mod flags;

use std::path::PathBuf;

use successor_ipc::Interrupt;
use successor_protocol::Id;
use successor_store::private;

use super::folder::Folder;
use super::output::Exit;
use super::{Context, run};
use crate::error::Error;
use crate::lifecycle::Request;
use crate::lifecycle::rehearsal::Language;
use crate::reports::Report;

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
        Some(Folder(self.output.as_ref()?).result_file())
    }

    pub(super) fn run(self, context: &Context) -> Result<Exit, Error> {
        let request = self.flags.into_request(Id::from_random(successor_store::random()?))?;
        let request = Request::Comparison(Box::new(request));
        let (folder, markdown) = (self.output.as_deref(), self.export_markdown.as_deref());
        folder.map(private::require_new).transpose()?;
        markdown.map(|file| run::prepare_file(file, folder)).transpose()?;
        let (home, folder, interrupt) =
            (context.home_or_new()?, folder.map(Folder), Interrupt::on_signals()?);
        folder.map(|folder| folder.start(&request, &home)).transpose()?;

        let finding =
            run::settle(context, &home, &interrupt, &request, false).inspect_err(|error| {
                if let Some(folder) = folder.filter(|_| !error.is_resumable()) {
                    folder.withdraw();
                }
            })?;
        let (report, hints) = (Report::of(&finding), &context.hints);
        let written = folder.map_or(Ok(()), |folder| folder.finish(&finding)).and_then(|()| {
            Ok(markdown
                .map_or(Ok(()), |file| private::write(file, report.markdown().as_bytes()))?)
        });
        // The verdict is worth showing even if a file could not be written.
        let last = match folder.filter(|_| written.is_ok()) {
            Some(folder) => folder.verify_step(Language::En, hints),
            None => run::export_step(request.id(), hints),
        };
        context.output.print(&report.summary(hints), &report.page(hints, Some(last)))?;
        written?;
        Ok(Exit::from(&finding.examination.receipt().assessment))
    }
}
