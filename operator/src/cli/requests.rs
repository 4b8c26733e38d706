//! `list`, `show` and `export`: reading what the journal holds.

use std::path::{Path, PathBuf};

use serde::Serialize;
use successor_protocol::{Digest, Id, PublicKey};
use successor_store::{Home, private};

use super::Context;
use crate::authority::Authority;
use crate::error::Error;
use crate::journal::{Operations, Run, find_run, latest_runs};
use crate::lifecycle::{Request, evidence, is_running, rehearsal};
use crate::reports::Report;
use crate::reports::listing::{Listing, Row, Unfinished};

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
    /// The new file to write
    #[arg(long, value_name = "FILE")]
    output: PathBuf,
}

impl Export {
    pub(super) fn run(self, context: &Context) -> Result<(), Error> {
        #[derive(Serialize)]
        struct Exported<'a> {
            request_id: Id,
            evidence_hash: Digest,
            public_key: PublicKey,
            output: &'a Path,
        }
        let home = context.home()?;
        let run = find(&home, &self.id)?;
        let request_id = run.request.id();
        let unfinished =
            if is_running(&home, request_id) { Error::Running } else { Error::Unfinished };
        let outcome = run.outcome.ok_or(unfinished(request_id))?;
        let envelope = evidence::retained(&home, &outcome)?.envelope;
        private::write_json(&self.output, &envelope)?;

        let (public_key, evidence_hash) = (home.key().public(), envelope.evidence_hash());
        let wrote = format!("Wrote {}, signed by {public_key}.", self.output.display());
        let exported = Exported { request_id, evidence_hash, public_key, output: &self.output };
        context.output.print(&exported, &wrote.into())
    }
}
