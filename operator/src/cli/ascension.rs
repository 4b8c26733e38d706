//! `ascension`: plans of jobs for a contract, and deliveries for them. It touches no chain.

use std::path::{Path, PathBuf};

use serde_json::value::RawValue;
use successor_engines::ascension::{
    self, Checked, Delivered, MOST_DELIVERY_BYTES, MOST_PLAN_BYTES, Plan,
};
use successor_engines::export::Refusal;
use successor_engines::files::verify_delivery;
use successor_engines::input::Mistake;
use successor_engines::json;
use successor_engines::keccak::Word;
use successor_store::private;

use super::{Context, Error, values};
use crate::journal::payments::PaymentStep;
use crate::payments;
use crate::reports::figures::count;
use crate::reports::figures::tokens;
use crate::reports::tasks::delivery_page;
use crate::reports::{Language, Page};
use crate::tasks::{self, files};

#[derive(clap::Subcommand)]
pub(super) enum Command {
    /// Put a list of jobs under one root, with a proof for each
    Compile {
        /// The jobs, as `examples` writes them in ascension-jobs.json
        #[arg(value_name = "JOBS.json")]
        jobs: PathBuf,
        /// The new file for the plan
        #[arg(long, value_name = "FILE")]
        output: PathBuf,
    },
    /// Compute a plan's root and proofs again
    Check {
        #[arg(value_name = "PLAN.json", help = "What `compile` wrote")]
        plan: PathBuf,
    },
    /// Sign an approved task over to the job that has its goal
    Deliver {
        #[arg(value_name = "PLAN.json", help = "What `compile` wrote")]
        plan: PathBuf,
        /// The job's place in the plan, from 0
        #[arg(long, value_name = "N")]
        index: usize,
        /// The task's id, or the start of it
        #[arg(long, value_name = "ID", alias = "mission")]
        task: String,
        /// The new file for the delivery
        #[arg(long, value_name = "FILE")]
        output: PathBuf,
    },
    /// Check a delivery's signature, its plan and its result. This needs no home
    Verify {
        #[arg(value_name = "DELIVERY.json", help = "What `deliver` wrote")]
        delivery: PathBuf,
        /// The signer's key, from a source that you trust: 64 hex digits, or a file that holds them
        #[arg(long, value_name = "KEY")]
        public_key: String,
        /// The root of the plan that you agreed on
        #[arg(long, value_name = "ROOT")]
        plan_root: Word,
    },
}

fn invalid(path: &Path) -> impl Fn(Mistake) -> Error {
    move |mistake| Error::InvalidPlan(format!("{}: {mistake}", path.display()))
}

fn read<T: serde::de::DeserializeOwned>(path: &Path) -> Result<T, Error> {
    files::read_json(path, MOST_PLAN_BYTES).map_err(|error| match error {
        tasks::Error::File(_) => Error::InvalidPlan(error.to_string()),
        other => other.into(),
    })
}

fn read_plan(path: &Path) -> Result<Plan, Error> {
    Plan::check(&read::<Box<RawValue>>(path)?).map_err(invalid(path))
}

impl Command {
    pub(super) fn run(self, context: &Context) -> Result<(), Error> {
        match self {
            Self::Compile { jobs, output } => {
                let plan = Plan::compile(read(&jobs)?).map_err(invalid(&jobs))?;
                private::write(
                    &output,
                    json::sorted(&plan).map_err(invalid(&jobs))?.get().as_bytes(),
                )?;
                print_plan(context, &plan.summary())
            }
            Self::Check { plan } => print_plan(context, &read_plan(&plan)?.summary()),
            Self::Deliver { plan: path, index, task, output } => {
                let (plan, home) = (read_plan(&path)?, context.home()?);
                let (export, _) = tasks::export(&home, &tasks::require(&home, &task)?)?;
                let (text, delivered) = ascension::deliver(&plan, index, &export, home.key())
                    .map_err(|refusal| match refusal {
                        Refusal::Wrong(mistake) => invalid(&path)(mistake),
                        other => Error::InvalidPlan(other.to_string()),
                    })?;
                values::prepare_file(&output, None)?;
                let (plan_root, result_hash) =
                    (delivered.plan_root.to_string(), delivered.result_hash.to_string());
                payments::record(
                    &home,
                    PaymentStep::Delivered {
                        task_id: delivered.mission,
                        plan_root,
                        job_index: index,
                        result_hash,
                    },
                )?;
                private::write(&output, text.as_bytes())?;
                print_delivery(context, "Signed: ", &delivered)
            }
            Self::Verify { delivery, public_key, plan_root } => {
                let (key, bytes) = (
                    values::public_key(&public_key)?,
                    private::read_up_to(&delivery, MOST_DELIVERY_BYTES)?,
                );
                print_delivery(
                    context,
                    "Verified: ",
                    &verify_delivery(&delivery, &bytes, key, plan_root)?,
                )
            }
        }
    }
}

fn print_plan(context: &Context, plan: &Checked) -> Result<(), Error> {
    let mut page = Page::from(format!(
        "The plan has {}, for {} in all.",
        count(plan.jobs, "job"),
        tokens(&plan.total_bounty)
    ));
    page.fact("Root", plan.plan_root);
    context.output.print(plan, &page)
}

fn print_delivery(context: &Context, finding: &str, delivered: &Delivered) -> Result<(), Error> {
    let page = delivery_page(finding.into(), delivered, Language::En);
    context.output.print(delivered, &page)
}
