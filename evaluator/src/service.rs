//! Examinations, served to an operator on stdio.

use std::path::Path;
use std::time::Duration;
use std::{panic, thread};

use successor_ipc::Interrupt;
use successor_protocol::fault::{Breach, Drift, Fault, Objection, Party};
use successor_protocol::freeze::{Freeze, Isolation};
use successor_protocol::messages::evaluation::{Hello, Progress, Reply, Request};
use successor_protocol::mission::InvalidTerms;
use successor_protocol::proof::Disclosure;
use successor_protocol::receipt::Receipt;
use successor_protocol::{Signed, Version, canonical, limits};
use successor_runner::sandbox::{self, Sandbox};
use successor_runner::{Workspace, host};
use successor_store::Home;

use crate::custodian::Custodian;
use crate::error::Error;
use crate::link::{Channel, Link, OUT_OF_TURN};
use crate::receipts;
use crate::sitting::Sitting;
use crate::verifier::Allowance;
use crate::verifier::log::{Log, SOLE, Stated};

/// Serves one operator. Whatever goes wrong is said in a frame, as a fixed code.
pub(crate) fn serve(home_path: &Path, for_owner: bool) -> Result<(), Fault> {
    let connect = || -> Result<_, Error> {
        let interrupt = Interrupt::on_signals()?;
        Ok((Channel::on_stdio(&interrupt)?, interrupt))
    };
    let (mut channel, interrupt) = connect().map_err(|error| error.fault())?;
    converse(home_path, for_owner, &mut channel, &interrupt)
        .map_err(|error| error.fault())
        .inspect_err(|fault| {
            // If the channel is what failed, nobody is left to tell.
            let _ = channel.send(&Reply::Fault(*fault));
        })
}

fn converse(
    home_path: &Path,
    for_owner: bool,
    channel: &mut Channel,
    interrupt: &Interrupt,
) -> Result<(), Error> {
    let workspace = Workspace::new()?;
    let (home, mut custodian, hello) = get_ready(home_path, &workspace, interrupt)?;
    // Or a launcher into an account that also runs `successor` would be a shell there.
    if home.is_nested() && !for_owner {
        return Err(Fault::Declined(Party::Evaluator, Objection::Account).into());
    }
    channel.send(&Reply::Hello(Box::new(hello.clone())))?;

    let waiting = || Reply::Progress(Progress::Waiting);
    while let Some(request) = next_request(channel)? {
        match request {
            Request::Fetch(id) => {
                let receipt =
                    channel.while_working(waiting, || receipts::load(&home, id, interrupt))??;
                send(channel, receipt.as_ref())?;
            }
            Request::Examine(freeze) => {
                let sandbox = Sandbox {
                    isolation: freeze.environment.isolation,
                    workspace: &workspace,
                    interrupt,
                };
                let sitting = Sitting {
                    home: &home,
                    freeze: &freeze,
                    sandbox,
                    disclosure: disclosure(&home)?,
                };
                let receipt =
                    examine(&sitting, require_current(&freeze, &hello), channel, &mut custodian)?;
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

/// The operator's own evaluator runs whatever it is asked. A verifier's runs what it has approved.
fn examine(
    sitting: &Sitting<'_>,
    fitness: Result<(), Fault>,
    channel: &mut Channel,
    custodian: &mut Custodian,
) -> Result<Signed<Receipt>, Error> {
    let Sitting { home, freeze, sandbox, .. } = *sitting;
    if home.is_nested() {
        fitness?;
        return sitting.conduct(&mut Link::new(channel, None), custodian);
    }
    let allowance = Allowance::ask(home, freeze, fitness)?;
    let _awaited = receipts::Awaited::announce(home, freeze.examination_id, sandbox.interrupt)?;
    let receipt = sitting.conduct(&mut Link::new(channel, Some(&allowance)), custodian);
    allowance
        .end(receipt.as_ref().map(|it| it.unverified().assessment.verdict).map_err(Error::fault))?;
    receipt
}

fn disclosure(home: &Home) -> Result<Disclosure, Error> {
    if home.is_nested() {
        return Ok(Disclosure::same_operator());
    }
    Ok(home
        .journal::<Log>()
        .read(|state| state.get(SOLE))?
        .map_or_else(Disclosure::withheld, |Stated(stated)| stated))
}

/// None once the operator has hung up. It may first take any time to form a candidate.
fn next_request(channel: &mut Channel) -> Result<Option<Request>, Error> {
    channel.set_patience(Duration::from_millis(limits::EXAMINATION_MS));
    let request = channel.receive();
    channel.set_patience(successor_ipc::patience());
    match request {
        Err(successor_ipc::Error::Peer(Breach::Closed)) => Ok(None),
        request => Ok(Some(request?)),
    }
}

fn send(channel: &mut Channel, receipt: Option<&Signed<Receipt>>) -> Result<(), Error> {
    let Some(receipt) = receipt else { return Ok(channel.send(&Reply::NoReceipt)?) };
    let encoded = canonical::to_bytes(receipt)?;
    let size = encoded.len() as u64;
    channel.send(&Reply::Receipt { size })?;
    Ok(channel.send_blob(encoded.as_slice(), size).map(drop)?)
}

/// Opens the home and starts its custodian, and meanwhile finds out what this host can do.
pub(crate) fn get_ready(
    home_path: &Path,
    workspace: &Workspace,
    interrupt: &Interrupt,
) -> Result<(Home, Custodian, Hello), Error> {
    thread::scope(|scope| {
        let survey = thread::Builder::new().spawn_scoped(scope, || -> Result<_, Error> {
            Ok((
                host::implementation()?,
                host::fingerprint()?,
                sandbox::probe(workspace, interrupt)?,
            ))
        })?;
        let home = Home::open_or_create(home_path, Party::Evaluator)?;
        let (custodian, custodian_key) = Custodian::of(&home, interrupt)?;
        let (implementation, host, levels) =
            survey.join().unwrap_or_else(|panic| panic::resume_unwind(panic))?;
        let verifier = home.key().public();
        let hello = Hello {
            protocol: Version,
            implementation,
            host,
            levels,
            verifier,
            custodian: custodian_key,
        };
        Ok((home, custodian, hello))
    })
}

/// Refuses a freeze that is out of bounds, or that describes another evaluator than this one.
pub(crate) fn require_current(freeze: &Freeze, hello: &Hello) -> Result<(), Fault> {
    freeze.validate().map_err(|invalid| match invalid {
        InvalidTerms::NotBuiltIn => Fault::FreezeOutdated(Drift::Rules),
        _ => Fault::InvalidFreeze,
    })?;
    let Freeze { environment, parties, .. } = freeze;
    let level_works = environment.isolation == Isolation::None
        || (hello.levels.iter())
            .any(|level| level.isolation == environment.isolation && level.fault.is_none());
    let parts = [
        (Drift::Implementation, environment.implementation == hello.implementation),
        (Drift::Host, environment.host == hello.host),
        (Drift::Isolation, level_works),
        (Drift::Key, (parties.verifier, parties.custodian) == (hello.verifier, hello.custodian)),
    ];
    let drift = parts.into_iter().find(|(_, is_same)| !is_same);
    drift.map_or(Ok(()), |(part, _)| Err(Fault::FreezeOutdated(part)))
}
