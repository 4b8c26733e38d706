//! Examinations, served to an operator on stdio.

use std::path::Path;
use std::time::Duration;
use std::{panic, thread};

use successor_ipc::{Interrupt, Server};
use successor_protocol::custody::{Commitment, Nonce};
use successor_protocol::fault::{Breach, Drift, Fault, Party};
use successor_protocol::freeze::{Freeze, Isolation};
use successor_protocol::messages::evaluation::{Evaluation, Hello, Progress, Reply, Request};
use successor_protocol::mission::InvalidTerms;
use successor_protocol::receipt::Receipt;
use successor_protocol::{Digest, Signed, Verified, Version, canonical, limits};
use successor_runner::sandbox::{self, Sandbox};
use successor_runner::{Workspace, host};
use successor_store::{Blobs, Home};

use crate::custodian::Custodian;
use crate::error::Error;
use crate::receipts;
use crate::sitting::{Client, Sitting};

type Channel = Server<Evaluation>;

const OUT_OF_TURN: Fault = Fault::PeerFailed(Party::Operator, Breach::OutOfTurn);

/// Serves one operator. Whatever goes wrong is said in a frame, as a fixed code.
pub(crate) fn serve(home_path: &Path) -> Result<(), Fault> {
    let connect = || -> Result<_, Error> {
        let interrupt = Interrupt::on_signals()?;
        Ok((Channel::on_stdio(&interrupt)?, interrupt))
    };
    let (mut channel, interrupt) = connect().map_err(|error| error.fault())?;
    converse(home_path, &mut channel, &interrupt).map_err(|error| error.fault()).inspect_err(
        |fault| {
            // If the channel is what failed, nobody is left to tell.
            let _ = channel.send(&Reply::Fault(*fault));
        },
    )
}

fn converse(home_path: &Path, channel: &mut Channel, interrupt: &Interrupt) -> Result<(), Error> {
    let workspace = Workspace::new()?;
    let (home, mut custodian, hello) = get_ready(home_path, &workspace, interrupt)?;
    channel.send(&Reply::Hello(Box::new(hello.clone())))?;

    while let Some(request) = next_request(channel)? {
        let receipt = match request {
            Request::Fetch(examination) => receipts::load(&home, examination)?,
            Request::Examine(freeze) => {
                require_current(&freeze, &hello)?;
                let isolation = freeze.environment.isolation;
                let sandbox = Sandbox { isolation, workspace: &workspace, interrupt };
                Some(
                    Sitting { home: &home, freeze: &freeze, sandbox }
                        .conduct(channel, &mut custodian)?,
                )
            }
            _ => return Err(OUT_OF_TURN.into()),
        };
        send(channel, receipt.as_ref())?;
    }
    Ok(())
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
        let (custodian, custodian_key) = Custodian::start(home_path, interrupt)?;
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

impl Client for Channel {
    fn working<T>(
        &mut self,
        progress: Progress,
        work: impl FnOnce() -> Result<T, Error>,
    ) -> Result<T, Error> {
        self.while_working(|| Reply::Progress(progress), work)?
    }

    fn supply(&mut self, snapshot: Digest, blobs: &Blobs) -> Result<(), Error> {
        self.send(&Reply::Want(snapshot))?;
        let Request::Snapshot { size } = self.receive()? else { return Err(OUT_OF_TURN.into()) };
        let mut incoming = blobs.incoming()?;
        if self.receive_blob(&mut incoming, size, limits::SNAPSHOT_BYTES)? != snapshot {
            return Err(Fault::PeerFailed(Party::Operator, Breach::Corrupt).into());
        }
        self.working(Progress::Preparing, || Ok(incoming.finish().map(drop)?))
    }

    fn answer(&mut self, commitment: &Verified<Commitment>) -> Result<Signed<Nonce>, Error> {
        self.send(&Reply::Committed(Box::new(commitment.signed().clone())))?;
        let Request::Nonce(nonce) = self.receive()? else { return Err(OUT_OF_TURN.into()) };
        Ok(*nonce)
    }

    fn proceed(&mut self, progress: Progress) -> Result<(), Error> {
        self.send(&Reply::Ready(progress))?;
        match self.receive()? {
            Request::Proceed => Ok(()),
            _ => Err(Fault::Paused.into()),
        }
    }
}
