//! `transfer`: the transfer lab. It needs no home, and signs nothing.

use std::io;
use std::path::PathBuf;
use std::time::Instant;

use serde::Serialize;
use successor_engines::files::run_spec;
use successor_engines::transfer::{
    self, DEFAULT_SEED, Outcome, Review, Run, Scenario, Spec, docket,
};
use successor_protocol::Digest;
use successor_store::private;

use super::{Context, Error};
use crate::reports::tasks::TaskReport;
use crate::reports::{Language, Step};
use crate::tasks::{self, files};

#[derive(clap::Subcommand)]
pub(super) enum Command {
    /// Learn a forecasting policy on one series, and try it on later ones
    Run {
        /// The built-in data: seasonal, shift or ablation
        #[arg(long, default_value = "seasonal", conflicts_with = "spec")]
        scenario: Scenario,
        /// The seed of those data
        #[arg(long, value_name = "N", default_value_t = DEFAULT_SEED, conflicts_with = "spec")]
        seed: u32,
        /// Your own series and costs, in the form of a run's `spec`
        #[arg(long, value_name = "FILE")]
        spec: Option<PathBuf>,
        #[command(flatten)]
        output: Output,
    },
    /// Compute every number of a run or a docket again
    Verify(Given),
    /// Write a copy of a run with your review in it
    Review {
        #[command(flatten)]
        run: Given,
        /// Whether you accept it
        #[arg(long, value_parser = ["accept", "reject"], ignore_case = true)]
        decision: String,
        /// Why
        #[arg(long, value_name = "TEXT")]
        reason: String,
        /// Your name
        #[arg(long, value_name = "NAME", default_value = "operator")]
        reviewer: String,
        /// How many milliseconds it took you to read the control's results
        #[arg(long, value_name = "N")]
        control_ms: u32,
        /// The same for the treatment's. Any extra time is charged to it
        #[arg(long, value_name = "N")]
        treatment_ms: u32,
        #[command(flatten)]
        output: Output,
    },
    /// Write a run as a ZIP of 15 files, for a reader
    Docket {
        #[command(flatten)]
        run: Given,
        #[command(flatten)]
        output: Output,
    },
}

#[derive(clap::Args)]
pub(super) struct Given {
    /// A run, or its docket
    #[arg(value_name = "RUN.json|DOCKET.zip")]
    file: PathBuf,
}

#[derive(clap::Args)]
pub(super) struct Output {
    /// The new file
    #[arg(long, value_name = "FILE")]
    output: PathBuf,
}

#[derive(Serialize)]
struct Written {
    output: String,
    sha256: Digest,
    #[serde(flatten)]
    outcome: Outcome,
}

impl Given {
    fn read(&self) -> Result<Run, Error> {
        Ok(files::verify_run(&self.file, &private::read_up_to(&self.file, transfer::MOST_BYTES)?)?)
    }
}

impl Command {
    pub(super) fn run(self, context: &Context) -> Result<(), Error> {
        let as_json = |run: &Run| serde_json::to_vec_pretty(run).map_err(io::Error::from);
        match self {
            Self::Run { scenario, seed, spec: file, output } => {
                let started = Instant::now();
                let elapsed_ms = || started.elapsed().as_millis().try_into().unwrap_or(u64::MAX);
                let run = match &file {
                    Some(file) => run_spec(
                        file,
                        &private::read_up_to(file, transfer::MOST_BYTES)?,
                        elapsed_ms,
                    )?,
                    None => Spec::built_in(scenario, seed)
                        .and_then(|spec| Run::new(spec, elapsed_ms))
                        .map_err(|mistake| tasks::Error::invalid("the spec", mistake))?,
                };
                output.write(context, &run, &as_json(&run)?)
            }
            Self::Verify(given) => {
                let run = given.read()?;
                context
                    .output
                    .print(&run.outcome(), &TaskReport::of_transfer(&run, Language::En).page())
            }
            Self::Review { run, decision, reason, reviewer, control_ms, treatment_ms, output } => {
                let run = run.read()?;
                let review = Review {
                    run_sha256: run.sha256,
                    decision: decision.to_lowercase(),
                    reviewer,
                    reason,
                    control_ms: control_ms.into(),
                    treatment_ms: treatment_ms.into(),
                    timing_source: transfer::OPERATOR_REPORTED.into(),
                };
                let run =
                    run.reviewed(review).map_err(|mistake| Error::Usage(mistake.to_string()))?;
                output.write(context, &run, &as_json(&run)?)
            }
            Self::Docket { run, output } => {
                let run = run.read()?;
                output.write(context, &run, &docket::write(&run)?)
            }
        }
    }
}

impl Output {
    fn write(&self, context: &Context, run: &Run, bytes: &[u8]) -> Result<(), Error> {
        private::write(&self.output, bytes)?;
        let (output, page) =
            (self.output.display().to_string(), format!("{}.html", self.output.display()));
        let step = Step::run(
            format!("Wrote {output}. To see it on a page:"),
            context.hints.homeless(&["report", &output, "--output", &page]),
        );
        let page = TaskReport::of_transfer(run, Language::En).with_steps(vec![step]).page();
        context.output.print(&Written { output, sha256: run.sha256, outcome: run.outcome() }, &page)
    }
}
