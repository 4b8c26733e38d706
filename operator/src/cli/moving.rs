//! `portable` and `import`: an institution's way from one home to another.

use std::path::{Path, PathBuf};

use serde::Serialize;
use successor_protocol::{Digest, Name, PublicKey};
use successor_store::journal::Checkpoint;
use successor_store::{Home, private};

use super::{Context, run, values};
use crate::continuity::{self, Arrival, Restored};
use crate::error::Error;
use crate::lifecycle::documents::{self, Document};
use crate::reports::{Line, Page, Tone};

#[derive(clap::Args)]
pub(super) struct Portable {
    /// The institution's id, or the start of it
    institution: String,
    /// The new file for the package
    #[arg(long, value_name = "FILE")]
    output: PathBuf,
    /// The new file for the matching checkpoint
    #[arg(long, value_name = "FILE")]
    checkpoint_output: PathBuf,
}

#[derive(Serialize)]
pub(super) struct Written {
    institution_id: Name,
    digest: Digest,
    public_key: PublicKey,
    checkpoint: Checkpoint,
}

pub(super) fn write_package(
    home: &Home,
    institution: &str,
    package_file: &Path,
    checkpoint_file: &Path,
) -> Result<Written, Error> {
    let (package, payload) = continuity::export(home, institution)?;
    private::write_json(package_file, &package)?;
    private::write_json(checkpoint_file, &payload.checkpoint)?;
    Ok(Written {
        institution_id: payload.institution.id,
        digest: package.digest,
        public_key: home.key().public(),
        checkpoint: payload.checkpoint,
    })
}

impl Portable {
    pub(super) fn run(self, context: &Context) -> Result<(), Error> {
        let (package, checkpoint) = (&self.output, &self.checkpoint_output);
        if std::path::absolute(package)? == std::path::absolute(checkpoint)? {
            return Err(Error::Usage("--output and --checkpoint-output must be two files".into()));
        }
        [package, checkpoint].into_iter().try_for_each(|file| run::prepare_file(file, None))?;
        let written = write_package(&context.home()?, &self.institution, package, checkpoint)?;
        let mut page =
            Page::from(format!("Wrote {} and {}.", package.display(), checkpoint.display()));
        page.fact("Institution", &written.institution_id);
        page.fact("Public key", written.public_key);
        page.push(
            "`import` needs that key and the checkpoint. Send them another way than the package."
                .to_owned(),
        );
        context.output.print(&written, &page)
    }
}

#[derive(clap::Args)]
#[command(after_help = "The home must be new. A KEY is 64 hex digits, or a file that holds them.")]
pub(super) struct Import {
    /// A `portable.json`
    #[arg(value_name = "FILE")]
    package: PathBuf,
    /// The source home's key, which you got another way than the package
    #[arg(long, value_name = "KEY")]
    source_public_key: String,
    /// The matching checkpoint, which you got another way too
    #[arg(long, value_name = "FILE")]
    checkpoint: PathBuf,
    /// Allocate this to the institution; may be repeated
    #[arg(long, value_name = "UNIT=COUNT", value_parser = values::amount)]
    budget: Vec<(Name, u64)>,
    /// Trust the principals in this file. Never build it from the package
    #[arg(long, value_name = "FILE")]
    trust: Option<PathBuf>,
}

#[derive(Serialize)]
struct Imported {
    #[serde(flatten)]
    restored: Restored,
    /// The principals of `--trust`.
    trusted: Vec<Name>,
    /// Whether every signature in its history was checked.
    history_replayed: bool,
}

impl Import {
    pub(super) fn run(self, context: &Context) -> Result<(), Error> {
        let budget = values::amounts(self.budget)?;
        let destination = context.vacant_home_path()?;
        let source = values::public_key(&self.source_public_key)?;
        let checkpoint = documents::read(&self.checkpoint, Document::Checkpoint)?;
        let trust = self.trust.as_deref().map(documents::read_trust).transpose()?;
        let bytes = documents::read_bytes(&self.package, Document::Package)?;
        let arrival = Arrival::check(&self.package, bytes, &source, &checkpoint)?;

        let trust = trust.unwrap_or_default();
        let trusted = trust.principals.keys().cloned().collect();
        let restored = arrival.settle(&destination, budget, trust)?;
        let imported = Imported { restored, trusted, history_replayed: arrival.was_replayed };
        context.output.print(&imported, &imported.page(&destination))
    }
}

impl Imported {
    fn page(&self, home: &Path) -> Page {
        let state = "it is stopped, with new keys and no proof, admission or grant.";
        let mut page = Page::from(Line::new(Tone::Good, "Imported: ").then(Tone::Plain, state));
        page.fact("Institution", &self.restored.institution_id);
        page.fact("Home", home.display());
        page.fact("Public key", self.restored.public_key);
        let budget = Vec::from_iter(
            self.restored.budget.iter().map(|(unit, count)| format!("{unit}={count}")),
        );
        page.fact("Budget", if budget.is_empty() { "none".to_owned() } else { budget.join(", ") });
        self.trusted.iter().for_each(|principal| page.fact("Trusted", principal));
        page.fact("History", match self.history_replayed {
            true => "replayed, with every signature checked",
            false => "kept as it came; another program made it, so its inner signatures were not checked",
        });
        page
    }
}
