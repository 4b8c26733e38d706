//! How a server on stdio ends.

use std::process::ExitCode;

use successor_protocol::fault::{Fault, Party};
use successor_protocol::v2::Format;

use crate::{Bug, Printer, catch_bug};

/// A server's side of one channel.
#[doc(hidden)]
pub trait Service {
    /// Who serves.
    const PARTY: Party;

    /// Answers requests until the client hangs up.
    fn answer_requests(&mut self) -> Result<(), Fault>;

    /// The latest protocol that the client has shown that it speaks.
    fn protocol(&self) -> Format;

    /// Sends the last message, unless the channel is gone.
    fn send_fault(&mut self, fault: Fault);

    /// Serves the client, and tells it of any failure as a fixed code that it can read. A panic's
    /// text is dropped: it could hold a workload, and stderr reaches the client too.
    fn serve(&mut self, printer: Printer) -> ExitCode {
        let outcome = catch_bug(|| self.answer_requests()).unwrap_or_else(|bug| {
            printer.note(&format!("This is a bug in successor, at {}.", bug.location));
            Err(Fault::InternalError(Self::PARTY))
        });
        let Err(fault) = outcome else { return ExitCode::SUCCESS };
        let readable = fault.in_protocol(self.protocol());
        if readable != fault {
            printer.note(&format!("error: {fault}"));
        }
        self.send_fault(readable);
        if fault == Fault::InternalError(Self::PARTY) {
            Bug::EXIT_STATUS.into()
        } else {
            ExitCode::FAILURE
        }
    }
}

#[cfg(test)]
mod tests {
    use successor_protocol::fault::ChannelFault;

    use super::*;

    struct Panicking {
        protocol: Format,
        sent: Vec<Fault>,
    }

    impl Service for Panicking {
        const PARTY: Party = Party::Custodian;

        fn answer_requests(&mut self) -> Result<(), Fault> {
            unreachable!("a hidden workload")
        }

        fn protocol(&self) -> Format {
            self.protocol
        }

        fn send_fault(&mut self, fault: Fault) {
            self.sent.push(fault);
        }
    }

    #[test]
    fn a_panic_reaches_the_client_as_a_code_of_its_protocol() {
        for (protocol, fault) in [
            (Format::Two, Fault::InternalError(Party::Custodian)),
            (Format::One, Fault::PeerFailed(Party::Custodian, ChannelFault::Closed)),
        ] {
            let mut service = Panicking { protocol, sent: Vec::new() };
            assert_eq!(service.serve(Printer { json: true }), ExitCode::from(101));
            assert_eq!(service.sent, [fault]);
        }
    }
}
