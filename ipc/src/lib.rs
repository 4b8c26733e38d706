//! Bounded frames and typed channels between the processes of successor.
//!
//! A [`Channel`] sends one message type and receives another, follows its conversation's state
//! table, and never waits without a deadline. `docs/protocol.md` describes the bytes.
//! When a person runs a peer, it answers through a [`Printer`].

#![forbid(unsafe_code)]
#![cfg_attr(not(test), warn(unused_crate_dependencies))]

pub mod frame;

mod channel;
mod error;
mod interrupt;
mod launcher;
mod peer;
mod printer;
mod socket;
mod wire;

pub use channel::{Channel, Client, Server};
pub use error::Error;
pub use interrupt::Interrupt;
pub use launcher::Complaint;
pub use peer::{Peer, sibling};
pub use printer::Printer;
pub use socket::{Caller, Listener};
pub use wire::patience;

/// With this flag a child does whatever its parent asks. No forced command or sudo rule has it.
pub const FOR_OWNER: &str = "--for-owner";

/// The variable that holds the key to continuity packs. No peer inherits it.
pub const RECOVERY_KEY_VARIABLE: &str = "SUCCESSOR_RECOVERY_KEY_HEX";
