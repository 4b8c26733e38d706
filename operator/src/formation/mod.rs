//! Forms a candidate for the built-in mission.
//!
//! The search runs in a confined child with no key and no file. It only proposes: this side holds
//! the budget and the clock, records every attempt, and picks the best.

mod child;
mod conversation;
mod development;
mod record;
mod suppliers;
mod world;

use std::os::unix::process::CommandExt;
use std::process::Command;

use successor_ipc::{Interrupt, Peer};
use successor_protocol::fault::{Breach, Fault, Party};
use successor_protocol::freeze::Isolation;
use successor_runner::sandbox::OWN_EXECUTABLE;

pub(crate) use child::serve_if_asked;
pub(crate) use development::{Development, Workloads};
pub(crate) use record::{Attempt, Commission, Formation, Memory, Supplier};

use crate::error::Error;
use conversation::{Brief, Feedback, Forming, Proposal};

const OUT_OF_TURN: Fault = Fault::PeerFailed(Party::Formation, Breach::OutOfTurn);

/// Where a formation is kept, so that one which is cut short repeats nothing.
pub(crate) trait Keeper {
    /// Refuses if the next measurement may not start.
    fn proceed(&self) -> Result<(), Error>;

    /// Commits the predictions. Nothing has been timed yet.
    fn open(&self, formation: &Formation) -> Result<(), Error>;

    fn record(&self, attempt: &Attempt) -> Result<(), Error>;
}

/// One search.
pub(crate) struct Search<'a> {
    pub(crate) commission: Commission,
    /// The knowledge that the commission names.
    pub(crate) memory: Option<Memory>,
    pub(crate) workloads: &'a Workloads<'a>,
    pub(crate) interrupt: &'a Interrupt,
}

fn fault(error: successor_ipc::Error) -> Fault {
    error.fault(Party::Operator, Party::Formation)
}

impl Search<'_> {
    /// Runs it to its end, going on from `earlier` if it was begun before.
    pub(crate) fn run(
        &self,
        earlier: Option<Formation>,
        keeper: &impl Keeper,
    ) -> Result<Formation, Error> {
        let (mut child, begun) = self.start(earlier.as_ref().map(|it| it.isolation))?;
        let mut formation = match earlier {
            Some(earlier) => earlier,
            None => keeper.open(&begun).map(|()| begun)?,
        };
        while formation.has_budget() {
            child.send(&Feedback::Attempts(formation.attempts.clone())).map_err(fault)?;
            let Proposal::Measure(program) = child.receive().map_err(fault)? else { break };
            let prediction = formation.prediction_to_test(program).ok_or(OUT_OF_TURN)?;
            keeper.proceed()?;
            let attempt = self.workloads.attempt(prediction);
            keeper.record(&attempt)?;
            formation.attempts.push(attempt);
        }
        Ok(formation)
    }

    /// Starts the child at the strongest level that works, unless one is `demanded`. The grammar is
    /// closed, so it is safe to go on with none.
    fn start(&self, demanded: Option<Isolation>) -> Result<(Peer<Forming>, Formation), Fault> {
        let levels = [Isolation::Namespaces, Isolation::Landlock, Isolation::None];
        let mut failure = OUT_OF_TURN;
        for isolation in levels.into_iter().filter(|it| demanded.is_none_or(|level| level == *it)) {
            let mut child = self.spawn(isolation)?;
            let predictions = match child.receive().map_err(fault)? {
                Proposal::Predictions(predictions) => predictions,
                Proposal::Unconfined(cause) => {
                    failure = cause.into();
                    continue;
                }
                _ => return Err(OUT_OF_TURN),
            };
            let commission = self.commission.clone();
            return Ok((child, Formation { commission, isolation, predictions, attempts: vec![] }));
        }
        Err(failure)
    }

    fn spawn(&self, isolation: Isolation) -> Result<Peer<Forming>, Fault> {
        let mut command = Command::new(OWN_EXECUTABLE);
        command.arg0(child::NAME).arg(isolation.to_string()).env_clear().current_dir("/");
        let missing = Fault::PeerFailed(Party::Formation, Breach::Missing);
        let mut child = Peer::<Forming>::spawn(command, self.interrupt).map_err(|_| missing)?;
        let brief = Brief {
            supplier: self.commission.supplier,
            workloads: self.workloads.profiles(),
            memory: self.memory.clone(),
        };
        child.send(&Feedback::Brief(brief)).map_err(fault)?;
        Ok(child)
    }
}
