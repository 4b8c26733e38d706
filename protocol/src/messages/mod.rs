//! What the processes say to one another, and in which order.

pub mod custody;
pub mod evaluation;

use serde::Serialize;
use serde::de::DeserializeOwned;

/// A message on a channel.
pub trait Message: Serialize + DeserializeOwned {
    /// Its name in the state table.
    fn name(&self) -> &'static str;
}

impl<T: Serialize + DeserializeOwned> Message for T
where
    for<'a> &'a T: Into<&'static str>,
{
    fn name(&self) -> &'static str {
        self.into()
    }
}

/// The earlier name of [`Transition`].
pub use Transition as Turn;

/// One row of a state table: in this state, this message leads to that state.
pub type Transition = (&'static str, &'static str, &'static str);

/// The state in which every conversation begins.
pub const START: &str = "start";
/// As the first of a [`Transition`], stands for every state but [`END`].
pub const ANY: &str = "any";
/// The state in which nothing more may be said.
pub const END: &str = "end";

/// A protocol between a client and the server that it started.
pub trait Conversation {
    /// What the client says.
    type Request: Message;
    /// What the server says.
    type Reply: Message;
    /// Everything that may be said. Anything else ends the channel.
    const TURNS: &'static [Transition];

    /// The state after `message`, if the table allows it in `state`.
    fn after(state: &str, message: &str) -> Option<&'static str> {
        next_state(Self::TURNS, state, message)
    }
}

pub(crate) fn next_state(turns: &[Transition], state: &str, message: &str) -> Option<&'static str> {
    let applies = |from| from == state || (from == ANY && state != END);
    let turn = turns.iter().find(|(from, name, _)| *name == message && applies(*from));
    turn.map(|(_, _, next)| *next)
}
