//! The advice for the errors of payments and agreements.

use successor_authority::agreements::Refusal as OrderRefusal;

use super::{Explain, explained, say};
use crate::journal::payments::Refusal;
use crate::payments::ChainFault;
use crate::reports::{Explanation, Hints, Step};
use crate::{agreements, payments};

impl Explain for payments::Error {
    fn explain(&self, hints: &Hints) -> Explanation {
        let step = match self {
            Self::Home(error) => return error.explain(hints),
            Self::Refused(Refusal::Paused) => {
                Some(Step::run("First:", hints.operator(&["resume"])))
            }
            Self::Refused(
                Refusal::NoChallenge | Refusal::ChallengeExpired(_) | Refusal::NoWallet,
            ) => Some(Step::run(
                "Have your wallet sign a new challenge:",
                hints.operator(&["wallet", "challenge"]),
            )),
            Self::Refused(Refusal::SettingsChanged | Refusal::WalletChanged) => {
                say("Run the command again.")
            }
            Self::Refused(Refusal::NotApproved(_)) => say("Use `task review` or `admit` first."),
            Self::Refused(
                Refusal::InvoiceExists(_)
                | Refusal::NoInvoice(_)
                | Refusal::LogUsed(_)
                | Refusal::AlreadyPaid(_),
            ) => Some(Step::run("See the invoices with:", hints.operator(&["wallet", "list"]))),
            Self::Chain(ChainFault::NoChain) => say(
                "Pause it, and `configure` a `chain` with `rpc_url`, `chain_id` and `token_code_sha256`.",
            ),
            Self::Chain(ChainFault::ChainChanged) => {
                say("Pause, `configure` those again, and resume.")
            }
            Self::Chain(
                ChainFault::WrongChain { .. }
                | ChainFault::WrongBytecode(_)
                | ChainFault::WrongDecimals,
            ) => {
                say("Check `rpc_url`. Change a pinned value only after confirming it another way.")
            }
            Self::Chain(
                ChainFault::Unconfirmed { .. }
                | ChainFault::NothingConfirmed(_)
                | ChainFault::UnknownTransaction
                | ChainFault::Reorganised,
            ) => say("Nothing was recorded. Try again after more blocks."),
            _ if self.code().starts_with("RPC_") => {
                say("Nothing was recorded. Check `rpc_url`, and try again.")
            }
            _ => None,
        };
        explained(self, self.code(), step, "")
    }
}

impl Explain for agreements::Error {
    fn explain(&self, hints: &Hints) -> Explanation {
        let step = match self {
            Self::Home(error) => return error.explain(hints),
            Self::InvalidRole { .. } => {
                say("Its owner can find out more with `agreement inspect`.")
            }
            Self::Refused(OrderRefusal::Fork | OrderRefusal::NotAuthentic(_)) => say(
                "Do not rely on it. The offer's own envelope always leads to the recorded steps.",
            ),
            Self::Refused(_) => None,
        };
        explained(self, self.code(), step, "")
    }
}
