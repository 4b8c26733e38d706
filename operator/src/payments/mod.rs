//! Being paid for approved work, in one token. We hold no wallet's key, and send no transaction.

mod address;
mod error;
#[cfg(any(test, feature = "fuzzing"))]
pub(crate) mod fuzzing;
mod invoices;
mod rpc;
mod token;
mod wallet;

pub(crate) use address::Address;
pub(crate) use error::{ChainFault, Error};
pub(crate) use invoices::{amount, find_work, invoice, settle, statements};
pub(crate) use token::balance;
pub(crate) use wallet::{bind, challenge};

use successor_store::Home;

use crate::journal::payments::PaymentStep;
use crate::journal::{Event, OperatorMachine};

/// Journals `step`, unless a rule stands against it.
pub(crate) fn record(home: &Home, step: PaymentStep) -> Result<(), Error> {
    home.journal::<OperatorMachine>().commit(|journal| {
        step.refusal(journal.state())?.map_or(Ok(()), Err)?;
        Ok(journal.append(Event::Payment(step))?)
    })
}
