//! The operator, as one examination sees it.

use std::io::{self, Write};

use successor_ipc::Server;
use successor_protocol::custody::Nonce;
use successor_protocol::fault::{ChannelFault, Fault, Party};
use successor_protocol::v2::Commitment;
use successor_protocol::v2::evaluation::{Evaluation, Progress, Reply, Request};
use successor_protocol::{Digest, Signed, Verified, limits};
use successor_store::Blobs;

use crate::allowance::Allowance;
use crate::error::CommonError;
use crate::examination::Client;

pub(crate) type Channel = Server<Evaluation>;

pub(crate) const OUT_OF_TURN: Fault = Fault::PeerFailed(Party::Operator, ChannelFault::OutOfTurn);

pub(crate) struct RemoteOperator<'a> {
    channel: &'a mut Channel,
    /// None for the operator's own evaluator.
    allowance: Option<&'a Allowance<'a>>,
    /// Once the attempt is spent, a verifier finishes it even if the operator's connection drops.
    must_finish: bool,
    is_disconnected: bool,
}

impl<'a> RemoteOperator<'a> {
    pub(crate) fn new(channel: &'a mut Channel, allowance: Option<&'a Allowance<'a>>) -> Self {
        Self { channel, allowance, must_finish: false, is_disconnected: false }
    }

    fn require_time(&self) -> Result<(), Fault> {
        self.allowance.map_or(Ok(()), Allowance::require_time)
    }
}

/// A writer that fails once the mission's time is used up. The deadline on each frame is not
/// enough, since a blob could come in very many frames.
struct TimeLimited<'a, W>(W, Option<&'a Allowance<'a>>);

impl<W: Write> Write for TimeLimited<'_, W> {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        self.1.map_or(Ok(()), Allowance::require_time).map_err(io::Error::other)?;
        self.0.write(bytes)
    }

    fn flush(&mut self) -> io::Result<()> {
        self.0.flush()
    }
}

impl Client for RemoteOperator<'_> {
    fn working<T>(
        &mut self,
        progress: Progress,
        work: impl FnOnce() -> Result<T, CommonError>,
    ) -> Result<T, CommonError> {
        if progress != Progress::Waiting && !self.must_finish {
            self.require_time()?;
        }
        match (self.is_disconnected, self.must_finish) {
            (true, _) => work(),
            (_, true) => {
                self.channel.while_working_regardless(|| Reply::Progress(progress), work)?
            }
            _ => self.channel.while_working(|| Reply::Progress(progress), work)?,
        }
    }

    fn supply(&mut self, snapshot: Digest, blobs: &Blobs) -> Result<(), CommonError> {
        self.channel.send(&Reply::Want(snapshot))?;
        let Request::Snapshot { size } = self.channel.receive()? else {
            return Err(OUT_OF_TURN.into());
        };
        self.allowance.map(|allowance| allowance.charge_disk(size)).transpose()?;
        let mut incoming = blobs.incoming_snapshot()?;
        let received = self.channel.receive_blob(
            TimeLimited(&mut incoming, self.allowance),
            size,
            limits::SNAPSHOT_BYTES,
        );
        self.require_time()?;
        if received? != snapshot {
            return Err(Fault::PeerFailed(Party::Operator, ChannelFault::Corrupt).into());
        }
        self.working(Progress::Preparing, || Ok(incoming.finish().map(drop)?))
    }

    fn answer(&mut self, commitment: &Verified<Commitment>) -> Result<Signed<Nonce>, CommonError> {
        self.channel.send(&Reply::Committed(Box::new(commitment.signed().clone())))?;
        let Request::Nonce(nonce) = self.channel.receive()? else { return Err(OUT_OF_TURN.into()) };
        self.must_finish = self.allowance.is_some();
        Ok(*nonce)
    }

    fn proceed(&mut self, progress: Progress) -> Result<(), CommonError> {
        self.require_time()?;
        if self.is_disconnected {
            return Ok(());
        }
        match self.channel.send(&Reply::Ready(progress)).and_then(|()| self.channel.receive()) {
            Ok(Request::Proceed) => {}
            Ok(_) => return Err(Fault::Paused.into()),
            Err(successor_ipc::Error::Peer(_)) if self.must_finish => self.is_disconnected = true,
            Err(error) => return Err(error.into()),
        }
        Ok(())
    }
}
