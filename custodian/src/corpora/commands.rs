//! `corpus` and `approve`, on the command line.

use std::path::{Path, PathBuf};

use clap::Subcommand;
use serde::Serialize;
use successor_protocol::{Digest, Name};
use successor_store::Home;
use successor_store::journal::Transaction;

use super::{Change, Corpus};
use crate::cli::Cli;
use crate::error::Error;
use crate::ledger::{Event, Ledger};

/// As many retired cases as go into one entry of the ledger.
const RETIRED_AT_ONCE: usize = 20_000;

#[derive(Subcommand)]
pub(crate) enum CorpusCommand {
    /// Copy a folder with one case in each file into this home
    #[command(
        after_help = "Examples:\n  successor-custodian corpus add tickets cases --labels answers"
    )]
    Add {
        /// What missions will call it
        name: Name,
        /// The cases
        #[arg(value_name = "DIR")]
        cases: PathBuf,
        /// Each case's expected output, in a file of the same name; the extension may differ
        #[arg(long, value_name = "DIR")]
        labels: Option<PathBuf>,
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
        /// Their paths in the folder that was added
        #[arg(value_name = "CASE", required = true)]
        cases: Vec<String>,
    },
}

#[derive(Serialize)]
struct Standing {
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

impl From<Corpus> for Standing {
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

impl Standing {
    fn line(&self) -> String {
        let Self { name, cases, cases_left, quota, examinations_left, .. } = self;
        let labels = if self.labels { "labelled" } else { "unlabelled" };
        format!(
            "{name}: {cases_left} of {cases} {labels} cases left, and {examinations_left} of {quota} examinations"
        )
    }
}

impl CorpusCommand {
    pub(crate) fn run(&self, cli: &Cli) -> Result<(), Error> {
        let (corpus, note) = match self {
            Self::List => return list(cli),
            Self::Add { name, cases, labels, quota } => {
                let (corpus, copies) = super::add(
                    &cli.home(Home::open_or_create_within)?,
                    name,
                    cases,
                    labels.as_deref(),
                    *quota,
                )?;
                let copies = if copies > 0 {
                    format!("Files left out as copies: {copies}. ")
                } else {
                    String::new()
                };
                let advice =
                    "Move the originals out of any candidate's reach, then `approve` a mission.";
                (corpus, Some(format!("{copies}{advice}")))
            }
            Self::Quota { name, quota } => {
                (change(cli, name, |_, _, _| Ok(vec![Change::QuotaSet(*quota)]))?, None)
            }
            Self::Retire { name, cases } => (
                change(cli, name, |home, transaction, corpus| {
                    retire(home, transaction, corpus, cases)
                })?,
                None,
            ),
        };
        let standing = Standing::from(corpus);
        cli.print(&standing, [standing.line()].into_iter().chain(note))
    }
}

fn list(cli: &Cli) -> Result<(), Error> {
    #[derive(Serialize)]
    struct Listing {
        corpora: Vec<Standing>,
    }
    let corpora = cli
        .home(Home::open)?
        .journal::<Ledger>()
        .read(|state| state.with_prefix::<Corpus>("", usize::MAX))?;
    let listing = Listing { corpora: corpora.into_iter().map(Standing::from).collect() };
    let none = listing
        .corpora
        .is_empty()
        .then(|| "There is no corpus yet. `corpus add` makes one.".to_owned());
    cli.print(&listing, listing.corpora.iter().map(Standing::line).chain(none))
}

fn change(
    cli: &Cli,
    name: &Name,
    decide: impl FnOnce(&Home, &Transaction<'_, Ledger>, &Corpus) -> Result<Vec<Change>, Error>,
) -> Result<Corpus, Error> {
    let home = cli.home(Home::open)?;
    home.journal::<Ledger>().commit(|transaction| {
        let corpus =
            transaction.state().get(name)?.ok_or_else(|| Error::UnknownCorpus(name.clone()))?;
        for change in decide(&home, transaction, &corpus)? {
            transaction.append(Event::Corpus { name: name.clone(), change })?;
        }
        Ok(transaction.state().require(name)?)
    })
}

fn retire(
    home: &Home,
    transaction: &Transaction<'_, Ledger>,
    corpus: &Corpus,
    names: &[String],
) -> Result<Vec<Change>, Error> {
    let stock = corpus.stock(home, transaction.state())?;
    let numbers = std::collections::HashMap::<_, _>::from_iter(
        stock.cases.iter().map(|it| (&it.name, it.number)),
    );
    let number =
        |name| numbers.get(name).copied().ok_or_else(|| Error::UnknownCase(String::clone(name)));
    let cases = Vec::from_iter(
        names.iter().map(number).collect::<Result<std::collections::BTreeSet<_>, _>>()?,
    );
    Ok(cases.chunks(RETIRED_AT_ONCE).map(|some| Change::Retired(some.to_vec())).collect())
}

pub(crate) fn approve(cli: &Cli, path: &Path) -> Result<(), Error> {
    #[derive(Serialize)]
    struct Approved {
        mission: Name,
        digest: Digest,
        incumbent_release: Digest,
    }
    let (review, approval) = crate::approval::approve(&cli.home(Home::open)?, path)?;
    let programs = review
        .programs()
        .map(|(part, program)| (part, program.arguments.join(" "), &program.access));
    let lines = programs.chain([("candidate", "any".to_owned(), review.candidates())]).map(
        |(part, command, access)| {
            let access = if access.is_open() { format!("   WITH {access}") } else { String::new() };
            format!("  {part:<10} {command}{access}")
        },
    );
    let mission = review.file.name.clone();
    let first = format!(
        "Approved `{mission}`, as {}. These will see its workloads:",
        approval.terms.short()
    );
    let last = "Any change to them or to the terms needs a new approval.".to_owned();
    let approved =
        Approved { mission, digest: approval.terms, incumbent_release: approval.incumbent };
    cli.print(&approved, [first].into_iter().chain(lines).chain([last]))
}
