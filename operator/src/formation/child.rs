//! The formation process.

use std::process::ExitCode;
use std::time::Duration;

use successor_ipc::{Error, Interrupt, Server};
use successor_protocol::fault::Breach;
use successor_protocol::limits;
use successor_runner::sandbox::{self, Cell};

use super::conversation::{Feedback, Forming, Proposal};
use super::suppliers::Outlook;
use super::world;

pub(super) const NAME: &str = "successor-formation";

/// If this process was started to form a candidate, confines it, does that work and returns how to
/// exit. It must come first in `main`.
pub(crate) fn serve_if_asked() -> Option<ExitCode> {
    let has_served = sandbox::shut_in_if_asked(NAME)?.is_ok_and(|cell| serve(cell).is_ok());
    Some(if has_served { ExitCode::SUCCESS } else { ExitCode::FAILURE })
}

fn serve(Cell { input, output, fault }: Cell) -> Result<(), Error> {
    let mut channel = Server::<Forming>::new(input, output, &Interrupt::NEVER)?;
    // The operator may wait any time for its journal. If it dies, the channel closes.
    channel.set_patience(Duration::from_millis(limits::EXAMINATION_MS));
    let Feedback::Brief(brief) = channel.receive()? else { return Err(Breach::OutOfTurn.into()) };
    if let Some(fault) = fault {
        return channel.send(&Proposal::Unconfined(fault));
    }
    let predictions = world::predict(&brief.workloads);
    channel.send(&Proposal::Predictions(predictions.clone()))?;
    while !channel.is_over() {
        let attempts = match channel.receive() {
            Ok(Feedback::Attempts(attempts)) => attempts,
            Ok(Feedback::Brief(_)) => return Err(Breach::OutOfTurn.into()),
            Err(Error::Peer(Breach::Closed)) => break,
            Err(error) => return Err(error),
        };
        let outlook = Outlook::new(&predictions, brief.memory.as_ref(), &attempts);
        let next = brief.supplier.strategy().propose(&outlook);
        channel.send(&next.map_or(Proposal::Finished, Proposal::Measure))?;
    }
    Ok(())
}
