//! The confined child process in which strategies propose candidates.

use std::process::ExitCode;
use std::time::Duration;

use successor_ipc::{Error, Interrupt, Server};
use successor_protocol::fault::ChannelFault;
use successor_protocol::limits;
use successor_runner::sandbox::{self, ConfinedProcess};

use super::conversation::{Feedback, Forming, Proposal};
use super::grammar::{self, Brief, SearchState};
use super::strategy::{Model, Strategy, StrategyError};

pub(super) const NAME: &str = "successor-formation";

/// If this process was started to form a candidate, confines it, does that work and returns how to
/// exit. It must come first in `main`.
pub(crate) fn serve_if_asked() -> Option<ExitCode> {
    let has_served = sandbox::confine_if_asked(NAME)?.is_ok_and(|process| serve(process).is_ok());
    Some(if has_served { ExitCode::SUCCESS } else { ExitCode::FAILURE })
}

fn serve(ConfinedProcess { input, output, fault }: ConfinedProcess) -> Result<(), Error> {
    let mut channel = Server::<Forming>::new(input, output, &Interrupt::NEVER)?;
    // The operator may wait any time for its journal. If it dies, the channel closes.
    channel.set_patience(Duration::from_millis(limits::EXAMINATION_MS));
    channel.receive()?;
    channel.send(&fault.map_or(Proposal::Confined, Proposal::Unconfined))?;
    if channel.is_over() {
        return Ok(());
    }
    match channel.receive()? {
        Feedback::Brief(brief) => search(&mut channel, &brief),
        Feedback::Task(task) => propose(&mut channel, &Model, &*task, Proposal::Edits),
        _ => Err(ChannelFault::OutOfTurn.into()),
    }
}

fn search(channel: &mut Server<Forming>, brief: &Brief) -> Result<(), Error> {
    let predictions = grammar::predict(&brief.workloads);
    channel.send(&Proposal::Predictions(predictions.clone()))?;
    while !channel.is_over() {
        let attempts = match channel.receive() {
            Ok(Feedback::Attempts(attempts)) => attempts,
            Ok(_) => return Err(ChannelFault::OutOfTurn.into()),
            Err(Error::Peer(ChannelFault::Closed)) => break,
            Err(error) => return Err(error),
        };
        let known = SearchState::new(&predictions, brief.memory.as_ref(), &attempts);
        let to_message = |next: Option<_>| next.map_or(Proposal::Finished, Proposal::Measure);
        propose(channel, grammar::strategy(brief.supplier), &known, to_message)?;
    }
    Ok(())
}

fn propose<O, P>(
    channel: &mut Server<Forming>,
    strategy: &dyn Strategy<O, Proposal = P>,
    known: &O,
    to_message: impl FnOnce(P) -> Proposal,
) -> Result<(), Error> {
    let mut model = |question| {
        channel.send(&Proposal::Question(question))?;
        let Feedback::Answer(text) = channel.receive()? else {
            return Err(ChannelFault::OutOfTurn.into());
        };
        Ok(text)
    };
    let proposal = match strategy.propose(known, &mut model) {
        Ok(proposal) => to_message(proposal),
        Err(StrategyError::Garbled(why)) => Proposal::Garbled(why.chars().take(4096).collect()),
        Err(StrategyError::Channel(error)) => return Err(error),
    };
    channel.send(&proposal)
}
