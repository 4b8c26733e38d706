//! `successor run`, and the way to a result that other commands share with it.

use std::path::PathBuf;

use successor_authority::request::Request;
use successor_authority::result::VerifiedResult;
use successor_ipc::Interrupt;
use successor_protocol::Id;
use successor_store::{Home, private};

use super::folder::Folder;
use super::progress::Bar;
use super::report::annotated;
use super::values::{as_id, prepare_file};
use super::{Context, Error, demo, tasks, winner};
use crate::continuity::portable::restore_on_trial;
use crate::examination::{self, RequestRunner, requests, results};
use crate::formation::{self, Helpers};
use crate::reports::development::headline;
use crate::reports::{Hints, Language, Step, say};
use crate::tasks::files;

pub(super) const HELPERS: Helpers = Helpers { describe: headline, restore: restore_on_trial };

#[derive(clap::Args)]
pub(super) struct Arguments {
    /// A `request.json`, or the id of a request in this home
    #[arg(value_name = "REQUEST")]
    request: PathBuf,
    /// Write the signed result to this new file
    #[arg(long, value_name = "FILE")]
    pub(super) output: Option<PathBuf>,
    /// Go on with a request that was cut short
    #[arg(long)]
    resume: bool,
    /// Allow a request that runs its programs unconfined
    #[arg(long)]
    trusted_code: bool,
    /// Allow a new request whose supplier, systems or build ask for the network or for variables
    #[arg(long)]
    allow_access: bool,
    /// For a task, as in `task run`.
    #[arg(long, hide = true, value_parser = tasks::request_id)]
    request_id: Option<Id>,
}

impl Arguments {
    pub(super) fn is_given_task(&self, context: &Context) -> bool {
        self.request_id.is_some()
            || self
                .id()
                .map_or_else(|| files::is_task(&self.request), |id| tasks::is_task(context, id))
    }

    pub(super) fn run_task(self, context: &Context) -> Result<(), Error> {
        if self.id().is_some() || self.output.is_some() || self.resume {
            let ways = "a task is run from its file alone; `task execute` solves a queued one, and `export` writes out an approved one";
            return Err(Error::Usage(ways.into()));
        }
        tasks::run(context, &self.request, self.request_id, &Default::default())
    }

    pub(super) fn run(self, context: &Context) -> Result<(), Error> {
        let request = match self.id() {
            Some(id) => results::run(&context.home()?, id)?.request,
            None => requests::read(&self.request)?,
        };
        requests::require_confined_unless(&request, self.trusted_code)?;
        // In another home the request would start afresh, and look as if it had been resumed.
        if self.resume
            && self.id().is_none()
            && let Some(origin) = Folder(&self.request.with_file_name("")).operator()
            && context.home_if_any()?.is_none_or(|home| home.key().public() != origin)
        {
            return Err(Error::OtherHome(origin));
        }
        self.output.as_deref().map(|file| prepare_file(file, None)).transpose()?;

        let (home, interrupt) = (context.home_or_new()?, Interrupt::on_signals()?);
        // A request file can come from anyone, so the user must allow its access. A request that
        // this home has journalled was allowed when it first ran.
        let access = request.own_access();
        let is_known = || results::run(&home, &request.id().to_string()).is_ok();
        if access.is_open() && !self.allow_access && !is_known() {
            return Err(examination::Error::AccessNotAllowed(access.to_string()).into());
        }
        let result = run_to_result(context, &home, &interrupt, &request, self.resume)?;
        if let Some(file) = &self.output {
            private::write_json(file, &result.envelope)?;
        }
        // On resuming, the evidence folder is found from the request's file or else from
        // `--output`.
        let started_in =
            if self.id().is_none() { Some(&self.request) } else { self.output.as_ref() };
        let folder = started_in.filter(|_| self.resume).map(|file| file.with_file_name(""));
        if let Some(folder) = folder.as_deref().map(Folder)
            && folder.complete(&result, &home)?
            && result.rehearsal.is_some()
        {
            demo::package(folder, &result, &home, &interrupt)?;
        }
        let last = match &self.output {
            Some(file) => {
                let (language, file) = (Language::from(request.language()), file.display());
                Step::say(say!(language, "wrote-file", file))
            }
            None => export_step(&result, &context.hints),
        };
        let report = annotated(&result, &home)?;
        let mut page = report.page(&context.hints, Some(last));
        page.append(folder.map(|folder| winner::advice(&folder, &result)).unwrap_or_default());
        context.output.print(&report.summary(&context.hints), &page)
    }

    fn id(&self) -> Option<&str> {
        as_id(&self.request)
    }
}

/// Brings `request` to its result, with a progress bar, until a signal says to stop.
pub(super) fn run_to_result(
    context: &Context,
    home: &Home,
    interrupt: &Interrupt,
    request: &Request,
    may_resume: bool,
) -> Result<VerifiedResult, formation::Error> {
    let runner = RequestRunner { home, interrupt, watcher: &Bar::new(context.output, request) };
    formation::run(&runner, request, may_resume, HELPERS)
}

pub(super) fn export_step(result: &VerifiedResult, hints: &Hints) -> Step {
    let id = result.request.id().short();
    let (advice, words) = match result.study {
        Some(_) => (
            "To write out the best round's files, its patch and the signed result:",
            ["--folder", "formed"],
        ),
        None => {
            ("The signed result is in the journal. To pass it on:", ["--output", "result.json"])
        }
    };
    Step::run(advice, hints.operator(&[["export", &id], words].concat()))
}
