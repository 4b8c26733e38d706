//! The command line of `successor-evaluator`.

mod approve;
mod error;
mod log;
mod verifier;

use std::ffi::OsString;
use std::io::{self, IsTerminal};
use std::path::{Path, PathBuf};
use std::process::ExitCode;

use self::error::Error;
use clap::error::ErrorKind;
use clap::{CommandFactory, Parser, Subcommand};
use serde_json::json;
use successor_ipc::{BackupCommand, Interrupt, Printer, catch_bug};
use successor_protocol::count;
use successor_protocol::fault::Party;
use successor_store::Home;

use crate::bundle::Bundle;
use crate::replication::Replicator;
use crate::{connection, replay, service};

/// Runs and checks the programs of an examination in a sandbox, and signs the receipt.
#[derive(Parser)]
#[command(
    name = "successor-evaluator",
    version,
    arg_required_else_help = true,
    max_term_width = 100
)]
#[command(
    after_help = "Examples:\n  successor-evaluator init\n  successor-evaluator approve mission.toml\n  successor-evaluator --input freeze.json --bundle bundle --output measured.json"
)]
#[command(mut_subcommands = BackupCommand::with_examples("successor-evaluator"))]
struct Cli {
    /// The evaluator's home, or that of the operator which holds it
    #[arg(long, global = true, env = "SUCCESSOR_HOME", hide_env_values = true, value_name = "DIR")]
    home: Option<OsString>,
    /// Print one JSON object
    #[arg(long, global = true)]
    json: bool,
    /// Serve an operator, in frames on stdin and stdout
    #[arg(long)]
    stdio: bool,
    /// The peer is this home's owner
    #[arg(long, hide = true, requires = "stdio")]
    for_owner: bool,
    /// Measure this freeze again on fresh workloads, with the same build on the same host
    #[arg(long, value_name = "FREEZE", requires = "output", conflicts_with = "stdio")]
    input: Option<PathBuf>,
    /// Take its snapshots from this bundle, and not from the home
    #[arg(long, value_name = "DIR", requires = "input")]
    bundle: Option<PathBuf>,
    /// The new file for that measurement, which is unsigned and supports no admission
    #[arg(long, value_name = "FILE", requires = "input")]
    output: Option<PathBuf>,
    /// Give its programs the network and the variables that they ask for
    #[arg(long, requires = "input")]
    allow_access: bool,
    #[command(subcommand)]
    command: Option<Command>,
}

#[derive(Subcommand)]
enum Command {
    /// Create the evaluator's and the custodian's homes if need be, and print their public keys
    #[command(after_help = "Examples:\n  successor-evaluator init")]
    Init,
    #[command(flatten)]
    Verifier(verifier::Command),
    /// Draw a revealed examination again, match its commitments and recheck every output
    #[command(after_help = "Examples:\n  successor-evaluator replay bundle --reveal draw")]
    Replay {
        /// What `successor export --bundle` wrote
        bundle: PathBuf,
        /// What `successor-custodian reveal --all` wrote
        #[arg(long, value_name = "DIR")]
        reveal: PathBuf,
        /// Give its programs the network and the variables that they ask for
        #[arg(long)]
        allow_access: bool,
    },
    #[command(flatten)]
    Backup(BackupCommand),
}

/// The command line of `successor-evaluator`, for its manual.
pub fn command() -> clap::Command {
    Cli::command()
}

/// Runs `successor-evaluator` with this process's arguments.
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
    let usage = |message| Cli::command().error(ErrorKind::ArgumentConflict, message);
    let home = || {
        Home::path_for(cli.home.clone()).unwrap_or_else(|| {
            usage("this account has no default home; name one with --home").exit()
        })
    };

    let status = |is_good| if is_good { ExitCode::SUCCESS } else { ExitCode::FAILURE };
    let outcome = match (cli.command, cli.stdio, cli.input.zip(cli.output)) {
        (Some(Command::Init), false, None) => init(&home(), printer).map(|()| true),
        (Some(Command::Backup(command)), false, None) => return Ok(command.run(printer)),
        (Some(Command::Verifier(command)), false, None) => {
            command.run(&home(), printer).map(|()| true)
        }
        (Some(Command::Replay { bundle, reveal, allow_access }), false, None) => {
            replay::replay(&Bundle(bundle), &reveal, allow_access).map_err(Error::from).and_then(
                |replay| printer.print(&replay, replay.lines()).map(|()| replay.reproduced),
            )
        }
        (None, false, Some((input, output))) => {
            let replicator = Replicator {
                home: &home(),
                bundle: cli.bundle.map(Bundle),
                allows_access: cli.allow_access,
            };
            replicate(&replicator, &input, &output, printer).map(|()| true)
        }
        // Not stdout, which `srun --unbuffered` makes a terminal.
        (None, true, _) if io::stdin().is_terminal() => Err(Error::Terminal),
        (None, true, _) => {
            return service::serve(&home(), cli.for_owner, printer).map_err(Error::from);
        }
        _ => usage("give one of --stdio, --input and a command").exit(),
    };
    outcome.map(status)
}

fn init(home: &Path, printer: Printer) -> Result<(), Error> {
    let home = Home::open_or_create(home, Party::Evaluator)?;
    let verifier = home.key().public();
    let custodian = connection::connect(&home, &Interrupt::on_signals()?)?.key;
    printer.print(
        &json!({"public_key": verifier, "custodian_key": custodian}),
        [format!("verifier   {verifier}"), format!("custodian  {custodian}")],
    )
}

fn replicate(
    replicator: &Replicator<'_>,
    input: &Path,
    output: &Path,
    printer: Printer,
) -> Result<(), Error> {
    let replication = replicator.replicate(input, output)?;
    let (verdict, units, output) = (
        replication.assessment.verdict,
        replication.measurements.unit_count(),
        output.display().to_string(),
    );
    let lines = [
        format!("{verdict} on {}.", count(units, "fresh workload")),
        format!("Wrote {output}, which is unsigned and supports no admission."),
    ];
    printer.print(&json!({"local_verdict": verdict, "units": units, "output": output}), lines)
}
