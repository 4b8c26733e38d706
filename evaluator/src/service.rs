//! Examinations, served to an operator on stdio.

use std::io;
use std::path::Path;
use std::process::ExitCode;
use std::time::Duration;

use successor_ipc::{Interrupt, Printer, Service};
use successor_protocol::fault::{ChannelFault, DeclineReason, Fault, Party};
use successor_protocol::proof::Disclosure;
use successor_protocol::v2::evaluation::{PROTOCOL_QUESTION, Progress, Reply, Request};
use successor_protocol::v2::{Format, Receipt};
use successor_protocol::{Signed, canonical, limits};
use successor_runner::Workspace;
use successor_runner::sandbox::Sandbox;
use successor_store::Home;

use crate::allowance::Allowance;
use crate::custodian::Custodian;
use crate::error::CommonError;
use crate::examination::Examiner;
use crate::log::{Disclosed, Log, ONLY_ROW};
use crate::operator::{Channel, OUT_OF_TURN, RemoteOperator};
use crate::{receipts, startup};

/// Serves one operator. Any later error is sent to the operator as a fixed code.
pub(crate) fn serve(home_path: &Path, for_owner: bool, printer: Printer) -> io::Result<ExitCode> {
    let interrupt = Interrupt::on_signals()?;
    let channel = Channel::on_stdio(&interrupt)?;
    Ok(Session { home_path, for_owner, channel, interrupt, protocol: Format::One }.serve(printer))
}

struct Session<'a> {
    home_path: &'a Path,
    for_owner: bool,
    channel: Channel,
    interrupt: Interrupt,
    protocol: Format,
}

impl Service for Session<'_> {
    const PARTY: Party = Party::Evaluator;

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

impl Session<'_> {
    fn greet_and_answer(&mut self) -> Result<(), CommonError> {
        let Self { home_path, for_owner, channel, interrupt, protocol } = self;
        let workspace = Workspace::new()?;
        let (home, mut custodian, hello) =
            startup::start(home_path, &workspace, interrupt).map_err(|error| error.fault())?;
        // An operator's own evaluator runs any command. Serving another account from it would give that
        // account a shell here.
        if home.is_nested() && !*for_owner {
            return Err(Fault::Declined(Party::Evaluator, DeclineReason::Account).into());
        }
        channel.send(&Reply::Hello(Box::new(hello.clone())))?;
        let waiting = || Reply::Progress(Progress::Waiting);
        while let Some(request) = next_request(channel)? {
            *protocol = protocol_shown_by(&request).max(*protocol);
            let custodian = custodian.as_mut().map_err(|fault| *fault)?;
            match request {
                Request::Fetch(PROTOCOL_QUESTION) => {
                    channel.send(&Reply::Protocols {
                        evaluator: Format::LATEST,
                        custodian: custodian.protocol,
                    })?;
                }
                Request::Fetch(id) => {
                    let receipt = channel
                        .while_working(waiting, || receipts::load(&home, id, interrupt))??;
                    send(channel, receipt.as_ref())?;
                }
                Request::Examine(freeze) => {
                    let isolation = freeze.environment.isolation;
                    let sandbox = Sandbox { isolation, workspace: &workspace, interrupt };
                    let examiner = Examiner {
                        home: &home,
                        freeze: &freeze,
                        sandbox,
                        disclosure: disclosure(&home)?,
                    };
                    let matched = startup::require_match(&freeze, &hello, custodian);
                    let receipt = examine(&examiner, matched, channel, custodian)?;
                    send(channel, Some(&receipt))?;
                }
                Request::Export => {
                    let ledger = workspace.spool()?;
                    channel.while_working(waiting, || custodian.ledger(ledger.rewound()?))??;
                    channel.send(&Reply::Ledger { size: ledger.size()? })?;
                    channel.send_blob(ledger.reopened()?, ledger.size()?)?;
                }
                _ => return Err(OUT_OF_TURN.into()),
            }
        }
        Ok(())
    }
}

/// The protocol that an operator must speak to send `request`.
fn protocol_shown_by(request: &Request) -> Format {
    match request {
        Request::Fetch(PROTOCOL_QUESTION) => Format::Two,
        Request::Examine(freeze) => freeze.format(),
        _ => Format::One,
    }
}

/// The operator's own evaluator runs whatever it is asked. A verifier runs only what it approved.
fn examine(
    examiner: &Examiner<'_>,
    matched: Result<(), Fault>,
    channel: &mut Channel,
    custodian: &mut Custodian,
) -> Result<Signed<Receipt>, CommonError> {
    let Examiner { home, freeze, sandbox, .. } = *examiner;
    if home.is_nested() {
        matched?;
        return examiner.conduct(&mut RemoteOperator::new(channel, None), custodian);
    }
    let allowance = Allowance::ask(home, freeze, matched)?;
    let _pending = receipts::PendingReceipt::lock(home, freeze.examination_id, sandbox.interrupt)?;
    let receipt = examiner.conduct(&mut RemoteOperator::new(channel, Some(&allowance)), custodian);
    allowance.end(
        receipt
            .as_ref()
            .map(|receipt| receipt.unverified().assessment.verdict)
            .map_err(CommonError::fault),
    )?;
    receipt
}

fn disclosure(home: &Home) -> Result<Disclosure, CommonError> {
    if home.is_nested() {
        return Ok(Disclosure::same_operator());
    }
    Ok(home
        .journal::<Log>()
        .read(|state| state.get(ONLY_ROW))?
        .map_or_else(Disclosure::withheld, |Disclosed(stated)| stated))
}

/// None once the operator has hung up. The wait is long, as the operator may be forming a candidate.
fn next_request(channel: &mut Channel) -> Result<Option<Request>, CommonError> {
    channel.set_patience(Duration::from_millis(limits::EXAMINATION_MS));
    let request = channel.receive();
    channel.set_patience(successor_ipc::patience());
    match request {
        Err(successor_ipc::Error::Peer(ChannelFault::Closed)) => Ok(None),
        request => Ok(Some(request?)),
    }
}

fn send(channel: &mut Channel, receipt: Option<&Signed<Receipt>>) -> Result<(), CommonError> {
    let Some(receipt) = receipt else { return Ok(channel.send(&Reply::NoReceipt)?) };
    let encoded = canonical::to_bytes(receipt)?;
    let size = encoded.len() as u64;
    channel.send(&Reply::Receipt { size })?;
    Ok(channel.send_blob(encoded.as_slice(), size).map(drop)?)
}
