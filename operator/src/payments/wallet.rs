//! Binds a home to the wallet that answers its challenge.

use std::time::Duration;

use successor_store::Home;

use super::{Address, ChainFault, Error, record};
use crate::journal::payments::{Challenge, PaymentStep, Refusal, Wallet};
use crate::journal::{Event, OperatorMachine};

const VALIDITY: Duration = Duration::from_mins(10);

/// A new challenge, which ends any earlier one.
pub(crate) fn challenge(home: &Home) -> Result<Challenge, Error> {
    let now = home.journal::<OperatorMachine>().read(|state| Ok::<_, Error>(state.now()))?;
    let (nonce, expires_at) = (hex::encode(successor_store::random::<32>()?), now.after(VALIDITY));
    // It is one line, since line ends do not survive being pasted into a wallet.
    let message = format!(
        "I control this wallet, and {} may name it in invoices. Signing this allows no spending. Nonce: {nonce}. Expires: {expires_at}",
        home.key().public().urn()
    );
    let challenge = Challenge { message, expires_at };
    record(home, PaymentStep::Challenged(challenge.clone())).map(|()| challenge)
}

/// Binds the wallet that made `signature` over the newest challenge, and gives its address.
pub(crate) fn bind(
    home: &Home,
    signature: &str,
    expected: Option<Address>,
) -> Result<Address, Error> {
    home.journal::<OperatorMachine>().commit(|journal| {
        let challenge = Wallet::load(journal.state())?.challenge.ok_or(Refusal::NoChallenge)?;
        let address = Address::of_signer(&challenge.message, signature)
            .ok_or(ChainFault::InvalidSignature)?;
        if let Some(expected) = expected.filter(|expected| *expected != address) {
            return Err(ChainFault::WrongWallet(expected).into());
        }
        let step = PaymentStep::Bound {
            address: address.to_string(),
            signature: signature.trim().to_lowercase(),
        };
        step.refusal(journal.state())?.map_or(Ok(()), Err)?;
        Ok(journal.append(Event::Payment(step)).map(|()| address)?)
    })
}
