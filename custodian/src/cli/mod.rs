//! The command line of `successor-custodian`.

mod approve;
mod context;
mod corpus;
mod error;
mod ledger;
mod reveal;

use std::ffi::OsString;
use std::io::{self, IsTerminal};
use std::path::PathBuf;
use std::process::ExitCode;

use self::context::Context;
use self::corpus::CorpusCommand;
use self::error::Error;
use clap::error::ErrorKind;
use clap::{CommandFactory, Parser, Subcommand};
use serde::Serialize;
use successor_ipc::{BackupCommand, Printer, catch_bug};
use successor_protocol::PublicKey;
use successor_store::Home;

use crate::{listen, service};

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
#[command(mut_subcommands = BackupCommand::with_examples("successor-custodian"))]
struct Cli {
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
    command: Option<AnyCommand>,
}

#[derive(Subcommand)]
enum AnyCommand {
    #[command(flatten)]
    Own(Command),
    #[command(flatten)]
    Backup(BackupCommand),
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
    /// Show or write out the input on which an examination failed, or else its whole draw
    #[command(after_help = "Examples:\n  successor-custodian reveal 5f0c2a9e --output failure")]
    Reveal(reveal::Arguments),
    /// Set the ledger's time back to the clock's, after it ran with a clock that was ahead
    #[command(
        after_help = "Examples:\n  successor-custodian recover-clock --reason 'the clock was wrong'"
    )]
    RecoverClock {
        /// Why, for the ledger
        #[arg(long, value_name = "TEXT")]
        reason: String,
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
        /// Accept this release as the first Current, where the operator's build gives other files than yours
        #[arg(long, value_name = "DIGEST")]
        current_release: Option<successor_protocol::Digest>,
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
    let printer = Printer::for_flags(cli.json, cli.for_owner);
    if !printer.json {
        successor_store::on_long_wait(Printer::note_long_wait);
    }
    let outcome = catch_bug(|| run(cli, printer)).unwrap_or_else(|bug| Err(bug.into()));
    outcome.unwrap_or_else(|error| error.report(printer))
}

fn run(cli: Cli, printer: Printer) -> Result<ExitCode, Error> {
    let context = Context { home: cli.home, printer };
    match (&cli.command, cli.stdio) {
        (Some(AnyCommand::Own(command)), false) => {
            command.run(&context).map(|()| ExitCode::SUCCESS)
        }
        (Some(AnyCommand::Backup(command)), false) => Ok(command.run(printer)),
        (None, true) if io::stdin().is_terminal() => Err(Error::Terminal),
        (None, true) => {
            let home = context.home(Home::open_or_create).map(Home::kept_open);
            Ok(service::serve(home.map_err(|error| error.fault()), cli.for_owner, printer)?)
        }
        _ => Cli::command().error(ErrorKind::ArgumentConflict, "give --stdio or a command").exit(),
    }
}

impl Command {
    fn run(&self, context: &Context) -> Result<(), Error> {
        match self {
            Self::Corpus(command) => command.run(context),
            Self::Approve { mission, current_release } => {
                approve::run(context, mission, *current_release)
            }
            Self::Listen { socket, allow } => {
                let (home, own) =
                    (context.home(Home::open_or_create)?, [nix::unistd::geteuid().as_raw()]);
                let (admitted, public_key) =
                    (if allow.is_empty() { &own[..] } else { allow }, home.key().public());
                let line = format!(
                    "Listening at {} for the users {admitted:?}, with the key {public_key}.",
                    socket.display()
                );
                listen::listen(home.path(), socket, admitted, || {
                    context.print(
                        &serde_json::json!({"public_key": public_key, "accounts": admitted}),
                        [line],
                    )
                })
            }
            Self::Init => {
                #[derive(Serialize)]
                struct Identity {
                    public_key: PublicKey,
                }
                let public_key = context.home(Home::open_or_create)?.key().public();
                context.print(&Identity { public_key }, [public_key.to_string()])
            }
            Self::Ledger => ledger::run(context),
            Self::Reveal(arguments) => arguments.run(context),
            Self::RecoverClock { reason } => ledger::recover_clock(context, reason),
        }
    }
}
