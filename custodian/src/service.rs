//! Draws and the ledger, served to an evaluator on stdio.

use std::io::{self, Write};
use std::process::ExitCode;
use std::time::Duration;

use successor_ipc::{Interrupt, Printer, Service};
use successor_protocol::Signed;
use successor_protocol::fault::{ChannelFault, DeclineReason, Fault, Party};
use successor_protocol::freeze::Isolation;
use successor_protocol::ledger::LedgerSeal;
use successor_protocol::mission::Workloads;
use successor_protocol::v2::drawing::{Reply, Request};
use successor_protocol::v2::{DrawTerms, Format};
use successor_protocol::{Version, canonical, limits};
use successor_runner::{Workspace, host, sandbox};
use successor_store::Home;

use crate::approval;
use crate::channel::{Channel, OUT_OF_TURN, working};
use crate::draw::Opening;
use crate::error::CommonError;
use crate::ledger::Ledger;

/// Serves one evaluator. Any later error is sent to the evaluator as a fixed code.
pub(crate) fn serve(
    home: Result<Home, Fault>,
    for_owner: bool,
    printer: Printer,
) -> io::Result<ExitCode> {
    let interrupt = Interrupt::on_signals()?;
    let channel = Channel::on_stdio(&interrupt)?;
    Ok(Session { home, for_owner, channel, interrupt, protocol: Format::One }.serve(printer))
}

struct Session {
    home: Result<Home, Fault>,
    for_owner: bool,
    channel: Channel,
    interrupt: Interrupt,
    protocol: Format,
}

impl Service for Session {
    const PARTY: Party = Party::Custodian;

    fn answer_requests(&mut self) -> Result<(), Fault> {
        self.greet_and_answer().map_err(|error| error.fault())
    }

    fn protocol(&self) -> Format {
        self.protocol
    }

    fn send_fault(&mut self, fault: Fault) {
        let _ = self.channel.send(&Reply::Fault(fault));
    }
}

impl Session {
    fn greet_and_answer(&mut self) -> Result<(), CommonError> {
        let Self { home, for_owner, channel, interrupt, protocol } = self;
        let home = home.as_ref().map_err(|fault| *fault)?;
        let ledger_opens = home
            .journal::<Ledger>()
            .checkpoint()
            .map(drop)
            .map_err(|error| CommonError::from(error).fault());
        // A fault that protocol 1 cannot name waits until the evaluator has said what it speaks.
        if ledger_opens.is_err_and(|fault| fault.in_protocol(Format::One) == fault) {
            ledger_opens?;
        }
        channel.send(&Reply::Hello {
            protocol: Version,
            public_key: home.key().public(),
            seat: host::seat()?,
        })?;
        while let Some(request) = next_request(channel)? {
            if let Request::Upgrade(offered) = request {
                *protocol =
                    Format::try_from(offered.min(Format::LATEST.into())).unwrap_or(Format::One);
            }
            ledger_opens?;
            match request {
                Request::Upgrade(_) => channel.send(&Reply::Upgraded(*protocol))?,
                Request::Open(terms) => {
                    terms.validate().map_err(|_| Fault::InvalidFreeze)?;
                    if !*for_owner {
                        require_harmless(home, &terms)?;
                    }
                    let (terms, workspace) = (&*terms, &Workspace::new()?);
                    Opening { home, protocol: *protocol, terms, workspace, interrupt }
                        .draw(channel)?;
                }
                Request::Export => export(home, channel)?,
                Request::Abort(fault) => return Err(fault.into()),
                _ => return Err(OUT_OF_TURN.into()),
            }
        }
        Ok(())
    }
}

/// None once the evaluator has hung up. The wait is long, as the evaluator may be waiting for its
/// operator, or for its turn.
fn next_request(channel: &mut Channel) -> Result<Option<Request>, CommonError> {
    channel.set_patience(Duration::from_millis(limits::EXAMINATION_MS));
    match channel.receive() {
        Err(successor_ipc::Error::Peer(ChannelFault::Closed)) => Ok(None),
        request => Ok(Some(request?)),
    }
}

/// Limits what an evaluator of another owner may ask. That evaluator cannot name a folder of this
/// host, and its generator must be confined, with network or variables only if that was approved.
fn require_harmless(home: &Home, terms: &DrawTerms) -> Result<(), CommonError> {
    let reason = match &terms.mission.workloads {
        Workloads::Folder { .. } => DeclineReason::Terms,
        Workloads::Generator { .. } if terms.isolation == Isolation::None => {
            DeclineReason::Unconfined
        }
        Workloads::Generator { program, .. } if sandbox::exposes(program, home.path()) => {
            DeclineReason::Exposed
        }
        Workloads::Generator { program, .. }
            if program.access.is_open()
                && !home.journal::<Ledger>().read(|state| approval::is_given(state, terms))? =>
        {
            DeclineReason::Terms
        }
        _ => return Ok(()),
    };
    Err(Fault::Declined(Party::Custodian, reason).into())
}

/// Sends the whole ledger, and a signed seal that names its last entry.
fn export(home: &Home, channel: &mut Channel) -> Result<(), CommonError> {
    channel.set_patience(successor_ipc::patience());
    let workspace = Workspace::new()?;
    let spool = workspace.spool()?;
    working(channel, || {
        let (issued_at, mut file) = (successor_store::now(), spool.rewound()?);
        let position = home.journal::<Ledger>().export(file, |_| ())?;
        let seal = LedgerSeal {
            schema_version: Version,
            sequence: position.sequence,
            head: position.head,
            issued_at,
        };
        Ok(file.write_all(&canonical::to_line(&Signed::by_party(seal, home.key())?)?)?)
    })?;
    channel.send(&Reply::Ledger { size: spool.size()? })?;
    Ok(channel.send_blob(spool.reopened()?, spool.size()?).map(drop)?)
}
