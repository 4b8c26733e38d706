//! The commands with which a verifier sets up its home.

use std::os::unix::process::CommandExt;
use std::path::{Path, PathBuf};

use successor_ipc::{Interrupt, Printer};
use successor_protocol::fault::Party;
use successor_protocol::proof::Disclosure;
use successor_protocol::{PublicKey, limits};
use successor_store::Home;

use super::approve::Approve;
use super::error::Error;
use super::log;
use crate::connection;
use crate::log::{CustodianInUse, Event, Log, ONLY_ROW, RemoteCustodian, Route};

#[derive(clap::Subcommand)]
pub(super) enum Command {
    /// Show what a mission runs, and agree to examine candidates under it
    Approve(Approve),
    /// Say who you are. Every later receipt carries it
    Disclose(Disclose),
    /// Use a custodian under another account or on another host
    Custodian(Connect),
    /// Check and list your own record of approvals, examinations and failures
    #[command(after_help = "Examples:\n  successor-evaluator log")]
    Log,
}

#[derive(clap::Args)]
#[command(
    after_help = "Examples:\n  successor-evaluator disclose --organisation 'Test lab' --control none --custody 'our own' \\\n      --funding 'a flat fee' --protocol-control operator"
)]
pub(super) struct Disclose {
    /// Who you are
    #[arg(long, value_name = "TEXT", value_parser = answer)]
    organisation: String,
    /// Who controls you, this host and this account
    #[arg(long, value_name = "TEXT", value_parser = answer)]
    control: String,
    /// Who holds the workloads and the entropy
    #[arg(long, value_name = "TEXT", value_parser = answer)]
    custody: String,
    /// Who pays you, and any conflict of interest
    #[arg(long, value_name = "TEXT", value_parser = answer)]
    funding: String,
    /// Who chose the mission's terms
    #[arg(long, value_name = "TEXT", value_parser = answer)]
    protocol_control: String,
    /// A further party replicates your findings
    #[arg(long)]
    externally_replicated: bool,
}

fn answer(text: &str) -> Result<String, String> {
    let is_sound = (1..=limits::ANSWER_BYTES).contains(&text.trim().len());
    is_sound
        .then(|| text.trim().to_owned())
        .ok_or_else(|| format!("expected an answer of up to {} bytes", limits::ANSWER_BYTES))
}

#[derive(clap::Args)]
#[command(
    after_help = "Examples:\n  successor-evaluator custodian --socket draws/socket --public-key custodian.txt"
)]
pub(super) struct Connect {
    /// The socket at which it listens
    #[arg(long, value_name = "SOCKET", required_unless_present = "via", conflicts_with = "via")]
    socket: Option<PathBuf>,
    /// A command that ends in `successor-custodian --stdio`
    #[arg(long, value_name = "COMMAND")]
    via: Option<String>,
    /// Its key, which you got from its owner: 64 hex digits, or a file that holds them
    #[arg(long, value_name = "KEY", value_parser = successor_store::public_key)]
    public_key: PublicKey,
}

impl Command {
    pub(super) fn run(self, home_path: &Path, printer: Printer) -> Result<(), Error> {
        let open = if matches!(self, Self::Log) { Home::open } else { Home::open_or_create };
        let home = open(home_path, Party::Evaluator)?;
        let append = |event| home.journal::<Log>().commit(|log| log.append(event));
        match self {
            Self::Approve(approve) if home.is_nested() => {
                Err(exec_custodian(&home, approve.mission(), printer)?)
            }
            _ if home.is_nested() => Err(Error::OperatorsOwn),
            Self::Approve(approve) => approve.run(&home, printer),
            Self::Log => log::run(&home, printer),
            Self::Disclose(Disclose {
                organisation,
                control,
                custody,
                funding,
                protocol_control,
                externally_replicated,
            }) => {
                let disclosure = Disclosure {
                    organisation,
                    control,
                    custody,
                    funding,
                    protocol_control,
                    externally_replicated,
                };
                append(Event::Disclosed(disclosure.clone()))?;
                printer
                    .print(&disclosure, ["Every later receipt carries this disclosure.".to_owned()])
            }
            Self::Custodian(Connect { socket, via, public_key }) => {
                let socket = socket.map(std::path::absolute).transpose()?;
                let custodian = RemoteCustodian {
                    route: socket
                        .map_or_else(|| Route::Via(via.unwrap_or_default()), Route::Socket),
                    public_key,
                };
                let interrupt = Interrupt::on_signals()?;
                if custodian_in_use(&home, &interrupt)?.is_some_and(|key| key != public_key) {
                    return Err(Error::CustodianInUse);
                }
                connection::connect_remote(&custodian, &interrupt)?;
                append(Event::CustodianSet(custodian.clone()))?;
                let line =
                    "That custodian answers, and draws from now on. Give your operators its key.";
                printer.print(&custodian, [line.to_owned()])
            }
        }
    }
}

/// The key of the present custodian, if an operator has used it and so needs its ledger.
fn custodian_in_use(home: &Home, interrupt: &Interrupt) -> Result<Option<PublicKey>, Error> {
    let journal = home.journal::<Log>();
    if journal.read(|state| state.get::<CustodianInUse>(ONLY_ROW))?.is_none() {
        return Ok(None);
    }
    Ok(Some(match journal.read(|state| state.get::<RemoteCustodian>(ONLY_ROW))? {
        Some(remote) => remote.public_key,
        None => connection::connect(home, interrupt)?.key,
    }))
}

/// An operator's own evaluator runs whatever it is asked, so only its custodian approves.
/// This replaces the process with `successor-custodian approve`, and returns only on failure.
fn exec_custodian(home: &Home, mission: &Path, printer: Printer) -> Result<Error, Error> {
    let mut custodian = connection::own_command(home)?;
    custodian.args(printer.json.then_some("--json"));
    Ok(custodian.args(["approve", "--"]).arg(mission).exec().into())
}
