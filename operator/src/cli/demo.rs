//! `successor demo`.

use std::path::PathBuf;

use successor_authority::request::rehearsal::{
    BuiltIn, FormationTrials, Kind, MaxCandidates, MaxEvents, OtherSupplier, Seed,
};
use successor_authority::request::{RehearsalRequest, Request};
use successor_authority::result::VerifiedResult;
use successor_ipc::Interrupt;
use successor_protocol::Version;
use successor_store::{Home, private};

use super::folder::{Folder, PAGE};
use super::{Context, Error, moving, run};
use crate::continuity::portable::Selection;
use crate::examination::results;
use crate::reports::{Language, Report, Step, say};

const ABOUT: &str = "\
It forms a candidate for the built-in mission, examines it on hidden workloads, tries a second
generation with and without memory, exercises a grant and its revocation, and restores the
institution into a clean home. Without a model it needs no network. A measured loss is a valid run, and exits with 0.";

#[derive(clap::Args)]
#[command(after_help = ABOUT, allow_negative_numbers = true)]
pub(super) struct Arguments {
    /// The new folder for the request, result, report, package, checkpoint and public key
    #[arg(long, value_name = "DIR")]
    output: PathBuf,
    /// Chooses the development workloads, and never the final ones [default: 42]
    #[arg(long, value_name = "N")]
    seed: Option<Seed>,
    /// Events in the largest workload, from 64 to 20000 [default: 1000]
    #[arg(long, value_name = "N")]
    max_events: Option<MaxEvents>,
    /// Programs that one formation may try, from 2 to 12; there are eight [default: 4]
    #[arg(long, value_name = "N")]
    max_candidates: Option<MaxCandidates>,
    /// Pairs of formations with and without memory, from 1 to 6 [default: 2]
    #[arg(long, value_name = "N")]
    formation_trials: Option<FormationTrials>,
    /// The language of the report
    #[arg(long, value_enum, ignore_case = true, default_value_t)]
    language: Language,
    /// Have this propose the programs, and not the built-in searches
    #[arg(long, value_enum, ignore_case = true)]
    supplier: Option<Supplier>,
}

#[derive(Clone, Copy, clap::ValueEnum)]
enum Supplier {
    /// The model that the home is configured with
    Model,
}

impl Arguments {
    pub(super) fn result_file(&self) -> PathBuf {
        Folder(&self.output).result_file()
    }

    pub(super) fn run(self, context: &Context) -> Result<(), Error> {
        let rehearsal = RehearsalRequest {
            schema_version: Version,
            kind: Kind::Rehearsal,
            request_id: successor_store::new_id()?,
            mission: BuiltIn::StreamingMetrics,
            seed: self.seed.unwrap_or_default(),
            max_candidates: self.max_candidates.unwrap_or_default(),
            formation_trials: self.formation_trials.unwrap_or_default(),
            max_events: self.max_events.unwrap_or_default(),
            language: self.language.into(),
            supplier: self.supplier.map(|Supplier::Model| OtherSupplier::Model),
        };
        let request = Request::Rehearsal(rehearsal);
        let (folder, interrupt) = (Folder(&self.output), Interrupt::on_signals()?);
        private::require_new(&self.output)?;
        let home = context.home_or_new()?;
        folder.start(&request, &home)?;

        let result =
            run::run_to_result(context, &home, &interrupt, &request, false).inspect_err(|_| {
                if results::run(&home, &request.id().to_string()).is_err() {
                    folder.discard();
                }
            })?;
        folder.finish(&result, &[], &home)?;
        package(folder, &result, &home, &interrupt)?;
        let (report, hints) = (Report::of(&result), &context.hints);
        let file = self.output.join(PAGE);
        let own = format!("{} {}", hints.operator(&[]), say!(self.language, "brief-command"));
        let next = Step::run(say!(self.language, "brief-files", page = file.display()), own);
        let page = report.page(hints, Some(next));
        context.output.print(&report.summary(hints), &page)
    }
}

/// Writes a rehearsal's institution into the evidence folder, as a package with its checkpoint.
pub(super) fn package(
    folder: Folder<'_>,
    result: &VerifiedResult,
    home: &Home,
    interrupt: &Interrupt,
) -> Result<(), Error> {
    let [package, checkpoint] =
        ["portable.json", "checkpoint.json"].map(|name| folder.0.join(name));
    let selection = Selection::Institution(result.examination.freeze().institution_id.as_str());
    moving::write_package(home, selection, [&package, &checkpoint], interrupt).map(drop)
}
