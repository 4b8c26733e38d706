//! Bounded frames and typed channels between the processes of successor.
//!
//! A [`Channel`] sends one message type and receives another, follows its conversation's state
//! table, and never waits without a deadline. `docs/protocol.md` describes the bytes.
//! When a person runs a peer, it answers through a [`Printer`].

#![forbid(unsafe_code)]
#![cfg_attr(not(test), warn(unused_crate_dependencies))]

pub mod frame;

mod backups;
mod bug;
mod channel;
mod compat;
mod error;
mod interrupt;
mod launcher;
mod peer;
mod printer;
mod serving;
mod socket;
mod transport;

#[doc(hidden)]
pub use backups::BackupCommand;
#[doc(hidden)]
pub use bug::{Bug, catch_bug};
pub use channel::{Channel, Client, Server};
pub use compat::Complaint;
pub use error::Error;
pub use interrupt::Interrupt;
pub use launcher::LauncherStderr;
pub use peer::{Peer, sibling};
pub use printer::Printer;
#[doc(hidden)]
pub use serving::Service;
pub use socket::{Caller, Listener};
pub use transport::patience;

/// The flag with which a peer does whatever its parent asks. Only a parent under the same account
/// passes it: it must never appear in an SSH forced command or a sudo rule.
pub const FOR_OWNER: &str = "--for-owner";

/// The variable that holds the key to continuity packs. No peer inherits it.
pub const RECOVERY_KEY_VARIABLE: &str = "SUCCESSOR_RECOVERY_KEY_HEX";
