//! The operator, as one examination sees it.

use std::io::{self, Write};

use successor_ipc::Server;
use successor_protocol::custody::{Commitment, Nonce};
use successor_protocol::fault::{Breach, Fault, Party};
use successor_protocol::messages::evaluation::{Evaluation, Progress, Reply, Request};
use successor_protocol::{Digest, Signed, Verified, limits};
use successor_store::Blobs;

use crate::error::Error;
use crate::sitting::Client;
use crate::verifier::Allowance;

pub(crate) type Channel = Server<Evaluation>;

pub(crate) const OUT_OF_TURN: Fault = Fault::PeerFailed(Party::Operator, Breach::OutOfTurn);

pub(crate) struct Link<'a> {
    channel: &'a mut Channel,
    /// None for the operator's own evaluator.
    allowance: Option<&'a Allowance<'a>>,
    /// Once the attempt is spent, a verifier finishes it even if the operator's connection drops.
    carries_on: bool,
    is_alone: bool,
}

impl<'a> Link<'a> {
    pub(crate) fn new(channel: &'a mut Channel, allowance: Option<&'a Allowance<'a>>) -> Self {
        Self { channel, allowance, carries_on: false, is_alone: false }
    }

    fn require_time(&self) -> Result<(), Fault> {
        self.allowance.map_or(Ok(()), Allowance::require_time)
    }
}

/// Each frame has its deadline, but a blob could come in very many.
struct Timed<'a, W>(W, Option<&'a Allowance<'a>>);

impl<W: Write> Write for Timed<'_, W> {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        self.1.map_or(Ok(()), Allowance::require_time).map_err(io::Error::other)?;
        self.0.write(bytes)
    }

    fn flush(&mut self) -> io::Result<()> {
        self.0.flush()
    }
}

impl Client for Link<'_> {
    fn working<T>(
        &mut self,
        progress: Progress,
        work: impl FnOnce() -> Result<T, Error>,
    ) -> Result<T, Error> {
        if progress != Progress::Waiting && !self.carries_on {
            self.require_time()?;
        }
        match (self.is_alone, self.carries_on) {
            (true, _) => work(),
            (_, true) => {
                self.channel.while_working_regardless(|| Reply::Progress(progress), work)?
            }
            _ => self.channel.while_working(|| Reply::Progress(progress), work)?,
        }
    }

    fn supply(&mut self, snapshot: Digest, blobs: &Blobs) -> Result<(), Error> {
        self.channel.send(&Reply::Want(snapshot))?;
        let Request::Snapshot { size } = self.channel.receive()? else {
            return Err(OUT_OF_TURN.into());
        };
        self.allowance.map(|allowance| allowance.make_room(size)).transpose()?;
        let mut incoming = blobs.incoming()?;
        let received = self.channel.receive_blob(
            Timed(&mut incoming, self.allowance),
            size,
            limits::SNAPSHOT_BYTES,
        );
        self.require_time()?;
        if received? != snapshot {
            return Err(Fault::PeerFailed(Party::Operator, Breach::Corrupt).into());
        }
        self.working(Progress::Preparing, || Ok(incoming.finish().map(drop)?))
    }

    fn answer(&mut self, commitment: &Verified<Commitment>) -> Result<Signed<Nonce>, Error> {
        self.channel.send(&Reply::Committed(Box::new(commitment.signed().clone())))?;
        let Request::Nonce(nonce) = self.channel.receive()? else { return Err(OUT_OF_TURN.into()) };
        self.carries_on = self.allowance.is_some();
        Ok(*nonce)
    }

    fn proceed(&mut self, progress: Progress) -> Result<(), Error> {
        self.require_time()?;
        if self.is_alone {
            return Ok(());
        }
        match self.channel.send(&Reply::Ready(progress)).and_then(|()| self.channel.receive()) {
            Ok(Request::Proceed) => {}
            Ok(_) => return Err(Fault::Paused.into()),
            Err(successor_ipc::Error::Peer(_)) if self.carries_on => self.is_alone = true,
            Err(error) => return Err(error.into()),
        }
        Ok(())
    }
}
