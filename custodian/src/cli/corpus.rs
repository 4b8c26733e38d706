//! `corpus`: the commands for private corpora.

use std::path::PathBuf;

use clap::Subcommand;
use serde::Serialize;
use successor_protocol::count;
use successor_protocol::v2::spec::DatasetSpec;
use successor_protocol::{Digest, Name};
use successor_store::Home;

use super::context::Context;
use super::error::Error;
use crate::corpora::Corpus;
use crate::curation::{self, NewCases};
use crate::ledger::Ledger;

#[derive(Subcommand)]
pub(super) enum CorpusCommand {
    /// Copy a folder with one case in each file, or a table with one in each row, into this home
    #[command(
        after_help = "Examples:\n  successor-custodian corpus add tickets cases --labels answers\n  successor-custodian corpus add reviews reviews.csv --input-field text --label-field stars"
    )]
    Add {
        /// What missions will call it
        name: Name,
        /// The cases: a folder, or with --input-field a JSONL, CSV or TSV file
        #[arg(value_name = "DIR|FILE")]
        cases: PathBuf,
        /// Each case's expected output, in a file of the same name; the extension may differ
        #[arg(long, value_name = "DIR")]
        labels: Option<PathBuf>,
        /// Take each folder in DIR as one case
        #[arg(long, conflicts_with = "labels")]
        folders: bool,
        /// The table's field that a program is sent
        #[arg(long, value_name = "NAME", conflicts_with_all = ["labels", "folders"])]
        input_field: Option<String>,
        /// The table's field with the right answer
        #[arg(long, value_name = "NAME", requires = "input_field")]
        label_field: Option<String>,
        /// The table's field that says which family a row belongs to. Reports name the families
        #[arg(long, value_name = "NAME", requires = "input_field")]
        family_field: Option<String>,
        /// How many examinations may draw from it. Each gives a little of it away
        #[arg(long, value_name = "N", default_value_t = 50)]
        quota: u32,
    },
    /// Show how many cases and examinations each corpus has left
    #[command(after_help = "Examples:\n  successor-custodian corpus list")]
    List,
    /// Set how many examinations, in all, may draw from a corpus
    #[command(after_help = "Examples:\n  successor-custodian corpus quota tickets 100")]
    Quota {
        /// The corpus
        name: Name,
        /// The new quota; 0 closes it
        #[arg(value_name = "N")]
        quota: u32,
    },
    /// Never draw these cases again
    #[command(after_help = "Examples:\n  successor-custodian corpus retire tickets 0017.txt")]
    Retire {
        /// The corpus
        name: Name,
        /// Their paths in the folder that was added, or their rows' numbers
        #[arg(value_name = "CASE", required = true)]
        cases: Vec<String>,
    },
}

#[derive(Serialize)]
struct Status {
    name: Name,
    digest: Digest,
    labels: bool,
    cases: usize,
    retired: usize,
    cases_left: usize,
    quota: u32,
    examinations: u32,
    examinations_left: u32,
}

impl From<Corpus> for Status {
    fn from(corpus: Corpus) -> Self {
        let (cases_left, examinations_left) =
            (corpus.left(), corpus.quota.saturating_sub(corpus.draws));
        let Corpus {
            name, manifest: digest, has_labels: labels, cases, retired, quota, draws, ..
        } = corpus;
        Self {
            name,
            digest,
            labels,
            cases,
            retired,
            cases_left,
            quota,
            examinations: draws,
            examinations_left,
        }
    }
}

impl Status {
    fn line(&self) -> String {
        let Self { name, cases, cases_left, quota, examinations_left, .. } = self;
        let labels = if self.labels { "labelled" } else { "unlabelled" };
        format!(
            "{name}: {cases_left} of {} left, and {examinations_left} of {}",
            count(*cases, &format!("{labels} case")),
            count(*quota, "examination")
        )
    }
}

impl CorpusCommand {
    pub(super) fn run(&self, context: &Context) -> Result<(), Error> {
        let (corpus, note) = match self {
            Self::List => return list(context),
            Self::Add {
                name,
                cases,
                labels,
                folders,
                input_field,
                label_field,
                family_field,
                quota,
            } => {
                let new = match input_field.clone() {
                    Some(input_field) => NewCases::Rows(DatasetSpec {
                        path: cases.clone(),
                        input_field,
                        label_field: label_field.clone(),
                        family_field: family_field.clone(),
                    }),
                    None => NewCases::Files { cases, folders: *folders, labels: labels.as_deref() },
                };
                let (corpus, mut notes) =
                    curation::add(&context.home(Home::open_or_create_within)?, name, &new, *quota)?;
                notes.push(
                    "Move the originals out of any candidate's reach, then `approve` a mission."
                        .into(),
                );
                (corpus, Some(notes.join(" ")))
            }
            Self::Quota { name, quota } => {
                (curation::set_quota(&context.home(Home::open)?, name, *quota)?, None)
            }
            Self::Retire { name, cases } => {
                (curation::retire(&context.home(Home::open)?, name, cases)?, None)
            }
        };
        let status = Status::from(corpus);
        context.print(&status, [status.line()].into_iter().chain(note))
    }
}

fn list(context: &Context) -> Result<(), Error> {
    #[derive(Serialize)]
    struct Listing {
        corpora: Vec<Status>,
    }
    let corpora = context
        .home(Home::open)?
        .journal::<Ledger>()
        .read(|state| state.with_prefix::<Corpus>("", usize::MAX))?;
    let listing = Listing { corpora: corpora.into_iter().map(Status::from).collect() };
    let none = listing
        .corpora
        .is_empty()
        .then(|| "There is no corpus yet. `corpus add` makes one.".to_owned());
    context.print(&listing, listing.corpora.iter().map(Status::line).chain(none))
}
