//! What the commands that run a user's programs have in common.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use clap::ValueEnum;
use successor_authority::request::Request;
use successor_ipc::Interrupt;
use successor_protocol::freeze::Isolation;
use successor_protocol::rule::Expectation;
use successor_store::private;

use super::folder::Folder;
use super::output::Exit;
use super::progress::Bar;
use super::report::annotated;
use super::{Context, Error, run, values, winner};
use crate::development::repetition::repeat_failure;
use crate::examination::Unwatched;
use crate::examination::{self, RequestRunner, Subject};
use crate::formation;
use crate::reports::exports::{Exportable, Format};
use crate::reports::{Language, Series};

#[derive(clap::Args)]
pub(super) struct Question {
    /// What exit status 0 stands for; `no-regression` spends no attempt
    #[arg(long, value_name = "CLAIM", ignore_case = true, default_value = "advantage")]
    expect: Expect,
}

#[derive(Clone, Copy, ValueEnum)]
enum Expect {
    Advantage,
    NoRegression,
}

impl Question {
    pub(super) fn expectation(&self) -> Expectation {
        match self.expect {
            Expect::Advantage => Expectation::Advantage,
            Expect::NoRegression => Expectation::NoRegression,
        }
    }
}

#[derive(clap::Args)]
pub(super) struct Confinement {
    /// Demand this level [default: the strongest that works]
    #[arg(long, value_name = "LEVEL", ignore_case = true)]
    isolation: Option<Level>,
    /// Run the programs unconfined, with all the rights of your account
    #[arg(long)]
    trusted_code: bool,
}

#[derive(Clone, Copy, ValueEnum)]
enum Level {
    Namespaces,
    Landlock,
    None,
}

impl Confinement {
    pub(super) fn level(&self) -> Result<Option<Isolation>, Error> {
        match self.isolation {
            Some(Level::Namespaces) => Ok(Some(Isolation::Namespaces)),
            Some(Level::Landlock) => Ok(Some(Isolation::Landlock)),
            Some(Level::None) if !self.trusted_code => Err(examination::Error::Unconfined.into()),
            _ => Ok(self.trusted_code.then_some(Isolation::None)),
        }
    }
}

#[derive(clap::Args)]
pub(super) struct Outputs {
    /// Write the request, the signed result, a report and the public key to this new folder
    #[arg(long, value_name = "DIR")]
    output: Option<PathBuf>,
    /// Write the report to this new Markdown file
    #[arg(long, value_name = "FILE")]
    export_markdown: Option<PathBuf>,
    /// Write the report to this new HTML file
    #[arg(long, value_name = "FILE")]
    export_html: Option<PathBuf>,
    /// Write each program's figures to this new CSV file
    #[arg(long, value_name = "FILE")]
    export_csv: Option<PathBuf>,
    /// Write each verdict as a test case, to this new JUnit XML file
    #[arg(long, value_name = "FILE")]
    export_junit: Option<PathBuf>,
    /// Write the figures to this new JSON file, in the Bencher Metric Format
    #[arg(long, value_name = "FILE")]
    export_bmf: Option<PathBuf>,
}

impl Outputs {
    pub(super) fn result_file(&self) -> Option<PathBuf> {
        Some(Folder(self.output.as_ref()?).result_file())
    }

    fn files(&self) -> impl Iterator<Item = (Format, &Path)> {
        let all = [
            (Format::Markdown, &self.export_markdown),
            (Format::Html, &self.export_html),
            (Format::Csv, &self.export_csv),
            (Format::Junit, &self.export_junit),
            (Format::Bmf, &self.export_bmf),
        ];
        all.into_iter().filter_map(|(format, file)| Some((format, file.as_deref()?)))
    }

    /// The folder, once it is clear that it and every file can be written.
    pub(super) fn prepare(&self) -> Result<Option<&Path>, Error> {
        let folder = self.output.as_deref();
        folder.map(private::require_new).transpose()?;
        let own = folder.into_iter().flat_map(|folder| Folder(folder).paths());
        let mut taken = own.map(std::path::absolute).collect::<Result<BTreeSet<_>, _>>()?;
        for (_, file) in self.files() {
            values::prepare_file(file, folder)?;
            if !taken.insert(std::path::absolute(file)?) {
                return Err(Error::Usage(format!(
                    "{} would be written twice; give each output its own name",
                    file.display()
                )));
            }
        }
        Ok(folder)
    }

    pub(super) fn export(&self, report: &Exportable<'_>) -> Result<(), Error> {
        self.files().try_for_each(|(format, file)| {
            Ok(private::write(file, report.render(format)?.as_bytes())?)
        })
    }

    /// Writes the pages of several examinations, in the folder too.
    pub(super) fn export_series(&self, series: &Series) -> Result<(), Error> {
        let series = Exportable::Several(series);
        if let Some(folder) = &self.output {
            private::ensure_folder(folder)?;
            Folder(folder).write_reports(&series)?;
        }
        self.export(&series)
    }

    /// Runs a new request to its verdict, and reports the result. `frozen` holds the request's
    /// programs, if they are frozen already.
    pub(super) fn run_and_report(
        &self,
        request: &Request,
        frozen: Option<Subject>,
        context: &Context,
    ) -> Result<Exit, Error> {
        let folder = self.prepare()?;
        let (home, folder, interrupt) =
            (context.home_or_new()?, folder.map(Folder), Interrupt::on_signals()?);
        folder.map(|folder| folder.start(request, &home)).transpose()?;

        let outcome = match frozen {
            Some(subject) => {
                let watcher = &Bar::new(context.output, request);
                RequestRunner { home: &home, interrupt: &interrupt, watcher }
                    .run_frozen(request, subject)
                    .map_err(formation::Error::from)
            }
            None => run::run_to_result(context, &home, &interrupt, request, false),
        };
        let result = outcome.inspect_err(|error| {
            if let Some(folder) = folder.filter(|_| !error.is_resumable()) {
                folder.discard();
            }
        })?;
        // The verdict stands without these details, and `reveal` has them too.
        let again =
            repeat_failure(&home, &result.examination, &interrupt, &Unwatched).unwrap_or_default();
        let (report, hints) = (annotated(&result, &home)?.with_details(&again), &context.hints);
        let written = (folder.map_or(Ok(()), |folder| folder.finish(&result, &again, &home)))
            .and_then(|()| self.export(&Exportable::One(&report, &result.envelope, &[])));
        // The verdict is worth showing even if a file could not be written.
        let last = match folder.filter(|_| written.is_ok()) {
            Some(folder) => folder.verify_step(Language::En, hints),
            None => run::export_step(&result, hints),
        };
        let mut page = report.page(hints, Some(last));
        page.append(folder.map(|Folder(path)| winner::advice(path, &result)).unwrap_or_default());
        let candidate = result.examination.releases().candidate;
        if let Request::Examination(asked) = request
            && let Some(earlier) = asked.derived_from.filter(|earlier| *earlier != candidate)
        {
            let (was, is) = (earlier.short(), candidate.short());
            page.push(format!("Here {was} is {is}, since its interpreters or its origin differ."));
        }
        context.output.print(&report.summary(hints), &page)?;
        written?;
        Ok(Exit::from(&result.examination.receipt().assessment))
    }
}
