//! `wallet`: being paid for approved work.

use ruint::aliases::U256;
use serde_json::json;
use successor_engines::keccak::Word;

use super::promotion::Within;
use super::{Context, Error};
use crate::payments::{self, Address};
use crate::reports::payments as reports;

#[derive(clap::Subcommand)]
pub(super) enum Command {
    /// Print a message for your wallet to sign, within ten minutes. Signing it allows no spending
    Challenge,
    /// Bind the wallet that signed the newest challenge to this home
    Bind {
        /// The wallet's signature over the challenge, as a personal message
        signature: String,
        /// The wallet's address. Without it, a signature over other text binds an address that nobody holds
        #[arg(long)]
        address: Option<Address>,
    },
    /// Show how many tokens the wallet has at the confirmed block
    Balance,
    /// Record what a payer owes for an approved task or an admitted release
    Invoice {
        #[command(flatten)]
        work: Work,
        /// The address that is to pay
        #[arg(long, value_name = "ADDRESS")]
        payer: Address,
        /// The amount in the token's smallest units, of which one token has 10^18
        #[arg(long, value_name = "N", value_parser = payments::amount)]
        amount_units: U256,
    },
    /// Check the payer's transfer on the chain, and record its receipt
    Settle {
        #[command(flatten)]
        work: Work,
        /// The hash of the payer's transaction
        #[arg(long, value_name = "HASH")]
        transaction: Word,
        /// The index of the transfer's log, within its block
        #[arg(long, value_name = "N")]
        log_index: u32,
    },
    /// List the invoices, each with any receipt
    List,
}

#[derive(clap::Args)]
pub(super) struct Work {
    /// The id of the task or the release, or the start of it
    id: String,
    #[command(flatten)]
    within: Within,
}

impl Command {
    pub(super) fn run(self, context: &Context) -> Result<(), Error> {
        let (home, output) = (&context.home()?, context.output);
        let find = |work: &Work| payments::find_work(home, work.within.wanted(&work.id));
        match self {
            Self::Challenge => {
                let challenge = payments::challenge(home)?;
                output.print(&challenge, &reports::challenged(&challenge))
            }
            Self::Bind { signature, address: expected } => {
                let address = payments::bind(home, &signature, expected)?;
                let bound = json!({"address": address.to_string(), "address_confirmed": expected.is_some()});
                output.print(&bound, &reports::bound(address, expected.is_some()))
            }
            Self::Balance => {
                let balance = payments::balance(home)?;
                let (wallet, units, state) =
                    (&balance.wallet, &balance.balance_units, &balance.state);
                let words = format!(
                    "{wallet} has {} at block {} ({}).",
                    crate::reports::figures::tokens(units),
                    state.confirmed_block,
                    state.environment
                );
                output.print(&balance, &words.into())
            }
            Self::Invoice { work, payer, amount_units } => {
                let statement = payments::invoice(home, find(&work)?, payer, amount_units)?;
                output.print(&statement, &reports::invoiced(&statement.invoice, &work.id))
            }
            Self::Settle { work, transaction, log_index } => {
                let settlement =
                    payments::settle(home, find(&work)?, transaction, log_index.into())?;
                let mut paid = json!(settlement);
                paid["state"] = "paid".into();
                output.print(&paid, &reports::paid(&settlement))
            }
            Self::List => {
                let all = payments::statements(home)?;
                output.print(&json!({"invoices": all}), &reports::statements(&all))
            }
        }
    }
}
