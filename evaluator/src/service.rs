//! One examination, served to an operator on stdio.

use std::fs::{File, TryLockError};
use std::path::Path;
use std::time::{Duration, Instant};

use successor_ipc::{Interrupt, Server};
use successor_protocol::custody::{Commitment, Nonce};
use successor_protocol::examination::Examination;
use successor_protocol::fault::{Breach, Drift, Fault, Party};
use successor_protocol::freeze::{Freeze, Isolation, Parties};
use successor_protocol::messages::evaluation::{Evaluation, Hello, Progress, Reply, Request};
use successor_protocol::mission::Workloads;
use successor_protocol::receipt::{Custody, Receipt};
use successor_protocol::{Digest, Record, Signed, Verified, Version, canonical, limits, rule};
use successor_runner::sandbox::{self, Sandbox};
use successor_runner::{Workspace, host};
use successor_store::{Home, private};

use crate::bench::Bench;
use crate::custodian::{self, Custodian};
use crate::error::Error;
use crate::measure::{Tally, measure};
use crate::receipts;

type Channel = Server<Evaluation>;

const OUT_OF_TURN: Fault = Fault::PeerFailed(Party::Operator, Breach::OutOfTurn);
const TURN_POLL: Duration = Duration::from_millis(100);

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
    let home = Home::open_or_create(home_path, Party::Evaluator)?;
    let workspace = Workspace::new()?;
    let (mut custodian, custodian_key) = Custodian::start(home_path, interrupt)?;
    let hello = Hello {
        protocol: Version,
        implementation: host::implementation()?,
        host: host::fingerprint()?,
        levels: sandbox::probe(&workspace, interrupt)?,
        verifier: home.key().public(),
        custodian: custodian_key,
    };
    channel.send(&Reply::Hello(Box::new(hello.clone())))?;

    let receipt = loop {
        match channel.receive()? {
            Request::Fetch(examination) => match receipts::load(&home, examination)? {
                Some(receipt) => break receipt,
                None => channel.send(&Reply::NoReceipt)?,
            },
            Request::Examine(freeze) => {
                require_current(&freeze, &hello)?;
                let isolation = freeze.environment.isolation;
                let sandbox = Sandbox { isolation, workspace: &workspace, interrupt };
                let sitting = Sitting { home: &home, freeze: &freeze, sandbox };
                match sitting.conduct(channel, &mut custodian) {
                    Ok(receipt) => break receipt,
                    Err(error) => {
                        custodian.abort(error.fault());
                        return Err(error);
                    }
                }
            }
            _ => return Err(OUT_OF_TURN.into()),
        }
    };
    let encoded = canonical::to_bytes(&receipt)?;
    let size = encoded.len() as u64;
    channel.send(&Reply::Receipt { size })?;
    Ok(channel.send_blob(encoded.as_slice(), size).map(drop)?)
}

/// Refuses a freeze that is out of bounds, or that describes another evaluator than this one.
fn require_current(freeze: &Freeze, hello: &Hello) -> Result<(), Fault> {
    freeze.mission.validate().map_err(|_| Fault::InvalidFreeze)?;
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

fn working<T>(
    channel: &mut Channel,
    progress: Progress,
    work: impl FnOnce() -> Result<T, Error>,
) -> Result<T, Error> {
    channel.while_working(|| Reply::Progress(progress), work)?
}

/// An examination in progress.
struct Sitting<'a> {
    home: &'a Home,
    freeze: &'a Freeze,
    sandbox: Sandbox<'a>,
}

