//! `list`, `show` and `export`: reading what the journal holds.

use std::path::{Path, PathBuf};

use serde::Serialize;
use successor_protocol::{Digest, Id, PublicKey};
use successor_store::{Home, private};

use super::Context;
use crate::auditing::bundle;
use crate::authority::Authority;
use crate::error::Error;
use crate::journal::{Operations, Run, find_run, latest_runs};
use crate::lifecycle::evidence::Finding;
use crate::lifecycle::{Request, evidence, is_running, rehearsal};
use crate::reports::listing::{Listing, Row, Unfinished};
use crate::reports::{Page, Report, Step};

pub(super) fn find(home: &Home, id: &str) -> Result<Run, Error> {
    home.journal::<Operations>().read(|state| find_run(state, id))
}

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
        let mut listing = Listing { requests: Vec::new(), total: 0 };
        if let Some(home) = context.default_home_if_any()? {
            let (runs, total) =
                home.journal::<Operations>().read(|state| latest_runs(state, self.limit))?;
            listing = Listing { requests: runs.iter().map(|run| row(&home, run)).collect(), total };
        }
        context.output.print(&listing, &listing.page(&context.hints))
    }
}

#[derive(clap::Args)]
pub(super) struct Show {
    /// The id of a request or an examination, or the start of one
    id: String,
    /// Print the whole report, as `REPORT.txt` has it
    #[arg(long)]
    full: bool,
}

impl Show {
    pub(super) fn run(self, context: &Context) -> Result<(), Error> {
        let (home, hints) = (context.home()?, &context.hints);
        let run = find(&home, &self.id)?;
        let Some(outcome) = &run.outcome else {
            let authority = Authority::new(&home);
            let jobs = match &run.request {
                Request::Rehearsal(request) => Some(rehearsal::progress(authority, request)?),
                _ => None,
            };
            let unfinished = Unfinished::new(row(&home, &run), jobs, authority.is_paused()?);
            return context.output.print(&unfinished, &unfinished.page(hints));
        };
        let finding = evidence::retained(&home, outcome)?;
        let report = Report::of(&finding);
        let mut page =
            if self.full { report.document(&finding.envelope) } else { report.page(hints, None) };
        if !self.full && finding.rehearsal.is_none() {
            page.append(report.identifiers(&finding.envelope));
        }
        context.output.print(&report.summary(hints), &page)
    }
}

#[derive(clap::Args)]
pub(super) struct Export {
    /// The id of a request or an examination, or the start of one
    id: String,
    /// The new file for the result
    #[arg(
        long,
        value_name = "FILE",
        required_unless_present = "bundle",
        conflicts_with = "bundle"
    )]
    output: Option<PathBuf>,
    /// The new folder for the result, its freeze, and the files of every program in it
    #[arg(long, value_name = "DIR")]
    bundle: Option<PathBuf>,
}

/// The result of the request that `id` names.
pub(super) fn finding(home: &Home, id: &str) -> Result<Finding, Error> {
    let run = find(home, id)?;
    let unfinished =
        if is_running(home, run.request.id()) { Error::Running } else { Error::Unfinished };
    evidence::retained(home, &run.outcome.ok_or(unfinished(run.request.id()))?)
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
        let (finding, output) = (
            finding(&home, &self.id)?,
            self.bundle.as_deref().or(self.output.as_deref()).unwrap_or(Path::new("")),
        );
        let (public_key, examination_id) =
            (home.key().public(), finding.examination.freeze().examination_id);
        let mut page = Page::from(format!("Wrote {}, signed by {public_key}.", output.display()));
        if self.bundle.is_some() {
            bundle::write(&home, &finding, output)?;
            let reveal = format!(
                "successor-custodian reveal {} --all --output draw",
                examination_id.short()
            );
            page.append(
                Step::run(
                    "To replay it, an auditor also needs what its custodian writes with:",
                    reveal,
                )
                .page(),
            );
        } else {
            private::write_json(output, &finding.envelope)?;
        }
        let exported = Exported {
            request_id: finding.request.id(),
            examination_id,
            evidence_hash: finding.envelope.evidence_hash(),
            public_key,
            output,
        };
        context.output.print(&exported, &page)
    }
}
