//! The custodian's end of the conversation with an evaluator.

use successor_ipc::Server;
use successor_protocol::fault::{ChannelFault, Fault, Party};
use successor_protocol::v2::drawing::{Custody, Reply, Request};

use crate::error::CommonError;

pub(crate) type Channel = Server<Custody>;

pub(crate) const OUT_OF_TURN: Fault = Fault::PeerFailed(Party::Evaluator, ChannelFault::OutOfTurn);
pub(crate) const FOREIGN: Fault = Fault::PeerFailed(Party::Evaluator, ChannelFault::Foreign);

/// The next request. An abort ends the draw like a fault of our own.
pub(crate) fn receive(channel: &mut Channel) -> Result<Request, CommonError> {
    match channel.receive()? {
        Request::Abort(fault) => Err(fault.into()),
        request => Ok(request),
    }
}

/// Does `work`, and meanwhile tells the evaluator that the custodian is alive.
pub(crate) fn working<T>(
    channel: &mut Channel,
    work: impl FnOnce() -> Result<T, CommonError>,
) -> Result<T, CommonError> {
    channel.while_working(|| Reply::Working, work)?
}
