//! The signed, append-only journal.
//!
//! Entries are events, each chained to the one before by its hash. The state that they lead to is
//! kept beside them in the same transaction, under a hash tree. Every commit signs the last entry
//! and the tree's root, so a read either authenticates the rows it uses, absent ones included, or
//! refuses.
//!
//! Replaying entries on a [`State::detached`] needs no file, and builds for any target.

mod cells;
#[cfg(unix)]
pub(crate) mod disk;
mod entry;
mod state;
mod tree;

#[cfg(unix)]
pub use disk::{Journal, Transaction};
pub use entry::{Checkpoint, Entry};
use serde::Serialize;
use serde::de::DeserializeOwned;
pub use state::{Row, State};

use crate::Error;

/// The latest version of a home that this release writes.
#[doc(hidden)]
pub const HOME_VERSION: u64 = 2;

/// A pure state machine over a journal. Replaying the entries must give the same rows, always.
pub trait Machine {
    /// What happens.
    type Event: Serialize + DeserializeOwned + Send;

    /// The version of its rows. A journal of an earlier version gets its rows anew, by a replay,
    /// when it is first used.
    #[doc(hidden)]
    const VERSION: u64 = 1;

    /// Writes the rows that `entry` changes.
    fn apply(state: &mut State<'_>, entry: &Entry<Self::Event>) -> Result<(), Error>;
}
