//! `backup`, `restore`, `retire`, `erase`, `configure` and `pack`.

use std::path::PathBuf;
use std::time::Duration;

use serde_json::json;
use successor_ipc::Interrupt;
use successor_protocol::limits;
use successor_runner::missions::values::bytes;

use super::values;
use super::{Context, Error};
use crate::continuity::backup::{self, Restoration};
use crate::continuity::pruning;
use crate::continuity::{configuration, erasure, pack};
use crate::examination::documents::{self, Document};
use crate::journal::{self, Configuration};
use crate::reports::{Step, continuity as reports};

const PACK: &str = "\
The recovery key is 64 hex digits, from SUCCESSOR_RECOVERY_KEY_HEX or else from the configured
`recovery_key_command`. It is never stored.";

#[derive(clap::Subcommand)]
pub(super) enum Command {
    /// Write a private zip of this whole home, with its keys
    Backup {
        /// The new file
        #[arg(value_name = "FILE.zip")]
        file: PathBuf,
    },
    /// Make a new home from a backup. An operator's is paused
    Restore {
        /// What `backup` wrote
        #[arg(value_name = "FILE.zip")]
        file: PathBuf,
        /// The latest checkpoint that you kept. An older backup is refused
        #[arg(long, value_name = "FILE")]
        checkpoint: Option<PathBuf>,
        /// The most that it may unpack to
        #[arg(long, value_name = "SIZE", value_parser = bytes, default_value = "256GiB")]
        max_size: u64,
    },
    /// Make this home read-only for good, because another takes its place
    Retire {
        /// Why, for the journal
        #[arg(long, value_name = "TEXT", value_parser = journal::sentence)]
        reason: String,
    },
    /// Remove a release's files, a result or a kept answer. Its digest stays in the journal
    Erase {
        /// A release, a request, an action, or a blob's digest; eight digits at least
        id: String,
        /// Why, for the journal
        #[arg(long, value_name = "TEXT", value_parser = journal::sentence)]
        reason: String,
    },
    /// Remove the snapshots that nothing needs. What serves, what can be rolled back to and what an open request needs stay
    Prune {
        /// Keep whatever was used within this time, such as 30d
        #[arg(long, value_name = "TIME", value_parser = values::time_within::<{ limits::VALIDITY_MS }>)]
        older_than: Option<u64>,
        /// Only say what would be removed
        #[arg(long)]
        dry_run: bool,
    },
    /// Replace this home's settings. It must be paused
    Configure {
        /// The settings, as JSON
        file: PathBuf,
    },
    /// Write, open and rehearse encrypted packs of this home's history, which hold no key
    #[command(subcommand, after_help = PACK)]
    Pack(Pack),
}

#[derive(clap::Subcommand)]
pub(super) enum Pack {
    /// Write a pack, in a folder that is named by its hash
    #[command(after_help = PACK)]
    Create {
        /// The folder to put it in [default: the first configured target that works]
        #[arg(long, value_name = "DIR")]
        output: Option<PathBuf>,
    },
    /// Open a pack as a read-only workspace, and say what was in progress. This needs no home
    #[command(after_help = PACK)]
    Open {
        /// The pack, or a folder with one pack in it
        #[arg(value_name = "DIR")]
        pack: PathBuf,
        /// The new folder for the workspace
        #[arg(long, value_name = "DIR")]
        output: PathBuf,
    },
    /// Write a pack and open it again, and journal whether that worked
    #[command(after_help = PACK)]
    Drill,
}

impl Command {
    pub(super) fn run(self, context: &Context) -> Result<(), Error> {
        let (Context { output, hints, .. }, interrupt) = (context, &Interrupt::on_signals()?);
        match self {
            Self::Backup { file } => {
                let backed_up = backup::back_up(&context.home_path()?, &file, interrupt)?;
                output.print(&backed_up, &reports::backed_up(&backed_up, hints))
            }
            Self::Restore { file, checkpoint, max_size: most_bytes } => {
                let destination = &context.vacant_home_path()?;
                let retained = checkpoint
                    .map(|path| documents::read(&path, Document::Checkpoint))
                    .transpose()?;
                let (archive, retained) = (&file, retained.as_ref());
                let restored =
                    Restoration { archive, destination, retained, most_bytes, interrupt }.run()?;
                output.print(&restored, &reports::restored(&restored, hints))
            }
            Self::Retire { reason } => {
                backup::retire(&context.home()?, reason)?;
                let said =
                    "Retired: this home can be read, verified and backed up, and does no more.";
                output.print(&json!({"status": "retired"}), &Step::say(said).page())
            }
            Self::Erase { id, reason } => {
                let home = context.home()?;
                let blobs = erasure::erase(&home, &id, &reason)?;
                let tasks = crate::tasks::holding(&home, &blobs)?;
                let erased = json!({"status": "erased", "blobs": blobs, "tasks": tasks});
                output.print(&erased, &reports::erased(&blobs, &tasks))
            }
            Self::Prune { older_than, dry_run } => {
                let pruned = pruning::prune(
                    &context.home()?,
                    Duration::from_millis(older_than.unwrap_or(0)),
                    dry_run,
                )?;
                output.print(&pruned, &reports::pruned(&pruned))
            }
            Self::Configure { file } => {
                configuration::install(
                    documents::read::<Configuration>(&file, Document::Configuration)?,
                    &context.home()?,
                )?;
                let step = Step::run(
                    "Configured, which voids any unfinished formation. To go on:",
                    hints.operator(&["resume"]),
                );
                output.print(&json!({"status": "configured"}), &step.page())
            }
            Self::Pack(command) => command.run(context, interrupt),
        }
    }
}

impl Pack {
    fn run(self, context: &Context, interrupt: &Interrupt) -> Result<(), Error> {
        match self {
            Self::Create { output } => {
                let packed = pack::create(&context.home_path()?, output.as_deref(), interrupt)?;
                context.output.print(&packed, &reports::packed(&packed, &context.hints))
            }
            Self::Open { pack, output } => {
                // Errors are ignored: a pack is often opened because the home was lost or damaged.
                let configuration =
                    context.home().ok().and_then(|home| Configuration::of(&home).ok());
                let command = configuration.and_then(|settings| settings.recovery_key_command);
                let opened = pack::open(&pack, &output, command.as_deref(), interrupt)?;
                context.output.print(&opened, &reports::opened(&opened))
            }
            Self::Drill => {
                let pack = pack::drill(&context.home()?, interrupt)?;
                let said =
                    format!("Passed: pack {} was written, opened and checked.", pack.short());
                context.output.print(&json!({"status": "passed", "pack": pack}), &said.into())
            }
        }
    }
}