impl Sitting<'_> {
    fn conduct(
        &self,
        channel: &mut Channel,
        custodian: &mut Custodian,
    ) -> Result<Signed<Receipt>, Error> {
        // Unpacking would disturb another examination's clock, so the turn comes first.
        let _turn = working(channel, Progress::Waiting, || self.take_turn())?;
        for program in self.freeze.programs() {
            self.obtain(channel, program.snapshot)?;
        }
        let (blobs, terms) = (self.home.blobs(), self.freeze.draw_terms()?);
        let (bench, commitment) = working(channel, Progress::Preparing, || {
            Ok((
                Bench::install(self.freeze, &blobs, self.sandbox)?,
                custodian.open(&terms, &blobs)?,
            ))
        })?;

        channel.send(&Reply::Committed(Box::new(commitment.signed().clone())))?;
        let Request::Nonce(nonce) = channel.receive()? else { return Err(OUT_OF_TURN.into()) };
        let foreign = Fault::PeerFailed(Party::Operator, Breach::Foreign);
        let nonce = terms.accept_nonce(&commitment, *nonce).map_err(|_| foreign)?;
        custodian.answer(&nonce)?;

        let (tally, rule) = (Tally::default(), self.freeze.mission.rule);
        channel.while_working(
            || Reply::Progress(tally.progress(&rule)),
            || self.measure_and_sign(&bench, custodian, &commitment, &nonce, &tally),
        )?
    }

    /// Waits until no other examination by this evaluator is running.
    fn take_turn(&self) -> Result<File, Error> {
        let lock = private::lock_file(&self.home.path().join("turn.lock"))?;
        while !self.sandbox.interrupt.is_raised() {
            match lock.try_lock() {
                Ok(()) => return Ok(lock),
                Err(TryLockError::WouldBlock) => std::thread::sleep(TURN_POLL),
                Err(TryLockError::Error(error)) => return Err(error.into()),
            }
        }
        Err(Fault::Interrupted.into())
    }

    fn obtain(&self, channel: &mut Channel, snapshot: Digest) -> Result<(), Error> {
        let blobs = self.home.blobs();
        if working(channel, Progress::Preparing, || Ok(blobs.holds(&snapshot)))? {
            return Ok(());
        }
        channel.send(&Reply::Want(snapshot))?;
        let Request::Snapshot { size } = channel.receive()? else { return Err(OUT_OF_TURN.into()) };
        let mut incoming = blobs.incoming()?;
        if channel.receive_blob(&mut incoming, size, limits::SNAPSHOT_BYTES)? != snapshot {
            return Err(Fault::PeerFailed(Party::Operator, Breach::Corrupt).into());
        }
        working(channel, Progress::Preparing, || Ok(incoming.finish().map(drop)?))
    }

    fn measure_and_sign(
        &self,
        bench: &Bench<'_>,
        custodian: &mut Custodian,
        commitment: &Verified<Commitment>,
        nonce: &Verified<Nonce>,
        tally: &Tally,
    ) -> Result<Signed<Receipt>, Error> {
        let (mission, started) = (&self.freeze.mission, Instant::now());
        let measurements = measure(mission, commitment, bench, custodian, tally)?;
        let elapsed_ns = started.elapsed().as_nanos().try_into().unwrap_or(u64::MAX);
        let has_ratio = measurements.failures.is_empty() && mission.workloads != Workloads::Empty;
        let start_up_ns =
            bench.start_up_times(if has_ratio { &measurements.units } else { &[] })?;
        bench.confirm_unchanged()?;

        // The schedule can only be irregular if the custodian ran dry before the first look.
        let assessment = rule::assess(&mission.rule, commitment.attempt, &measurements)
            .map_err(|_| custodian::FOREIGN)?;
        let receipt = Receipt {
            schema_version: Version,
            freeze: self.freeze.digest()?,
            commitment: commitment.signed().clone(),
            nonce: nonce.signed().clone(),
            closing: custodian.close(assessment.verdict, &measurements.failures)?,
            measurements,
            assessment,
            start_up_ns,
            elapsed_ns,
            custody: Custody::SameOperator,
            issued_at: successor_store::now(),
        };
        let receipt = Signed::new(receipt, Parties::principal(Receipt::ROLE), self.home.key())?;
        Examination::verify(self.freeze.clone(), receipt.clone())
            .map_err(|_| custodian::FOREIGN)?;
        receipts::store(self.home, self.freeze.examination_id, &receipt)?;
        Ok(receipt)
    }
}
