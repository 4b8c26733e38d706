//! `consent`: manifests of what would leave this machine or be changed, and rulings on them.

use std::fs::File;
use std::io;
use std::path::{Path, PathBuf};
use std::time::Duration;

use serde_json::json;
use successor_protocol::{Digest, Name, Version, limits};
use successor_store::Error as StoreError;
use walkdir::WalkDir;

use super::{Context, Error, values};
use crate::continuity::consent::{self, Answer};
use crate::continuity::{self, problems};
use crate::journal::consents::{Proposal, ProposedFile};
use crate::journal::{self, OperatorMachine};
use crate::reports::continuity as reports;

const MOST_FILES: usize = 1000;
const MOST_REDACTIONS: usize = 64;

#[derive(clap::Subcommand)]
pub(super) enum Command {
    /// Fix what would be sent or changed in a manifest, for a named approver
    Propose(Propose),
    /// List every manifest, and how it stands
    List,
    /// Accept a manifest by its hash. Nothing is sent or changed by that
    Approve(RulingArguments),
    /// Refuse a manifest by its hash
    Reject(RulingArguments),
}

#[derive(clap::Args)]
pub(super) struct Propose {
    /// The files or folders that would leave this machine
    #[arg(value_name = "PATH", required_unless_present = "improvements")]
    files: Vec<PathBuf>,
    /// Propose changes drawn from this home's failed jobs, denials and drills
    #[arg(long)]
    improvements: bool,
    /// Where they would go, or what would be changed
    #[arg(long, value_name = "TEXT", value_parser = journal::sentence)]
    target: String,
    /// Why
    #[arg(long, value_name = "TEXT", value_parser = journal::sentence)]
    reason: String,
    /// Something that you took out of them; may be repeated
    #[arg(long, value_name = "TEXT", value_parser = journal::sentence)]
    redaction: Vec<String>,
    /// Who is to decide
    #[arg(long, value_name = "NAME")]
    approver: Name,
    /// When the proposal, and any approval of it, ends
    #[arg(long, value_name = "TIME", value_parser = values::time_within::<{ limits::VALIDITY_MS }>, default_value = "7d")]
    expires: u64,
}

#[derive(clap::Args)]
pub(super) struct RulingArguments {
    /// The manifest's hash, or the start of it
    hash: String,
    /// Who decides
    #[arg(long, value_name = "NAME")]
    approver: Name,
    /// Their secret key, if they are a trusted principal
    #[arg(long, value_name = "FILE")]
    key: Option<PathBuf>,
    /// Why, for the journal
    #[arg(long, value_name = "TEXT", value_parser = journal::sentence)]
    reason: Option<String>,
}

impl Command {
    pub(super) fn run(self, context: &Context) -> Result<(), Error> {
        let (home, approved) = (context.home()?, matches!(self, Self::Approve(_)));
        let listed = match self {
            Self::List => {
                let all = home.journal::<OperatorMachine>().read(consent::all)?;
                let page = reports::consents(&all, &context.hints);
                return context.output.print(&json!({"consents": all}), &page);
            }
            Self::Propose(propose) => consent::propose(&home, propose.manifest(&home)?)?,
            Self::Approve(ruling) | Self::Reject(ruling) => {
                let RulingArguments { hash, approver, key, reason } = ruling;
                let key = key.map(values::secret_key).transpose()?;
                Answer { prefix: &hash, approver, approved, reason, key }.give(&home)?
            }
        };
        let page = reports::consents(std::slice::from_ref(&listed), &context.hints);
        context.output.print(&listed, &page)
    }
}

impl Propose {
    fn manifest(self, home: &successor_store::Home) -> Result<Proposal, Error> {
        let improvements = if self.improvements { problems::find(home)? } else { Vec::new() };
        let mut files = Vec::new();
        for given in &self.files {
            add_files(given, &mut files).map_err(StoreError::io("read", given))?;
        }
        if files.len() > MOST_FILES || self.redaction.len() > MOST_REDACTIONS {
            return Err(continuity::Error::TooLarge(
                "a manifest takes 1,000 files and 64 redactions".into(),
            )
            .into());
        }
        if files.is_empty() && improvements.is_empty() {
            return Err(continuity::Error::NoConsent(
                "is needed: no file is given, and nothing has failed".into(),
            )
            .into());
        }
        let now = successor_store::now();
        Ok(Proposal {
            schema_version: Version,
            proposal_id: successor_store::new_id()?,
            operator: home.key().public(),
            target: self.target,
            files,
            improvements,
            reason: self.reason,
            redactions: self.redaction,
            approver: self.approver,
            proposed_at: now,
            expires_at: now.after(Duration::from_millis(self.expires)),
        })
    }
}

/// Adds every file under `given` to `files`. Each name starts with the last part of `given`, so
/// that no path of this host enters the journal.
fn add_files(given: &Path, files: &mut Vec<ProposedFile>) -> io::Result<()> {
    for entry in WalkDir::new(given).follow_links(true).sort_by_file_name() {
        let entry = entry?;
        if entry.file_type().is_file() && files.len() <= MOST_FILES {
            let (path, file) = (entry.path(), File::open(entry.path())?);
            let name =
                given.parent().and_then(|parent| path.strip_prefix(parent).ok()).unwrap_or(path);
            let (name, size) = (name.display().to_string(), file.metadata()?.len());
            files.push(ProposedFile { name, size, sha256: Digest::of_stream(file)? });
        }
    }
    Ok(())
}
