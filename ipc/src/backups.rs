//! The commands with which a verifier or a custodian keeps its home safe. `successor` does the work,
//! as for a home of its own.

use std::ffi::OsString;
use std::os::unix::process::CommandExt;
use std::path::PathBuf;
use std::process::{Command, ExitCode};

use crate::{Printer, sibling};

/// Part of the evaluator's and of the custodian's command line.
#[derive(clap::Subcommand)]
pub enum BackupCommand {
    /// Write a private zip of this whole home, with its keys
    Backup {
        /// The new file
        #[arg(value_name = "FILE.zip")]
        file: PathBuf,
    },
    /// Write down how far this home's history has come, to keep elsewhere
    Checkpoint {
        /// The new file
        #[arg(long, value_name = "FILE")]
        output: PathBuf,
    },
    /// Make a new home from a backup
    Restore {
        /// What `backup` wrote
        #[arg(value_name = "FILE.zip")]
        file: PathBuf,
        /// The latest checkpoint that you kept. An older backup is refused
        #[arg(long, value_name = "FILE")]
        checkpoint: Option<PathBuf>,
        /// The most that it may unpack to [default: 256GiB]
        #[arg(long, value_name = "SIZE")]
        max_size: Option<OsString>,
    },
}

impl BackupCommand {
    /// Gives each of these commands its example, as a command of `program`.
    pub fn with_examples(program: &str) -> impl Fn(clap::Command) -> clap::Command {
        move |command| {
            let arguments = match command.get_name() {
                "backup" => "backup home.zip",
                "checkpoint" => "checkpoint --output head.json",
                "restore" => "restore home.zip --checkpoint head.json --home restored",
                _ => return command,
            };
            command.after_help(format!("Examples:\n  {program} {arguments}"))
        }
    }

    /// Becomes `successor`, with this process's own arguments. It returns only if that fails.
    pub fn run(&self, printer: Printer) -> ExitCode {
        let exec = |program| Command::new(program).args(std::env::args_os().skip(1)).exec();
        let error = sibling("successor").map_or_else(|error| error, exec);
        let advice = "keep the three executables in one folder";
        printer.fail("HOST_FAILED", &format!("`successor` cannot be started: {error}; {advice}"))
    }
}
