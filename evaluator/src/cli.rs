//! The command line of `successor-evaluator`.

use std::ffi::OsString;
use std::io::{self, IsTerminal, Write};
use std::os::unix::process::CommandExt;
use std::path::{Path, PathBuf};
use std::process::ExitCode;

use clap::error::ErrorKind;
use clap::{CommandFactory, Parser, Subcommand};
use serde_json::json;
use successor_ipc::Interrupt;
use successor_protocol::fault::{Fault, Party};
use successor_protocol::printable;
use successor_store::Home;

use crate::custodian::Custodian;
use crate::error::Error;
use crate::{replication, service};

/// Runs and checks the programs of an examination in a sandbox, and signs the receipt.
#[derive(Parser)]
#[command(name = "successor-evaluator", version, arg_required_else_help = true)]
struct Cli {
    /// The evaluator's home, or that of the operator which holds it
    #[arg(long, global = true, env = "SUCCESSOR_HOME", value_name = "DIR")]
    home: Option<OsString>,
    /// Print one JSON object
    #[arg(long, global = true)]
    json: bool,
    /// Serve an operator, in frames on stdin and stdout
    #[arg(long)]
    stdio: bool,
    /// Measure this freeze again on fresh workloads, with the same build on the same host
    #[arg(long, value_name = "FREEZE", requires = "output", conflicts_with = "stdio")]
    input: Option<PathBuf>,
    /// The new file for that measurement, which is unsigned and supports no admission
    #[arg(long, value_name = "RECEIPT", requires = "input")]
    output: Option<PathBuf>,
    #[command(subcommand)]
    command: Option<Command>,
}

#[derive(Subcommand)]
enum Command {
    /// Create the evaluator's and the custodian's homes if need be, and print their public keys
    Init,
    /// Have this evaluator's own custodian approve a mission for its private corpus
    Approve {
        /// The mission's file
        #[arg(value_name = "MISSION.toml")]
        mission: PathBuf,
    },
}

/// Runs `successor-evaluator` with this process's arguments.
pub fn main() -> ExitCode {
    if let Some(code) = successor_runner::sandbox::supervise_if_asked() {
        return code;
    }
    let cli = Cli::parse();
    let usage = |message| Cli::command().error(ErrorKind::ArgumentConflict, message);
    let Some(home) = Home::path_for(cli.home) else {
        usage("this account has no default home; name one with --home").exit()
    };
    let outcome = match (cli.command, cli.stdio, cli.input.zip(cli.output)) {
        (Some(Command::Init), false, None) => init(&home, cli.json),
        (Some(Command::Approve { mission }), false, None) => approve(&mission, &home, cli.json),
        (None, false, Some((input, output))) => replicate(&input, &output, &home, cli.json),
        (None, true, _) if io::stdout().is_terminal() => Err(Error::Terminal),
        (None, true, _) => {
            return service::serve(&home).map_or(ExitCode::FAILURE, |()| ExitCode::SUCCESS);
        }
        _ => usage("give one of --stdio, --input and a command").exit(),
    };
    let Err(error) = outcome else { return ExitCode::SUCCESS };
    let mut message = error.to_string();
    if let Error::Fault(Fault::FreezeOutdated(_)) = error {
        message += ". Keep this freeze as history, and make a new one here; never edit one.";
    }
    let text = if cli.json {
        json!({"error": error.code(), "message": message}).to_string()
    } else {
        format!("error: {}", printable(&message))
    };
    let _ = writeln!(io::stderr(), "{text}");
    ExitCode::FAILURE
}

fn init(home: &Path, as_json: bool) -> Result<(), Error> {
    let verifier = Home::open_or_create(home, Party::Evaluator)?.key().public();
    let (_, custodian) = Custodian::start(home, &Interrupt::on_signals()?)?;
    let text = if as_json {
        json!({"public_key": verifier, "custodian_key": custodian}).to_string()
    } else {
        format!("verifier   {verifier}\ncustodian  {custodian}")
    };
    Ok(writeln!(io::stdout(), "{text}")?)
}

/// Becomes the custodian, whose decision this is.
fn approve(mission: &Path, home: &Path, as_json: bool) -> Result<(), Error> {
    let mut custodian = std::process::Command::new(successor_ipc::sibling("successor-custodian")?);
    custodian
        .arg("--home")
        .arg(home)
        .args(as_json.then_some("--json"))
        .args(["approve", "--"])
        .arg(mission);
    Err(custodian.exec().into())
}

fn replicate(input: &Path, output: &Path, home: &Path, as_json: bool) -> Result<(), Error> {
    let replication = replication::replicate(input, output, home)?;
    let (verdict, units) = (replication.assessment.verdict, replication.measurements.unit_count());
    let output = output.display().to_string();
    let text = if as_json {
        json!({"local_verdict": verdict, "units": units, "output": output}).to_string()
    } else {
        format!(
            "{verdict} on {units} fresh workloads.\n\
             Wrote {}, which is unsigned and supports no admission.",
            printable(&output)
        )
    };
    Ok(writeln!(io::stdout(), "{text}")?)
}
