//! The operator's end of the formation process.

use std::os::unix::process::CommandExt;
use std::process::Command;

use successor_authority::formation::model::{Consultation, ProviderFault};
use successor_ipc::{Interrupt, Peer};
use successor_protocol::fault::{ChannelFault, Fault, Party};
use successor_protocol::freeze::Isolation;
use successor_runner::sandbox::OWN_EXECUTABLE;

use super::conversation::{Feedback, Forming, Proposal};
use super::model::Reply;
use super::strategy::Question;
use super::{Error, child};

pub(super) const OUT_OF_TURN: Fault = Fault::PeerFailed(Party::Formation, ChannelFault::OutOfTurn);

pub(super) struct Process {
    child: Peer<Forming>,
    pub(super) isolation: Isolation,
}

/// What came of asking for a proposal.
pub(super) struct Exchange {
    /// The request to the model, if the proposal needed one.
    pub(super) consultation: Option<Consultation>,
    /// The proposal, or else the model's fault with what its server said.
    pub(super) proposal: Result<Proposal, (ProviderFault, String)>,
}

fn fault(error: successor_ipc::Error) -> Fault {
    error.fault(Party::Operator, Party::Formation)
}

impl Process {
    /// Starts the process at the `demanded` isolation level, or else at the strongest that works.
    /// The process runs only our own code, so falling back to no isolation is safe.
    pub(super) fn start(demanded: Option<Isolation>, interrupt: &Interrupt) -> Result<Self, Fault> {
        let levels = [Isolation::Namespaces, Isolation::Landlock, Isolation::None];
        let mut failure = OUT_OF_TURN;
        for isolation in
            levels.into_iter().filter(|isolation| demanded.is_none_or(|level| level == *isolation))
        {
            let mut command = Command::new(OWN_EXECUTABLE);
            command.arg0(child::NAME).arg(isolation.to_string()).env_clear().current_dir("/");
            let missing = Fault::PeerFailed(Party::Formation, ChannelFault::Missing);
            let child = Peer::<Forming>::spawn(command, interrupt).map_err(|_| missing)?;
            let mut process = Self { child, isolation };
            match process.tell(&Feedback::Begin)? {
                Proposal::Unconfined(cause) => failure = cause.into(),
                _ => return Ok(process),
            }
        }
        Err(failure)
    }

    pub(super) fn tell(&mut self, feedback: &Feedback) -> Result<Proposal, Fault> {
        self.child.send(feedback).and_then(|()| self.child.receive()).map_err(fault)
    }

    /// Like `tell`, but if the child asks a question, has `ask` put it to the model and sends back
    /// the answer. The child thus never has the model's credential.
    pub(super) fn exchange(
        &mut self,
        feedback: &Feedback,
        ask: impl FnOnce(&Question) -> Result<Reply, Error>,
    ) -> Result<Exchange, Error> {
        let question = match self.tell(feedback)? {
            Proposal::Question(question) => question,
            proposal => return Ok(Exchange { consultation: None, proposal: Ok(proposal) }),
        };
        let reply = ask(&question)?;
        let proposal = match reply.text {
            Ok(text) => match self.tell(&Feedback::Answer(text))? {
                Proposal::Garbled(why) => Err((ProviderFault::Malformed, why)),
                proposal => Ok(proposal),
            },
            Err(failure) => Err(failure),
        };
        let fault = proposal.as_ref().err().map(|(fault, _)| *fault);
        Ok(Exchange { consultation: Some(Consultation { fault, ..reply.consultation }), proposal })
    }
}
