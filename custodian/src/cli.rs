//! The command line of `successor-custodian`.

use std::ffi::OsString;
use std::io::{self, IsTerminal};
use std::path::PathBuf;
use std::process::ExitCode;

use clap::error::ErrorKind;
use clap::{CommandFactory, Parser, Subcommand};
use serde::Serialize;
use successor_ipc::Printer;
use successor_protocol::PublicKey;
use successor_protocol::fault::Party;
use successor_store::Home;
use successor_store::journal::Checkpoint;

use crate::corpora::commands::{self, CorpusCommand};
use crate::error::Error;
use crate::ledger::Ledger;
use crate::listing::Line;
use crate::{listen, reveal, service};

/// Draws the hidden workloads of examinations, and counts attempts.
#[derive(Parser)]
#[command(
    name = "successor-custodian",
    version,
    max_term_width = 100,
    arg_required_else_help = true
)]
#[command(
    after_help = "Examples:\n  successor-custodian ledger\n  successor-custodian reveal 5f0c2a9e --output failure"
)]
pub(crate) struct Cli {
    /// The custodian's home, or that of the operator or evaluator which holds it
    #[arg(long, global = true, env = "SUCCESSOR_HOME", hide_env_values = true, value_name = "DIR")]
    home: Option<OsString>,
    /// Print one JSON object
    #[arg(long, global = true)]
    json: bool,
    /// Serve draws to an evaluator, in frames on stdin and stdout
    #[arg(long)]
    stdio: bool,
    /// The peer is this home's owner
    #[arg(long, hide = true, requires = "stdio")]
    for_owner: bool,
    #[command(subcommand)]
    command: Option<Command>,
}

#[derive(Subcommand)]
enum Command {
    /// Create the home if need be, and print the custodian's public key
    #[command(after_help = "Examples:\n  successor-custodian init")]
    Init,
    /// Serve draws to evaluators that connect to a Unix socket, until a signal ends it
    #[command(after_help = "Examples:\n  successor-custodian listen draws/socket --allow verifier")]
    Listen {
        /// The new socket, in a folder that they can enter and that only you can write to
        socket: PathBuf,
        /// Admit this user, by name or number; may be repeated [default: your own account only]
        #[arg(long, value_name = "USER", value_parser = listen::account)]
        allow: Vec<u32>,
    },
    /// Check the ledger and list every draw, verdict and reveal in it
    #[command(after_help = "Examples:\n  successor-custodian ledger")]
    Ledger,
    /// Write out the input on which an examination failed, or else its whole draw
    #[command(after_help = "Examples:\n  successor-custodian reveal 5f0c2a9e --output failure")]
    Reveal {
        /// The id of the examination or of its request, or the start of one
        id: String,
        /// A new folder to write to
        #[arg(long, value_name = "DIR")]
        output: PathBuf,
        /// Write the entropy and every workload, even after a failure
        #[arg(long)]
        all: bool,
    },
    /// Keep private corpora
    #[command(subcommand)]
    #[command(after_help = "Examples:\n  successor-custodian corpus list")]
    Corpus(CorpusCommand),
    /// Let a mission draw from its corpus, with its checker, comparators and access as they are now
    #[command(after_help = "Examples:\n  successor-custodian approve mission.toml")]
    Approve {
        /// The mission's file
        #[arg(value_name = "MISSION.toml")]
        mission: PathBuf,
    },
}

/// The command line of `successor-custodian`, for its manual.
pub fn command() -> clap::Command {
    Cli::command()
}

/// Runs `successor-custodian` with this process's arguments.
pub fn main() -> ExitCode {
    if let Some(code) = successor_runner::sandbox::supervise_if_asked() {
        return code;
    }
    let cli = Cli::parse();
    let outcome = match (&cli.command, cli.stdio) {
        (Some(command), false) => cli.run(command),
        (None, true) if io::stdin().is_terminal() => Err(Error::Terminal),
        (None, true) => {
            let served =
                service::serve(cli.home(Home::open_or_create).map(Home::kept_open), cli.for_owner);
            return if served.is_ok() { ExitCode::SUCCESS } else { ExitCode::FAILURE };
        }
        _ => Cli::command().error(ErrorKind::ArgumentConflict, "give --stdio or a command").exit(),
    };
    let Err(error) = outcome else { return ExitCode::SUCCESS };
    Printer { json: cli.json }.fail(error.code(), &error.to_string())
}

type Opener = fn(&std::path::Path, Party) -> Result<Home, successor_store::Error>;

impl Cli {
    pub(crate) fn home(&self, open: Opener) -> Result<Home, Error> {
        let path = Home::path_for(self.home.clone()).ok_or(Error::NoDefaultHome)?;
        Ok(open(&path, Party::Custodian)?)
    }

    fn run(&self, command: &Command) -> Result<(), Error> {
        match command {
            Command::Corpus(command) => command.run(self),
            Command::Approve { mission } => commands::approve(self, mission),
            Command::Listen { socket, allow } => {
                let (home, own) =
                    (self.home(Home::open_or_create)?, [nix::unistd::geteuid().as_raw()]);
                let (admitted, public_key) =
                    (if allow.is_empty() { &own[..] } else { allow }, home.key().public());
                let line = format!(
                    "Listening at {} for the users {admitted:?}, with the key {public_key}.",
                    socket.display()
                );
                listen::listen(home.path(), socket, admitted, || {
                    self.print(
                        &serde_json::json!({"public_key": public_key, "accounts": admitted}),
                        [line],
                    )
                })
            }
            Command::Init => {
                #[derive(Serialize)]
                struct Identity {
                    public_key: PublicKey,
                }
                let public_key = self.home(Home::open_or_create)?.key().public();
                self.print(&Identity { public_key }, [public_key.to_string()])
            }
            Command::Ledger => {
                #[derive(Serialize)]
                struct Listing {
                    checkpoint: Checkpoint,
                    entries: Vec<Line>,
                }
                let (home, mut entries) = (self.home(Home::open)?, Vec::new());
                let checkpoint =
                    home.journal::<Ledger>().verify(|entry, _| entries.push(Line::from(entry)))?;
                let listing = Listing { checkpoint, entries };
                let last = format!("The ledger's {} entries are intact.", listing.entries.len());
                self.print(&listing, listing.entries.iter().map(Line::text).chain([last]))
            }
            Command::Reveal { id, output, all } => {
                let revealed = reveal::reveal(&self.home(Home::open)?, id, *all, output)?;
                let wrote = format!("Wrote {}: {}", output.display(), revealed.files.join(", "));
                self.print(&revealed, revealed.notes.iter().cloned().chain([wrote]))
            }
        }
    }

    pub(crate) fn print(
        &self,
        record: &impl Serialize,
        lines: impl IntoIterator<Item = String>,
    ) -> Result<(), Error> {
        Printer { json: self.json }.print(record, lines)
    }
}
