//! `list`, `show` and `export`: reading what the journal holds.

use std::path::{Path, PathBuf};

use serde::Serialize;
use successor_protocol::{Digest, Id, PublicKey};
use successor_store::{Home, private};

use super::folder::Folder;
use super::report::annotated;
use super::{Context, Error};
use crate::auditing::bundle;
use crate::authority::Authority;
use crate::examination::{is_running, results};
use crate::formation::editing::rounds_so_far;
use crate::formation::workflow;
use crate::journal::tasks::TaskRow;
use crate::journal::{OperatorMachine, Run, latest_runs, run_count};
use crate::reports::Hints;
use crate::reports::listing::{Listing, Row, Unfinished};
use crate::reports::{Page, Step};

fn row(home: &Home, run: &Run) -> Row {
    Row::new(run, run.outcome.is_none() && is_running(home, run.request.id()))
}

#[derive(clap::Args)]
pub(super) struct List {
    /// List at most this many
    #[arg(long, value_name = "N", default_value_t = 50)]
    limit: usize,
}

impl List {
    pub(super) fn run(self, context: &Context) -> Result<(), Error> {
        let mut listing = Listing::default();
        if let Some(home) = context.default_home_if_any()? {
            let runs = home.journal::<OperatorMachine>().read(|state| {
                listing
                    .tasks
                    .extend(TaskRow::latest(state, 0, self.limit)?.into_iter().map(Into::into));
                (listing.total, listing.total_tasks) = (run_count(state)?, TaskRow::count(state)?);
                latest_runs(state, 0, self.limit)
            })?;
            listing.requests = runs.iter().map(|run| row(&home, run)).collect();
        }
        context.output.print(&listing, &listing.page(&context.hints))
    }
}

#[derive(clap::Args)]
pub(super) struct Show {
    /// The id of a request or an examination, or the start of one
    pub(super) id: String,
    /// Print the whole report, as `REPORT.txt` has it, or the text of an unfinished formation's rounds
    #[arg(long)]
    full: bool,
}

impl Show {
    pub(super) fn run(self, context: &Context) -> Result<(), Error> {
        let (home, hints) = (context.home()?, &context.hints);
        let run = results::run(&home, &self.id)?;
        let Some(outcome) = &run.outcome else {
            let authority = Authority::new(&home);
            let jobs = workflow::progress(authority, &run.request)?;
            let rounds = rounds_so_far(&home, run.request.id())?;
            let current = results::frozen_current(&home, &run)?;
            let unfinished =
                Unfinished::new(row(&home, &run), jobs, rounds, current, authority.is_paused()?);
            return context.output.print(&unfinished, &unfinished.page(hints, self.full));
        };
        let result = results::stored(&home, outcome)?;
        let report = annotated(&result, &home)?;
        let mut page =
            if self.full { report.document(&result.envelope) } else { report.page(hints, None) };
        if !self.full && result.rehearsal.is_none() {
            page.append(report.identifiers(&result.envelope));
        }
        context.output.print(&report.summary(hints), &page)
    }
}

#[derive(clap::Args)]
pub(super) struct Export {
    /// The id of a request or an examination, or the start of one
    pub(super) id: String,
    #[command(flatten)]
    pub(super) target: Target,
}

#[derive(clap::Args)]
#[group(required = true, multiple = false)]
pub(super) struct Target {
    /// The new file for the result
    #[arg(long, value_name = "FILE")]
    pub(super) output: Option<PathBuf>,
    /// The new folder for the result, its freeze, and the files of every program in it
    #[arg(long, value_name = "DIR")]
    bundle: Option<PathBuf>,
    /// The new folder for the result with its reports, its key and any winner
    #[arg(long, value_name = "DIR")]
    folder: Option<PathBuf>,
}

impl Export {
    pub(super) fn run(self, context: &Context) -> Result<(), Error> {
        #[derive(Serialize)]
        struct Exported<'a> {
            request_id: Id,
            examination_id: Id,
            evidence_hash: Digest,
            public_key: PublicKey,
            output: &'a Path,
        }
        let home = context.home()?;
        let (result, Target { output, bundle, folder }) =
            (results::find(&home, &self.id)?, &self.target);
        let output =
            output.iter().chain(bundle).chain(folder).next().map_or(Path::new(""), |path| path);
        let (public_key, examination_id) =
            (home.key().public(), result.examination.freeze().examination_id);
        let mut page = Page::from(format!("Wrote {}, signed by {public_key}.", output.display()));
        if bundle.is_some() {
            bundle::write(&home, &result, output)?;
            let hints =
                Hints { is_remote: result.request.verifier().is_some(), ..context.hints.clone() };
            let reveal =
                hints.custodian(&["reveal", &examination_id.short(), "--all", "--output", "draw"]);
            page.append(
                Step::run(
                    "To replay it, an auditor also needs what its custodian writes with:",
                    reveal,
                )
                .page(),
            );
        } else if folder.is_some() {
            Folder(output).start(&result.request, &home)?;
            // The folder was created just above, so removing it loses none of the user's files.
            let discard = |_: &Error| drop(std::fs::remove_dir_all(output));
            Folder(output).finish(&result, &[], &home).inspect_err(discard)?;
        } else {
            private::write_json(output, &result.envelope)?;
        }
        let exported = Exported {
            request_id: result.request.id(),
            examination_id,
            evidence_hash: result.envelope.evidence_hash(),
            public_key,
            output,
        };
        context.output.print(&exported, &page)
    }
}
