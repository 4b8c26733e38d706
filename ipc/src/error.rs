use std::io;

use successor_protocol::fault::{ChannelFault, Fault, Party};

/// Why a channel ended.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// The peer broke the protocol, hung or died.
    #[error("the peer {0}")]
    Peer(#[from] ChannelFault),
    /// This process was asked to stop.
    #[error("interrupted")]
    Interrupted,
    /// Something on our side failed, such as the file behind a blob.
    #[error(transparent)]
    Local(#[from] io::Error),
}

impl Error {
    /// The fixed code for this error, on a channel from `us` to `peer`.
    pub fn fault(&self, us: Party, peer: Party) -> Fault {
        match self {
            Self::Peer(fault) => Fault::PeerFailed(peer, *fault),
            Self::Interrupted => Fault::Interrupted,
            Self::Local(error) => Fault::HostFailed(us, error.into()),
        }
    }
}
